// Package clock estimates the server's time on a client, and sizes its jitter
// buffer: how far behind the newest frame the view must run.
package clock

import (
	"cmp"
	"math"
	"slices"
)

// A Clock is a client's idea of the server's time. All of it is in seconds.
//
// Each update takes an offset: the newest frame's time less the local time. The
// highest offsets come from frames that travelled fastest, and give the
// server's clock. The lowest are when the client was shortest of frames, and
// give how far back it must look to stay between two. So jitter, stalls and the
// client's own frame rate all end up in one figure, with no model of any.
type Clock struct {
	// Period is the time between frames that are on time. Hold, if set, is the
	// view's delay, in place of what the jitter calls for.
	Period, Hold float64

	samples   []sample // oldest first
	sorted    []float64
	dueAt     float64 // when to look through the samples again
	outage    bool    // in an outage, which says nothing about jitter
	lateSince float64 // when the first frame came after it

	fastest, slowest float64
	roundTrips       [8]float64
	trips            int

	local  float64 // the time of the last update
	Server float64 // the server's clock
	View   float64 // the moment on show
	Frozen bool    // the view has run out of frames
}

type sample struct{ at, offset float64 }

const (
	sampleLife = 2.0
	maxSamples = 512
	minSamples = 8    // kept however old, for a world at rest
	lateShare  = 0.05 // of updates may need the margin, or extrapolate
	viewMargin = 0.006
	MaxDelay   = 0.4  // of the view, unless frames are rarer than that
	snapError  = 0.25 // a larger error is jumped, not slewed
	slipTime   = 0.5  // how long frames must keep coming late for the clock to be put back
	slewGain   = 5.0  // of the error, a second
)

// Patience is how old the newest frame may get before that is an outage.
func (c *Clock) Patience() float64 { return max(MaxDelay, c.Period+MaxDelay/2) }

func (c *Clock) AddRoundTrip(seconds float64) {
	c.roundTrips[c.trips%len(c.roundTrips)] = seconds
	c.trips++
}

// RoundTrip returns the least and the mean of the last few round trips.
func (c *Clock) RoundTrip() (least, mean float64) {
	recent := c.roundTrips[:min(c.trips, len(c.roundTrips))]
	if len(recent) == 0 {
		return 0, 0
	}
	for _, trip := range recent {
		mean += trip / float64(len(recent))
	}
	return slices.Min(recent), mean
}

// Observe records the time of the newest frame, which may not be fresh.
func (c *Clock) Observe(local, newest float64, fresh bool) {
	offset := newest - local
	switch late := offset < c.fastest-c.Patience(); {
	case len(c.samples) == 0 || offset > c.fastest+c.Patience():
		c.samples = c.samples[:0]
	case late && !fresh:
		c.outage = true
		return
	case late && (c.lateSince == 0 || local-c.lateSince < slipTime):
		c.outage, c.lateSince = true, cmp.Or(c.lateSince, local)
		return // the frames that end an outage are old, and fresher ones follow
	case late:
		c.samples = c.samples[:0] // they did not: the server's clock itself has slipped
	case c.outage:
		// Forget the slide into the outage, but not the clock before it.
		c.samples = append(c.samples[:0], sample{local - sampleLife/2, c.fastest})
	}
	c.outage, c.lateSince = false, 0
	if n := len(c.samples); n > 0 && local-c.samples[n-1].at < sampleLife/maxSamples {
		return
	}
	c.samples = append(c.samples, sample{local, offset})
	if len(c.samples) <= minSamples || local >= c.dueAt {
		c.review(local)
	}
	c.fastest = max(c.fastest, offset)
}

func (c *Clock) review(local float64) {
	c.dueAt = local + 0.05
	old := max(len(c.samples)-maxSamples, 0)
	for old < len(c.samples)-minSamples && local-c.samples[old].at > sampleLife {
		old++
	}
	c.samples, c.sorted = slices.Delete(c.samples, 0, old), c.sorted[:0]
	for _, s := range slices.Backward(c.samples) {
		c.sorted = append(c.sorted, s.offset)
	}
	// Only the newer half, so that a local clock that runs fast is followed closely.
	n := len(c.sorted)
	c.fastest = slices.Max(c.sorted[:max(n/2, min(n, minSamples))])
	slices.Sort(c.sorted)
	c.slowest = c.sorted[int(lateShare*float64(n))]
}

// Advance moves both clocks to the local time. The view stops at limit.
func (c *Clock) Advance(local, limit float64, first bool) {
	elapsed := max(local-c.local, 0)
	c.local = local
	trip, _ := c.RoundTrip()
	// Samples from a queue that has since drained may be any amount too slow.
	server, view := local+c.fastest+trip/2, local+max(c.slowest, c.fastest-c.Patience())-viewMargin
	if c.Hold > 0 {
		view = local + c.fastest - c.Hold
	}
	if first {
		c.Server, c.View = server, view
		return
	}
	c.Server = slew(c.Server, server, elapsed, 0.1, 0.1)
	// The view may slow down a lot, to follow an overloaded server, and never
	// steps back for less than a whole outage.
	next := slew(c.View, view, elapsed, 0.5, 0.2)
	if c.View-next < 2*c.Patience() {
		next = max(next, c.View)
	}
	c.Frozen = next >= limit
	c.View = min(next, max(limit, c.View))
}

// Delay is how far the view is behind a frame that travels fastest.
func (c *Clock) Delay() float64 { return c.local + c.fastest - c.View }

// Jitter is the delay that the link calls for, even if Hold has set another.
func (c *Clock) Jitter() float64 {
	if c.Hold > 0 {
		return min(c.fastest-c.slowest, c.Patience()) + viewMargin
	}
	return c.Delay()
}

// slew advances a clock by elapsed, a little slower or faster to approach goal.
func slew(clock, goal, elapsed, slower, faster float64) float64 {
	clock += elapsed
	miss := goal - clock
	if math.Abs(miss) > snapError {
		return goal
	}
	return clock + max(min(miss*min(slewGain*elapsed, 1), faster*elapsed), -slower*elapsed)
}
