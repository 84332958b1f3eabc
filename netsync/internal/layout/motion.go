package layout

import (
	"bytes"
	"unsafe"
)

// Most writes to a body change its pose and nothing else. Comparing the rest of its memory
// is much quicker than converting each field to find that out.

// A span is some of a struct's bytes.
type span struct{ from, to uintptr }

// findMotion lists the fields that move, and the bytes between them.
func (l *Layout) findMotion(size uintptr) {
	var from uintptr
	for _, f := range l.Fields {
		if !f.moves() {
			continue
		}
		if f.offset > from {
			l.still = append(l.still, span{from, f.offset})
		}
		l.moving, from = append(l.moving, f), f.offset+f.size
	}
	if size > from {
		l.still = append(l.still, span{from, size})
	}
}

func (s span) of(r Ref) []byte { return unsafe.Slice((*byte)(unsafe.Add(r.p, s.from)), s.to-s.from) }

// OnlyMoves reports whether a struct differs from the one that a row was captured from in
// nothing but motion, and is sure to fit. It may say no when that is so.
func (l *Layout) OnlyMoves(now, before Ref, r Row) bool {
	size := l.Words * 10
	for _, blob := range r.Blobs {
		size += len(blob)
	}
	if l.Moving == 0 || len(l.referring) > 0 || size > MaxSize {
		return false
	}
	for _, s := range l.still {
		if !bytes.Equal(s.of(now), s.of(before)) {
			return false
		}
	}
	return true
}

// CaptureMotion is Capture for the first Moving words of a row.
func (l *Layout) CaptureMotion(r, near Row, base Ref) (err error) {
	for _, f := range l.moving {
		if r.Words[f.Slot], err = f.word(base, near.Words[f.Slot]); err != nil {
			return err
		}
	}
	return nil
}
