package rollback

import (
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// Owner authority is a command that the library sends itself. The owner says where
// its prediction has the body, and every machine puts it there on that tick. The
// owner's own rollbacks replay the same commands, so they never move it. Between two
// commands, and in the others' guesses, it flies on like any body.
var ownerPoses = NewCommand[ownerPose]("rollback: owner's pose")

type ownerPose struct {
	Body   splitID
	X, Y   float64        `net:"step=0.0625"`
	Angle  float64        `net:"step=0.0015339807878856412"`
	Motion physics.Motion `net:"step=0.0625"`
}

func (g *gameCore[S, B, I]) owner(data B) netsync.PlayerID {
	if g.rules.Owner == nil {
		return netsync.Nobody
	}
	return g.rules.Owner(data)
}

func (g *gameCore[S, B, I]) placeOwned(w *World[S, B]) {
	for c := range ownerPoses.In(w) {
		if b := w.Body(c.Value.Body.join()); b != nil && g.owner(b.Data) == c.Player {
			at := w.level.config.Bounds.Clamp(physics.Vec{X: c.Value.X, Y: c.Value.Y})
			_ = b.Place(w.backdate(physics.Pose{X: at.X, Y: at.Y, Angle: c.Value.Angle}, c.Value.Motion)) // what the physics refuses stays put
		}
	}
}

// owns reports whether the player has authority over any body of a frame.
func (c *clientCore[S, B, I]) owns(f *Frame[S, B]) bool {
	if c.game.rules.Owner == nil || c.seat < 0 {
		return false
	}
	for i := range f.Bodies {
		if c.ownsOrTakes(&f.Bodies[i]) {
			return true
		}
	}
	return false
}

func (c *clientCore[S, B, I]) ownsOrTakes(b *Shown[B]) bool {
	return b.ID == c.Taking || c.game.owner(b.Data) == c.net.Player()
}

// sendOwned says where the player's bodies will be on the tick after the prediction.
// One that lies all but still is left to the server, so that it can fall asleep.
func (c *clientCore[S, B, I]) sendOwned(p *picture[S, B]) {
	const still = 4 // px a second
	if c.game.rules.Owner == nil || c.seat < 0 || p.Tick <= c.ownedAt {
		return
	}
	sent := 0
	for i := range p.Bodies {
		b, to := &p.Bodies[i], p.next[i]
		if c.game.owner(b.Data) != c.net.Player() {
			continue
		}
		held := slices.ContainsFunc(p.Grips, func(g Grip) bool { return g.Body == b.ID })
		if held || b.model.extent(coast(physics.Pose{}, b.Motion, 1)) > still {
			_, _ = ownerPoses.Send(c, ownerPose{b.ID.split(), to.X, to.Y, to.Angle, b.Motion}) // the next frame sends another
			sent++
		}
	}
	// Many bodies are sent less often, to leave half of the rate to the game's commands.
	const poseCost = commandCost + 32
	c.ownedAt = p.Tick + netsync.Tick(sent*poseCost*c.game.rules.TickRate/(commandRate/2))
}
