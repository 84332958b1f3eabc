package feel

import (
	"context"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// warmUp is how long the scene settles, and the clocks, before a play.
const warmUp = 3 * time.Second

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

// A Trial is a play to be measured. Both players draw at 60 Hz and have the
// same mode and network.
type Trial struct {
	Play bot.Play
	Mode player.Mode
	Net  simnet.Conditions
	Seed uint64
}

// Run plays the trial, and returns the meter that watched its lead.
func (t Trial) Run() (*Meter, error) {
	r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}, Seed: t.Seed})
	if err != nil {
		return nil, err
	}
	join := func(name string) *rig.Client {
		return r.Join(rig.ClientConfig{Player: player.Config{Hello: rules.Hello{Name: name}, Mode: t.Mode}, Net: t.Net, Every: 2})
	}
	lead, rival := join("Lead"), join("Rival")
	r.Start()
	r.Run(warmUp)
	if r.Server().Tick%2 != 0 {
		r.Step() // so that frames fall on the same moments of every trial
	}

	Perform(r, lead, bot.NewScript(t.Play.Lead...))
	Perform(r, rival, bot.NewScript(t.Play.Rival...))
	meter := Watch(r, lead)
	r.Run(t.Play.Length())
	for _, c := range []*rig.Client{lead, rival} {
		if c.Err != nil {
			return nil, fmt.Errorf("%s in mode %v: %w", t.Play.Name, t.Mode, c.Err)
		}
	}
	return meter, nil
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

// Measure runs every play once for each seed from 1 up.
func Measure(ctx context.Context, mode player.Mode, net simnet.Conditions, seeds uint64) (Result, error) {
	var result Result
	ideal, err := Trial{Play: bot.Drag, Mode: mode}.Run()
	if err != nil {
		return result, err
	}
	for seed := range seeds {
		for _, play := range plays {
			if err := ctx.Err(); err != nil {
				return result, err
			}
			meter, err := Trial{Play: play, Mode: mode, Net: net, Seed: seed + 1}.Run()
			if err != nil {
				return result, err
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
