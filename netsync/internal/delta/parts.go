package delta

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A section may be made of parts, each a section that is coded apart from the
// others, so that clients whose views overlap share the bytes of the overlap. Its
// delta is the changed parts' deltas, end to end:
//
//	uint slot, bytes delta    in order of slot; an empty delta drops the part
//
// A plain section counts as one part, in slot 0. A delta from one is of this form
// only if it starts with partsMark.

// partsMark lies beyond the range coder's range, so Encode never starts with it.
var partsMark = []byte{0xff, 0xff, 0xff, 0xff}

// A Part is the section in one slot. It has at least one object.
type Part struct {
	Slot int
	*Section
}

// Parted reports whether the section is made of parts.
func (s *Section) Parted() bool { return s != nil && len(s.parts) > 0 }

// AppendParts appends the section's parts, in order of slot.
func (s *Section) AppendParts(parts []Part) []Part {
	switch {
	case s.Parted():
		return append(parts, s.parts...)
	case s != nil && len(s.IDs) > 0:
		return append(parts, Part{0, s})
	}
	return parts
}

// Join returns, with one reference, the section made of the parts. It has no rows of its own.
func (c *Codec) Join(parts []Part) *Section {
	if len(parts) == 1 && parts[0].Slot == 0 {
		return parts[0].Retain()
	}
	s := c.newSection(0)
	for _, p := range parts {
		s.parts = append(s.parts, Part{p.Slot, p.Retain()})
	}
	return s
}

// AppendPart adds one part's delta to that of a whole section, whose baseline is base.
func AppendPart(delta []byte, base *Section, slot int, data []byte) []byte {
	if len(delta) == 0 && !base.Parted() {
		delta = append(delta, partsMark...)
	}
	return wire.AppendBytes(wire.AppendUint(delta, slot), data)
}

// Decode returns the section that a delta makes of base. If that has parts, it
// also has all their rows, in order of id.
func (c *Codec) Decode(data []byte, base *Section, tick int64) (*Section, error) {
	if !base.Parted() {
		var marked bool
		if data, marked = bytes.CutPrefix(data, partsMark); !marked {
			return c.decodeRows(data, base, tick)
		}
	}
	next := c.newSection(len(c.OrEmpty(base).IDs))
	err := c.decodeParts(next, data, base, tick)
	if err == nil && len(next.parts) == 1 && next.parts[0].Slot == 0 {
		defer next.Release()
		return c.Join(next.parts), nil
	}
	if err == nil {
		err = c.flatten(next)
	}
	if err != nil {
		next.Release()
		return nil, err
	}
	return next, nil
}

func (c *Codec) decodeParts(next *Section, data []byte, base *Section, tick int64) error {
	var (
		room            [16]Part
		objects, weight int
	)
	keep := func(p Part) {
		if len(p.IDs) > 0 {
			next.parts = append(next.parts, Part{p.Slot, p.Retain()})
			objects, weight = objects+len(p.IDs), weight+layout.Row{Words: p.words, Blobs: p.blobs}.Weigh()
		}
	}
	old := base.AppendParts(room[:0])
	r := wire.NewReader(data)
	for last := -1; r.Len() > 0 && objects <= MaxObjects && weight <= maxSectionBytes; {
		slot, delta := int(r.UpTo(2*MaxObjects)), r.Bytes()
		if r.Err() != nil || slot <= last {
			return cmp.Or(r.Err(), errSection)
		}
		for last = slot; len(old) > 0 && old[0].Slot < slot; old = old[1:] {
			keep(old[0])
		}
		var was *Section
		if len(old) > 0 && old[0].Slot == slot {
			was, old = old[0].Section, old[1:]
		}
		if len(delta) > 0 {
			part, err := c.decodeRows(delta, was, tick)
			if err != nil {
				return err
			}
			keep(Part{slot, part})
			part.Release()
		}
	}
	for _, p := range old {
		keep(p)
	}
	if objects > MaxObjects || weight > maxSectionBytes {
		return errSection
	}
	return nil
}

// A place is where an object is among a section's parts.
type place struct {
	id          uint64
	part, index int32
}

// flatten gives a section the rows of its parts.
func (c *Codec) flatten(s *Section) error {
	c.order = c.order[:0]
	for part, p := range s.parts {
		for i, id := range p.IDs {
			c.order = append(c.order, place{id, int32(part), int32(i)})
		}
	}
	slices.SortFunc(c.order, func(a, b place) int { return cmp.Compare(a.id, b.id) })
	for i, at := range c.order {
		if i > 0 && at.id == s.IDs[i-1] {
			return errSection
		}
		s.extend(s.parts[at.part].Section, int(at.index), int(at.index)+1)
	}
	return nil
}

// AppendMissing appends the ids that an encoded section has and next lacks.
func (s *Section) AppendMissing(ids []uint64, next *Section) []uint64 {
	var room [2][8]Part
	after := next.AppendParts(room[0][:0])
	for _, p := range s.AppendParts(room[1][:0]) {
		for len(after) > 0 && after[0].Slot < p.Slot {
			after = after[1:]
		}
		suspects := p.IDs
		if len(after) > 0 && after[0].Section == p.Section {
			continue
		} else if len(after) > 0 && after[0].from == p.serial {
			suspects = after[0].lost
		}
		for _, id := range suspects {
			if !next.Contains(id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
