package player

import (
	"maps"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// unsynced is the mode Off: the server's physics at the server's step, told
// what exists and what the hands do, and never where anything is.
//
// Nothing here adds error. If every message arrived on the tick that it was
// sent, the result would be the server's, bit for bit. But a spawn that comes
// one tick late meets a pile that has moved on, and chaos does the rest.
type unsynced struct {
	room  *room
	sim   rules.Sim
	heard rules.Snapshot // the newest, as the sim was shown it

	started bool
	elapsed time.Duration
	steps   rules.Tick
	// offsets has, for each body in the sim, the server's tick less steps when
	// it was added. So each body has the age that it has really been given.
	offsets map[rules.ID]rules.Tick
}

// newUnsynced carries on from the newest snapshot, if there is one.
func newUnsynced(r *room) *unsynced {
	u := &unsynced{room: r, offsets: map[rules.ID]rules.Tick{}}
	if r.arrived() {
		r.decoded.Capture(r.client, rules.Newest)
		u.heard.CopyFrom(&r.decoded)
		u.hear(&r.decoded)
	}
	return u
}

// advance runs the steps that are due by the local clock.
func (u *unsynced) advance(elapsed time.Duration) {
	if !u.started {
		return
	}
	u.elapsed += min(elapsed, duration(maxStep))
	for ; u.steps < rules.Ticks(u.elapsed); u.steps++ {
		u.sim.Step()
	}
}

// hear acts on a snapshot at once, whichever tick it is from.
func (u *unsynced) hear(snap *rules.Snapshot) {
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		if ownedBall(b) {
			// As on the server, which has our own ball's pose rounded too.
			ball := rules.Balls.Get(u.room.client, b.ID).View()
			b.Pose, b.Motion, b.Driven = ball.Pose(), ball.Motion, true
			delete(u.offsets, b.ID)
		}
		if _, known := u.offsets[b.ID]; known || b.Pending {
			continue
		}
		if b.Born < snap.Tick && b.Kind != rules.KindBall {
			// It is on its way already, and it takes two poses to tell how fast.
			if b.Pending = u.heard.Body(b.ID) == nil; b.Pending {
				continue
			}
			var falling bool
			if b.Motion, falling = u.room.motion(b.ID, float64(snap.Tick)); falling {
				b.Motion.Velocity.Y += rules.Gravity / rules.TickRate // for the step to come
			}
		}
		u.offsets[b.ID] = snap.Tick - u.steps
	}
	u.sim.Follow(snap)
	u.heard.CopyFrom(snap)
	u.started = true
	if len(u.offsets) > 2*len(snap.Bodies) {
		maps.DeleteFunc(u.offsets, func(id rules.ID, _ rules.Tick) bool { return snap.Body(id) == nil })
	}
}

// read replaces the poses of a snapshot with the sim's.
func (u *unsynced) read(snap *rules.Snapshot) {
	u.sim.Read(snap)
	// A frame may fall up to half a step to either side of the last one.
	between := math.Round((ticks(u.elapsed)-float64(u.steps))*64) / 64
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		if offset, ok := u.offsets[b.ID]; ok {
			b.Pose, b.At = coast(b.Pose, b.Motion, between), float64(u.steps+offset)+between
		}
	}
}
