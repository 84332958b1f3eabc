package rules_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

var box = rules.KindBox.Def()

// opening returns a room as its scene starts.
func opening(scene rules.Scene, width int) *rules.Snapshot {
	snap := &rules.Snapshot{Room: rules.Room{Scene: scene, Width: width}}
	snap.Bodies = snap.Room.Level().Props
	for i := range snap.Bodies {
		snap.Bodies[i].ID = rules.ID(i + 1)
	}
	return snap
}

func play(sim *rules.Sim, snap *rules.Snapshot, ticks int) {
	for range ticks {
		sim.Step()
		sim.Follow(snap)
		sim.Read(snap)
	}
}

func ticksToRest(t *testing.T, sim *rules.Sim, snap *rules.Snapshot, limit int) int {
	t.Helper()
	for tick := 1; ; tick++ {
		play(sim, snap, 1)
		var awake *rules.Body
		for i, b := range snap.Bodies {
			if !sim.Body(b.ID).Asleep() {
				awake = &snap.Bodies[i]
			}
		}
		if awake == nil {
			return tick
		}
		if tick == limit {
			t.Fatalf("after %d ticks the %v still moves: %+v", tick, awake.Kind, *awake)
		}
	}
}

func TestSandboxComesToRestStillStanding(t *testing.T) {
	for _, width := range []int{rules.MinWidth, 700, 1000, rules.DefaultWidth, 6400} {
		var sim rules.Sim
		snap := opening(rules.Sandbox, width)
		t.Logf("width %d: at rest after %d ticks", width, ticksToRest(t, &sim, snap, 3*rules.TickRate))
		for i, start := range snap.Room.Level().Props {
			moved := snap.Bodies[i].Pose.Pos().Sub(start.Pose.Pos())
			if start.Kind == rules.KindBall {
				moved.Y = 0 // it drops onto its ledge
			}
			if moved.Len() > 3 {
				t.Errorf("width %d: the %v has moved by %.1f", width, start.Kind, moved)
			}
		}
	}
}

func TestANudgeOfTheBallTopplesTheDominoesAndAllRestsAgain(t *testing.T) {
	var sim rules.Sim
	snap := opening(rules.Sandbox, rules.DefaultWidth)
	play(&sim, snap, 3*rules.TickRate)
	ball := snap.Bodies[0]
	if err := sim.Body(ball.ID).Place(ball.Pose, rules.Motion{Velocity: rules.Vec{X: 200}}); err != nil {
		t.Fatal(err)
	}
	ticksToRest(t, &sim, snap, 15*rules.TickRate)
	for _, b := range snap.Bodies {
		if b.Kind == rules.KindDomino && math.Abs(b.Pose.Angle) < 0.3 {
			t.Errorf("the domino at x = %.0f still stands", b.Pose.X)
		}
	}
}

func TestADrivenBodyPushesAndCoastsOnlySoFar(t *testing.T) {
	var sim rules.Sim
	snap := opening(rules.Pour, rules.DefaultWidth)
	snap.Bodies = []rules.Body{
		{ID: 1, Def: rules.KindBall.Def(), Driven: true, Pose: rules.Pose{X: 100, Y: 650}, Motion: rules.Motion{Velocity: rules.Vec{X: 600}}},
		{ID: 2, Def: box, Pose: rules.Pose{X: 160, Y: 664}},
	}
	for range rules.TickRate {
		sim.Follow(snap)
		sim.Step()
	}
	if p := sim.Body(1).Pose(); p.X < 140 || p.X > 170 || p.Y != 650 {
		t.Errorf("with no news the ball went to %v", p)
	}
	if x := sim.Body(2).Pose().X; x < 200 {
		t.Errorf("the box was pushed only to x = %.0f", x)
	}
}

func TestFollowLeavesOutWhatItCannotSimulate(t *testing.T) {
	var sim rules.Sim
	snap := &rules.Snapshot{
		Room: rules.Room{Scene: 99, Width: -5},
		Bodies: []rules.Body{
			{ID: 1, Def: box, Pose: rules.Pose{X: math.NaN()}},
			{ID: 2, Def: rules.Kind(99).Def()},
			{ID: 3, Def: box, Pending: true},
			{ID: 4, Def: box, Pose: rules.Pose{X: 100, Y: 100}},
		},
		Grips:  []rules.Grip{{Body: 1}, {Body: 4, Target: rules.Vec{X: math.Inf(1)}}, {Body: 9}},
		Blocks: []rules.Block{{ID: 5, Cell: rules.Cell{X: -9999}}, {ID: 5}, {ID: 2}},
	}
	play(&sim, snap, 3*rules.TickRate)
	if sim.Body(1) != nil || sim.Body(2) != nil || sim.Body(3) != nil {
		t.Error("a bad or pending body is in the sim")
	}
	if y := snap.Bodies[3].Pose.Y; !(math.Abs(y-(rules.FloorY-rules.BoxSize/2)) < 1) {
		t.Errorf("the good box is at y = %v, not on the floor", y)
	}
}
