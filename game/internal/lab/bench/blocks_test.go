package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// BenchmarkStillBlocks times a tick with 64 idle players, each with a view of
// their own. The blocks should add next to nothing.
func BenchmarkStillBlocks(b *testing.B) {
	for _, blocks := range []int{0, 4000} {
		b.Run(fmt.Sprint("blocks=", blocks), func(b *testing.B) {
			c := world.Config{Settings: rules.DefaultSettings(rules.Pour)} // Empty has one width
			c.Settings.Width, c.Settings.SpawnRate = 32000, 0
			var build rules.Build
			for i := range blocks {
				build.Blocks = append(build.Blocks, rules.Block{Cell: rules.Cell{X: int16(10 + i/8), Y: int16(8 + i%8)}, Health: 1})
			}
			c.Saved.Builds = map[string]rules.Build{c.Settings.Room().Key(): build}
			w, err := world.New(c)
			if err != nil {
				b.Fatal(err)
			}
			network := simnet.New(1)
			clients := make([]*player.Player, 64)
			for i := range clients {
				path, config := network.Stream(simnet.Conditions{}), player.Config{Mode: player.Snap}
				if i > 0 { // 64 pictures would empty the caches, as no server's own work does
					config.Eyes = clients[0].Frame()
				}
				w.Accept(path.Server())
				clients[i] = player.New(path.Client(), config)
			}
			var spent time.Duration
			play := func(ticks int) {
				for range ticks {
					start := time.Now()
					next := w.Update(network.Now())
					spent += time.Since(start)
					for i, client := range clients {
						view := rules.Rect{Min: rules.Vec{X: float64(2000 + 250*i)}, Max: rules.Vec{X: float64(2000 + 250*i + 1280), Y: 720}}
						if err := client.Update(network.Now(), player.Input{View: view}); err != nil {
							b.Fatal(err)
						}
					}
					network.Advance(next.Sub(network.Now()))
				}
			}
			play(rules.TickRate)
			if seen := clients[0].Frame(); w.Stats().Blocks != blocks || blocks > 0 && (len(seen.Blocks) == 0 || len(seen.Blocks) > blocks/4) {
				b.Fatalf("a player sees %d of %d blocks", len(seen.Blocks), w.Stats().Blocks)
			}
			spent = 0
			for b.Loop() {
				play(1)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "server-ns/tick")
		})
	}
}
