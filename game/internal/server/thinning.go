//go:build !js

package server

import "time"

const (
	minCrowd = 32 // the fewest players whose frames are worth thinning out
	maxSkip  = 3  // ticks between two frames, which leaves 30 a second

	// Ticks that fill more of their time than this cannot make up for a delay.
	crowded = 0.9
	// maxExcess is how much time over that is taken for a hiccup. It is far less than
	// the backlog that a room gives up, so no tick is lost meanwhile.
	maxExcess = 40 * time.Millisecond
	// trial is how long more frames must fit, and the least wait before they are tried.
	trial = time.Second
)

// A thinning sends a crowd fewer frames while its room can hardly keep up. Only
// trying tells whether more would fit again, so that is retried with backoff.
type thinning struct {
	skip    int           // ticks between two frames to one player
	excess  time.Duration // that recent ticks have spent over crowded
	trying  bool          // more frames are on trial, until retryAt
	wait    time.Duration // before the next trial
	retryAt time.Time
}

// review takes the part of the room's share that its ticks fill.
func (t *thinning) review(now time.Time, fill float64, players int) {
	t.excess = max(t.excess+time.Duration((fill-crowded)*float64(budgetPeriod)), 0)
	switch {
	case players < minCrowd || fill*float64(t.frameInterval()) < headroom: // every frame would fit
		*t = thinning{}
	case t.excess >= maxExcess:
		if t.wait = max(t.wait, trial); t.trying {
			t.wait = min(2*t.wait, time.Minute)
		}
		t.skip, t.excess, t.trying, t.retryAt = min(t.skip+1, maxSkip), 0, false, now.Add(t.wait)
	case now.Before(t.retryAt):
	case t.skip > 0 && fill < headroom:
		t.skip, t.trying, t.retryAt = t.skip-1, true, now.Add(trial)
	case t.trying && t.excess == 0:
		t.trying, t.wait = false, 0
	}
}

func (t *thinning) frameInterval() int { return t.skip + 1 }
