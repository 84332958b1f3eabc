package rollback

import (
	"cmp"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A Frame is a room as it is to be drawn. Whoever made it fills it again on their next
// call, and it shares memory with them, so copy what you keep and change nothing.
type Frame[S any, B comparable] struct {
	// Joined is false until there is a room to draw, and again after a new Connect
	// until there is one anew. The last picture stays meanwhile.
	Joined bool
	Me     netsync.PlayerID
	// Tick is the newest that the server has confirmed. Moment is the one on show: a
	// fraction, and ahead of Tick in a prediction.
	Tick   netsync.Tick
	Moment float64

	State   S
	Bounds  physics.Rect
	Scenery []physics.BodyDef
	Bodies  []Shown[B]      // in order of ID
	Joints  []ShownJoint[B] // likewise
	Grips   []Grip          // in order of player

	// Whole is true if no body is left out for being beyond [Client.View].
	Whole bool
	// Status says why the mode cannot do all that it should just now, or is empty.
	Status string

	level *level
	news  []happening
	// The effects of the last second, and the clock that their ages are by.
	recent []happening
	clock  time.Duration
}

// Shown is a body in a frame.
type Shown[B any] struct {
	ID ID
	// Def has the shape and the material. Its Pose, Motion and Tag mean nothing.
	Def  *physics.BodyDef
	Data B
	Pose physics.Pose
	// Motion is zero unless this machine simulates the body.
	Motion physics.Motion
	// At is the server's tick that Pose stands for.
	At        float64
	Predicted bool

	model  *model
	object *netsync.Object[bodyState[B]] // if it is from the state feed
}

// Stale reports whether a bandwidth cap has the server send the body less often than every
// tick, so that Pose may be from before At.
func (b *Shown[B]) Stale() bool {
	if b.object == nil {
		return false
	}
	_, interval := b.object.Coarseness()
	return interval > 1
}

// ShownJoint is a joint in a frame. An end that is 0 is the space itself.
type ShownJoint[B any] struct {
	ID   ID
	A, B ID
	Def  physics.JointDef
	Data B
}

func (f *Frame[S, B]) happenings() (news, recent []happening, clock time.Duration) {
	return f.news, f.recent, f.clock
}

// Body returns the body with an ID, or nil.
func (f *Frame[S, B]) Body(id ID) *Shown[B] { return findShown(f.Bodies, id) }

func findShown[B any](bodies []Shown[B], id ID) *Shown[B] {
	low, high := 0, len(bodies) // by index, since a Shown is too large to pass around
	for low < high {
		if middle := (low + high) / 2; bodies[middle].ID < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(bodies) || bodies[low].ID != id {
		return nil
	}
	return &bodies[low]
}

func (f *Frame[S, B]) setLevel(l *level) {
	f.level, f.Bounds, f.Scenery = l, l.config.Bounds, l.scenery
}

// capture fills a frame from a world, exactly.
func (g *gameCore[S, B, I]) capture(f *Frame[S, B], w *World[S, B]) {
	f.Joined, f.Whole, f.Tick, f.Moment, f.State = true, true, w.Tick, float64(w.Tick), g.state.Clone(&w.State)
	f.setLevel(w.level)
	f.Bodies, f.Joints, f.Grips = w.show(f.Bodies[:0]), f.Joints[:0], f.Grips[:0]
	for _, j := range w.joints {
		f.Joints = append(f.Joints, ShownJoint[B]{j.ID, j.a, j.b, j.Def(), j.Data})
	}
	for _, held := range w.grips {
		f.Grips = append(f.Grips, held.Grip)
	}
}

// captureEffects gives a frame the effects of the world's last tick.
func (f *Frame[S, B]) captureEffects(w *World[S, B]) {
	f.news = f.news[:0]
	for _, e := range w.effects {
		f.news = append(f.news, happening{effect: e, tick: w.Tick, fresh: true, outcome: Confirmed})
	}
}

func (w *World[S, B]) show(to []Shown[B]) []Shown[B] {
	for _, b := range w.bodies {
		to = append(to, Shown[B]{ID: b.ID, Def: &b.model.def, Data: b.Data, Pose: b.Pose(), Motion: b.Motion(), At: float64(w.Tick), model: b.model})
	}
	return to
}

// copyRoom copies what a frame says of the room, and not what it says of the client.
func (f *Frame[S, B]) copyRoom(from *Frame[S, B]) {
	f.State, f.Whole, f.Moment = from.State, from.Whole, from.Moment
	f.setLevel(from.level)
	f.Bodies = append(f.Bodies[:0], from.Bodies...)
	f.Joints, f.Grips = append(f.Joints[:0], from.Joints...), append(f.Grips[:0], from.Grips...)
}

func (f *Frame[S, B]) sortGrips() {
	slices.SortFunc(f.Grips, func(a, b Grip) int { return cmp.Compare(a.Player, b.Player) })
}

// A picture is a world on a tick, with the poses that the physics gives next. Any
// moment between the two can be drawn from it, while the world is busy elsewhere.
type picture[S any, B comparable] struct {
	Frame[S, B]
	before S              // the state a tick earlier, if it has lerp fields
	next   []physics.Pose // of each body, on the tick after Tick
	span   int            // the ticks from the bodies' poses to those: over 1 in a coarse step
}

// pose returns where the ith body is at a moment.
func (p *picture[S, B]) pose(i int, moment float64) physics.Pose {
	part := 1 - (float64(p.Tick+1)-moment)/float64(p.span)
	if part == 1 {
		return p.next[i]
	}
	return plus(p.Bodies[i].Pose, minus(p.next[i], p.Bodies[i].Pose), part)
}

// draw fills a frame with the picture at a moment of its tick. The state's lerp fields
// are a tick behind the bodies, since the next tick's need its inputs.
func (g *gameCore[S, B, I]) draw(f *Frame[S, B], p *picture[S, B], moment float64, predicted bool) {
	f.copyRoom(&p.Frame)
	f.Moment, f.State = moment, g.between(&p.before, &p.State, moment-float64(p.Tick))
	for i := range f.Bodies {
		b := &f.Bodies[i]
		b.Pose, b.At, b.Predicted = p.pose(i, moment), moment, predicted
	}
}

// between returns the later of two states, with its lerp fields a part of the way there.
func (g *gameCore[S, B, I]) between(before, after *S, part float64) S {
	if !g.state.Lerps() {
		return *after
	}
	state := g.state.Clone(after)
	g.state.Shift(&state, after, before, 1-min(max(part, 0), 1))
	return state
}
