// Frame times the players' whole updates, without drawing, while two play unscripted at
// 200 ms and never stop pouring. The script beside it runs it in an earlier commit too.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

var (
	length  = flag.Duration("duration", 20*time.Second, "how long to measure each game")
	games   = flag.Uint64("games", 3, "how many to play, each from its own seed")
	players = flag.Uint64("players", 2, "how many play")
	boxes   = flag.Int("rain", 0, "play in this many boxes of rain, and not in the sandbox")
	budget  = flag.Float64("budget", 0, "the share of the time for rollbacks, if not the default")
)

var (
	timer             cpu.Timer
	errors            rig.Spread
	flaws             feel.Flaws
	steps             int64
	bodies, predicted int
)

func main() {
	flag.Parse()
	settings := rules.DefaultSettings(rules.Sandbox)
	if *boxes > 0 {
		settings = rules.DefaultSettings(rules.Rain)
		settings.SpawnRate, settings.Width = float64(*boxes)/settings.Lifetime.Seconds(), max(*boxes*rules.DefaultWidth/200, rules.DefaultWidth)
	}
	for game := range *games {
		r, err := rig.New(rig.Config{World: world.Config{Settings: settings}, Seed: 10*game + 1})
		if err != nil {
			log.Fatal(err)
		}
		var starts []func()
		for i := range *players {
			starts = append(starts, join(r, 10*game+1+i))
		}
		r.Start()
		r.Run(settings.Lifetime) // until boxes expire as fast as they come
		for _, start := range starts {
			start()
		}
		r.Run(*length)
	}
	mean, p99 := timer.Laps.Mean(), timer.Laps.Quantile(0.99)
	frames := len(timer.Laps)
	fmt.Printf("mean %.2f ms, p99 %.2f ms, %.1f steps a frame, error median %.1f px, p99 %.1f px, overlap %.2f%%, jolts %.2f%%, %d of %d bodies predicted\n",
		mean, p99, float64(steps)/float64(frames), errors.Quantile(0.5), errors.Quantile(0.99),
		flaws.Overlap.Percent(), flaws.Jolts.Percent(), predicted/frames, bodies/frames)
}

// join adds a player, and returns a function that begins to measure them.
func join(r *rig.Rig, seed uint64) (start func()) {
	config := player.Config{Mode: player.Predict}
	config.Stopwatch = time.Now // not in b865301
	hand, began, measured := bot.Unscripted(seed), r.Now(), false
	c := r.Join(rig.ClientConfig{Player: config, Net: feel.Distant, Every: 2, Input: func(now time.Time, f *player.Frame) player.Input {
		in := hand.Next(now.Sub(began), f)
		if in.Pour = true; measured {
			timer.Start()
		}
		return in
	}})
	c.Player.Client().Tuning.Budget = *budget // not in b865301

	return func() {
		var picture feel.Picture
		taken := c.Player.Frame().Stats.Steps
		c.ResetScore()
		measured, c.OnSample = true, func(s rig.Sample) { errors.Add(s.Error) }
		c.OnFrame = func(f *player.Frame) {
			if timer.Stop(); *boxes == 0 { // it is slow in a large room
				picture.Watch(f)
				flaws.Add(picture.Flaws)
				picture.Flaws = feel.Flaws{}
			}
			steps, taken = steps+f.Stats.Steps-taken, f.Stats.Steps
			bodies += len(f.Bodies)
			for _, shown := range f.Shown {
				if shown.Predicted {
					predicted++
				}
			}
		}
	}
}
