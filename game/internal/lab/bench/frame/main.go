// Frame times a player's whole update, without drawing, while two play unscripted at
// 200 ms and never stop pouring. The script beside it runs it in an earlier commit too.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

func main() {
	mode := player.Predict
	flag.Var(&mode, "sync", "the players' mode")
	length := flag.Duration("duration", 10*time.Second, "how long to measure")
	seed := flag.Uint64("seed", 1, "decides the play and the network's luck")
	boxes := flag.Int("rain", 0, "play in this many boxes of rain, and not in the sandbox")
	pour := flag.Bool("pour", true, "pour all the time, and not a third of it")
	profile := flag.String("cpuprofile", "", "write a profile to this file")
	flag.Parse()

	settings := rules.DefaultSettings(rules.Sandbox)
	if *boxes > 0 {
		settings = rules.DefaultSettings(rules.Rain)
		settings.SpawnRate, settings.Width = float64(*boxes)/settings.Lifetime.Seconds(), max(*boxes*rules.DefaultWidth/200, rules.DefaultWidth)
	}
	r, err := rig.New(rig.Config{World: world.Config{Settings: settings}, Seed: *seed})
	if err != nil {
		log.Fatal(err)
	}
	var timer cpu.Timer
	var clients []*rig.Client
	for i := range uint64(2) {
		hand, start := bot.Unscripted(*seed+i), r.Now()
		clients = append(clients, r.Join(rig.ClientConfig{
			Player: player.Config{Mode: mode}, Net: feel.Distant, Every: 2,
			Input: func(now time.Time, f *player.Frame) player.Input {
				in := hand.Next(now.Sub(start), f)
				in.Pour = in.Pour || *pour
				timer.Start()
				return in
			},
			OnFrame: func(*player.Frame) { timer.Stop() },
		}))
	}
	r.Start()
	r.Run(settings.Lifetime) // until boxes expire as fast as they come
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil || pprof.StartCPUProfile(file) != nil {
			log.Fatal("cannot write the profile: ", err)
		}
		defer pprof.StopCPUProfile()
	}
	c := clients[0]
	c.ResetScore()
	var picture feel.Picture
	c.OnFrame = func(f *player.Frame) {
		if timer.Stop(); *boxes == 0 { // it is slow in a large room
			picture.Watch(f)
		}
	}
	timer.Laps = nil
	steps := c.Player.Frame().Stats.Steps
	r.Run(*length)

	f, predicted := c.Player.Frame(), 0
	for _, shown := range f.Shown {
		if shown.Predicted {
			predicted++
		}
	}
	mean, p99 := timer.Milliseconds()
	fmt.Printf("mean %.2f ms, p99 %.2f ms, %.1f steps a frame, error median %.1f px, p99 %.1f px, overlap %.2f%%, jolts %.2f%%, %d of %d bodies predicted\n",
		mean, p99, float64(f.Stats.Steps-steps)/(60*length.Seconds()), c.Score().Median, c.Score().P99,
		picture.Overlap.Percent(), picture.Jolts.Percent(), predicted, len(f.Bodies))
}
