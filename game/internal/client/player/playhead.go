package player

import "github.com/boxfall/boxfall/game/internal/rules"

const (
	// flightSlowing is the share of time that a throw gives back while it flies
	// free. More would make it seem to hang in the air, and there is no hurry:
	// free flight is predicted exactly.
	flightSlowing = 0.3
	// tumbleSlowing is the share for everything else. A tumble is chaos, and
	// soon predicted wrongly, but nor can the eye tell how fast it should go.
	tumbleSlowing = 0.6
	// slowingRate is how much of that sets in, or wears off, in a tick.
	slowingRate = 0.04
	// bump is the change of velocity, in pixels a second, that ends free flight.
	bump = 60
)

// play moves a member's playhead on by a frame.
//
// Going faster or slower than real time is a drift like any other, so it shares
// maxDrift with the easer. That one rule does the right thing for each case: a
// pile at rest jumps ahead at once when the hand comes near, since nobody can
// tell, and a fast body changes its pace hardly at all.
func (p *predictor) play(m *member) {
	r := p.room
	if !m.ahead {
		if m.goal <= r.view {
			m.At = r.view
			return
		}
		m.At = r.lastView
		m.drawn, _ = r.pose(m.ID, m.At)
		m.ahead, m.slowed = true, 0
	}
	m.At = max(m.At, r.due-maxRewind)
	from := m.path.at(m.At)
	p.easer.absorb(m.ID, m.drawn, from)

	natural := min(m.At+r.step, r.due)
	if m.ID == p.held || m.ours {
		natural = r.due
	}
	next := m.path.at(natural)
	p.watchFlight(m, motionBetween(from, next, r.step))
	budget := max(maxDrift*r.step-p.easer.drift(&m.Body, r.step), 0)

	var at float64
	if m.ID == p.held || m.ours || m.goal >= natural {
		at = m.hurry(natural, budget)
	} else {
		at = max(m.dawdle(natural, budget, r), m.goal)
	}
	if at <= r.view && !m.Pending && p.rank(m) == 0 {
		m.drawn = from
		p.handBack(m)
		return
	}
	m.At, m.drawn = at, m.path.at(at)
}

// watchFlight notes a member's motion in this frame, and whether it flies free.
func (p *predictor) watchFlight(m *member, moved rules.Motion) {
	step := p.room.step
	freely := m.moved.Velocity.Add(rules.Vec{Y: rules.Gravity * step / rules.TickRate})
	settling := m.At <= m.thrown+2*step+2 // the grip's last pull is still in one of the two frames
	switch m.moved = moved; {
	case m.ID == p.held:
		m.thrown = p.room.due
	case !settling && moved.Velocity.Sub(freely).Len() > bump:
		m.thrown = 0
	}
}

// hurry returns the moment nearest to the member's goal at which it is within
// budget pixels of where it would naturally be.
func (m *member) hurry(natural, budget float64) float64 {
	const stride = 0.125 // ticks
	m.slowed, m.spawned = 0, false
	at, pose := natural, m.path.at(natural)
	for at < m.goal && extent(minus(m.path.at(min(at+stride, m.goal)), pose), &m.Body) <= budget {
		at = min(at+stride, m.goal)
	}
	return at
}

// dawdle returns a moment a little before the natural one, so that the view
// gains on the member.
func (m *member) dawdle(natural, budget float64, r *room) float64 {
	from := m.path.at(m.At)
	move := minus(m.path.at(natural), from)
	wanted := tumbleSlowing
	if m.thrown != 0 {
		wanted = min(flightSlowing, budget/max(move.Pos().Len(), 1e-9))
	}
	m.slowed = min(wanted, m.slowed+slowingRate*r.step, 0.1+(natural-r.view)*2*slowingRate)
	at := natural - max(m.slowed, 0)*r.step
	// Where the path bends sharply, as at a hard bounce, slowing is a swerve.
	if minus(m.path.at(at), plus(from, move, 1-m.slowed)).Pos().Len() > budget {
		return natural
	}
	return at
}

// handBack returns a body to the snapshots, from where it was last drawn.
func (p *predictor) handBack(m *member) {
	if viewed, ok := p.room.pose(m.ID, p.room.lastView); ok && m.ahead {
		p.easer.absorb(m.ID, m.drawn, viewed)
	}
	m.ahead, m.At = false, p.room.view
}
