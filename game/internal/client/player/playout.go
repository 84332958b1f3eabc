package player

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// The buffer covers the lateness of all but lateShare of the last arrivals.
	arrivals  = 4 * rules.TickRate / rules.BatchTicks
	lateShare = 0.02
	// maxBuffer is the most ticks that it allows for jitter. A longer stall is better
	// suffered now and then than waited for all the time.
	maxBuffer = 0.4 * rules.TickRate
	// settle is the time in ticks over which the playhead closes a gap to its place.
	settle = 24
)

// A playout is lockstep's jitter buffer: a clock that runs as close behind the
// arrival of the causes as it can without often having to wait. Times are in ticks.
type playout struct {
	local  float64 // time, at the server's pace
	head   float64 // the moment to draw
	newest rules.Tick

	// lags has, for each arrival, how far the newest tick before it was behind local.
	lags, sorted []float64
	lag          float64 // how far head should be behind local
}

// start puts the playhead on the first tick of a simulation.
func (p *playout) start(tick rules.Tick) {
	if p.lags == nil {
		p.newest, p.lag = tick, p.local-float64(tick)+rules.BatchTicks
	}
	p.head = max(p.head, float64(tick))
}

// arrived notes the last tick whose causes are here.
func (p *playout) arrived(newest rules.Tick) {
	if newest <= p.newest {
		return
	}
	p.lags = append(p.lags[max(len(p.lags)+1-arrivals, 0):], p.local-float64(p.newest))
	p.newest = newest
	p.sorted = append(p.sorted[:0], p.lags...)
	slices.Sort(p.sorted)
	last := len(p.sorted) - 1
	p.lag = min(p.sorted[last-int(lateShare*float64(last))], p.sorted[0]+maxBuffer)
}

// behind returns how far the playhead is behind its place, or behind the newest
// tick if that is earlier.
func (p *playout) behind() float64 { return min(p.local-p.lag, float64(p.newest)) - p.head }

// advance moves the playhead by the time that has passed, hurried or slowed towards
// its place, and by no more than limit. It reports whether it had to wait for causes.
func (p *playout) advance(elapsed, limit float64) (stalled bool) {
	gap := p.local - p.lag - (p.head + elapsed)
	to := p.head + min(elapsed+max(gap*min(elapsed/settle, 1), -0.1*elapsed), limit)
	p.head = max(p.head, min(to, float64(p.newest)))
	return to > float64(p.newest)
}
