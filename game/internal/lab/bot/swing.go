package bot

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Swing returns a hand that is seldom idle: it picks a body up, swings it from side to side
// and throws it at another. One that pours swings for longer, and pours for the first half of
// that. One that does not moves by fits and starts, which is hard to guess.
func Swing(seed uint64, pours bool) Behaviour {
	return newPlanner(func(random *rand.Rand, f *player.Frame) []Move {
		level := f.Room.Level()
		if f.Room.Round == 0 {
			return []Move{{For: 50 * ms}} // the scene has yet to start
		}
		middle := rules.Rect{Max: level.Size()}.Clamp(level.Spout.Add(rules.Vec{Y: 330}))
		body := liftable(f, middle.Add(rules.Vec{X: random.Float64()*800 - 400, Y: -300}))
		if body == nil {
			return []Move{{For: 100 * ms, To: Point(middle)}, {For: 500 * ms, Do: player.Input{Spawn: true}}}
		}
		moves := []Move{
			{For: 250 * ms, To: Body(body.ID), Do: player.Input{Pour: pours}},
			{For: 300 * ms, To: Point(rules.Vec{X: body.Pose.X, Y: middle.Y - 60}), Pace: Steady, Do: player.Input{Grab: true, Pour: pours}},
		}
		swings, pace := 2, Steady
		if pours {
			swings, pace = 8, Ease
		}
		side := math.Copysign(1, middle.X-body.Pose.X)
		for i := range swings {
			to := middle.Add(rules.Vec{X: side * (80 + random.Float64()*180), Y: random.Float64()*260 - 170})
			do := player.Input{Grab: true, Pour: pours && i < swings/2}
			moves = append(moves, Move{For: time.Duration(600+random.IntN(300)) * ms, To: Point(to), Pace: pace, Do: do})
			if side = -side; !pours {
				moves = append(moves, Move{For: 200 * ms, Do: do})
			}
		}
		target := f.Bodies[random.IntN(len(f.Bodies))].Pose.Pos()
		return append(moves, Move{For: 400 * ms, To: Point(target), Pace: Toss, Do: grab}, Move{For: 900 * ms})
	}, seed)
}

// liftable returns the free body that is nearest to a place, and a crate if there is one.
func liftable(f *player.Frame, near rules.Vec) (best *rules.Body) {
	least := math.Inf(1)
	for i := range f.Bodies {
		b := &f.Bodies[i]
		distance := b.Pose.Pos().Sub(near).Len()
		if b.Kind != rules.KindCrate {
			distance += 2000
		}
		if b.Owner == 0 && !b.Still && !b.Pinned && !b.OwnerSimulated && distance < least {
			best, least = b, distance
		}
	}
	return best
}
