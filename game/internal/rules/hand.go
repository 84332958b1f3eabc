package rules

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// Input is what a player does on a tick. An empty hand's is zero but for Drive and Pour,
// and so costs nothing.
type Input struct {
	// Target is where the hand pulls Anchor, a point relative to the pose of the
	// body that it is Holding. The server clears them unless the player owns that
	// body's Hold.
	Target  Vec `net:"step=0.0625,lerp"`
	Holding ID
	Anchor  Vec `net:"step=0.0625"`
	// Drive turns the player's motors one way or the other.
	Drive int8
	Pour  Beat
}

const (
	// maxReach is how far outside a body it may be gripped. A longer lever would
	// fling it about.
	maxReach = 24
	// afterThrow is the least that a box lasts once it is let go, unless boxes are
	// shorter-lived than that. None expires in a hand.
	afterThrow = 2 * TickRate
)

// letGo frees the bodies that their holders no longer name, and those that a player
// who has left was simulating.
func letGo(w *World, inputs []rollback.Input[Input]) {
	stays := func(player PlayerID, holding ID) bool {
		return slices.ContainsFunc(inputs, func(in rollback.Input[Input]) bool {
			return in.Player == player && !in.Left && (holding == 0 || in.Value.Holding == holding)
		})
	}
	for b := range w.Bodies() {
		d := &b.Data
		if d.Holder != 0 && !stays(d.Holder, b.ID) {
			d.Holder = 0
			if expiry := d.expiry(w.State.Room.Lifetime); expiry != 0 {
				d.Reprieve += max(w.Tick+min(afterThrow, w.State.Room.Lifetime)-expiry, 0)
			}
		}
		if d.Thrower != 0 && !stays(d.Thrower, 0) {
			d.Thrower = 0
		}
	}
}

// takeHold has each hand pull the body that it names, unless another holds that.
func takeHold(w *World, inputs []rollback.Input[Input]) {
	level := w.State.Room.Level()
	for _, in := range inputs {
		if in.Value.Holding == 0 || in.Left {
			continue
		}
		b := w.Body(in.Value.Holding)
		if b == nil || !b.Data.Grabbable() || b.Data.Holder != 0 && b.Data.Holder != in.Player {
			continue
		}
		def := w.State.Room.Map.Def(b.Data.Kind, b.Data.Prop)
		b.Data.Holder = in.Player
		if def.OwnerSimulated {
			b.Data.Thrower = in.Player
		}
		half := def.Size.Scale(0.5)
		anchor := Rect{Min: half.Scale(-1), Max: half}.Grow(maxReach).Clamp(in.Value.Anchor)
		w.Grip(in.Player, b, Round(anchor), Rect{Max: level.Size()}.Clamp(in.Value.Target))
	}
}

// Grabbable reports whether a hand can move the body.
func (d *Data) Grabbable() bool { return !d.Part.Block && !d.Part.Still }

// guessHand returns what another player's hand will do some ticks after the last
// that is known: it carries on as it was going, and slows to a stop.
func guessHand(history []Input, ticks int) Input {
	const (
		span   = 4    // ticks over which its speed is taken
		memory = 60.0 // ticks in which it slows by a factor of e
	)
	last := history[len(history)-1]
	if len(history) <= span || last.Holding == 0 {
		return last
	}
	if earlier := history[len(history)-1-span]; earlier.Holding == last.Holding {
		velocity := last.Target.Sub(earlier.Target).Scale(1.0 / span)
		last.Target = Round(last.Target.Add(velocity.Scale(-memory * math.Expm1(-float64(ticks)/memory))))
	}
	return last
}

// HandRate returns how many times a second a player writes their Hand, in a
// room of that many. Everybody is sent every write, so a crowd shares a fixed number.
func HandRate(players int) float64 {
	const most, least, shared = 30, 4, 1500
	return min(max(shared/float64(max(players, 1)), least), most)
}

// Round returns the nearest point that the network can carry.
func Round(p Vec) Vec {
	return Vec{X: math.Round(p.X/Quantum) * Quantum, Y: math.Round(p.Y/Quantum) * Quantum}
}
