package player

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// A predictor simulates a few bodies ahead of the server: the one in the hand,
// the player's own new boxes, the ball if it is theirs, and what those may hit.
//
// Three ideas make it up, a file each:
//
//   - island.go chooses the bodies, so that the cost does not grow with the room.
//   - rewind.go keeps a path for each, from the snapshots up to due. When a
//     snapshot disagrees with a path, the paths are simulated again from it.
//   - playhead.go chooses the moment on its path at which each body is drawn.
//     That is due for one in the hand. One that has been thrown plays a little
//     slowly until the view has caught up, so it never has to leave its path.
type predictor struct {
	room  *room
	easer *easer
	track rules.HandBuffer // the same as the server has for this player

	everything bool     // false predicts only the ball, which nobody else will simulate
	held       rules.ID // the body in the hand, if it is predicted

	members []*member // in order of ID
	kept    []member  // during a rewind, those that it must leave as they were
	sim     rules.Sim
	scene   rules.Snapshot // what the sim is shown
	tick    rules.Tick     // the sim's, just after due
	rewound rules.Tick     // the sim's tick at the last rewind
	stale   bool           // the paths need simulating again

	steps int64 // since the last frame
}

// A member is a body that the predictor simulates.
type member struct {
	// Body is as in the newest snapshot, but for Pose and Motion, which are the
	// sim's, and At, which is the moment on the path that was last drawn.
	rules.Body
	path path

	// grabbed is the tick on which the player last took hold of it, or 0.
	grabbed rules.Tick
	// spawned is true for the player's new box, until the hand has to do with it.
	spawned bool
	// ours is true for the ball: its path is the truth, and is never corrected.
	ours bool
	// frozen is true at the edge of a large island, where bodies only get in the way.
	frozen bool

	chosen bool    // is in the island for this frame
	goal   float64 // the moment that its neighbours would have it drawn at

	ahead  bool         // is drawn from its path, and not from the snapshots
	drawn  rules.Pose   // the pose at At, as the path was then
	moved  rules.Motion // by its own motion, in the last frame
	thrown float64      // when it left the hand, or 0 if it has hit something since
	slowed float64      // the share of time that it is giving back
}

func (p *predictor) search(id rules.ID) (int, bool) {
	return slices.BinarySearchFunc(p.members, id, func(m *member, id rules.ID) int { return cmp.Compare(m.ID, id) })
}

func (p *predictor) member(id rules.ID) *member {
	if i, found := p.search(id); found {
		return p.members[i]
	}
	return nil
}

// draws reports whether a body's pose comes from the predictor.
func (p *predictor) draws(id rules.ID) bool {
	m := p.member(id)
	return m != nil && m.ahead
}

// update brings the paths and the playheads up to the room's new time. The
// frame is the last one drawn.
func (p *predictor) update(last *Frame) {
	p.refresh()
	p.adopt(last)
	if len(p.members) == 0 {
		return
	}
	p.chooseIsland()
	p.simulate()
	for _, m := range p.members {
		p.play(m)
		if m.ours {
			p.publish(m)
		}
	}
}

// refresh copies what the newest snapshot says of each member, and removes
// those that are no longer ours to predict.
func (p *predictor) refresh() {
	me := p.room.client.Player()
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		b := p.room.newest.Body(m.ID)
		switch {
		case b == nil:
			return true
		case m.ours && b.Owner != me:
			p.handBack(m)
			p.easer.glide(m.ID)
			return true
		case m.Pending && b.Pending:
			return false
		case m.Pending:
			// The server has given our box its true birthday. It keeps its age.
			if m.grabbed == 0 {
				m.At = min(m.At+float64(b.Born-m.Born), p.room.lastDue)
			}
			m.Born, p.stale = b.Born, true
		}
		m.Pending, m.Expires, m.Owner, m.Driven = false, b.Expires, b.Owner, b.Driven
		return false
	})
}

// adopt starts on the player's new boxes, and on a ball that has become theirs
// other than by a grab.
func (p *predictor) adopt(last *Frame) {
	r := p.room
	for i := range r.newest.Bodies {
		switch b := &r.newest.Bodies[i]; {
		case b.Pending && p.everything && p.member(b.ID) == nil:
			m := p.join(b)
			m.Pose = r.viewed.Bodies[i].Pose // rounded, as the server will have it
			m.Born, m.At, m.drawn = p.tick, r.lastDue, m.Pose
			m.spawned, m.ahead, m.slowed = true, true, tumbleSlowing
			m.path.fill(0, p.tick, func(rules.Tick) rules.Pose { return m.Pose })
		case b.OwnerSimulated && b.Owner == r.client.Player() && !p.draws(b.ID):
			if drawn := last.Body(b.ID); drawn != nil && !rules.Balls.Get(r.client, b.ID).Pending() {
				p.take(drawn)
			}
		}
	}
}

// take starts to predict a body from where it is drawn. For a body in flight
// that is a white lie, since on the server it will fly on for a round trip
// before the hand gets it. But both will end at the hand, and the lie is what
// makes a catch look like one.
func (p *predictor) take(drawn *rules.Body) {
	r := p.room
	b := r.newest.Body(drawn.ID)
	if b == nil {
		return
	}
	m := p.member(b.ID)
	if m == nil {
		m = p.join(b)
	}
	if m.grabbed = p.tick; m.ours {
		return
	}
	motion := drawn.Motion
	if motion == (rules.Motion{}) {
		motion, _ = r.motion(b.ID, min(drawn.At, r.known))
	}
	at := func(tick rules.Tick) rules.Pose { return coast(drawn.Pose, motion, float64(tick)-r.lastDue) }
	m.path.fill(p.tick-2, p.tick, at)
	m.Pose, m.Motion, m.frozen, m.Driven = at(p.tick), motion, false, false
	m.ours = b.OwnerSimulated
	m.At, m.ahead, m.drawn = r.lastDue, true, drawn.Pose
	delete(p.easer.offsets, m.ID)
	p.place(m)
}

// join adds a body at the pose that it has in the newest snapshot.
func (p *predictor) join(b *rules.Body) *member {
	r := p.room
	if len(p.members) == 0 {
		p.tick, p.rewound = rules.Tick(r.lastDue)+1, 0
	}
	m := &member{Body: *b}
	m.At = r.lastView
	m.path.fill(rules.Tick(min(r.lastView, float64(r.newest.Tick)))-1, p.tick, func(tick rules.Tick) rules.Pose {
		if tick >= r.newest.Tick {
			return b.Pose
		}
		pose, _ := r.pose(b.ID, float64(tick))
		return pose
	})
	i, _ := p.search(b.ID)
	p.members = slices.Insert(p.members, i, m)
	p.place(m) // the sim may have it still, from an earlier island
	return m
}

// abandon gives up on a body whose grab has failed or ended early. It glides
// back, and so does what it has pushed.
func (p *predictor) abandon(id rules.ID) {
	if m := p.member(id); m == nil || m.grabbed == 0 {
		return
	}
	p.stale = true
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		if m.ID != id && (m.ours || m.Pending || m.ID == p.held || m.goal < p.room.lastDue) {
			return false
		}
		p.handBack(m)
		p.easer.glide(m.ID)
		return true
	})
}

// restart forgets every path, after a change of mode or a gap in time.
func (p *predictor) restart() { p.members = nil }

// publish sends the ball's state to everybody else.
func (p *predictor) publish(m *member) {
	o, motion := rules.Balls.Get(p.room.client, m.ID), m.Motion
	if body := p.sim.Body(m.ID); body != nil && body.Asleep() {
		motion = rules.Motion{}
	}
	_ = o.Set(o.State().At(m.drawn, motion)) // it is ours, and the physics has no NaN
}

// read puts the predicted poses into a frame.
func (p *predictor) read(f *Frame) {
	for _, m := range p.members {
		if b := f.Body(m.ID); b != nil && m.ahead {
			b.Pose, b.Motion, b.At = m.drawn, m.moved, math.Max(m.At, float64(m.Born))
			b.Born = m.Born
		}
	}
	f.Stats.Steps += p.steps
	p.steps = 0
}

// theirs reports whether another player is moving the body. There is no telling
// what they will do.
func (p *predictor) theirs(m *member) bool {
	return m.Owner != netsync.Nobody && m.Owner != p.room.client.Player()
}
