//go:build !js

package server

import "time"

const (
	minCrowd = 32 // the fewest players whose frames are worth thinning out
	maxSkip  = 3  // ticks between two frames, which leaves 30 a second

	// Ticks that fill more of their time than this cannot make up for a delay.
	crowded = 0.9
	// maxBehind is the backlog that a room must not be heading for. It is short of the
	// one that a room gives up, so no tick is lost.
	maxBehind = 200 * time.Millisecond
	// trial is how long more frames must fit, and the least wait before they are tried.
	trial = time.Second
)

// A thinning sends a crowd fewer frames while its room cannot keep up. Only
// trying tells whether more would fit again, so that is retried with backoff.
type thinning struct {
	skip    int           // ticks between two frames to one player
	trying  bool          // more frames are on trial, until retryAt
	wait    time.Duration // before the next trial
	retryAt time.Time
}

// review takes the part of the room's share that its ticks fill, and their worst backlog.
func (t *thinning) review(now time.Time, fill float64, behind time.Duration, players int) {
	behind += time.Duration((fill - 1) * float64(budgetPeriod)) // by the next review
	switch {
	case players < minCrowd || fill*float64(t.frameInterval()) < headroom: // every frame would fit
		*t = thinning{}
	case behind >= maxBehind && fill > crowded:
		if t.wait = max(t.wait, trial); t.trying {
			t.wait = min(2*t.wait, time.Minute)
		}
		t.skip, t.trying, t.retryAt = min(t.skip+1, maxSkip), false, now.Add(t.wait)
	case now.Before(t.retryAt):
	case t.skip > 0 && fill < headroom:
		t.skip, t.trying, t.retryAt = t.skip-1, true, now.Add(trial)
	case t.trying && fill < 1:
		t.trying, t.wait = false, 0
	}
}

func (t *thinning) frameInterval() int { return t.skip + 1 }
