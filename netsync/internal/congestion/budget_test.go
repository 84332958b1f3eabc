package congestion_test

import (
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
)

func TestAGreedySenderIsHeldToItsCap(t *testing.T) {
	const kbps, tickRate, seconds = 80, 100, 20
	var b congestion.Budget
	b.SetCap(kbps)
	for range seconds * tickRate {
		if b.Tick(tickRate); !b.Overdrawn() {
			b.Spend(500)
		}
	}
	if used := b.Total * 8 / 1000 / seconds; used < kbps-2 || used > kbps+2 || b.Pressure != congestion.MaxPressure {
		t.Errorf("sent %d kbit/s under a cap of %d, at pressure %d", used, kbps, b.Pressure)
	}
	for range 3 * tickRate {
		b.Tick(tickRate)
	}
	if b.Pressure != 0 {
		t.Errorf("the pressure is %d after 3 s of silence", b.Pressure)
	}
}
