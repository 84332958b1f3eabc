package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// guess makes the scene for a tick whose snapshot has not arrived, from the last
// that has. Boxes are born and expire on their ticks, and the player's own input
// is known. Other players' hands, and the ball that they simulate, are not.
func (t *timeline) guess(scene *rules.Snapshot) {
	at, base := t.next, t.lastConfirmed(t.next)
	scene.Tick, scene.Room, scene.Blocks = at, base.Room, base.Blocks
	scene.Bodies, scene.Grips = scene.Bodies[:0], scene.Grips[:0]
	for _, b := range base.Bodies {
		// What the sim lacks and is already on its way has to wait for a rollback.
		if b.Born > at || b.Expires > 0 && b.Expires <= at || !b.Pending && t.sim.Body(b.ID) == nil {
			continue
		}
		if ownedBall(&b) {
			// Its owner's physics is like ours. At rest it stays driven, as on the
			// server, so that the snapshots agree.
			b.Driven = !t.room.simulates(&b) && b.Motion == rules.Motion{}
		}
		scene.Bodies = append(scene.Bodies, b)
	}
	for i := range scene.Bodies {
		scene.Bodies[i].Pending = false
	}

	me := t.room.client.Player()
	input := rules.HandAt(t.room.client, me, at)
	own := rules.Grip{Player: me, Body: input.Holding, Anchor: input.Anchor, Target: input.Target}
	// A request for what another player holds will most likely be refused.
	if g := base.Grip(own.Body); g != nil && g.Player != me || scene.Body(own.Body) == nil || t.hand.lost(own.Body, at) {
		own.Body = 0
	}
	for _, g := range base.Grips { // in the server's order: the oldest first
		switch {
		case g.Player != me && scene.Body(g.Body) != nil:
			g.Target = t.extrapolate(g, base.Tick, at)
			scene.Grips = append(scene.Grips, g)
		case g.Player == me && g.Body == own.Body:
			scene.Grips, own.Body = append(scene.Grips, own), 0
		}
	}
	if own.Body != 0 {
		scene.Grips = append(scene.Grips, own)
	}
}

// lastConfirmed returns the last snapshot up to a tick, or nil if none is kept.
func (t *timeline) lastConfirmed(at rules.Tick) *rules.Snapshot {
	for from := min(at, t.room.newest.Tick); from > at-timelineLength; from-- {
		if s := t.confirmed(from); s != nil {
			return s
		}
	}
	return nil
}

const (
	// handSpan is the number of ticks over which a hand's speed is taken.
	handSpan = rules.Tick(4)
	// handMemory is the time, in ticks, in which a guessed hand slows by a factor of e.
	handMemory = 60.0
)

// extrapolate returns where another player's grip will aim on a later tick: it
// carries on as it was going, and slows to a stop.
func (t *timeline) extrapolate(g rules.Grip, from, to rules.Tick) rules.Vec {
	earlier := t.lastConfirmed(from - handSpan)
	if earlier == nil {
		return g.Target
	}
	was := earlier.Grip(g.Body)
	if was == nil || was.Player != g.Player {
		return g.Target
	}
	velocity := g.Target.Sub(was.Target).Scale(1 / float64(from-earlier.Tick))
	return g.Target.Add(velocity.Scale(-handMemory * math.Expm1(-float64(to-from)/handMemory)))
}
