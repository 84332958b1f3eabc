package player_test

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestSmoothDrawsABoxUntilTheMomentThatItExpires(t *testing.T) {
	settings := rules.DefaultSettings(rules.Pour)
	settings.Lifetime = time.Second
	s := newStage(t, settings)
	a := s.join("Ann", player.Smooth, simnet.Conditions{RTT: 100 * ms, Jitter: 80 * ms})
	s.begin()
	var before []rules.Body
	gone := 0
	for range 3 * rules.TickRate {
		s.Step()
		f := a.frame()
		for _, b := range before {
			if f.Body(b.ID) != nil {
				continue
			}
			// A frame is two ticks, and the view's pace varies a little.
			if gone++; b.At < float64(b.Expires)-3 || b.At > float64(b.Expires) {
				t.Fatalf("box %d was last drawn at tick %.1f, and expired on %d", b.ID, b.At, b.Expires)
			}
		}
		if before = append(before[:0], f.Bodies...); f.ErrorUnknown {
			t.Fatal("the error is unknown")
		}
	}
	if gone == 0 {
		t.Error("no box expired")
	}
}
