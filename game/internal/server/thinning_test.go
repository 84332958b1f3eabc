//go:build !js

package server

import (
	"testing"
	"time"
)

// A crowdModel is a room whose tick is a fixed part, and frames for those whose turn it is.
type crowdModel struct {
	thinning
	now time.Time
}

// play returns for how long frames were thinned out, and the worst backlog of ticks.
func (m *crowdModel) play(d time.Duration, fixed, frames float64, players int) (thinned, worst time.Duration) {
	var backlog time.Duration
	for end := m.now.Add(d); m.now.Before(end); m.now = m.now.Add(budgetPeriod) {
		fill := fixed + frames/float64(m.frameInterval())
		before := backlog
		backlog = max(backlog+time.Duration((fill-1)*float64(budgetPeriod)), 0)
		worst = max(worst, backlog)
		if m.review(m.now, fill, max(before, backlog), players); m.skip > 0 {
			thinned += budgetPeriod
		}
	}
	return thinned, worst
}

func TestACrowdThatFitsIsSentEveryFrame(t *testing.T) {
	var m crowdModel
	for _, c := range []struct {
		what    string
		lasts   time.Duration
		frames  float64
		players int
	}{
		{"a crowd that fits", time.Minute, 0.55, 256},
		{"one that only just fits", time.Minute, 0.68, 256},
		{"a hiccup", budgetPeriod, 1, 256},
		{"a few players", time.Minute, 2, 8},
	} {
		if thinned, _ := m.play(c.lasts, 0.3, c.frames, c.players); thinned > 0 {
			t.Errorf("%s was thinned out for %v", c.what, thinned)
		}
	}
	during, _ := m.play(time.Second, 0.3, 3, 256)
	if after, _ := m.play(time.Minute, 0.3, 0.55, 256); during == 0 || after > 4*time.Second {
		t.Errorf("frames were thinned out for %v of an overload of a second, and %v after it", during, after)
	}
}

func TestACrowdThatDoesNotFitLosesFramesAndNoTicks(t *testing.T) {
	for _, c := range []struct {
		fixed, frames float64
		interval      int
	}{{0.3, 0.85, 2}, {0.3, 1, 2}, {0.6, 0.9, 3}, {0.7, 1, 4}} {
		var m crowdModel
		thinned, worst := m.play(5*time.Minute, c.fixed, c.frames, 256)
		if thinned < 270*time.Second || worst >= 250*time.Millisecond || m.frameInterval() != c.interval {
			t.Errorf("%+v: thinned out for %v, to one frame in %d, and was %v behind", c, thinned, m.frameInterval(), worst)
		}
	}
}
