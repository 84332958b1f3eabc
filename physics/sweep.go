package physics

import (
	"math"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// Chipmunk finds a contact only once two shapes overlap, and a step can carry one
// right through another. So a body that might end a step deep in scenery is moved
// in hops, each too short to take it deep into anything, and stops at what it hits.
// The little overlap that is left lets the solver stop or bounce it as usual.

const (
	maxSink  = 1.0  // how deep a body may end a step inside a fixed one
	maxHops  = 64   // after which a body goes no further in this step
	maxLifts = 4    // after which a body counts as wedged
	minCare  = 0.01 // the least share of a hop that a wedged body tries
)

// sink is maxSink, or less for a small body.
func (b *Body) sink() float64 { return min(maxSink, b.def.inner/4) }

// furthest returns the most that a change of pose can move a point of the outline.
func (b *Body) furthest(by Pose) float64 { return by.Pos().Len() + math.Abs(by.Angle)*b.def.outer }

// An obstacle is a shape that may be in the way of one of a body's shapes.
type obstacle struct {
	mine, theirs *cp.Shape
	gap          float64
	normal       Vec     // towards theirs
	allowed      float64 // the deepest that the two may overlap
	slide        bool    // they touched at the start, so the body goes on along it
	ignored      bool
}

// blocks reports whether a shape of another body can stop a shape of this one.
func (b *Body) blocks(mine, theirs *cp.Shape) bool {
	other := bodyOf(theirs.Body())
	return !other.def.Sensor && !mine.Filter.Reject(theirs.Filter) &&
		!cp.QueryRejectConstraints(b.body, other.body) && !b.space.passing(b, other)
}

func grow(bb cp.BB, by float64) cp.BB {
	return cp.BB{L: bb.L - by, B: bb.B - by, R: bb.R + by, T: bb.T + by}
}

// untilScenery returns where the body ends on its way between two poses.
func (b *Body) untilScenery(from, to Pose) Pose {
	s, by := b.space, to.plus(from, -1)
	reach := b.furthest(by) + b.sink()
	s.obstacles = s.obstacles[:0]
	for _, mine := range b.def.shapes {
		s.pieces = s.space.AppendFixed(s.pieces[:0], grow(mine.BB(), reach))
		for _, theirs := range s.pieces {
			if b.blocks(mine, theirs) {
				s.obstacles = append(s.obstacles, obstacle{mine: mine, theirs: theirs})
			}
		}
	}
	if len(s.obstacles) == 0 {
		return to
	}
	to, done := b.sweep(from, by)
	if done == 0 {
		b.setMotion(Motion{}) // it is jammed, and must not gather speed where it stands
	}
	return to
}

// untilHit shortens a bullet's move, to end at the first moving body that it meets.
// It sweeps past each where that has ended its own move, from a start moved as far.
func (b *Body) untilHit(by Pose) Pose {
	s, from := b.space, b.Pose()
	if b.def.Sensor {
		return by
	}
	s.pieces = s.pieces[:0]
	reach := b.def.outer + b.def.inner + b.furthest(by) + s.config.MaxSpeed*s.span()
	s.near(cp.NewBBForCircle(cp.Vector(from.Pos()), reach), AllLayers, func(other *Body, theirs *cp.Shape) {
		waiting := other.def.Bullet && other.def.Type == Dynamic && other.movedIn != s.steps && !other.Asleep()
		if other.def.Type != Fixed && !waiting && b.blocks(b.def.shapes[0], theirs) {
			s.pieces = append(s.pieces, theirs)
		}
	})
	shortest, first := by, 1.0
	for _, theirs := range s.pieces {
		var drift Pose
		if other := bodyOf(theirs.Body()); other.movedIn == s.steps {
			drift = Pose{X: other.moved.X, Y: other.moved.Y}
		}
		start, relative := from.plus(drift, 1), by.plus(drift, -1)
		reach := b.def.outer + b.def.inner + relative.Pos().Len()
		if !theirs.CacheBB().Intersects(cp.NewBBForCircle(cp.Vector(start.Pos()), reach)) {
			continue
		}
		s.obstacles = s.obstacles[:0]
		for _, mine := range b.def.shapes {
			s.obstacles = append(s.obstacles, obstacle{mine: mine, theirs: theirs})
		}
		if end, done := b.sweep(start, relative); done < first {
			shortest, first = end.plus(from, -1), done
		}
	}
	b.lay(from)
	return shortest
}

// lay puts the body and its shapes at a pose.
func (b *Body) lay(at Pose) {
	b.putAt(at)
	for _, shape := range b.def.shapes {
		chipmunk.Follow(shape)
	}
}

// measure lays the body at a pose, and finds its gap to each obstacle.
func (b *Body) measure(at Pose) {
	b.lay(at)
	for i := range b.space.obstacles {
		if o := &b.space.obstacles[i]; !o.ignored {
			gap, normal, _ := b.space.space.Gap(o.mine, o.theirs)
			o.gap, o.normal = gap, Vec(normal)
		}
	}
}

// sweep moves the body among the space's obstacles. It returns where the body
// ends, and the share of the move that it made before it was stopped.
func (b *Body) sweep(at, by Pose) (end Pose, done float64) {
	b.measure(at)
	for i := range b.space.obstacles {
		o := &b.space.obstacles[i]
		o.allowed = max(b.sink(), -o.gap)
		o.slide = o.gap <= 0 && bodyOf(o.theirs.Body()).def.Type == Fixed
		o.ignored = !(o.gap > -b.def.inner) // it was put inside, and the solver will ease it out
	}
	care := 1.0
	for range maxHops {
		hop, safe := b.hop(by, 1-done)
		if !safe {
			hop *= care
		}
		next := at.plus(by, hop)
		if safe {
			return next, 1
		}
		next, hit, wedged := b.lift(next)
		if wedged {
			// Shorter hops bring it up against all that holds it, for the solver to see.
			if care /= 4; care < minCare {
				break
			}
			continue
		}
		last := hop == 1-done
		at, done = next, done+hop
		if hit || last {
			break
		}
	}
	return at, done
}

// hop returns how much of the move to make next, up to the share that is left, and
// whether that finishes it with no need to look again.
func (b *Body) hop(by Pose, left float64) (hop float64, safe bool) {
	hop, safe = left, true
	swing := math.Abs(by.Angle) * b.def.outer
	for _, o := range b.space.obstacles {
		closing, room := by.Pos().Dot(o.normal)+swing, o.gap+o.allowed
		if o.ignored || closing*left <= room {
			continue
		}
		safe = false
		// With no room to speak of, go too deep, though not halfway through, and be lifted.
		switch tight := room < b.sink()/2; {
		case tight && o.slide:
			room += b.def.inner / 2
		case tight:
			room += b.sink()
		}
		if closing > 0 {
			hop = min(hop, room/closing)
		}
	}
	return hop, safe
}

// lift moves a pose out of the obstacles that it is too deep in, deepest first.
// It reports whether one was new to the body, or else that there is no way out.
func (b *Body) lift(at Pose) (lifted Pose, hit, wedged bool) {
	for lifts := 0; lifts <= maxLifts; {
		b.measure(at)
		var deepest *obstacle
		excess := 1e-9
		for i := range b.space.obstacles {
			if o := &b.space.obstacles[i]; !o.ignored && -o.gap-o.allowed > excess {
				deepest, excess = o, -o.gap-o.allowed
			}
		}
		if deepest == nil {
			return at, hit, false
		}
		if b.space.passes(b, bodyOf(deepest.theirs.Body()), deepest.normal) {
			deepest.ignored = true
			continue
		}
		// Each try lifts further, to get clear of a corner between two obstacles.
		extra := b.sink() * float64(lifts) / (2 * maxLifts)
		at = at.plus(Pose{X: deepest.normal.X, Y: deepest.normal.Y}, -excess-extra)
		hit = hit || !deepest.slide
		lifts++
	}
	return at, false, true
}
