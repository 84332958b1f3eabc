//go:build !js

package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
)

// This file bounds-checks every page with ordinary reads before bbolt maps it.
// bbolt's own Tx.Check cannot replace it, as FuzzDamagedFile's seeds show: on a
// bad offset it faults on its own goroutine, which kills the process, and with
// a bad header it silently opens the previous transaction, which loses an edit.

// The layout of a bbolt file, format 2.
const (
	boltMagic = 0xED0CDAED

	headerSize  = 16 // id, kind, count, overflow
	elementSize = 16
	bucketSize  = 16 // root page, sequence

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketEntry  = 0x01

	maxDepth    = 32
	minPageSize = 512
)

var native = binary.NativeEndian

// A meta is one of the two headers that begin the file.
type meta struct {
	Magic, Version, PageSize, Flags                   uint32
	Root, Sequence, Freelist, Pages, Transaction, Sum uint64
}

// A pageFile is a bbolt file, which may be damaged anywhere.
type pageFile struct {
	*os.File
	pageSize, pages uint64
	metas           [2]meta // whole or not; the first is the newer, and is in force
	whole           int     // how many of them are
}

func openPages(path string) (*pageFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &pageFile{pageSize: uint64(os.Getpagesize())}
	if f.File, err = os.Open(path); err != nil {
		return nil, err
	}
	// Either header can tell the size of a page. The second is one page in.
	for _, offset := range []uint64{0, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10} {
		if m, whole := f.readMeta(offset); whole {
			f.pageSize = uint64(m.PageSize)
			break
		}
	}
	f.pages = uint64(info.Size()) / f.pageSize
	for i := range f.metas {
		m, whole := f.readMeta(uint64(i) * f.pageSize)
		if f.metas[i] = m; whole && uint64(m.PageSize) == f.pageSize {
			f.whole++
		}
	}
	if f.metas[1].Transaction > f.metas[0].Transaction {
		slices.Reverse(f.metas[:])
	}
	return f, nil
}

func (f *pageFile) readMeta(offset uint64) (m meta, whole bool) {
	b, sum := make([]byte, binary.Size(m)), fnv.New64a()
	_, err := f.ReadAt(b, int64(offset+headerSize))
	_, _ = binary.Decode(b, native, &m) // b is just long enough
	sum.Write(b[:len(b)-8])
	return m, err == nil && m.Magic == boltMagic && m.Sum == sum.Sum64() && m.PageSize >= minPageSize
}

// check returns why bbolt must not be given the file.
func (f *pageFile) check() error {
	m := f.metas[0]
	switch {
	case m.Magic != boltMagic && f.metas[1].Magic != boltMagic:
		return errForeign
	case f.whole < len(f.metas):
		return damaged(errors.New("one of its headers is unreadable"))
	case m.Pages > f.pages:
		return damaged(errors.New("it has been cut short"))
	case m.Freelist == ^uint64(0):
		return errForeign // a bbolt option that Boxfall does not use
	}
	w := pageWalk{pageFile: *f, seen: map[uint64]bool{}}
	w.pages = m.Pages
	if err := errors.Join(w.checkFreelist(m.Freelist), w.checkTree(m.Root, 0)); err != nil {
		return damaged(err)
	}
	return nil
}

// visit gives each entry under a page that is in bounds, or with alone each on that page.
func (f *pageFile) visit(page uint64, alone bool, entry func(key, value []byte)) {
	w := pageWalk{pageFile: *f, seen: map[uint64]bool{}, alone: alone, entry: entry}
	_ = w.checkTree(page, 0) // it goes on past any damage
}

type pageWalk struct {
	pageFile
	seen  map[uint64]bool
	alone bool
	entry func(key, value []byte) // or nil
}

// read returns a page with its overflow. No page can be read twice.
func (w *pageWalk) read(id uint64) ([]byte, error) {
	if id < 2 || id >= w.pages {
		return nil, fmt.Errorf("page %d is out of range", id)
	}
	header := make([]byte, headerSize)
	if _, err := w.ReadAt(header, int64(id*w.pageSize)); err != nil {
		return nil, err
	}
	end := id + 1 + uint64(native.Uint32(header[12:]))
	if native.Uint64(header) != id || end > w.pages {
		return nil, fmt.Errorf("page %d has a bad header", id)
	}
	for i := id; i < end; i++ {
		if w.seen[i] {
			return nil, fmt.Errorf("page %d is used twice", i)
		}
		w.seen[i] = true
	}
	page := make([]byte, (end-id)*w.pageSize)
	_, err := w.ReadAt(page, int64(id*w.pageSize))
	return page, err
}

func (w *pageWalk) checkFreelist(id uint64) error {
	page, err := w.read(id)
	if err != nil {
		return err
	}
	count, ids := uint64(native.Uint16(page[10:])), page[headerSize:]
	if count == 0xFFFF { // a long list keeps its length in its first slot
		count, ids = native.Uint64(ids), ids[8:]
	}
	if native.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return errors.New("its list of free pages has a bad header")
	}
	for i := range count {
		if id := native.Uint64(ids[8*i:]); id < 2 || id >= w.pages {
			return fmt.Errorf("free page %d is out of range", id)
		}
	}
	return nil
}

func (w *pageWalk) checkTree(id uint64, depth int) error {
	if w.alone && depth > 0 {
		return nil
	}
	page, err := w.read(id)
	if err != nil {
		return err
	}
	return w.checkNode(page, depth)
}

var errBadNode = errors.New("a page of its index is malformed")

func (w *pageWalk) checkNode(page []byte, depth int) error {
	if len(page) < headerSize || depth > maxDepth {
		return errBadNode
	}
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || count == 0) || headerSize+count*elementSize > len(page) {
		return errBadNode
	}
	var first error
	for i := range count {
		// An element's offsets count from the element itself.
		element := page[headerSize+i*elementSize:]
		check := w.checkLeaf
		if kind == branchPage {
			check = w.checkBranch
		}
		first = cmp.Or(first, check(element, depth+1))
	}
	return first
}

func field(element []byte, i int) uint64 { return uint64(native.Uint32(element[4*i:])) }

func (w *pageWalk) checkBranch(element []byte, depth int) error {
	if offset, keySize := field(element, 0), field(element, 1); keySize == 0 || offset+keySize > uint64(len(element)) {
		return errBadNode
	}
	return w.checkTree(native.Uint64(element[8:]), depth)
}

func (w *pageWalk) checkLeaf(element []byte, depth int) error {
	start := field(element, 1) + field(element, 2)
	end := start + field(element, 3)
	if field(element, 2) == 0 || end > uint64(len(element)) {
		return errBadNode
	}
	if field(element, 0)&bucketEntry == 0 {
		if w.entry != nil {
			w.entry(element[field(element, 1):start], element[start:end])
		}
		return nil
	}
	bucket := element[start:end]
	if len(bucket) < bucketSize {
		return errBadNode
	}
	if root := native.Uint64(bucket); root != 0 {
		return w.checkTree(root, depth)
	}
	// A small bucket is stored in place, as one leaf with no buckets of its own.
	inline := bucket[bucketSize:]
	if len(inline) < headerSize || native.Uint16(inline[8:]) != leafPage {
		return errBadNode
	}
	return w.checkNode(inline, maxDepth)
}
