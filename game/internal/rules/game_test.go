package rules_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// opening returns a room as its scene starts.
func opening(t *testing.T, settings rules.Settings) *rules.World {
	t.Helper()
	server, err := rules.Game.NewServer(rules.State{Room: settings.Room()}, rollback.ServerConfig{})
	if err == nil {
		_, err = rules.Starts.Send(server, settings.Start(settings.Room().Level().Build))
	}
	if err != nil {
		t.Fatal(err)
	}
	for now := time.Unix(0, 0); server.Tick() == 0; {
		now = server.Update(now)
	}
	return server.World()
}

func play(t *testing.T, w *rules.World, ticks int) {
	t.Helper()
	for range ticks {
		if err := rules.Game.Advance(w, nil); err != nil {
			t.Fatal(err)
		}
	}
}

func ticksToRest(t *testing.T, w *rules.World, limit int) int {
	t.Helper()
	for tick := 1; ; tick++ {
		play(t, w, 1)
		var awake *rules.Live
		for b := range w.Bodies() {
			if !b.Asleep() {
				awake = b
			}
		}
		if awake == nil {
			return tick
		}
		if tick == limit {
			t.Fatalf("after %d ticks the %v still moves, at %v", tick, awake.Data.Kind, awake.Pose())
		}
	}
}

func TestSandboxComesToRestStillStanding(t *testing.T) {
	for _, width := range []int{rules.MinWidth, 700, 1000, rules.DefaultWidth, 6400} {
		w := opening(t, rules.Settings{Scene: rules.Sandbox, Width: width})
		t.Logf("width %d: at rest after %d ticks", width, ticksToRest(t, w, 3*rules.TickRate))
		bodies := slices.Collect(w.Bodies())
		for i, start := range w.State.Room.Level().Props {
			moved := bodies[i].Pose().Pos().Sub(start.Pose.Pos())
			if start.Kind == rules.KindBall {
				moved.Y = 0 // it drops onto its ledge
			}
			if moved.Len() > 3 {
				t.Errorf("width %d: the %v has moved by %.1f", width, start.Kind, moved)
			}
		}
	}
}

func TestPiecesCollideOnceTheJointBetweenThemHasBroken(t *testing.T) {
	w := opening(t, rules.Settings{Scene: rules.Sandbox, Width: rules.DefaultWidth})
	for b := range w.Bodies() {
		b.Remove()
	}
	const lower, upper, weld = 1 << 40, 1<<40 + 1, 1<<40 + 2
	for i, y := range []float64{rules.FloorY - 40, rules.FloorY - 200} {
		piece := rules.Body{ID: lower + rules.ID(i), Def: rules.KindCrate.Def(), Pose: rules.Pose{X: 40, Y: y}, Placed: true}
		if _, err := piece.AddTo(w); err != nil {
			t.Fatal(err)
		}
	}
	joint := rules.BodyJoint{ID: weld, A: lower, B: upper, Placed: true, Joint: rules.Joint{Kind: rules.Weld, AtB: rules.Vec{Y: 160}, Break: 1}}
	if _, err := joint.AddTo(w); err != nil {
		t.Fatal(err)
	}
	rules.SettleMachines(w)
	play(t, w, 2*rules.TickRate)
	if apart := w.Body(lower).Pose().Pos().Sub(w.Body(upper).Pose().Pos()).Len(); w.Joint(weld) != nil || apart < rules.KindCrate.Def().Size.Y-1 {
		t.Errorf("the crates are %.1f px apart, and the weld is %v", apart, w.Joint(weld))
	}
}

func TestANudgeOfTheBallTopplesTheDominoesAndAllRestsAgain(t *testing.T) {
	w := opening(t, rules.DefaultSettings(rules.Sandbox))
	play(t, w, 3*rules.TickRate)
	ball := slices.Collect(w.Bodies())[0]
	if err := ball.Place(ball.Pose(), rules.Motion{Velocity: rules.Vec{X: 200}}); err != nil {
		t.Fatal(err)
	}
	ticksToRest(t, w, 15*rules.TickRate)
	for b := range w.Bodies() {
		if b.Data.Kind == rules.KindDomino && math.Abs(b.Pose().Angle) < 0.3 {
			t.Errorf("the domino at x = %.0f still stands", b.Pose().X)
		}
	}
}

func TestTheRulesAreDeterministic(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.SpawnRate, settings.Lifetime = 8, time.Second
	state := rules.State{Room: settings.Room(), Allowance: rules.Allowance{Boxes: 30}, Workshop: rules.Workshop{MaxBlocks: 100}}
	started := false
	err := rules.Game.Check(500, state, func(t *rollback.Tester) rules.Input {
		at := rules.Vec{X: t.Float64() * rules.DefaultWidth, Y: t.Float64() * rules.FloorY}
		switch n := t.IntN(40); {
		case n == 0 || !started:
			_, _ = rules.Starts.Send(t, settings.Start(rules.Build{})) // a tester takes any command
			started = true
		case n == 1:
			_, _ = rules.Sweeps.Send(t, rules.Clear{})
		case n < 10:
			_, _ = rules.Spawns.Send(t, rules.Spawn{At: at})
		case n < 20:
			_, _ = rules.Edits.Send(t, rules.Edit{Action: rules.Place, Cell: rules.CellAt(at)})
		case len(t.Bodies) > 0:
			return rules.Input{Holding: t.Bodies[t.IntN(len(t.Bodies))], Target: at, Pour: rules.Beat(t.IntN(2))}
		}
		return rules.Input{}
	})
	if err != nil {
		t.Error(err)
	}
}
