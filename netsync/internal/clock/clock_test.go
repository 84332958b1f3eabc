package clock_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/clock"
)

// The server is 7 s ahead and 50 ms away, and its frames come in bunches.
func TestTheJitterBufferCoversTheGapsBetweenFrames(t *testing.T) {
	const ahead, oneWay, step = 7, 0.05, 0.01
	for _, bunch := range []int{1, 5, 10} {
		var c clock.Clock
		c.AddRoundTrip(2 * oneWay)
		var local, newest float64
		for i := range 1000 {
			local = float64(i) * step
			if i%bunch == 0 {
				newest = local + ahead - oneWay
			}
			c.Observe(local, newest, i%bunch == 0)
			c.Advance(local, newest, i == 0)
			if i > 500 && c.Frozen {
				t.Fatalf("bunches of %d: the view ran out of frames at %.2f s", bunch, local)
			}
		}
		if miss, gap := c.Server-local-ahead, float64(bunch)*step; math.Abs(miss) > 0.001 || c.Delay() > gap {
			t.Errorf("bunches of %d: the clock is %.3f s out, and the delay is %.3f s", bunch, miss, c.Delay())
		}
	}
}

// A queue of 2 s drains by degrees, so that no frame is early or late enough to restart the clock.
func TestTheViewKeepsUpWithAQueueThatDrains(t *testing.T) {
	const step = 0.01
	var c clock.Clock
	for i := range 400 {
		local := float64(i) * step
		newest := local - min(max(2-(local-2)*10, 0), 2)
		c.Observe(local, newest, true)
		c.Advance(local, newest, i == 0)
		if local > 2.5 && newest-c.View > 2*clock.MaxDelay {
			t.Fatalf("at %.2f s the view is %.2f s behind the newest frame", local, newest-c.View)
		}
	}
}
