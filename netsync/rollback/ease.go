package rollback

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback/internal/value"
	"github.com/boxfall/boxfall/physics"
)

const (
	// A critically damped spring takes an offset away. These are its natural frequencies,
	// in radians a second. It is firm for a body that is held, joined or touching another,
	// where a swerve does not show and a lasting offset would.
	firm, softest, soft = 54.0, 9.6, 24.0
	// maxSwerve bounds the acceleration of a body in flight, where the eye knows the parabola,
	// in pixels a second squared. It also sets the frequency between softest and soft.
	maxSwerve = 5760
	// negligible is the offset, in pixels, that is dropped.
	negligible = 0.05
	// glideTime is how many seconds a body takes to move to another mode's moment.
	glideTime = 0.2
	// stateEase is the rate at which a correction of the state fades, a second.
	stateEase = 15
)

// An easer hides corrections. When a body's place changes for any reason but its own
// motion, the difference becomes an offset that is added in the drawing and then wears
// away. The physics never sees it.
type easer[S any, B comparable] struct {
	offsets     map[ID]*offset
	last, spare []drawn // the bodies of the frame before
	seconds     float64 // between that one and its own last
	eased       []int   // of the frame's bodies

	// What the eased bodies are kept out of.
	bodies, scenery obstacles
	level           *level // whose scenery that is

	// The state's lerp fields are drawn a weight of the way from now to was.
	was, now S
	weight   float64
}

type offset struct {
	physics.Pose
	rate     physics.Pose // a second
	touching bool         // another body, in the last frame
	glide    float64      // the time left, if it must be gone by a set time
}

type drawn struct {
	id        ID
	pose      physics.Pose
	predicted bool
	velocity  physics.Vec // on screen, if it was in the frame before too
	moving    bool
}

func (e *easer[S, B]) offset(id ID) *offset {
	if e.offsets[id] == nil {
		if e.offsets == nil {
			e.offsets = map[ID]*offset{}
		}
		e.offsets[id] = new(offset)
	}
	return e.offsets[id]
}

// absorb keeps a body where it was on screen, when its place has changed.
func (e *easer[S, B]) absorb(id ID, from, to physics.Pose) {
	if from != to {
		o := e.offset(id)
		o.Pose = minus(plus(from, o.Pose, 1), to)
		o.Angle = math.Remainder(o.Angle, 2*math.Pi)
	}
}

// absorbState does the same for the lerp fields of the state.
func (e *easer[S, B]) absorbState(t *value.Type[S], from, to S) {
	t.Shift(&from, &e.now, &e.was, e.weight)
	e.was, e.now, e.weight = from, to, 1
}

// unease returns a body's pose without its offset.
func (e *easer[S, B]) unease(b *Shown[B]) physics.Pose {
	if o := e.offsets[b.ID]; o != nil {
		return minus(b.Pose, o.Pose)
	}
	return b.Pose
}

// remember notes where a frame has its bodies, before it is filled again.
func (e *easer[S, B]) remember(f *Frame[S, B]) {
	before := e.last
	e.last, e.spare = e.spare[:0], e.last
	for i := 0; i < len(f.Bodies) && f.Joined; i++ {
		d := drawn{id: f.Bodies[i].ID, pose: f.Bodies[i].Pose, predicted: f.Bodies[i].Predicted}
		for len(before) > 0 && before[0].id < d.id {
			before = before[1:]
		}
		if len(before) > 0 && before[0].id == d.id && e.seconds > 0 {
			d.velocity, d.moving = d.pose.Pos().Sub(before[0].pose.Pos()).Scale(1/e.seconds), true
		}
		e.last = append(e.last, d)
	}
}

// glide starts bodies from where they were last drawn, and has them home in a fixed time
// however far that is: all of them, or those that have begun or ceased to be predicted.
func (e *easer[S, B]) glide(f *Frame[S, B], all bool) {
	last := e.last
	for i := range f.Bodies {
		b := &f.Bodies[i]
		for len(last) > 0 && last[0].id < b.ID {
			last = last[1:]
		}
		if len(last) > 0 && last[0].id == b.ID && (all || last[0].predicted != b.Predicted) && last[0].pose != b.Pose {
			o := e.offset(b.ID)
			*o = offset{Pose: minus(last[0].pose, b.Pose), glide: glideTime}
			o.Angle = math.Remainder(o.Angle, 2*math.Pi)
		}
	}
}

// apply wears the offsets away by some seconds, and adds what is left to the frame.
func (e *easer[S, B]) apply(t *value.Type[S], f *Frame[S, B], seconds float64, off bool) {
	e.seconds = seconds
	if e.weight *= math.Exp(-stateEase * seconds); off || e.weight < 1e-3 {
		e.weight = 0
	}
	if e.weight > 0 {
		f.State = t.Clone(&f.State) // it may be the confirmed state itself
		t.Shift(&f.State, &e.now, &e.was, e.weight)
	}
	if off || len(e.offsets) == 0 {
		clear(e.offsets)
		return
	}
	e.stiffen(f)
	if e.level != f.level {
		e.level = f.level
		e.scenery.setScenery(f.Scenery)
	}

	e.eased = e.eased[:0]
	e.bodies.empty()
	for i := range f.Bodies {
		b := &f.Bodies[i]
		ob := obstacle{pose: b.Pose, place: b.Pose, model: b.model}
		if o := e.offsets[b.ID]; o != nil {
			o.wear(seconds)
			e.keepFlying(b, o, f.level.config.Gravity, seconds)
			if o.touching = false; b.model.extent(o.Pose)+b.model.extent(o.rate)*usualFrame >= negligible {
				e.eased, ob.pose, ob.offset = append(e.eased, i), plus(b.Pose, o.Pose, 1), o
			} else {
				delete(e.offsets, b.ID)
			}
		}
		e.bodies.add(ob, ob.around())
	}
	for pass := range 2 { // the second gets out of a corner, or along a row of bodies
		for _, i := range e.eased {
			if b := &e.bodies.all[i]; pass == 0 || b.pushed {
				b.keepOut(&e.bodies, &e.scenery)
			}
		}
	}
	for _, i := range e.eased {
		b := &e.bodies.all[i]
		b.offset.Pose, f.Bodies[i].Pose = minus(b.pose, b.place), b.pose
	}
	if len(e.offsets) > len(e.eased) {
		maps.DeleteFunc(e.offsets, func(id ID, _ *offset) bool { return f.Body(id) == nil })
	}
}

// stiffen counts a grip or a joint as a touch.
func (e *easer[S, B]) stiffen(f *Frame[S, B]) {
	touch := func(id ID) {
		if o := e.offsets[id]; o != nil {
			o.touching = true
		}
	}
	for _, g := range f.Grips {
		touch(g.Body)
	}
	for i := range f.Joints {
		touch(f.Joints[i].A)
		touch(f.Joints[i].B)
	}
}

func (o *offset) wear(seconds float64) {
	if o.glide > 0 {
		left := max(o.glide-seconds, 0)
		o.Pose, o.rate = times(o.Pose, smoothStep(left/glideTime)/smoothStep(o.glide/glideTime)), physics.Pose{}
		o.glide = left
		return
	}
	w := firm
	if !o.touching {
		w = min(max(math.Sqrt(maxSwerve/o.Pos().Len()), softest), soft)
	}
	decay, drift := math.Exp(-w*seconds), plus(o.rate, o.Pose, w)
	o.Pose, o.rate = times(plus(o.Pose, drift, seconds), decay), times(plus(o.rate, drift, -w*seconds), decay)
}

// keepFlying stops a body that is drawn in flight from leaving its parabola by more than
// maxSwerve, as it would when its true place, some way off, meets a wall.
func (e *easer[S, B]) keepFlying(b *Shown[B], o *offset, gravity physics.Vec, seconds float64) {
	i, found := slices.BinarySearchFunc(e.last, b.ID, func(d drawn, id ID) int { return cmp.Compare(d.id, id) })
	if !found || !e.last[i].moving || o.touching || o.glide > 0 || o.Pos().Len() < slack || seconds <= 0 || seconds > leap {
		return
	}
	last := &e.last[i]
	ahead := last.pose.Pos().Add(last.velocity.Add(gravity.Scale(seconds)).Scale(seconds))
	swerve := b.Pose.Pos().Add(o.Pos()).Sub(ahead)
	if most := maxSwerve * seconds * seconds; swerve.Len() > most {
		excess := physics.Motion{Velocity: swerve.Scale(most/swerve.Len() - 1)}
		o.Pose, o.rate = coast(o.Pose, excess, 1), coast(o.rate, excess, 1/seconds)
	}
}

func smoothStep(x float64) float64 { return x * x * (3 - 2*x) }
