package world_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// BenchmarkStillBlocks times a tick with 64 idle players, each with a view of
// their own. The blocks should add next to nothing.
func BenchmarkStillBlocks(b *testing.B) {
	for _, blocks := range []int{0, 4000} {
		b.Run(fmt.Sprint("blocks=", blocks), func(b *testing.B) {
			c := world.Config{Settings: empty(0)}
			c.Settings.Width = 32000
			for i := range blocks {
				c.Saved = withBlocks(append(c.Saved.Builds[rules.NoScene].Blocks, rules.BlockState{Cell: rules.Cell{X: int16(10 + i/8), Y: int16(8 + i%8)}, Health: 1}))
			}
			w, err := world.New(c)
			if err != nil {
				b.Fatal(err)
			}
			network := simnet.New(seed)
			clients := make([]*netsync.Client, 64)
			for i := range clients {
				path := network.Stream(simnet.Conditions{})
				w.Accept(path.Server())
				clients[i] = netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{})
			}
			var spent time.Duration
			play := func(ticks int) {
				for range ticks {
					start := time.Now()
					next := w.Update(network.Now())
					spent += time.Since(start)
					for _, client := range clients {
						if err := client.Update(network.Now()); err != nil {
							b.Fatal(err)
						}
					}
					network.Advance(next.Sub(network.Now()))
				}
			}
			play(10)
			for i, client := range clients {
				view := rules.Rect{Min: rules.Vec{X: float64(250 * i)}, Max: rules.Vec{X: float64(250*i + 1280), Y: 720}}
				for hand := range rules.Hands.All(client) {
					_ = rules.Looks.Send(hand, netsync.ToServer, rules.Look{View: view}) // only its own hand takes it
				}
			}
			play(rules.TickRate)
			var seen rules.Snapshot
			if seen.Capture(clients[9], rules.Newest); w.Stats().Blocks != blocks || blocks > 0 && (len(seen.Blocks) == 0 || len(seen.Blocks) > blocks/4) {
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
