package netsync

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A row is one object as the network sees it. Its words are the moving fields,
// then the header, then the other numbers. Owner, name and the like are in the
// row so that they sync, and reach latecomers, as any field does.
type row struct {
	words []int64
	blobs []string
}

// The words of the header.
const (
	headOwner = iota
	headCreator
	headGroup
	headInterval  // ticks between sends; 0 when stopped
	headTeleports // a count, so that a lost frame cannot lose the flag
	headStamp     // when an owner wrote the state, in stampsPerTick; else 0
	headerWords
)

// The blobs of the header.
const (
	headName = iota
	headerBlobs
)

const (
	stampsPerTick = 16
	maxPayload    = 16 << 10 // of an object's state or an event, encoded
)

// newRows returns n rows end to end, and nth returns one of them.
func (l *layout) newRows(n int) row { return row{make([]int64, n*l.words), make([]string, n*l.blobs)} }

func (l *layout) nth(rows row, i int) row {
	return row{rows.words[i*l.words:][:l.words], rows.blobs[i*l.blobs:][:l.blobs]}
}

func (l *layout) header(r row) *[headerWords]int64 { return (*[headerWords]int64)(r.words[l.moving:]) }

func (r row) copyFrom(from row) {
	copy(r.words, from.words)
	copy(r.blobs, from.blobs)
}

func (r row) clear() {
	clear(r.words)
	clear(r.blobs)
}

func (r row) equal(other row) bool {
	return slices.Equal(r.words, other.words) && slices.Equal(r.blobs, other.blobs)
}

// sameState reports whether two rows are equal but for their headers.
func (l *layout) sameState(a, b row) bool {
	rest := l.moving + headerWords
	return slices.Equal(a.words[:l.moving], b.words[:l.moving]) &&
		slices.Equal(a.words[rest:], b.words[rest:]) &&
		slices.Equal(a.blobs[headerBlobs:], b.blobs[headerBlobs:])
}

func (f *field) differs(a, b row) bool {
	if f.isBlob {
		return a.blobs[f.slot] != b.blobs[f.slot]
	}
	return a.words[f.slot] != b.words[f.slot]
}

func (f *field) isZero(r row) bool {
	if f.isBlob {
		return r.blobs[f.slot] == ""
	}
	return r.words[f.slot] == 0
}

func (f *field) copy(to, from row) {
	if f.isBlob {
		to.blobs[f.slot] = from.blobs[f.slot]
	} else {
		to.words[f.slot] = from.words[f.slot]
	}
}

// load writes the field from a row into the struct at base.
func (f *field) load(base unsafe.Pointer, r row) error {
	if f.isBlob {
		return f.setBlob(base, r.blobs[f.slot])
	}
	f.setWord(base, r.words[f.slot])
	return nil
}

// capture fills a row's fields from the struct at base, and leaves it half done
// if it fails. Angles are counted on from those in near, and a blob is allocated
// only if it differs from near's.
func (l *layout) capture(r, near row, base unsafe.Pointer, scratch *[]byte) (err error) {
	for _, f := range l.fields {
		if !f.isBlob {
			if r.words[f.slot], err = f.word(base, near.words[f.slot]); err != nil {
				return err
			}
			continue
		}
		if *scratch, err = f.appendBlob((*scratch)[:0], base); err != nil {
			return err
		}
		if r.blobs[f.slot] = near.blobs[f.slot]; r.blobs[f.slot] != string(*scratch) {
			r.blobs[f.slot] = string(*scratch)
		}
	}
	if l.blobs > headerBlobs || l.words*10 > maxPayload {
		return checkSize(l.size(r))
	}
	return nil
}

func checkSize(size int) error {
	if size > maxPayload {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, maxPayload)
	}
	return nil
}

// size returns the bytes of state in a row.
func (l *layout) size(r row) (n int) {
	for _, f := range l.fields {
		if f.isBlob {
			n += len(r.blobs[f.slot])
		} else {
			n += varintSize(r.words[f.slot])
		}
	}
	return n
}

// loadChanges brings the struct at base from what one row says to what another does.
func (l *layout) loadChanges(base unsafe.Pointer, from, to row) error {
	for _, f := range l.fields {
		if f.differs(from, to) {
			if err := f.load(base, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// hide zeroes the fields that a role may not see.
func (l *layout) hide(r row, role Role) {
	for _, f := range l.fields {
		switch {
		case f.to&role != 0:
		case f.isBlob:
			r.blobs[f.slot] = ""
		default:
			r.words[f.slot] = 0
		}
	}
}

// appendRow appends a whole row, for messages. Frames use sections instead.
func appendRow(b []byte, r row) []byte {
	for _, word := range r.words {
		b = wire.AppendInt(b, word)
	}
	for _, blob := range r.blobs {
		b = wire.AppendBytes(b, blob)
	}
	return b
}

// readRow overwrites a row, keeping the blobs that have not changed.
func readRow(in *wire.Reader, r row) {
	for i := range r.words {
		r.words[i] = in.Int()
	}
	for i := range r.blobs {
		if blob := in.Bytes(); r.blobs[i] != string(blob) {
			r.blobs[i] = string(blob)
		}
	}
}
