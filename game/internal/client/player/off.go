package player

import (
	"maps"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// maxLag is how many ticks younger than the server's a body may be. Any more time
// that it has lost, as in a hidden tab, is written off and counts as error.
const maxLag = remembered * 3 / 4

// off is the mode Off: the server's physics at the server's step, told
// what exists and what the hands do, and never where anything is.
//
// Nothing here adds error. If every message arrived on the tick that it was
// sent, the result would be the server's, bit for bit. A spawn that comes
// one tick late meets a different pile, and each collision grows the difference.
type off struct {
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

// startOff carries on from the newest snapshot, if there is one.
func startOff(p *Player) syncer {
	r := p.room
	o := &off{room: r, offsets: map[rules.ID]rules.Tick{}}
	if r.arrived() {
		r.read(&r.decoded, rules.Newest)
		o.heard.CopyFrom(&r.decoded)
		o.follow(&r.decoded)
	}
	return o
}

// advance runs the steps that are due by the local clock.
func (o *off) advance(elapsed time.Duration) {
	if !o.started {
		return
	}
	o.elapsed += min(elapsed, duration(maxStep))
	for ; o.steps < rules.Ticks(o.elapsed); o.steps++ {
		o.sim.Step()
	}
}

func (o *off) hear() { o.follow(o.room.decode()) }

func (*off) prepare() bool { return true }

// follow acts on a snapshot at once, whichever tick it is from.
func (o *off) follow(snap *rules.Snapshot) {
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		if ownedBall(b) {
			// As on the server, which has our own ball's pose rounded too.
			ball := rules.Balls.Get(o.room.client, b.ID).View()
			b.Pose, b.Motion, b.Driven = ball.Pose(), ball.Motion, true
			delete(o.offsets, b.ID)
		}
		if _, known := o.offsets[b.ID]; known || b.Pending {
			continue
		}
		if b.Born < snap.Tick && !b.OwnerSimulated {
			// It is on its way already, and it takes two poses to tell how fast.
			if b.Pending = o.heard.Body(b.ID) == nil; b.Pending {
				continue
			}
			b.Motion = o.room.motionAfter(b.ID, snap.Tick)
		}
		o.offsets[b.ID] = snap.Tick - o.steps
	}
	o.sim.Follow(snap)
	o.heard.CopyFrom(snap)
	o.started = true
	if len(o.offsets) > 2*len(snap.Bodies) {
		maps.DeleteFunc(o.offsets, func(id rules.ID, _ rules.Tick) bool { return snap.Body(id) == nil })
	}
}

// draw shows the newest snapshot's bodies at the sim's poses.
func (o *off) draw(f *Frame) bool {
	snap := &f.Snapshot
	snap.CopyFrom(&o.room.newest)
	o.sim.Read(snap)
	// A frame may fall up to half a step to either side of the last one.
	between := math.Round((ticks(o.elapsed)-float64(o.steps))*64) / 64
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		if offset, ok := o.offsets[b.ID]; ok {
			offset = max(offset, rules.Tick(o.room.known)-maxLag-o.steps)
			o.offsets[b.ID] = offset
			b.Pose, b.At = coast(b.Pose, b.Motion, between), float64(o.steps+offset)+between
		}
	}
	return false
}
