package rules_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// machines returns the scene once it has settled, and a way to find the piece that started nearest a point.
func machines(t *testing.T) (w *rules.World, at func(x, y float64) *rules.Live) {
	t.Helper()
	w = opening(t, rules.DefaultSettings(rules.Machines))
	ticksToRest(t, w, 4*rules.TickRate)
	return w, func(x, y float64) (nearest *rules.Live) {
		distance := func(b *rules.Live) float64 { return b.Pose().Pos().Sub(rules.Vec{X: x, Y: y}).Len() }
		for b := range w.Bodies() {
			if nearest == nil || distance(b) < distance(nearest) {
				nearest = b
			}
		}
		if distance(nearest) > 5 {
			t.Fatalf("nothing rests at %g, %g: the nearest is at %v", x, y, nearest.Pose())
		}
		return nearest
	}
}

func act(t *testing.T, w *rules.World, in rules.Input, ticks int) {
	t.Helper()
	for range ticks {
		if err := rules.Game.Advance(w, []rollback.Input[rules.Input]{{Player: 1, Value: in}}); err != nil {
			t.Fatal(err)
		}
	}
}

func takeEveryMotorOn(w *rules.World, b *rules.Live) {
	for j := range w.Joints() {
		if first, second := j.Ends(); first == b.ID || second == b.ID {
			j.Data.Part.Holder = 1
		}
	}
}

func TestTheShippedCarCrossesTheHumpAndComesBack(t *testing.T) {
	w, at := machines(t)
	chassis := at(170, 640)
	takeEveryMotorOn(w, chassis)
	act(t, w, rules.Input{Drive: 1}, 2*rules.TickRate)
	there := chassis.Pose()
	act(t, w, rules.Input{Drive: -1}, 5*rules.TickRate)
	if back := chassis.Pose(); there.X < 700 || back.X > 200 || math.Abs(back.Angle) > 0.3 {
		t.Errorf("it drove to %v, and back to %v", there, back)
	}
}

func TestTheShippedCraneLiftsItsLoadAndHoldsIt(t *testing.T) {
	w, at := machines(t)
	load := at(900, 654)
	takeEveryMotorOn(w, at(1130, 308))
	act(t, w, rules.Input{Drive: 1}, 2*rules.TickRate)
	act(t, w, rules.Input{}, 5*rules.TickRate)
	if load.Pose().Y > 480 {
		t.Errorf("the load is at %v", load.Pose())
	}
}

func TestTheShippedCatapultHitsTheTarget(t *testing.T) {
	w, at := machines(t)
	arm, shot, top := at(181, 302), at(163, 243), at(680, 338)
	anchor := rules.Vec{X: -85}
	from, to := arm.Pose().ToWorld(anchor), rules.Vec{X: 80, Y: 440}
	for tick := range 90 {
		act(t, w, rules.Input{Holding: arm.ID, Anchor: anchor, Target: from.Add(to.Sub(from).Scale(min(float64(tick)/60, 1)))}, 1)
	}
	pulled := arm.Pose()
	act(t, w, rules.Input{}, 4*rules.TickRate)
	if math.Abs(top.Pose().Angle) < 0.5 {
		t.Errorf("the arm was pulled to %v, the shot is at %v, and the target's top at %v", pulled, shot.Pose(), top.Pose())
	}
}
