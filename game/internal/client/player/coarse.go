package player

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A bandwidth cap rounds poses further, and then leaves some as they were on an
// earlier tick. Taken at their word, they would spoil a sim that knows better.

// coarseness is that of a body's object.
func (r *room) coarseness(id rules.ID) (steps int, interval rules.Tick) {
	if o := find(rules.Boxes, r.client, id); o != nil {
		return o.Coarseness()
	}
	if o := find(rules.Balls, r.client, id); o != nil {
		return o.Coarseness()
	}
	return 1, 1
}

// allowForCap sets the tolerances of a tick that has just been confirmed, and puts
// back what the player knows exactly: their own grip, and where boxes are born.
func (t *timeline) allowForCap(s *tick) {
	snap, client := &s.confirmed, t.room.client
	before := t.lastConfirmed(snap.Tick - 1)
	s.tolerances, t.coarse = s.tolerances[:0], false
	for i := range snap.Bodies {
		b := &snap.Bodies[i]
		steps, interval := t.room.coarseness(b.ID)
		within := tolerance * float64(steps)
		if steps > 1 && before != nil {
			t.coarse = true
			switch was := before.Body(b.ID); {
			case was != nil && was.Pending && b.Born >= snap.Tick:
				b.Pose = was.Pose
			case interval > 1 && (was == nil || was.Pose == b.Pose):
				within = math.Inf(1)
			case interval > 1: // it is from some tick since the last
				within += extent(minus(b.Pose, was.Pose), b)
			}
		}
		s.tolerances = append(s.tolerances, within)
	}
	for o := range rules.Grips.All(client) {
		if steps, _ := o.Coarseness(); steps > 1 && o.Owner() == client.Player() {
			input := rules.HandAt(client, client.Player(), snap.Tick)
			if g := snap.Grip(input.Holding); g != nil && g.Player == client.Player() {
				g.Target = input.Target
			}
		}
	}
}

// motion returns the motion to correct a body with. Coarse poses give only its mean
// over some ticks, so the sim's own is kept if that could explain it.
func (t *timeline) motion(id rules.ID, at rules.Tick, own rules.Motion) rules.Motion {
	steps, interval := t.room.coarseness(id)
	if steps == 1 {
		return t.room.motionAfter(id, at)
	}
	before := t.lastConfirmed(at - max(interval, rules.Tick(steps/4), 1))
	if before == nil || before.Body(id) == nil {
		return own
	}
	span := float64(at - before.Tick)
	mean := motionBetween(before.Body(id).Pose, t.confirmed(at).Body(id).Pose, span)
	doubt := float64(steps)*rules.Quantum*rules.TickRate/span + rules.Gravity*span/rules.TickRate
	if mean.Velocity.Sub(own.Velocity).Len() < doubt {
		return own
	}
	return mean
}
