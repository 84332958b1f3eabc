package player

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// A critically damped spring takes an offset away. These are its natural
	// frequencies, in radians a tick. It is firm for a body that is held or touches
	// another, where a swerve does not show and a lasting offset would.
	firm, softest, soft = 0.45, 0.08, 0.2
	// maxSwerve is the acceleration, in pixels a tick squared, that sets the
	// frequency between softest and soft for a body in flight.
	maxSwerve = 0.4
	// slack is how deep, in pixels, an offset may draw one body in another.
	slack = 2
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
	rate     rules.Pose // a tick
	touching bool       // another body, in the last frame
	// glide is the number of ticks left, if it must be gone by a set time.
	glide float64
}

// An eased body is one of a frame's, with its offset and its true place.
type eased struct {
	*rules.Body
	offset *offset
	place  rules.Pose
}

// absorb keeps a body where it was on screen, when its place has changed from
// one pose to another.
func (e *easer) absorb(id rules.ID, from, to rules.Pose) {
	if from == to {
		return
	}
	if e.offsets[id] == nil {
		e.offsets[id] = new(offset)
	}
	o := e.offsets[id]
	o.Pose = minus(plus(from, o.Pose, 1), to)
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
		if o := e.offsets[b.ID]; o != nil {
			if o.wear(ticks, f.Grip(b.ID) != nil); extent(o.Pose, b)+extent(o.rate, b) >= negligible {
				e.eased = append(e.eased, eased{b, o, b.Pose})
				b.Pose = plus(b.Pose, o.Pose, 1)
			}
		}
	}
	for range 2 { // to get out of a corner, or along a row of bodies
		for _, b := range e.eased {
			if !b.Pinned {
				e.keepOutOfBodies(b, f.Bodies)
				b.keepOutOfLevel(level, f.Blocks)
			}
		}
	}
	clear(e.offsets)
	for _, b := range e.eased {
		b.offset.Pose, e.offsets[b.ID] = minus(b.Pose, b.place), b.offset
	}
}

func (o *offset) wear(ticks float64, held bool) {
	if o.glide > 0 {
		left := max(o.glide-ticks, 0)
		o.Pose, o.rate = times(o.Pose, smoothStep(left/glideTicks)/smoothStep(o.glide/glideTicks)), rules.Pose{}
		o.glide = left
		return
	}
	w := firm
	if !held && !o.touching {
		w = min(max(math.Sqrt(maxSwerve/o.Pos().Len()), softest), soft)
	}
	decay, drift := math.Exp(-w*ticks), plus(o.rate, o.Pose, w)
	o.Pose, o.rate = times(plus(o.Pose, drift, ticks), decay), times(plus(o.rate, drift, -w*ticks), decay)
	o.touching = false
}

func smoothStep(x float64) float64 { return x * x * (3 - 2*x) }

// keepOutOfBodies stops an offset from drawing a body deeper in another than their
// true places are. It never makes the offset longer, so a body that is on the
// wrong side of another still gets home.
func (e *easer) keepOutOfBodies(b eased, bodies []rules.Body) {
	length := b.Pose.Pos().Sub(b.place.Pos()).Len()
	if b.offset.glide > 0 || length < slack/2 {
		return
	}
	for i := range bodies {
		if other := &bodies[i]; other != b.Body {
			out := b.OverlapWith(other)
			if b.offset.touching = b.offset.touching || out != (rules.Vec{}); out.Len() > slack {
				b.push(out, max(e.placed(b.Body).OverlapWith(e.placed(other)).Len(), slack))
			}
		}
	}
	if now := b.Pose.Pos().Sub(b.place.Pos()); now.Len() > length {
		b.Pose = plus(b.Pose, rules.Pose{X: now.X, Y: now.Y}, length/now.Len()-1)
	}
}

// placed returns a body of the frame at its true place.
func (e *easer) placed(b *rules.Body) *rules.Body {
	placed := *b
	if i, found := slices.BinarySearchFunc(e.eased, b.ID, func(e eased, id rules.ID) int { return cmp.Compare(e.ID, id) }); found {
		placed.Pose = e.eased[i].place
	}
	return &placed
}

// keepOutOfLevel does the same for walls, solids and blocks.
func (b eased) keepOutOfLevel(level *rules.Level, blocks []rules.Block) {
	if out := level.Overlap(b.Body, blocks); out.Len() > 1 {
		placed := rules.Body{Def: b.Def, Pose: b.place}
		b.push(out, max(level.Overlap(&placed, blocks).Len(), 1))
	}
}

// push moves a body along out, until it is no deeper in something than allowed.
func (b eased) push(out rules.Vec, allowed float64) {
	depth, rate := out.Len(), &b.offset.rate
	if depth > allowed {
		normal := rules.Pose{X: out.X / depth, Y: out.Y / depth}
		b.Pose = plus(b.Pose, normal, depth-allowed)
		*rate = plus(*rate, normal, max(-rate.X*normal.X-rate.Y*normal.Y, 0))
	}
}
