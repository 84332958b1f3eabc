package player

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// maxIsland is the most bodies that move in the sim. Up to as many again
	// are frozen around them.
	maxIsland = 32
	// A body is in the island if it is within touching pixels of another, or
	// will be within lookAhead seconds. The hand can dart, so it has more room.
	touching  = 2
	handReach = 48
	lookAhead = 0.1
	// maxGap is how far, in pixels, a body may move between view and due for it
	// to be brought into the island. It has that far to catch up on screen.
	maxGap = 60
	// settled is the speed, in pixels a second, below which a body is where it
	// is whatever the moment.
	settled = 40
)

// chooseIsland decides which bodies are simulated: those that are drawn ahead,
// and all that they touch or are about to, nearest first.
//
// Under heavy lag a body that is flying by is left out. In the sim it would be
// far from where it is drawn, and the hand would bump into thin air.
func (p *predictor) chooseIsland() {
	var seeds []*member
	for _, m := range p.members {
		if m.chosen, m.goal = false, 0; m.ahead {
			seeds = append(seeds, m)
		}
	}
	slices.SortStableFunc(seeds, func(a, b *member) int {
		return cmp.Or(cmp.Compare(p.rank(b), p.rank(a)), cmp.Compare(p.lends(b), p.lends(a)))
	})
	size := 0
	for _, seed := range seeds {
		if p.rank(seed) > 0 || !seed.chosen && size < maxIsland {
			size = p.spread(seed, size)
		}
	}
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		if !m.chosen || m.frozen {
			p.handBack(m)
		}
		return !m.chosen
	})
}

// rank is above zero for the bodies that must be in the island.
func (p *predictor) rank(m *member) int {
	switch {
	case m.ID == p.held:
		return 2
	case m.ours, m.Pending:
		return 1
	}
	return 0
}

// lends returns the moment at which a body's neighbours must be drawn, if it is
// to be seen to hit them. It is 0 if any moment will do.
func (p *predictor) lends(m *member) float64 {
	switch {
	case !p.everything, m.ID != p.held && (m.spawned || m.moved.Velocity.Len() < settled):
		return 0
	case m.ID == p.held, m.ours:
		return p.room.due
	}
	// Less a tick, or two bodies would keep each other ahead for ever.
	return m.At + p.room.step - 1
}

// spread chooses a seed and all that is connected to it, and returns the new
// size of the island.
func (p *predictor) spread(seed *member, size int) int {
	if !seed.chosen {
		size++
	}
	seed.chosen, seed.frozen = true, false
	goal, bodies := p.lends(seed), p.room.newest.Bodies
	for queue := []*member{seed}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		gap := touching + from.Motion.Velocity.Len()*lookAhead
		if from.ID == p.held {
			gap += handReach
		}
		for i := 0; i < len(bodies) && size < 2*maxIsland; i++ {
			m := p.neighbour(from, &bodies[i], gap)
			if m == nil {
				continue
			}
			m.chosen, m.frozen = true, size >= maxIsland && p.rank(m) == 0
			if size++; m.frozen {
				continue
			}
			if queue = append(queue, m); !p.theirs(m) {
				m.goal = goal
			}
		}
	}
	return size
}

// neighbour returns the member for a body, if the island should spread to it.
func (p *predictor) neighbour(from *member, b *rules.Body, gap float64) *member {
	if m := p.member(b.ID); m != nil {
		if !m.chosen && near(&from.Body, &m.Body, gap+m.Motion.Velocity.Len()*lookAhead) {
			return m
		}
		return nil
	}
	r := p.room
	if b.Pending || !near(&from.Body, b, gap+2*maxGap) {
		return nil
	}
	motion, _ := r.motion(b.ID, r.known)
	speed := motion.Velocity.Len()
	if speed*(r.due-r.view)/rules.TickRate > maxGap {
		return nil
	}
	soon := *b
	soon.Pose = coast(b.Pose, motion, r.due-r.known)
	if !near(&from.Body, &soon, gap+speed*lookAhead) {
		return nil
	}
	p.stale = p.stale || speed > settled
	return p.join(b)
}
