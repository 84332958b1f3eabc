package player

import (
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// pathLength is the number of ticks that a path remembers, and maxRewind
	// the most that are simulated again. In a longer stall the sim runs free.
	pathLength = 256
	maxRewind  = pathLength - 2*maxStep
	// tolerance is how many pixels a path may be from a snapshot and still be
	// right. Rounding explains a little of it.
	tolerance = 0.25
	// rewindCost bounds the work: on average, the steps replayed for each tick.
	rewindCost = 8
)

// A path is a body's pose on each recent tick.
type path [pathLength]rules.Pose

func (p *path) on(tick rules.Tick) *rules.Pose { return &p[uint64(tick)%pathLength] }

func (p *path) fill(from, to rules.Tick, pose func(rules.Tick) rules.Pose) {
	for tick := max(from, to-pathLength+1); tick <= to; tick++ {
		*p.on(tick) = pose(tick)
	}
}

// at returns the pose at a moment between two ticks.
func (p *path) at(moment float64) rules.Pose {
	tick := rules.Tick(moment)
	from := *p.on(tick)
	return plus(from, minus(*p.on(tick + 1), from), moment-float64(tick))
}

// simulate extends the paths to just after due, having mended them if need be.
func (p *predictor) simulate() {
	length := p.tick - p.room.newest.Tick
	if length > 0 && length < maxRewind && (p.stale || p.tick-p.rewound >= length/rewindCost && p.wrong()) {
		p.rewind()
	}
	for float64(p.tick) <= p.room.due {
		p.step()
	}
}

// wrong reports whether the newest snapshot disagrees with a path. While it
// does not, the sim runs on undisturbed. That is cheaper than a rewind, and
// also more exact: Chipmunk's contact cache cannot be put back, and snapshots
// have only rounded poses.
func (p *predictor) wrong() bool {
	newest := &p.room.newest
	for _, m := range p.members {
		if m.frozen || m.Driven || p.beyondServer(m) {
			continue
		}
		if extent(minus(*m.path.on(newest.Tick), newest.Body(m.ID).Pose), &m.Body) > tolerance {
			return true
		}
	}
	return false
}

// beyondServer reports whether the snapshots have nothing to say about a member,
// because the server has yet to hear what the player did to it.
func (p *predictor) beyondServer(m *member) bool {
	if m.grabbed == 0 {
		return m.Pending
	}
	o, _ := p.room.ownable(m.ID)
	return m.ours || m.grabbed >= p.room.newest.Tick || m.ID == p.held && o.Pending()
}

// rewind simulates the paths again, from the server's poses and with the same
// input. It starts one tick before the newest snapshot, since that is the last
// for which two poses give a velocity.
func (p *predictor) rewind() {
	r, end := p.room, p.tick
	p.tick, p.rewound, p.stale = r.newest.Tick-1, end, false

	p.kept = p.kept[:0]
	for _, m := range p.members {
		if p.beyondServer(m) {
			p.kept = append(p.kept, *m)
			continue
		}
		m.path.fill(min(rules.Tick(m.At), p.tick), p.tick, func(tick rules.Tick) rules.Pose {
			pose, _ := r.pose(m.ID, float64(tick))
			return pose
		})
		m.Pose = *m.path.on(p.tick)
		m.Motion, _ = r.motion(m.ID, float64(r.newest.Tick))
		p.place(m)
	}
	for p.overrule(end); p.tick < end; p.overrule(end) {
		p.step()
	}
}

// overrule puts bodies where they are known to be on the tick being replayed.
func (p *predictor) overrule(end rules.Tick) {
	newest := &p.room.newest
	set := func(m *member, pose rules.Pose, motion rules.Motion) {
		m.Pose, m.Motion, *m.path.on(p.tick) = pose, motion, pose
		p.place(m)
	}
	// The holder is sent the exact motion, from the grant on.
	for _, grip := range newest.Grips {
		if m := p.member(grip.Body); m != nil && p.tick == newest.Tick && grip.Player == p.room.client.Player() {
			set(m, newest.Body(m.ID).Pose, grip.Motion)
		}
	}
	// What the server knows nothing of goes where it went before.
	for i := range p.kept {
		was := &p.kept[i]
		pose, motion := *was.path.on(p.tick), was.Motion
		if p.tick < end {
			motion = motionBetween(pose, *was.path.on(p.tick + 1), 1)
		}
		set(p.member(was.ID), pose, motion)
	}
}

// place moves a member's body in the sim. If it has none, the next step adds it.
func (p *predictor) place(m *member) {
	if body := p.sim.Body(m.ID); body != nil {
		if m.frozen {
			m.Motion = rules.Motion{}
		}
		_ = body.Place(m.Pose, m.Motion) // what the physics refuses stays where it was
	}
}

// step does what the server will do on the next tick, to the members alone.
func (p *predictor) step() {
	newest, scene := &p.room.newest, &p.scene
	scene.Room, scene.Blocks = newest.Room, newest.Blocks
	scene.Bodies, scene.Grips = scene.Bodies[:0], scene.Grips[:0]
	for _, m := range p.members {
		b := m.Body
		b.Pending = p.tick < b.Born || b.Expires > 0 && p.tick >= b.Expires
		if b.Driven || m.frozen {
			b.Driven, b.Pose, b.Motion = true, newest.Body(b.ID).Pose, rules.Motion{}
		}
		scene.Bodies = append(scene.Bodies, b)
	}
	hand, _ := p.track.At(p.tick)
	if m := p.member(hand.Holding); m != nil && m.grabbed != 0 {
		scene.Grips = append(scene.Grips, rules.Grip{Body: m.ID, Anchor: hand.Anchor, Target: hand.Pos})
	}
	for _, grip := range newest.Grips { // other hands are taken to keep still
		if grip.Player != p.room.client.Player() && grip.Body != p.held {
			scene.Grips = append(scene.Grips, grip)
		}
	}

	p.sim.Follow(scene)
	p.sim.Step()
	p.sim.Read(scene)
	p.tick++
	p.steps++
	for i, m := range p.members {
		m.Pose, m.Motion = scene.Bodies[i].Pose, scene.Bodies[i].Motion
		*m.path.on(p.tick) = m.Pose
	}
}
