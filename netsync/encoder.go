package netsync

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
)

// An encoder makes one prefab's sections on the server, and remembers them until
// the end of the tick. Clients with the same baseline and the same view get
// the same bytes, so a room of spectators costs one encoding.
type encoder struct {
	grouped int  // objects outside group 0
	urgent  bool // something changed on this tick that must arrive

	objects    []delta.Object                  // as published on this tick
	visibility []delta.Visibility              // every distinct view on this tick, end to end: an entry for each object
	views      int                             // how many views that is
	plain      [congestion.MaxPressure + 1]int // 1 + the view of those who see everything, by pressure
	steps      []step
	bytes      []byte
}

// A step is the delta from one baseline to one view.
type step struct {
	index      int // of the prefab
	base, next *delta.Section
	view       int
	data       []byte // nil if nothing has changed
}

// restTime is how long an object must keep still, in seconds, to be sent exactly.
const restTime = 0.25

// seesAll reports whether a connection is sure to see every field of every object.
func (t *table) seesAll(c *connection) bool {
	return !t.Limited && t.encoder.grouped == 0 && c.interests[t.wire].rule == nil
}

func (t *table) view(view int) []delta.Visibility {
	n := len(t.objects)
	return t.encoder.visibility[view*n : (view+1)*n]
}

// viewOf returns the number of a connection's view.
func (t *table) viewOf(c *connection) int {
	e := &t.encoder
	plain := t.seesAll(c)
	if known := e.plain[c.budget.Pressure]; plain && known != 0 {
		return known - 1
	}
	restingSince := t.node.tick - Tick(restTime*float64(t.node.tickRate))
	for _, o := range t.objects {
		e.visibility = append(e.visibility, c.visibility(o, restingSince))
	}
	view := 0
	for !slices.Equal(t.view(view), t.view(e.views)) {
		view++
	}
	e.views = max(e.views, view+1)
	e.visibility = e.visibility[:e.views*len(t.objects)]
	if plain {
		e.plain[c.budget.Pressure] = view + 1
	}
	return view
}

// stepFor returns the step from a connection's baseline to what it should see.
func (t *table) stepFor(c *connection) step {
	e := &t.encoder
	s := step{index: t.wire, base: c.base.Section(t.wire), view: t.viewOf(c)}
	for _, known := range e.steps {
		if known.base == s.base && known.view == s.view {
			return known
		}
	}
	start := len(e.bytes)
	e.bytes, s.next = t.codec.Encode(e.bytes, s.base, e.objects, t.view(s.view), int64(t.node.tick))
	if s.next.Equal(t.codec.OrEmpty(s.base)) {
		e.bytes = e.bytes[:start]
		s.replace(s.base)
	} else {
		s.data = e.bytes[start:]
	}
	// Clients that came different ways to the same section share from now on.
	for _, known := range e.steps {
		if known.view == s.view && known.next != nil && s.next != nil && known.next.Equal(s.next) {
			s.replace(known.next)
			break
		}
	}
	s.base.Retain()
	e.steps = append(e.steps, s)
	return s
}

func (s *step) replace(next *delta.Section) {
	next.Retain()
	s.next.Release()
	s.next = next
}

// endTick forgets the tick's encodings.
func (e *encoder) endTick() {
	for _, s := range e.steps {
		s.base.Release()
		s.next.Release()
	}
	*e = encoder{grouped: e.grouped, objects: e.objects[:0], visibility: e.visibility[:0], steps: e.steps[:0], bytes: e.bytes[:0]}
}
