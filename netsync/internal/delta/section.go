package delta

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A Section is what a client knows of one prefab's objects after some frame.
// The server keeps an identical one, and codes the next against it. A section
// never changes once made, so frames and clients share it by counting references.
type Section struct {
	codec *Codec
	class int // of size, among the codec's spares
	refs  int

	IDs      []uint64 // sorted; the other slices hold a stretch for each
	sends    []lastSend
	editions []uint64 // see Object; two sections may be equal with different ones
	words    []int64
	blobs    []string
	trails   []wire.Trail

	parts []Part // sorted by slot; see parts.go

	// Of a section that was encoded: its number, its baseline's, and the ids of that which it lacks.
	serial, from uint64
	lost         []uint64
}

// A lastSend is how an object was last sent.
type lastSend struct {
	tick   int64 // 0 while it stands still, so that time alone changes no section
	gap    int32 // ticks between then and the send before
	detail Detail
}

// A Detail is how much of an object's motion is left out to save bandwidth: 0
// for none, then a bit of precision a step, then half the rate a step.
type Detail uint8

const Coarsest Detail = wire.MaxShift + 5

func (d Detail) shift() uint8    { return min(uint8(d), wire.MaxShift) }
func (d Detail) Steps() int      { return 1 << d.shift() }
func (d Detail) Interval() int64 { return 1 << (uint8(d) - d.shift()) }

func (s *Section) Detail(i int) Detail { return s.sends[i].detail }

// Edition is the same in two sections only if the object's rows are, but for their moving words.
func (s *Section) Edition(i int) uint64 { return s.editions[i] }

func (s *Section) Row(i int) layout.Row {
	return s.codec.layout.Nth(layout.Row{Words: s.words, Blobs: s.blobs}, i)
}

func (s *Section) trailsOf(i int) []wire.Trail {
	n := s.codec.layout.Moving
	return s.trails[i*n : (i+1)*n]
}

// add appends an object that stands still, and returns its index.
func (s *Section) add(id uint64, r layout.Row) int {
	s.IDs = append(s.IDs, id)
	s.sends = append(s.sends, lastSend{gap: 1})
	s.editions = append(s.editions, 0)
	s.words = append(s.words, r.Words...)
	s.blobs = append(s.blobs, r.Blobs...)
	s.trails = append(s.trails, s.codec.stillTrails...)
	return len(s.IDs) - 1
}

// extend appends another section's objects from first up to end, and returns the index of the first.
func (s *Section) extend(from *Section, first, end int) int {
	l := s.codec.layout
	s.IDs = append(s.IDs, from.IDs[first:end]...)
	s.sends = append(s.sends, from.sends[first:end]...)
	s.editions = append(s.editions, from.editions[first:end]...)
	s.words = append(s.words, from.words[first*l.Words:end*l.Words]...)
	s.blobs = append(s.blobs, from.blobs[first*l.Blobs:end*l.Blobs]...)
	s.trails = append(s.trails, from.trails[first*l.Moving:end*l.Moving]...)
	return len(s.IDs) - (end - first)
}

func (s *Section) Contains(id uint64) bool {
	_, found := s.Find(id)
	return found
}

// Find returns the row of an object, if the section or one of its parts has it.
func (s *Section) Find(id uint64) (layout.Row, bool) {
	if s == nil {
		return layout.Row{}, false
	}
	if i, found := slices.BinarySearch(s.IDs, id); found {
		return s.Row(i), true
	}
	for _, p := range s.parts {
		if r, found := p.Find(id); found {
			return r, true
		}
	}
	return layout.Row{}, false
}

// Settled reports whether every object stands still and is exact. Such a section
// is its own successor for as long as the objects do not change.
func (s *Section) Settled() bool {
	return s == nil || !slices.ContainsFunc(s.sends, func(m lastSend) bool { return m.tick != 0 || m.detail != 0 })
}

func (s *Section) Equal(other *Section) bool {
	return s == other || slices.Equal(s.sends, other.sends) && slices.Equal(s.trails, other.trails) &&
		slices.Equal(s.IDs, other.IDs) && slices.Equal(s.words, other.words) && slices.Equal(s.blobs, other.blobs) &&
		slices.EqualFunc(s.parts, other.parts, func(a, b Part) bool { return a.Slot == b.Slot && a.Equal(b.Section) })
}

func (s *Section) Retain() *Section {
	if s != nil {
		s.refs++
	}
	return s
}

func (s *Section) Release() {
	if s == nil {
		return
	}
	s.refs--
	if s.refs == 0 {
		for _, p := range s.parts {
			p.Release()
		}
		s.parts, s.serial, s.from, s.lost = s.parts[:0], 0, 0, s.lost[:0]
		clear(s.blobs)
		s.IDs, s.sends, s.editions = s.IDs[:0], s.sends[:0], s.editions[:0]
		s.words, s.blobs, s.trails = s.words[:0], s.blobs[:0], s.trails[:0]
		s.codec.spare[s.class] = append(s.codec.spare[s.class], s)
	}
}

// A Snapshot is all that a client knows after the frame of one tick.
type Snapshot struct {
	Tick     int64
	sections []*Section // by the server's index of the prefab; nil for none yet
}

func (s *Snapshot) Section(index int) *Section {
	if index < 0 || index >= len(s.sections) {
		return nil
	}
	return s.sections[index]
}

func (s *Snapshot) Put(index int, next *Section) {
	for len(s.sections) <= index {
		s.sections = append(s.sections, nil)
	}
	if was := s.sections[index]; was != next {
		s.sections[index] = next.Retain()
		was.Release()
	}
}

func (s *Snapshot) CopyFrom(other *Snapshot) {
	s.Tick = other.Tick
	for i := range max(len(s.sections), len(other.sections)) {
		s.Put(i, other.Section(i))
	}
}

func (s *Snapshot) Clear() { s.CopyFrom(&Snapshot{}) }
