package rules

import (
	"math"

	"github.com/boxfall/boxfall/netsync"
)

// HandInput is what a player's hand does on a tick. Only the server is sent it.
type HandInput struct {
	// Target is where the hand pulls Anchor, a point relative to the pose of the
	// body that it is Holding. They take effect while the player owns that body.
	Target  Vec `net:"step=0.0625,lerp"`
	Holding ID
	Anchor  Vec `net:"step=0.0625"`
}

// HandInputs are the players' inputs.
var HandInputs = netsync.RegisterInput[HandInput](Schema, "hand input")

// HandAt returns the input by which a player's grip is steered on a tick.
// Taking hold and letting go act a tick after they are
// stamped. They can wake a body, which shows in its very next pose, whereas a
// target shows in the pose after that. So all input is known two poses ahead.
func HandAt(n netsync.Node, player PlayerID, tick Tick) HandInput {
	hand, _ := HandInputs.At(n, player, tick-1)
	if now, _ := HandInputs.At(n, player, tick); now.Holding == hand.Holding || now.Holding == 0 {
		hand.Target = now.Target
	}
	return hand
}

// HandRate returns how many times a second a player writes their HandState, in a
// room of that many. Everybody is sent every write, so a crowd shares a fixed number.
func HandRate(players int) float64 {
	const most, least, shared = 30, 4, 1500
	return min(max(shared/float64(max(players, 1)), least), most)
}

// Round returns the nearest point that the network can carry.
func Round(p Vec) Vec {
	return Vec{X: math.Round(p.X/Quantum) * Quantum, Y: math.Round(p.Y/Quantum) * Quantum}
}
