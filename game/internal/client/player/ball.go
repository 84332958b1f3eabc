package player

import (
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// The ball has owner authority: whoever grabbed it last simulates it, in every
// mode, and the server only follows. Its owner runs it in a timeline, so that it
// meets what it hits. Its path there is the truth, and no rollback changes it.

func ownedBall(b *rules.Body) bool { return b.OwnerSimulated && b.Owner != netsync.Nobody }

// simulates reports whether a body is a ball that this player simulates now. One
// that they have asked for is not, while another player still holds it.
func (r *room) simulates(b *rules.Body) bool {
	if !b.OwnerSimulated {
		return false
	}
	now, grip, me := r.newest.Body(b.ID), r.newest.Grip(b.ID), r.client.Player()
	return now != nil && now.Owner == me && (grip == nil || grip.Player == me)
}

// ownBall returns a ball that this player simulates, or nil.
func (r *room) ownBall() *rules.Body {
	for i := range r.newest.Bodies {
		if b := &r.newest.Bodies[i]; r.simulates(b) {
			return b
		}
	}
	return nil
}

// keepBallsOnPath puts the player's balls where they were when this tick was
// first simulated.
func (t *timeline) keepBallsOnPath(scene *rules.Snapshot) {
	first := t.simulated(scene.Tick)
	if first == nil {
		return
	}
	for i := range scene.Bodies {
		if b := &scene.Bodies[i]; t.room.simulates(b) {
			was, body := first.Body(b.ID), t.sim.Body(b.ID)
			if was != nil && body != nil && (body.Pose() != was.Pose || body.Motion() != was.Motion) {
				_ = body.Place(was.Pose, was.Motion) // the physics has had both before
			}
		}
	}
}

// publishBalls sends the state of the player's balls to everybody else. The server
// applies it on arrival, so it is that of the moment at which it should arrive.
func (t *timeline) publishBalls() {
	r := t.room
	if r.ownBall() == nil {
		return
	}
	t.sample(&t.before, min(max(r.clock+ticks(r.client.Stats().RTT)/2, float64(r.newest.Tick)), t.moment))
	for i := range t.before.Bodies {
		b := &t.before.Bodies[i]
		if !t.room.simulates(b) {
			continue
		}
		if o, motion := rules.Balls.Get(t.room.client, b.ID), b.Motion; o != nil && !o.Pending() {
			if body := t.sim.Body(b.ID); body != nil && body.Asleep() {
				motion = rules.Motion{}
			}
			_ = o.Set(o.State().At(b.Pose, motion)) // it is ours, and the physics has no NaN
		}
	}
}
