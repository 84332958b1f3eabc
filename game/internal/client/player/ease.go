package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// stiffness is the natural frequency, in radians a tick, of the critically
	// damped spring that takes an offset away.
	stiffness = 0.2
	maxSwerve = 0.4
	keepVel   = 1
	passes    = 2
	patience  = 0.97
	slack     = 2
)

const (
	// negligible is the offset, in pixels, that is dropped.
	negligible = 0.05
	// glideTicks is the length of a glide. It leaves a frame or two of a
	// quarter of a second to spare.
	glideTicks = 0.2 * rules.TickRate
)

// An easer hides corrections. When a body's place changes for any reason but its
// own motion, the difference becomes an offset that is added in the drawing and
// then wears away. The physics never sees it.
type easer struct {
	offsets map[rules.ID]*offset
	eased   []eased
}

type offset struct {
	rules.Pose
	rate rules.Pose // a tick
	// reach is the most that keeping clear of other bodies may make of it, in
	// pixels. It shrinks, so a body on the wrong side of another still gets home.
	reach float64
	// glide is the number of ticks left, if it must be gone by a set time.
	glide float64
}

// An eased body is one of a frame's, with its offset and its true place.
type eased struct {
	*rules.Body
	*offset
	place rules.Pose
}

// absorb keeps a body on screen where it was and moving as it was, when its true
// state has changed from one to another.
func (e *easer) absorb(from, to *rules.Body) {
	if from.Pose == to.Pose {
		return
	}
	o := e.offsets[to.ID]
	if o == nil {
		o = new(offset)
		e.offsets[to.ID] = o
	}
	o.Pose = minus(plus(from.Pose, o.Pose, 1), to.Pose)
	o.rate = coast(coast(o.rate, from.Motion, keepVel), to.Motion, -keepVel)
	o.reach = max(o.reach, o.Pos().Len())
}

// glide starts a body from where it was last drawn, and has it home in a fixed
// time however far that is.
func (e *easer) glide(from rules.Pose, to *rules.Body) {
	if from != to.Pose {
		e.offsets[to.ID] = &offset{Pose: minus(from, to.Pose), glide: glideTicks}
	}
}

// unease returns a body's pose without its offset.
func (e *easer) unease(b *rules.Body) rules.Pose {
	if o := e.offsets[b.ID]; o != nil {
		return plus(b.Pose, o.Pose, -1)
	}
	return b.Pose
}

// apply wears the offsets away by some ticks, and adds what is left to the frame.
func (e *easer) apply(f *Frame, level *rules.Level, ticks float64) {
	e.eased = e.eased[:0]
	for i := range f.Bodies {
		b := &f.Bodies[i]
		o := e.offsets[b.ID]
		if o == nil {
			continue
		}
		if o.wear(ticks, f.Grip(b.ID) != nil); extent(o.Pose, b)+extent(o.rate, b) >= negligible {
			e.eased = append(e.eased, eased{b, o, b.Pose})
			b.Pose = plus(b.Pose, o.Pose, 1)
		}
	}
	e.separate(f, level)
	clear(e.offsets)
	for _, b := range e.eased {
		b.offset.Pose, e.offsets[b.ID] = minus(b.Body.Pose, b.place), b.offset
	}
}

func (o *offset) wear(ticks float64, held bool) {
	if o.glide > 0 {
		left := max(o.glide-ticks, 0)
		o.Pose, o.rate = plus(rules.Pose{}, o.Pose, smoothStep(left/glideTicks)/smoothStep(o.glide/glideTicks)), rules.Pose{}
		o.glide, o.reach = left, o.Pos().Len()
		return
	}
	w := stiffness
	if !held {
		w = min(w, math.Sqrt(maxSwerve/o.Pos().Len()))
	}
	w = max(w, minStiffness)
	decay, drift := math.Exp(-w*ticks), plus(o.rate, o.Pose, w)
	o.Pose = plus(rules.Pose{}, plus(o.Pose, drift, ticks), decay)
	o.rate = plus(rules.Pose{}, plus(o.rate, drift, -w*ticks), decay)
	o.reach = max(o.reach*math.Pow(patience, ticks), 0)
}

const minStiffness = 0.08

func smoothStep(x float64) float64 { return x * x * (3 - 2*x) }

// separate stops offsets from drawing a body deeper in another, or in the level,
// than its true place is.
func (e *easer) separate(f *Frame, level *rules.Level) {
	for range passes {
		for _, b := range e.eased {
			if b.Pinned || b.glide > 0 {
				continue
			}
			placed, wanted := *b.Body, b.Body.Pose
			placed.Pose = b.place
			for i := range f.Bodies {
				other := &f.Bodies[i]
				if other == b.Body {
					continue
				}
				if out := b.OverlapWith(other); out.Len() > slack {
					truly := *other
					truly.Pose = e.place(other)
					b.push(out, max(placed.OverlapWith(&truly).Len(), slack))
				}
			}
			if off := b.Body.Pose.Pos().Sub(b.place.Pos()); off.Len() > max(b.reach, wanted.Pos().Sub(b.place.Pos()).Len()) {
				to := b.place.Pos().Add(off.Scale(max(b.reach, wanted.Pos().Sub(b.place.Pos()).Len()) / off.Len()))
				b.Body.Pose.X, b.Body.Pose.Y = to.X, to.Y
			}
		}
	}
	for _, b := range e.eased {
		for side := 0; side < 2 && !b.Pinned; side++ { // a corner has two
			if out := level.Overlap(b.Body, f.Blocks); out.Len() > 1 {
				placed := *b.Body
				placed.Pose = b.place
				b.push(out, max(level.Overlap(&placed, f.Blocks).Len(), 1))
			}
		}
	}
}

// place returns the true place of a body of the frame that is being eased.
func (e *easer) place(b *rules.Body) rules.Pose {
	for _, other := range e.eased {
		if other.Body == b {
			return other.place
		}
	}
	return b.Pose
}

// push moves a body along out, until it is no deeper in something than allowed.
func (b eased) push(out rules.Vec, allowed float64) {
	depth := out.Len()
	if depth <= allowed {
		return
	}
	normal := rules.Pose{X: out.X / depth, Y: out.Y / depth}
	b.Body.Pose = plus(b.Body.Pose, normal, depth-allowed)
	if inwards := b.rate.X*normal.X + b.rate.Y*normal.Y; inwards < 0 {
		b.rate = plus(b.rate, normal, -inwards)
	}
}
