package feel

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// BenchmarkModes reports what each mode costs one of two unscripted players at
// 200 ms: the time in its updates, and what it is sent. An iteration is a frame.
func BenchmarkModes(b *testing.B) {
	for _, mode := range player.Modes() {
		b.Run(mode.String(), func(b *testing.B) {
			r, clients, err := Game{Mode: mode, Net: Distant, Players: 2, Seed: 1}.begin()
			if err != nil {
				b.Fatal(err)
			}
			for i, c := range clients {
				Perform(r, c, bot.Unscripted(1+uint64(i)<<32))
			}
			c, spent := clients[0], time.Duration(0)
			c.Paused = true // so that it is updated here, and not scored
			c.ResetScore()
			for b.Loop() {
				r.Run(rules.Duration(rules.TickRate / frameRate))
				in, began := c.Input(r.Now(), c.Player.Frame()), time.Now()
				if err := c.Player.Update(r.Now(), in); err != nil {
					b.Fatal(err)
				}
				spent += time.Since(began)
			}
			b.ReportMetric(spent.Seconds()*1000/float64(b.N), "ms/frame")
			b.ReportMetric(c.Score().DownKbps, "kbit/s")
		})
	}
}
