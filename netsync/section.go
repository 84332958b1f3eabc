package netsync

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A section is what a client knows of one prefab's objects after some frame.
// The server keeps an identical one, and codes the next against it. A section
// never changes once made, so frames and clients share it by counting references.
type section struct {
	codec *codec
	refs  int

	ids    []ID // sorted; the other slices hold a stretch for each
	marks  []mark
	words  []int64
	blobs  []string
	trails []wire.Trail
}

// A mark is how an object was last sent.
type mark struct {
	tick   Tick  // 0 while it stands still, so that time alone changes no section
	gap    int32 // ticks between then and the send before
	detail detail
}

// A detail is how much of an object's motion is left out to save bandwidth: 0
// for none, then a bit of precision a step, then half the rate a step.
type detail uint8

const coarsest detail = wire.MaxShift + 5

func (d detail) shift() uint8    { return min(uint8(d), wire.MaxShift) }
func (d detail) interval() int64 { return 1 << (uint8(d) - d.shift()) }

func (s *section) row(i int) row { return s.codec.layout.nth(row{s.words, s.blobs}, i) }

func (s *section) trailsOf(i int) []wire.Trail {
	n := s.codec.layout.moving
	return s.trails[i*n : (i+1)*n]
}

// add appends an object that stands still, and returns its index.
func (s *section) add(id ID, r row) int {
	s.ids = append(s.ids, id)
	s.marks = append(s.marks, mark{gap: 1})
	s.words = append(s.words, r.words...)
	s.blobs = append(s.blobs, r.blobs...)
	s.trails = append(s.trails, s.codec.stillTrails...)
	return len(s.ids) - 1
}

func (s *section) contains(id ID) bool {
	if s == nil {
		return false
	}
	_, found := slices.BinarySearch(s.ids, id)
	return found
}

func (s *section) equal(other *section) bool {
	return s == other || slices.Equal(s.marks, other.marks) && slices.Equal(s.trails, other.trails) &&
		slices.Equal(s.ids, other.ids) && slices.Equal(s.words, other.words) && slices.Equal(s.blobs, other.blobs)
}

func (s *section) retain() *section {
	if s != nil {
		s.refs++
	}
	return s
}

func (s *section) release() {
	if s == nil {
		return
	}
	if s.refs--; s.refs == 0 {
		clear(s.blobs)
		s.ids, s.marks, s.words, s.blobs, s.trails = s.ids[:0], s.marks[:0], s.words[:0], s.blobs[:0], s.trails[:0]
		s.codec.spare = append(s.codec.spare, s)
	}
}

// A snapshot is all that a client knows after the frame of one tick.
type snapshot struct {
	tick     Tick
	sections []*section // by the server's index of the prefab; nil for none yet
}

func (s *snapshot) section(index int) *section {
	if index < 0 || index >= len(s.sections) {
		return nil
	}
	return s.sections[index]
}

func (s *snapshot) put(index int, next *section) {
	for len(s.sections) <= index {
		s.sections = append(s.sections, nil)
	}
	next.retain()
	s.sections[index].release()
	s.sections[index] = next
}

func (s *snapshot) copyFrom(other *snapshot) {
	s.tick = other.tick
	for i := range max(len(s.sections), len(other.sections)) {
		s.put(i, other.section(i))
	}
}

func (s *snapshot) clear() { s.copyFrom(&snapshot{}) }
