//go:build !js

package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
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
	metaSize    = 64

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketEntry  = 0x01

	maxDepth    = 32
	minPageSize = 512
)

var native = binary.NativeEndian

// A meta is one of the two pages that begin the file. The newer is in force.
type meta struct {
	pageSize, root, freelist, pages, transaction uint64
}

// readMeta returns what a header says, even if that is with an error.
func readMeta(file io.ReaderAt, offset uint64) (meta, error) {
	b := make([]byte, metaSize)
	_, err := file.ReadAt(b, int64(offset+headerSize))
	m := meta{
		pageSize:    uint64(native.Uint32(b[8:])),
		root:        native.Uint64(b[16:]),
		freelist:    native.Uint64(b[32:]),
		pages:       native.Uint64(b[40:]),
		transaction: native.Uint64(b[48:]),
	}
	if err != nil || native.Uint32(b) != boltMagic {
		return m, errForeign
	}
	sum := fnv.New64a()
	sum.Write(b[:56])
	if sum.Sum64() != native.Uint64(b[56:]) {
		return m, damaged(errors.New("its header fails its checksum"))
	}
	return m, nil
}

// findPageSize asks whichever header is whole. The second is one page in.
func findPageSize(file io.ReaderAt) (size uint64, found bool) {
	for _, offset := range []uint64{0, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10} {
		if m, err := readMeta(file, offset); err == nil && m.pageSize >= minPageSize {
			return m.pageSize, true
		}
	}
	return uint64(os.Getpagesize()), false
}

// anyMetas returns both headers, whole or not, with the newer first.
func anyMetas(file io.ReaderAt) (metas [2]meta, pageSize uint64) {
	pageSize, _ = findPageSize(file)
	first, _ := readMeta(file, 0)
	second, _ := readMeta(file, pageSize)
	if second.transaction > first.transaction {
		return [2]meta{second, first}, pageSize
	}
	return [2]meta{first, second}, pageSize
}

type pageWalk struct {
	meta
	file io.ReaderAt
	seen map[uint64]bool

	visit func(key, value []byte) // if set, it is given each entry that is in bounds
	alone bool                    // read one page, and none that it points to
}

func checkPages(file io.ReaderAt, size int64) error {
	m, err := readMeta(file, 0)
	if _, ours := findPageSize(file); ours && err != nil {
		return damaged(errors.New("its first header is unreadable"))
	} else if err != nil {
		return err
	}
	second, err := readMeta(file, m.pageSize)
	if err != nil || second.pageSize != m.pageSize || m.pageSize < minPageSize {
		return damaged(errors.New("its second header is unreadable"))
	}
	if second.transaction > m.transaction {
		m = second
	}
	if m.pages > uint64(size)/m.pageSize {
		return damaged(errors.New("it has been cut short"))
	}
	if m.freelist == ^uint64(0) {
		return errForeign // a bbolt option that Boxfall does not use
	}
	w := pageWalk{meta: m, file: file, seen: map[uint64]bool{}}
	if err := errors.Join(w.checkFreelist(), w.checkTree(m.root, 0)); err != nil {
		return damaged(err)
	}
	return nil
}

// read returns a page with its overflow. No page can be read twice.
func (w *pageWalk) read(id uint64) ([]byte, error) {
	if id < 2 || id >= w.pages {
		return nil, fmt.Errorf("page %d is out of range", id)
	}
	header := make([]byte, headerSize)
	if _, err := w.file.ReadAt(header, int64(id*w.pageSize)); err != nil {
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
	_, err := w.file.ReadAt(page, int64(id*w.pageSize))
	return page, err
}

func (w *pageWalk) checkFreelist() error {
	page, err := w.read(w.freelist)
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
		if w.visit != nil {
			w.visit(element[field(element, 1):start], element[start:end])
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
