package netsync

import (
	"slices"
)

// An encoder makes one prefab's sections on the server, and remembers them until
// the end of the tick. Clients with the same baseline and the same sights get
// the same bytes, so a room of spectators costs one encoding.
type encoder struct {
	grouped int  // objects outside group 0
	urgent  bool // something changed on this tick that must arrive

	sights []sight              // every distinct list of sights on this tick, end to end
	views  int                  // how many lists that is
	plain  [maxPressure + 1]int // 1 + the view of those who see everything, by pressure
	steps  []step
	bytes  []byte
}

// A step is one encoding.
type step struct {
	index      int // of the prefab
	base, next *section
	view       int
	data       []byte // nil if nothing has changed
}

// restTime is how long an object must keep still, in seconds, to be sent exactly.
const restTime = 0.25

// seesAll reports whether a connection is sure to see every field of every object.
func (t *table) seesAll(c *connection) bool {
	return !t.limited && t.encoder.grouped == 0 && c.interests[t.wire].rule == nil
}

func (t *table) sightsOf(view int) []sight {
	n := len(t.objects)
	return t.encoder.sights[view*n : (view+1)*n]
}

// viewOf returns the number of the list of a connection's sights.
func (t *table) viewOf(c *connection) int {
	e := &t.encoder
	plain := t.seesAll(c)
	if known := e.plain[c.budget.pressure]; plain && known != 0 {
		return known - 1
	}
	restingSince := t.node.tick - Tick(restTime*float64(t.node.tickRate))
	for _, o := range t.objects {
		e.sights = append(e.sights, c.sight(o, restingSince))
	}
	view := 0
	for !slices.Equal(t.sightsOf(view), t.sightsOf(e.views)) {
		view++
	}
	e.views = max(e.views, view+1)
	e.sights = e.sights[:e.views*len(t.objects)]
	if plain {
		e.plain[c.budget.pressure] = view + 1
	}
	return view
}

// stepFor returns the step from a connection's baseline to what it should see.
func (t *table) stepFor(c *connection) step {
	e := &t.encoder
	s := step{index: t.wire, base: c.base.section(t.wire), view: t.viewOf(c)}
	for _, known := range e.steps {
		if known.base == s.base && known.view == s.view {
			return known
		}
	}
	start := len(e.bytes)
	e.bytes, s.next = t.codec.encode(e.bytes, s.base, t.objects, t.sightsOf(s.view), t.node.tick)
	if s.next.equal(t.codec.orEmpty(s.base)) {
		e.bytes = e.bytes[:start]
		s.replace(s.base)
	} else {
		s.data = e.bytes[start:]
	}
	// Clients that came different ways to the same section share from now on.
	for _, known := range e.steps {
		if known.view == s.view && known.next != nil && s.next != nil && known.next.equal(s.next) {
			s.replace(known.next)
			break
		}
	}
	s.base.retain()
	e.steps = append(e.steps, s)
	return s
}

func (s *step) replace(next *section) {
	next.retain()
	s.next.release()
	s.next = next
}

// endTick forgets the tick's encodings.
func (e *encoder) endTick() {
	for _, s := range e.steps {
		s.base.release()
		s.next.release()
	}
	*e = encoder{grouped: e.grouped, sights: e.sights[:0], steps: e.steps[:0], bytes: e.bytes[:0]}
}
