// First is the smallest game on package rollback: each player has a crate to drag about.
// It opens in the netcode lab, and is the README's example.
package main

import (
	"log"
	"os"

	"github.com/boxfall/boxfall/netsync/lab"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

type State struct{ Crates [4]rollback.ID }

var game = rollback.Define(rollback.Rules[State, struct{}, lab.Pointer]{
	MaxPlayers: 4,
	Space: func(*State) (physics.Config, []physics.BodyDef) {
		bounds := physics.Rect{Max: physics.Vec{X: 800, Y: 450}}
		floor := physics.BodyDef{Shape: physics.Box(800, 40), Pose: physics.Pose{X: 400, Y: 430}, Friction: 1}
		return physics.Config{Gravity: physics.Vec{Y: 900}, Bounds: bounds, MaxSpeed: 2000}, []physics.BodyDef{floor}
	},
	Step: func(w *rollback.World[State, struct{}], inputs []rollback.Input[lab.Pointer]) {
		for _, in := range inputs {
			crate := &w.State.Crates[in.Seat]
			if w.Body(*crate) == nil {
				*crate = w.NewID(in.Player)
				at := physics.Pose{X: 100 + 600*w.Rand.Float64(), Y: 100}
				_, _ = w.AddAs(*crate, physics.BodyDef{Shape: physics.Box(60, 60), Pose: at, Mass: 1, Friction: 1}, struct{}{})
			}
			if in.Value.Down {
				w.Grip(in.Player, w.Body(*crate), physics.Vec{}, in.Value.At)
			}
		}
	},
})

func main() {
	err := lab.Run(game, lab.Config[State, struct{}, lab.Pointer]{
		Input: func(_ *rollback.Frame[State, struct{}], p lab.Pointer) lab.Pointer { return p },
		Args:  os.Args[1:],
	})
	if err != nil {
		log.Fatal(err)
	}
}
