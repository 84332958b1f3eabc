package player

import (
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// pathLength is the number of ticks that a path remembers, and maxReplay
	// the most that are simulated again. In a longer stall the sim runs free.
	pathLength = 256
	maxReplay  = pathLength - 2*maxStep
	// tolerance is how many pixels a path may be from a snapshot and still be
	// right. Rounding explains a little of it.
	tolerance = 0.25
	// replayCost bounds the work: on average, the steps replayed for each tick.
	replayCost = 8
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
	if length > 0 && length < maxReplay && (p.stale || p.tick-p.rewound >= length/replayCost && p.wrong()) {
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
		if m.ours || m.Pending || m.frozen || m.Driven || m.start.Born > newest.Tick {
			continue
		}
		if extent(minus(*m.path.on(newest.Tick), newest.Body(m.ID).Pose), &m.Body) > tolerance {
			return true
		}
	}
	return false
}

// rewind simulates the paths again, from the server's poses and with the same
// input. It starts one tick before the newest snapshot, since that is the last
// for which two poses give a velocity.
func (p *predictor) rewind() {
	r, end := p.room, p.tick
	p.tick, p.rewound, p.stale = r.newest.Tick-1, end, false
	p.rewinds++

	var balls []member // as they are now
	for _, m := range p.members {
		switch {
		case m.ours:
			balls = append(balls, *m)
		case m.Born <= p.tick:
			m.path.fill(min(rules.Tick(m.At), p.tick), p.tick, func(tick rules.Tick) rules.Pose {
				pose, _ := r.pose(m.ID, float64(tick))
				return pose
			})
			m.Pose, m.Motion = *m.path.on(p.tick), r.motion(m.ID, float64(r.newest.Tick))
			p.place(m)
		}
	}
	for {
		p.overrule(balls, end)
		if p.tick == end {
			return
		}
		p.step()
	}
}

// overrule puts bodies where they are known to be on the tick being replayed.
func (p *predictor) overrule(balls []member, end rules.Tick) {
	newest := &p.room.newest
	for _, m := range p.members {
		switch grip := newest.Grip(m.ID); {
		case m.ours:
			continue
		case m.start.Born == p.tick && (p.tick > newest.Tick || m.Born == p.tick):
			m.Pose, m.Motion = m.start.Pose, m.start.Motion
			*m.path.on(p.tick - 1) = coast(m.Pose, m.Motion, -1)
		case p.tick == newest.Tick && grip != nil && grip.Player == p.room.client.Player():
			m.Pose, m.Motion = newest.Body(m.ID).Pose, grip.Motion // exact
		default:
			continue
		}
		*m.path.on(p.tick) = m.Pose
		p.place(m)
	}
	// The ball goes where it went before, as it does on the server.
	for i := range balls {
		was := &balls[i]
		m := p.member(was.ID)
		m.Pose, m.Motion = *was.path.on(p.tick), was.Motion
		if p.tick < end {
			m.Motion = motionBetween(m.Pose, *was.path.on(p.tick + 1), 1)
		}
		*m.path.on(p.tick) = m.Pose
		p.place(m)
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
	if m := p.member(hand.Holding); m != nil && m.steered {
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
