package world_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func TestAResetMakesNoHeapOfPropsThatWerePlacedInOneCell(t *testing.T) {
	const crates = 5
	r := open(t, world.Config{Settings: empty(0)})
	c, cell := r.join(""), rules.CellAt(rules.Vec{X: 640, Y: 100})
	for range crates {
		send(c, rules.Builds, rules.Stand{Kind: rules.KindCrate, Cell: cell})
		r.run(2 * time.Second) // it falls clear
	}
	for range 2 {
		send(c, rules.SceneChanges, rules.SceneChange{Scene: rules.Pour})
		round := r.snap.Room.Round
		r.until("the reset", func() bool { return r.snap.Room.Round > round })
		inCell := 0
		for _, b := range r.snap.Bodies {
			if b.Pose.Pos().Sub(cell.Centre()).Len() < rules.BlockSize {
				inCell++
			}
		}
		if len(r.snap.Bodies) != crates || inCell != 1 {
			t.Fatalf("%d of %d crates are in the cell, want 1 of %d", inCell, len(r.snap.Bodies), crates)
		}
	}
}
