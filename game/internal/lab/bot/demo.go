package bot

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Demo returns a hand for recordings of any scene. Over and over, it lifts a body,
// swings it and throws it, and then pours if asked to.
// It takes only bodies at rest, which every sync mode draws in the same
// place, so its input can be written down and given to each of them.
func Demo(pours bool) Behaviour { return newPlanner((&demo{pours: pours}).plan, 0) }

type demo struct {
	pours  bool
	before []rules.Body // as drawn before the last look; nil if a look is due
}

func (d *demo) plan(_ *rand.Rand, f *player.Frame) []Move {
	if d.before == nil || len(d.before) == 0 && len(f.Bodies) > 0 {
		d.before = append([]rules.Body{}, f.Bodies...)
		return []Move{{For: 250 * ms}}
	}
	level, b := f.Room.Level(), d.choose(f)
	if d.before = nil; b == nil {
		return []Move{{For: 200 * ms, To: Point(openGround(f, &level))}, {For: 400*ms + f.Stats.RTT, Do: player.Input{Spawn: true}}}
	}
	// The middle of a convex part is inside the body, whatever its shape.
	var handle rules.Vec
	for _, corner := range b.Parts[0] {
		handle = handle.Add(corner.Scale(1 / float64(len(b.Parts[0]))))
	}
	from, inward := b.Pose.ToWorld(handle), math.Copysign(1, level.Spout.X-b.Pose.X)
	by := func(x, y float64) Target {
		return Point(level.SpawnArea().Clamp(from.Add(rules.Vec{X: inward * x, Y: y})))
	}
	return []Move{
		{For: 400 * ms, To: Point(from)},
		{For: 300 * ms, To: by(20, -150), Pace: Steady, Do: grab},
		{For: 500 * ms, To: by(200, -260), Do: grab},
		{For: 500 * ms, To: by(-40, -180), Do: grab},
		{For: 250 * ms, To: by(40, -230), Pace: Fling, Do: grab},
		{For: 900 * ms, Do: player.Input{Pour: d.pours}},
	}
}

// choose returns the highest body that is at rest, loose and light enough to
// lift, and will outlast a throw. It is nil if there is none.
func (d *demo) choose(f *player.Frame) *rules.Body {
	hinges := f.Room.Level().Joints
	fit := slices.DeleteFunc(d.before, func(was rules.Body) bool {
		b := f.Body(was.ID)
		return b == nil || b.Pose.Pos().Sub(was.Pose.Pos()).Len() > 2 || len(b.Parts) == 0 ||
			b.OwnerSimulated || b.Pinned || b.Mass > 50 || b.Expires != 0 && float64(b.Expires)-b.At < rules.TickRate ||
			b.Prop != 0 && slices.ContainsFunc(hinges, func(h rules.BodyJoint) bool { return h.A == rules.ID(b.Prop) || h.B == rules.ID(b.Prop) })
	})
	if len(fit) == 0 {
		return nil
	}
	return f.Body(slices.MinFunc(fit, func(a, b rules.Body) int { return cmp.Compare(a.Pose.Y, b.Pose.Y) }).ID)
}

// openGround returns where a box would land that fell from beside the spout.
func openGround(f *player.Frame, level *rules.Level) rules.Vec {
	box := rules.Body{Def: &rules.Def{Shape: rules.Circle(1.5 * rules.BoxSize)}}
	free := func() bool {
		return level.Overlap(&box, f.Blocks).Len() == 0 &&
			!slices.ContainsFunc(f.Bodies, func(b rules.Body) bool { return b.Kind != rules.KindBox && box.OverlapWith(&b).Len() > 0 })
	}
	at := level.SpawnArea().Grow(-2).Clamp(level.Spout.Add(rules.Vec{X: -220}))
	if box.Pose = (rules.Pose{X: at.X, Y: at.Y}); !free() {
		box.Pose.X = level.Spout.X
	}
	for free() {
		box.Pose.Y += 4
	}
	return box.Pose.Pos().Sub(rules.Vec{Y: 4})
}
