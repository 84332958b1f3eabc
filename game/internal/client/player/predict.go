package player

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// predict is the mode Predict: the whole room, drawn from the player's timeline
// at the moment that their input has reached. In a room too large for that, what
// is outside the predicted region is drawn as smooth draws it.
type predict struct{ smooth }

func startPredict(p *Player) syncer {
	p.timeline = newTimeline(p.room, &p.hand, p.easer, roomBudget)
	return predict{smooth{p}}
}

func (p predict) draw(f *Frame) bool {
	t := p.timeline
	if t.region.whole() {
		f.CopyFrom(&p.room.viewed)
	} else {
		p.smooth.draw(f)
		f.Status = "This room is too large to predict: only what is near your hand is drawn ahead"
	}
	if t.capped {
		f.Status = "The server's news is over a second old: prediction goes no further"
	}
	f.Grips = slices.DeleteFunc(f.Grips, func(g rules.Grip) bool {
		return g.Player == p.room.client.Player() || t.shown.Body(g.Body) != nil
	})
	f.Grips = append(f.Grips, t.shown.Grips...)
	f.Bodies = slices.DeleteFunc(f.Bodies, func(b rules.Body) bool {
		expired := b.Expires > 0 && float64(b.Expires) <= t.moment
		return t.shown.Body(b.ID) == nil && (expired || t.region.whole())
	})
	return t.leapt
}
