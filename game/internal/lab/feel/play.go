package feel

import (
	"context"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Distant is the network for which prediction has its targets: another
// continent, over a good line.
var Distant = simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}

var plays = []bot.Play{bot.Drag, bot.Throw, bot.Catch, bot.Shove, bot.Contest}

// Length returns how much play Measure runs for each seed.
func Length() (total time.Duration) {
	for _, play := range plays {
		total += play.Length()
	}
	return total
}

// perform has two players act a play, and returns the meter that watched its lead.
func (g Game) perform(ctx context.Context, play bot.Play) (*Meter, error) {
	g.Players = 2
	r, clients, err := g.begin()
	if err != nil {
		return nil, err
	}
	Perform(r, clients[0], bot.NewScript(play.Lead...))
	Perform(r, clients[1], bot.NewScript(play.Rival...))
	meter := Watch(r, clients[0])
	return meter, r.Play(ctx, play.Length())
}

// Perform takes a client's input from a behaviour, whose time starts now.
func Perform(r *rig.Rig, c *rig.Client, b bot.Behaviour) {
	start := r.Now()
	c.Input = func(now time.Time, f *player.Frame) player.Input { return b.Next(now.Sub(start), f) }
}

// A Result is the worst of every play, for one mode and network.
type Result struct {
	Figures
	// ExtraTrail is how much further a body trailed the hand in free space, in
	// pixels, than in the same frame on a perfect network.
	ExtraTrail float64
}

// Measure runs every play once for each of some seeds, from the game's up.
func Measure(ctx context.Context, g Game, seeds uint64) (Result, error) {
	var result Result
	ideal, err := Game{Mode: g.Mode}.perform(ctx, bot.Drag)
	if err != nil {
		return result, err
	}
	for end := g.Seed + seeds; g.Seed != end; g.Seed++ {
		for _, play := range plays {
			meter, err := g.perform(ctx, play)
			if err != nil {
				return result, fmt.Errorf("%s in %v, seed %d: %w", play.Name, g.Mode, g.Seed, err)
			}
			result.Add(meter.Figures)
			if play.Name == bot.Drag.Name {
				for i, trail := range meter.Trail {
					result.ExtraTrail = max(result.ExtraTrail, trail-ideal.Trail[i])
				}
			}
		}
	}
	return result, nil
}
