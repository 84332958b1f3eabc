package layout

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A Row is one object as the network sees it. Its words are the moving fields,
// then the header, then the other numbers. Owner, name and the like are in the
// row so that they sync, and reach latecomers, as any field does.
type Row struct {
	Words []int64
	Blobs []string
}

// The words of the header.
const (
	HeadOwner = iota
	HeadCreator
	HeadGroup
	HeadInterval  // ticks between sends; 0 when stopped
	HeadTeleports // a count, so that a lost frame cannot lose the flag
	HeadStamp     // when an owner wrote the state, in StampsPerTick; else 0
	HeaderWords
)

// The blobs of the header.
const (
	HeadName = iota
	headerBlobs
)

const (
	MaxInterval   = 1 << 20
	StampsPerTick = 16
	MaxSize       = 16 << 10 // of an object's state or an event, encoded
)

// NewRows returns n rows end to end, and Nth returns one of them.
func (l *Layout) NewRows(n int) Row { return Row{make([]int64, n*l.Words), make([]string, n*l.Blobs)} }

func (l *Layout) Nth(rows Row, i int) Row {
	return Row{rows.Words[i*l.Words:][:l.Words], rows.Blobs[i*l.Blobs:][:l.Blobs]}
}

func (l *Layout) Header(r Row) *[HeaderWords]int64 { return (*[HeaderWords]int64)(r.Words[l.Moving:]) }

func (r Row) CopyFrom(from Row) {
	copy(r.Words, from.Words)
	copy(r.Blobs, from.Blobs)
}

func (r Row) Clear() {
	clear(r.Words)
	clear(r.Blobs)
}

func (r Row) Equal(other Row) bool {
	return slices.Equal(r.Words, other.Words) && slices.Equal(r.Blobs, other.Blobs)
}

// Motion returns a row's moving words.
func (l *Layout) Motion(r Row) []int64 { return r.Words[:l.Moving] }

// SameState reports whether two rows are equal but for their headers.
func (l *Layout) SameState(a, b Row) bool {
	return slices.Equal(l.Motion(a), l.Motion(b)) && l.SameButMotion(a, b)
}

// SameButMotion reports whether two rows are equal but for their headers and their moving words.
func (l *Layout) SameButMotion(a, b Row) bool {
	rest := l.Moving + HeaderWords
	return slices.Equal(a.Words[rest:], b.Words[rest:]) && slices.Equal(a.Blobs[headerBlobs:], b.Blobs[headerBlobs:])
}

func (f *Field) Differs(a, b Row) bool {
	if f.IsBlob {
		return a.Blobs[f.Slot] != b.Blobs[f.Slot]
	}
	return a.Words[f.Slot] != b.Words[f.Slot]
}

func (f *Field) Copy(to, from Row) {
	if f.IsBlob {
		to.Blobs[f.Slot] = from.Blobs[f.Slot]
	} else {
		to.Words[f.Slot] = from.Words[f.Slot]
	}
}

// Load writes the field from a row into the struct at base.
func (f *Field) Load(base Ref, r Row) error {
	if f.IsBlob {
		return f.setBlob(base, r.Blobs[f.Slot])
	}
	f.SetWord(base, r.Words[f.Slot])
	return nil
}

// Capture is the inverse of Load. An angle is counted on from the one in near, and
// a blob is allocated only if it differs from near's.
func (f *Field) Capture(r, near *Row, base Ref, scratch *[]byte) (err error) {
	if !f.IsBlob {
		r.Words[f.Slot], err = f.word(base, near.Words[f.Slot])
		return err
	}
	if *scratch, err = f.appendBlob((*scratch)[:0], base); err != nil {
		return err
	}
	if r.Blobs[f.Slot] = near.Blobs[f.Slot]; r.Blobs[f.Slot] != string(*scratch) {
		r.Blobs[f.Slot] = string(*scratch)
	}
	return nil
}

// Capture captures every field, and leaves the row half done if it fails.
func (l *Layout) Capture(r, near Row, base Ref, scratch *[]byte) error {
	for _, f := range l.Fields {
		if err := f.Capture(&r, &near, base, scratch); err != nil {
			return err
		}
	}
	return nil
}

// MayOverflow reports whether a row's Size can exceed MaxSize.
func (l *Layout) MayOverflow() bool { return l.Blobs > headerBlobs || l.Words*10 > MaxSize }

// Size returns the bytes of a field in a row.
func (f *Field) Size(r *Row) int {
	if f.IsBlob {
		return len(r.Blobs[f.Slot])
	}
	return varintSize(r.Words[f.Slot])
}

// Size returns the bytes of state in a row.
func (l *Layout) Size(r Row) (n int) {
	for _, f := range l.Fields {
		n += f.Size(&r)
	}
	return n
}

// LoadChanges brings the struct at base from what one row says to what another does.
func (l *Layout) LoadChanges(base Ref, from, to Row) error {
	for _, f := range l.Fields {
		if f.Differs(from, to) {
			if err := f.Load(base, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// Hide zeroes the fields that a role may not see.
func (l *Layout) Hide(r Row, role Roles) {
	for _, f := range l.Fields {
		switch {
		case f.To&role != 0:
		case f.IsBlob:
			r.Blobs[f.Slot] = ""
		default:
			r.Words[f.Slot] = 0
		}
	}
}

// Append appends a whole row, for messages. Frames use sections instead.
func (r Row) Append(b []byte) []byte {
	for _, word := range r.Words {
		b = wire.AppendInt(b, word)
	}
	for _, blob := range r.Blobs {
		b = wire.AppendBytes(b, blob)
	}
	return b
}

// Read overwrites a row, keeping the blobs that have not changed.
func (r Row) Read(in *wire.Reader) {
	for i := range r.Words {
		r.Words[i] = in.Int()
	}
	for i := range r.Blobs {
		if blob := in.Bytes(); r.Blobs[i] != string(blob) {
			r.Blobs[i] = string(blob)
		}
	}
}

// Weigh returns the bytes that a row counts for. Numbers have a fixed weight, so
// that a full room never stops an object from moving.
func (r Row) Weigh() int {
	n := 8 * len(r.Words)
	for _, blob := range r.Blobs {
		n += len(blob)
	}
	return n
}

// AppendChanges appends the words and blobs that differ from another row's: for
// each, how many places on from the last it is, then its value. A 0 ends them.
func (r Row) AppendChanges(b []byte, from Row) []byte {
	last := -1
	for i, word := range r.Words {
		if word != from.Words[i] {
			b, last = wire.AppendInt(wire.AppendUint(b, i-last), word-from.Words[i]), i
		}
	}
	for i, blob := range r.Blobs {
		if place := len(r.Words) + i; blob != from.Blobs[i] {
			b, last = wire.AppendBytes(wire.AppendUint(b, place-last), blob), place
		}
	}
	return append(b, 0)
}

// ReadChanges makes the changes that AppendChanges wrote.
func (r Row) ReadChanges(in *wire.Reader) {
	for place := -1; ; {
		step := int(in.UpTo(uint64(len(r.Words) + len(r.Blobs) - 1 - place)))
		place += step
		switch {
		case step == 0:
			return
		case place < len(r.Words):
			r.Words[place] += in.Int()
		default:
			r.Blobs[place-len(r.Words)] = string(in.Bytes())
		}
	}
}
