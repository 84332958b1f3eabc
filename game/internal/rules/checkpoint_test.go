package rules_test

import (
	"slices"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// meddle plays on with a copy of the snapshot, in which it changes all that a Sim follows.
func meddle(sim *rules.Sim, from *rules.Snapshot, x float64) *rules.Snapshot {
	snap := new(rules.Snapshot)
	snap.CopyFrom(from)
	play(sim, snap, 20)
	last := snap.Bodies[len(snap.Bodies)-1]
	snap.Bodies[0].Driven, snap.Bodies[0].Motion.Velocity.X = true, x
	snap.Bodies = append(slices.Delete(snap.Bodies, 2, 3), rules.Body{ID: last.ID + 1, Def: box, Pose: rules.Pose{X: x, Y: 500}})
	snap.Blocks = append(snap.Blocks, rules.Block{ID: last.ID + 2, Cell: rules.CellAt(rules.Vec{X: x, Y: 600})})
	snap.Grips = []rules.Grip{{Body: last.ID, Target: rules.Vec{X: x, Y: 400}}}
	play(sim, snap, 5) // so that the driven body is still coasting
	return snap
}

func TestARestoredSimForgetsWhatCameBetween(t *testing.T) {
	var sim, twin rules.Sim
	var checkpoint rules.Checkpoint
	start := opening(rules.Sandbox, rules.DefaultWidth)
	saved, want := meddle(&sim, start, 300), meddle(&twin, meddle(&twin, start, 300), 500)
	sim.Save(&checkpoint)
	for round := range uint32(2) {
		other := meddle(&sim, saved, 700)
		other.Room.Round = round
		play(&sim, other, 30)
		sim.Restore(&checkpoint)
		if got := meddle(&sim, saved, 500); !slices.Equal(got.Bodies, want.Bodies) {
			t.Errorf("after a restore from round %d:\n got %+v\nwant %+v", round, got.Bodies, want.Bodies)
		}
	}
	if n := testing.AllocsPerRun(10, func() { sim.Save(&checkpoint); sim.Restore(&checkpoint) }); n > 0 {
		t.Errorf("saving and restoring made %v allocations", n)
	}
}
