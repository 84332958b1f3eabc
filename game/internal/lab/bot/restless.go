package bot

import (
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Restless is a hand of the crowd benchmark. It never rests, and of every five moves
// the third goes to a body and the last two hold it.
type Restless struct {
	Seed      uint64
	View      rules.Rect // where it plays
	SeesAll   bool       // it asks for more than that
	Pours     bool       // for a fifth of the time
	AtPointer bool       // and not at the spout

	*planner
	move             int
	pouring          bool
	spellEnd, dropAt time.Duration
}

func (b *Restless) planMove(random *rand.Rand, f *player.Frame) []Move {
	b.move = (b.move + 1) % 5
	m := Move{
		For: time.Duration(400+random.IntN(600)) * ms, Do: player.Input{Grab: b.move >= 3},
		To: Point(rules.Vec{X: b.View.Min.X + 60 + random.Float64()*(rules.DefaultWidth-120), Y: 80 + random.Float64()*440}),
	}
	for i, candidates := 0, 0; b.move == 2 && i < len(f.Bodies); i++ {
		if body := &f.Bodies[i]; !body.OwnerSimulated && b.View.Contains(body.Pose.Pos()) {
			if candidates++; random.IntN(candidates) == 0 {
				m.To = Body(body.ID)
			}
		}
	}
	return []Move{m}
}

// Next implements Behaviour.
func (b *Restless) Next(elapsed time.Duration, f *player.Frame) player.Input {
	if b.planner == nil {
		b.planner = newPlanner(b.planMove, b.Seed)
		b.move = b.random.IntN(5)
	}
	if elapsed >= b.spellEnd {
		b.pouring, b.spellEnd = b.Pours && b.random.IntN(5) == 0, elapsed+time.Duration(1000+b.random.IntN(2000))*ms
	}
	in := b.planner.Next(elapsed, f)
	in.Pour = b.pouring && !b.AtPointer
	if b.pouring && b.AtPointer && elapsed >= b.dropAt {
		in.Spawn, b.dropAt = true, elapsed+rules.Duration(rules.PourInterval-1) // the next frame is a tick later, on average
	}
	if !b.SeesAll {
		in.View = b.View
	}
	return in
}
