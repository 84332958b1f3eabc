package player

const (
	// maxSlowing is the largest share of time that a body gives back. More
	// would hand it back sooner, and make a throw seem to hang in the air.
	maxSlowing = 0.3
	// spawnSlowing is the same for a new box. It starts from rest, where time is
	// cheap, and had better be back in the view's time before it lands.
	spawnSlowing = 0.5
	// slowingTicks is how long that takes to set in, and to wear off.
	slowingTicks = 12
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
	m.At = max(m.At, r.due-maxReplay)
	from := m.path.at(m.At)
	p.easer.absorb(m.ID, m.drawn, from)

	natural := min(m.At+r.step, r.due)
	if m.ID == p.held || m.ours {
		natural = r.due
	}
	next := m.path.at(natural)
	m.moved = motionBetween(from, next, r.step)
	budget := max(maxDrift*r.step-p.easer.drift(&m.Body, r.step), 0)

	at := natural
	if m.ID == p.held || m.ours || m.goal >= natural {
		m.slowed, m.spawned = 0, false
		for at < m.goal && extent(minus(m.path.at(min(at+0.125, m.goal)), next), &m.Body) <= budget {
			at = min(at+0.125, m.goal)
		}
	} else {
		affordable := budget / max(minus(next, from).Pos().Len(), budget, 1e-9)
		wanted := min(m.slowed+maxSlowing*r.step/slowingTicks, maxSlowing)
		if m.spawned {
			wanted = spawnSlowing
		}
		m.slowed = min(wanted, affordable, 0.1+(natural-r.view)/slowingTicks)
		at = max(natural-max(m.slowed, 0)*r.step, m.goal)
	}
	if at <= r.view && !m.Pending && p.rank(m) == 0 {
		m.drawn = from
		p.handBack(m)
		return
	}
	m.At, m.drawn = at, m.path.at(at)
}

// handBack returns a body to the snapshots, from where it was last drawn.
func (p *predictor) handBack(m *member) {
	if viewed, ok := p.room.pose(m.ID, p.room.lastView); ok && m.ahead {
		p.easer.absorb(m.ID, m.drawn, viewed)
	}
	m.ahead, m.At = false, p.room.view
}
