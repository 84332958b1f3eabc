package player

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Work is counted in body-steps and not timed, so that a game on virtual time is
// the same on every machine.
const (
	// roomBudget is the most that a rollback may cost in the mode Predict, and
	// ballBudget in another mode, for the ball's sake.
	roomBudget = 9000
	ballBudget = 2000
	// refillTicks is how long a whole budget takes to earn. A rollback that costs
	// an eighth of it can be had on every frame at 60 Hz.
	refillTicks = 16
)

// A budget is a token bucket of body-steps for rollbacks.
type budget struct {
	size   int
	tokens float64
}

// earn takes a frame's time. A slow frame earns little more than one at 60 Hz, so a
// machine that falls behind rolls back less often.
func (b *budget) earn(ticks float64) {
	b.tokens = min(b.tokens+min(ticks, 2.5)*float64(b.size)/refillTicks, float64(b.size))
}

// spend reports whether a rollback may happen now. A full bucket pays for any.
func (b *budget) spend(cost int) bool {
	if b.tokens < float64(min(cost, b.size)) {
		return false
	}
	b.tokens -= float64(cost)
	return true
}

// bodies returns how many can be simulated, if a rollback is that many ticks long.
func (b *budget) bodies(lead float64) int { return int(float64(b.size) / min(max(lead, 24), maxLead)) }

// rim is the width, in pixels, of the ring around a region in which bodies are
// not simulated but still hold up those that are.
const rim = 2 * rules.BoxSize

// A region is the circle of a room that is predicted. The zero value is all of it.
type region struct {
	centre    rules.Vec
	radius    float64
	distances []float64
}

func (r *region) whole() bool { return r.radius == 0 }

// choose keeps at most limit bodies in the region, and the focus well inside it.
// Each change costs a rollback, so it leaves a region alone that will still do.
func (r *region) choose(bodies []rules.Body, focus rules.Vec, limit int) {
	if len(bodies) <= limit*3/4 || r.whole() && len(bodies) <= limit {
		r.radius = 0
		return
	}
	inside := 0
	r.distances = r.distances[:0]
	for i := range bodies {
		if r.beyond(&bodies[i]) <= 0 {
			inside++
		}
		r.distances = append(r.distances, bodies[i].Pose.Pos().Sub(focus).Len()-bodies[i].Radius)
	}
	if inside > limit || inside < limit/2 || focus.Sub(r.centre).Len() > r.radius/3 {
		slices.Sort(r.distances)
		r.centre, r.radius = focus, math.Max(r.distances[limit*3/4], 1)
	}
}

// beyond returns how far outside the region a body is.
func (r *region) beyond(b *rules.Body) float64 {
	if r.whole() {
		return 0
	}
	return b.Pose.Pos().Sub(r.centre).Len() - b.Radius - r.radius
}

// crop appends the bodies of the region, and those of its rim as driven ones.
// What a player owns is always inside.
func (r *region) crop(to, bodies []rules.Body, player rules.PlayerID) []rules.Body {
	for _, b := range bodies {
		switch out := r.beyond(&b); {
		case out <= 0 || b.Owner == player:
			to = append(to, b)
		case out <= rim:
			b.Driven, b.Motion = true, rules.Motion{}
			to = append(to, b)
		}
	}
	return to
}
