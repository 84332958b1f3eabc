package bot

import (
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// pourSpell is how long the unscripted hand keeps to its choice of whether to pour.
const pourSpell = 2 * time.Second

// An unscripted hand goes for a body, drags it about and throws it, over and
// over. Meanwhile it pours a third of the time.
type unscripted struct {
	planner
	pouring bool
	until   time.Duration
}

// Unscripted returns the behaviour "play", which plays in any scene.
func Unscripted(seed uint64) Behaviour { return &unscripted{planner: *newPlanner(planThrow, seed)} }

func (u *unscripted) Next(elapsed time.Duration, f *player.Frame) player.Input {
	if elapsed >= u.until {
		u.pouring, u.until = u.random.IntN(3) == 0, elapsed+pourSpell
	}
	in := u.planner.Next(elapsed, f)
	in.Pour = u.pouring
	return in
}

// planThrow picks any body that the server simulates and that is free to move,
// drags it to up to two places on the screen around it, and throws it.
func planThrow(random *rand.Rand, f *player.Frame) []Move {
	between := func(least, most int) time.Duration { return time.Duration(least+random.IntN(most-least)) * ms }
	var loose []*rules.Body
	for i := range f.Bodies {
		if b := &f.Bodies[i]; !b.OwnerSimulated && !b.Pinned {
			loose = append(loose, b)
		}
	}
	if len(loose) == 0 {
		return planSpawn(random, f)
	}
	body, arena := loose[random.IntN(len(loose))], f.Room.Level().Arena.Max
	width := min(arena.X, rules.DefaultWidth)
	left := min(max(body.Pose.X-width/2, 0), arena.X-width)

	moves := []Move{{For: between(400, 820), To: Body(body.ID)}}
	for range 1 + random.IntN(3) {
		to := rules.Vec{X: left + width*(0.11+0.79*random.Float64()), Y: arena.Y * (0.29 + 0.67*random.Float64())}
		moves = append(moves, Move{For: between(400, 990), To: Point(to), Do: grab})
	}
	moves[len(moves)-1].Pace = Toss
	return moves
}

// planPour holds the pour key.
func planPour(*rand.Rand, *player.Frame) []Move {
	return []Move{{For: time.Hour, Do: player.Input{Pour: true}}}
}
