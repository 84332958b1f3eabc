// Package pucks is the small game that the lab's tests play: each player steers a puck
// among some boxes.
package pucks

import (
	"math/rand/v2"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// The game's types.
type (
	State struct{ Pucks [4]rollback.ID }
	Data  struct{ Seat int }
	Input struct{ X, Y int8 }
	Frame = rollback.Frame[State, Data]
)

// Game has room for four.
var Game = ForUpTo(len(State{}.Pucks))

// ForUpTo returns the game for that many players.
func ForUpTo(players int) *rollback.Game[State, Data, Input] {
	r := rules
	r.MaxPlayers = players
	return rollback.Define(r)
}

var rules = rollback.Rules[State, Data, Input]{
	Space: func(*State) (physics.Config, []physics.BodyDef) {
		wall := func(x, y, w, h float64) physics.BodyDef {
			return physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(w, h), Pose: physics.Pose{X: x, Y: y}, Bounce: 1}
		}
		return physics.Config{MaxSpeed: 2000, Bounds: physics.Rect{Max: physics.Vec{X: 800, Y: 450}}},
			[]physics.BodyDef{wall(400, 10, 800, 20), wall(400, 440, 800, 20), wall(10, 225, 20, 450), wall(790, 225, 20, 450)}
	},
	Start: func(w *rollback.World[State, Data]) {
		for i := range 6 {
			_, _ = w.Add(0, physics.BodyDef{Shape: physics.Box(40, 40), Mass: 0.5, Pose: physics.Pose{X: 150 + 100*float64(i), Y: 300}}, Data{})
		}
	},
	Step: func(w *rollback.World[State, Data], inputs []rollback.Input[Input]) {
		for _, in := range inputs {
			id := &w.State.Pucks[in.Seat]
			switch puck := w.Body(*id); {
			case in.Joined:
				def := physics.BodyDef{Shape: physics.Circle(24), Mass: 1, Bounce: 0.6, Pose: physics.Pose{X: 200 + 150*float64(in.Seat), Y: 120}}
				if b, err := w.Add(in.Player, def, Data{in.Seat}); err == nil {
					*id = b.ID
				}
			case puck != nil && in.Left:
				puck.Remove()
			case puck != nil:
				want := physics.Vec{X: float64(in.Value.X), Y: float64(in.Value.Y)}.Scale(300)
				_ = puck.Force(want.Sub(puck.Motion().Velocity).Scale(4), puck.Pose().Pos())
			}
		}
	},
}

// Bot changes its mind twice a second.
func Bot(f *Frame, _ *rand.Rand) Input {
	random := rand.New(rand.NewPCG(uint64(f.Me), uint64(f.Moment/30)))
	return Input{X: int8(random.IntN(2)*2 - 1), Y: int8(random.IntN(3) - 1)}
}
