package player

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// predict is the mode Predict: the whole room, drawn from the player's timeline
// at the moment that their input has reached. In a room too large for that, what
// is outside the predicted region is drawn as smooth draws it.
type predict struct {
	smooth
	// The next start may be asked for at askAt, and the one after it patience later.
	askAt    time.Time
	patience time.Duration
}

const (
	// A timeline that has lost its exactness asks the server for a start. Where
	// that does not last, as between builds that round differently, it asks less
	// and less often.
	leastPatience, mostPatience = time.Second, time.Minute
	// freshStart is how many ticks before the newest snapshot a start may be.
	freshStart = 16
)

func startPredict(p *Player) syncer {
	p.timeline = newTimeline(p.room, &p.hand, p.easer, roomBudget)
	return &predict{smooth: smooth{p}}
}

// prepare fetches the server's simulation, if that would make the timeline exact.
func (p *predict) prepare() bool {
	t, s, arena := p.timeline, &p.stream, p.room.level.Arena
	view := p.look.View.Grow(rules.BoxSize)
	seesAll := p.look.View == rules.Rect{} || view.Contains(arena.Min) && view.Contains(arena.Max)
	s.want.Causes = t.inexact && (s.sent.Causes || !t.coarse && p.now.After(p.askAt)) &&
		seesAll && t.region.whole() && p.room.ownBall() == nil
	if !s.want.Causes {
		return true
	}
	newest := p.room.client.Tick()
	for n := 0; n < maxCatchUp && s.Ready() && s.Told.Tick < newest-1; n++ {
		s.step(p.now)
	}
	if s.Started() && s.Exact() && s.Told.Tick < newest && newest-s.Told.Tick <= freshStart {
		t.adopt(s.Sim, s.Told.Tick)
		if p.now.Sub(p.askAt) > mostPatience/6 {
			p.patience = 0 // the last one lasted
		}
		p.patience = min(max(2*p.patience, leastPatience), mostPatience)
		s.want, p.askAt = rules.Subscription{}, p.now.Add(p.patience)
	}
	return true
}

func (p *predict) draw(f *Frame) bool {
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
	// The timeline is ahead of the newest snapshot, so that says what exists.
	f.Blocks, f.Bodies = append(f.Blocks[:0], p.room.newest.Blocks...), f.Bodies[:0]
	for _, b := range p.room.newest.Bodies {
		if t.shown.Body(b.ID) != nil {
			f.Bodies = append(f.Bodies, b)
		} else if viewed := p.room.viewed.Body(b.ID); viewed != nil && !t.region.whole() {
			if expired := b.Expires > 0 && float64(b.Expires) <= t.moment; !expired && !unborn(*viewed) {
				f.Bodies = append(f.Bodies, *viewed)
			}
		}
	}
	return t.leapt
}
