package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// maxDrift is how fast a body may be drawn to move, beyond its own motion,
	// in pixels a tick. That is 3.5 px a frame at 60 Hz.
	maxDrift = 1.75
	// An offset shrinks by this share of itself each tick, and by no less than
	// minDrift pixels.
	easeRate = 0.12
	minDrift = 0.1
	// hopeless is the offset, in pixels, above which creeping back at maxDrift
	// would look worse than hurrying.
	hopeless = 160
	// glideTicks is the length of a glide. It leaves a frame or two of a
	// quarter of a second to spare.
	glideTicks = 0.2 * rules.TickRate
)

// An easer hides jumps. When the place of a body changes for any reason but its
// own motion, the difference becomes an offset that is added in the drawing and
// then wears away. The physics never sees it.
type easer struct {
	offsets map[rules.ID]offset
}

type offset struct {
	rules.Pose
	// glide is the number of ticks left, if it must be gone by a set time.
	glide float64
}

// absorb keeps a body where it was drawn, when its place has moved from one
// pose to another.
func (e *easer) absorb(id rules.ID, from, to rules.Pose) {
	if from == to {
		return
	}
	o := e.offsets[id]
	o.Pose = minus(plus(from, o.Pose, 1), to)
	e.set(id, o)
}

// glide makes a body's offset go in a fixed time, however large it is.
func (e *easer) glide(id rules.ID) {
	if o, ok := e.offsets[id]; ok {
		o.glide = glideTicks
		e.set(id, o)
	}
}

func (e *easer) set(id rules.ID, o offset) {
	if e.offsets == nil {
		e.offsets = map[rules.ID]offset{}
	}
	e.offsets[id] = o
}

// drift returns how many pixels of a body's offset wear away in a step.
func (e *easer) drift(b *rules.Body, step float64) float64 {
	size := extent(e.offsets[b.ID].Pose, b)
	limit := maxDrift + max(size-hopeless, 0)*easeRate
	return min(size, step*min(max(size*easeRate, minDrift), limit))
}

// apply wears the offsets away by a step, and adds what is left to the frame.
func (e *easer) apply(f *Frame, level *rules.Level, step float64) {
	for id, o := range e.offsets {
		i, found := f.index(id)
		if !found {
			delete(e.offsets, id)
			continue
		}
		b := &f.Bodies[i]
		f.Shown[i].Gliding = o.glide > 0
		var keep float64
		if size := extent(o.Pose, b); o.glide > 0 {
			left := max(o.glide-step, 0)
			keep, o.glide = smoothStep(left/glideTicks)/smoothStep(o.glide/glideTicks), left
		} else if size > 0 {
			keep = 1 - e.drift(b, step)/size
		}
		if keep <= 0 {
			delete(e.offsets, id)
			continue
		}
		place := b.Pose
		b.Pose = plus(place, o.Pose, keep)
		keepOut(b, place, level, f.Blocks)
		o.Pose = minus(b.Pose, place)
		e.offsets[id] = o
	}
}

// keepOut stops an offset from drawing a body deeper in the level than its
// true place is.
func keepOut(b *rules.Body, place rules.Pose, level *rules.Level, blocks []rules.Block) {
	if b.Pinned {
		return
	}
	placed := *b
	placed.Pose = place
	allowed := math.Max(level.Overlap(&placed, blocks).Len(), 1)
	for range 2 { // a corner has two sides
		out := level.Overlap(b, blocks)
		depth := out.Len()
		if depth <= allowed {
			return
		}
		b.Pose = plus(b.Pose, rules.Pose{X: out.X, Y: out.Y}, 1-allowed/depth)
	}
}

func smoothStep(x float64) float64 { return x * x * (3 - 2*x) }
