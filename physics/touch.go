package physics

import (
	"cmp"
	"slices"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// A Touch is two bodies that met or parted in a step. A is the older.
type Touch struct {
	A, B *Body
	// The rest is zero in a touch that ended.
	Point, Normal Vec     // the normal points from A towards B
	Depth         float64 // of the overlap
	Impulse       float64 // as in [Contact]
}

// Other returns the body that b met or parted from, or nil if b is neither.
func (t Touch) Other(b *Body) *Body {
	switch b {
	case t.A:
		return t.B
	case t.B:
		return t.A
	}
	return nil
}

// Began returns the touches that began in the last step, those of sensors too,
// with one for each pair of bodies. The slice is the space's own, and holds until
// the next step or Restore. Removing bodies does not change it.
func (s *Space) Began() []Touch { return s.began }

// Ended returns the touches that ended in the last step, as Began does. Falling
// asleep ends none. Those of a removed body end in the step after its removal.
func (s *Space) Ended() []Touch { return s.ended }

// touching is what touches what, and what the last step has to report.
type touching struct {
	pairs        []pair // sorted by their IDs
	began, ended []Touch
	broken       []*Joint
}

func (t *touching) copyFrom(from *touching) {
	t.pairs = append(t.pairs[:0], from.pairs...)
	t.began = append(t.began[:0], from.began...)
	t.ended = append(t.ended[:0], from.ended...)
	t.broken = append(t.broken[:0], from.broken...)
}

func (t *touching) clearEvents() { t.began, t.ended, t.broken = t.began[:0], t.ended[:0], t.broken[:0] }

// A pair is two bodies that overlap.
type pair struct {
	key     pairKey
	a, b    *Body
	touched bool // it has been in Began, and not yet in Ended
	through bool // one is on its way through the other, which is one-way

	seen, solid bool // in the present step
}

// A pairKey is the IDs of two bodies, the newer first.
type pairKey [2]uint64

func keyOf(a, b *Body) pairKey { return pairKey{max(a.id, b.id), min(a.id, b.id)} }

func (k pairKey) compare(l pairKey) int {
	if k[0] != l[0] {
		return cmp.Compare(k[0], l[0])
	}
	return cmp.Compare(k[1], l[1])
}

// find returns the pair of two bodies, or nil. Every contact of every step comes
// here, so it looks first where the newer body's pairs begin.
func (t *touching) find(a, b *Body) *pair {
	if a.id > b.id {
		a, b = b, a
	}
	for i := b.firstPair; i < min(b.firstPair+6, len(t.pairs)) && t.pairs[i].b == b; i++ {
		if t.pairs[i].a == a {
			return &t.pairs[i]
		}
	}
	i, found := slices.BinarySearchFunc(t.pairs, keyOf(a, b), func(p pair, key pairKey) int { return p.key.compare(key) })
	if !found {
		return nil
	}
	return &t.pairs[i]
}

// index tells each body where its pairs begin.
func (t *touching) index() {
	for i := len(t.pairs) - 1; i >= 0; i-- {
		t.pairs[i].b.firstPair = i
	}
}

// A meeting is a contact of the present step between bodies that were no pair.
type meeting struct {
	Touch
	solid bool
}

// minFacing is the cosine of the widest angle at which a one-way body is solid.
const minFacing = 0.3

// solidFrom reports whether the body stops what comes from that direction.
func (b *Body) solidFrom(out Vec) bool {
	return b.def.OneWay == Vec{} || b.def.OneWay.unit().Rotate(b.body.Angle()).Dot(out) > minFacing
}

func oneWay(a, b *Body) bool {
	return (a.def.OneWay != Vec{} || b.def.OneWay != Vec{}) && !a.def.Sensor && !b.def.Sensor
}

// passing reports whether one body is already on its way through the other.
func (s *Space) passing(a, b *Body) bool {
	if !oneWay(a, b) {
		return false
	}
	p := s.find(a, b)
	return p != nil && p.through
}

// passes reports whether a contact with that normal, from a to b, is to be ignored.
func (s *Space) passes(a, b *Body, normal Vec) bool {
	return oneWay(a, b) && (!a.solidFrom(normal) || !b.solidFrom(normal.Scale(-1)) || s.passing(a, b))
}

// DropThrough lets the body fall through the one-way bodies that it touches.
func (b *Body) DropThrough() {
	if b.Removed() {
		return
	}
	for i := range b.space.pairs {
		if p := &b.space.pairs[i]; (p.a == b || p.b == b) && oneWay(p.a, p.b) {
			p.through = true
			b.body.Activate()
		}
	}
}

// meet is given each contact that a step finds, and reports whether to solve it.
func (s *Space) meet(arb *cp.Arbiter) bool {
	shapeA, shapeB := arb.Shapes()
	a, b := bodyOf(shapeA.Body()), bodyOf(shapeB.Body())
	p := s.find(a, b)
	scenery := a.def.Type == Fixed || b.def.Type == Fixed
	if p != nil && !scenery && !oneWay(a, b) {
		p.seen, p.solid = true, true
		return true
	}

	set := arb.ContactPointSet()
	depth := depthOf(&set)
	if scenery {
		for _, body := range [...]*Body{a, b} {
			if body.def.Type == Dynamic && !shapeA.Sensor() && !shapeB.Sensor() {
				body.sunk = max(body.sunk, depth)
			}
		}
		if !s.smooth(shapeA, shapeB, &set) {
			return false
		}
		chipmunk.SetNormal(arb, set.Normal)
	}
	normal := Vec(set.Normal)
	solid := !s.passes(a, b, normal)
	switch {
	case p != nil:
		p.seen, p.solid = true, p.solid || solid
	case a.id < b.id:
		s.met = append(s.met, meeting{Touch{a, b, middle(&set), normal, depth, 0}, solid})
	default:
		s.met = append(s.met, meeting{Touch{b, a, middle(&set), normal.Scale(-1), depth, 0}, solid})
	}
	return solid
}

func depthOf(set *cp.ContactPointSet) float64 {
	return max(-set.Points[0].Distance, -set.Points[set.Count-1].Distance, 0)
}

func middle(set *cp.ContactPointSet) Vec {
	return Vec(set.Points[0].PointA.Lerp(set.Points[set.Count-1].PointA, 0.5))
}

// updateTouches ends the pairs that the step did not find, and adds those it met.
func (s *Space) updateTouches() {
	kept := s.pairs[:0]
	for _, p := range s.pairs {
		// A step does not look at two bodies that are both asleep or fixed.
		if !p.seen && p.a.movedIn != s.steps && p.b.movedIn != s.steps && !p.a.Removed() && !p.b.Removed() {
			kept = append(kept, p)
			continue
		}
		if p.touched && !p.solid {
			s.ended = append(s.ended, Touch{A: p.a, B: p.b})
		}
		if p.seen {
			kept = append(kept, pair{key: p.key, a: p.a, b: p.b, touched: p.solid, through: !p.solid})
		}
	}
	s.pairs = kept
	s.beginTouches()
}

func (s *Space) beginTouches() {
	// Of the contacts between two bodies, the deepest that is solid stands for all.
	rank := func(m meeting) float64 {
		if m.solid {
			return -m.Depth
		}
		return 1
	}
	slices.SortStableFunc(s.met, func(m, n meeting) int {
		return cmp.Or(keyOf(m.A, m.B).compare(keyOf(n.A, n.B)), cmp.Compare(rank(m), rank(n)))
	})
	met := slices.CompactFunc(s.met, func(m, n meeting) bool { return m.A == n.A && m.B == n.B })
	for _, m := range met {
		if !m.solid {
			continue
		}
		if m.A.def.Type == Dynamic { // the other may have very many contacts
			m.Impulse = chipmunk.Impulse(m.A.body, m.B.body)
		} else {
			m.Impulse = chipmunk.Impulse(m.B.body, m.A.body)
		}
		s.began = append(s.began, m.Touch)
	}

	// Merge the two sorted lists, from their ends.
	old := len(s.pairs)
	s.pairs = slices.Grow(s.pairs, len(met))[:old+len(met)]
	for i, m := range slices.Backward(met) {
		key := keyOf(m.A, m.B)
		for ; old > 0 && key.compare(s.pairs[old-1].key) < 0; old-- {
			s.pairs[old+i] = s.pairs[old-1]
		}
		s.pairs[old+i] = pair{key: key, a: m.A, b: m.B, touched: m.solid, through: !m.solid}
	}
	s.met = s.met[:0]
}
