package netsync

import (
	"cmp"
	"math"
	"slices"
)

// A clock is a client's idea of the server's time. All of it is in seconds.
//
// Each update notes an offset: the newest frame's time less the local time. The
// highest offsets come from frames that travelled fastest, and give the
// server's clock. The lowest are when the client was shortest of frames, and
// give how far back it must look to stay between two. So jitter, stalls and the
// client's own frame rate all end up in one figure, with no model of any.
type clock struct {
	notes     [512]note // a ring
	next      int
	count     int
	sorted    [512]float64
	dueAt     float64 // when to look through the notes again
	lost      bool    // in an outage, which says nothing about jitter
	lateSince float64 // when the first frame came after it

	fastest, slowest float64
	roundTrips       [8]float64
	trips            int

	local  float64 // the time of the last update
	server float64 // the server's clock
	view   float64 // the moment on show
	frozen bool    // the view has run out of frames
}

type note struct{ at, offset float64 }

const (
	noteLife     = 2.0
	minNotes     = 8    // kept however old, for a world at rest
	lateShare    = 0.05 // of updates may need the margin, or extrapolate
	viewMargin   = 0.006
	maxViewDelay = 0.4
	snapError    = 0.25 // a larger error is jumped, not slewed
	clockDoubt   = 0.5  // how long frames must keep coming late for the clock to be put back
	slewGain     = 5.0  // of the error, a second
)

func (c *clock) addRoundTrip(seconds float64) {
	c.roundTrips[c.trips%len(c.roundTrips)] = seconds
	c.trips++
}

// roundTrip returns the least and the mean of the last few round trips.
func (c *clock) roundTrip() (least, mean float64) {
	recent := c.roundTrips[:min(c.trips, len(c.roundTrips))]
	if len(recent) == 0 {
		return 0, 0
	}
	for _, trip := range recent {
		mean += trip / float64(len(recent))
	}
	return slices.Min(recent), mean
}

// observe notes the time of the newest frame, which may not be fresh.
func (c *clock) observe(local, newest float64, fresh bool) {
	offset := newest - local
	switch late := offset < c.fastest-maxViewDelay; {
	case c.count == 0 || offset > c.fastest+maxViewDelay:
		c.count = 0
	case late && !fresh:
		c.lost = true
		return
	case late && (c.lateSince == 0 || local-c.lateSince < clockDoubt):
		c.lost, c.lateSince = true, cmp.Or(c.lateSince, local)
		return // the frames that end an outage are old, and fresher ones follow
	case late:
		c.count = 0 // they did not: the server's clock itself has slipped
	case c.lost:
		c.count = 0 // forget the slide into the outage, but not the clock before it
		c.add(note{local - noteLife/2, c.fastest})
	}
	c.lost, c.lateSince = false, 0
	if c.count > 0 && local-c.note(0).at < noteLife/float64(len(c.notes)) {
		return
	}
	c.add(note{local, offset})
	if c.count <= minNotes || local >= c.dueAt {
		c.review(local)
	}
	c.fastest = max(c.fastest, offset)
}

func (c *clock) add(n note) {
	c.notes[c.next] = n
	c.next = (c.next + 1) % len(c.notes)
	c.count = min(c.count+1, len(c.notes))
}

// note returns the note that is age notes old.
func (c *clock) note(age int) note { return c.notes[(c.next-1-age+len(c.notes))%len(c.notes)] }

func (c *clock) review(local float64) {
	c.dueAt = local + 0.05
	for c.count > minNotes && local-c.note(c.count-1).at > noteLife {
		c.count--
	}
	offsets := c.sorted[:c.count]
	for age := range offsets {
		offsets[age] = c.note(age).offset
	}
	// Only the newer half, so that a local clock that runs fast is followed closely.
	c.fastest = slices.Max(offsets[:max(c.count/2, min(c.count, minNotes))])
	slices.Sort(offsets)
	c.slowest = offsets[int(lateShare*float64(c.count))]
}

// advance moves both clocks to the local time. The view stops at limit.
func (c *clock) advance(local, limit float64, first bool) {
	elapsed := max(local-c.local, 0)
	c.local = local
	trip, _ := c.roundTrip()
	server, view := local+c.fastest+trip/2, local+c.slowest-viewMargin
	if first {
		c.server, c.view = server, view
		return
	}
	c.server = slew(c.server, server, elapsed, 0.1, 0.1)
	// The view may slow down a lot, to follow an overloaded server, and never
	// steps back for less than a whole outage.
	next := slew(c.view, view, elapsed, 0.5, 0.2)
	if c.view-next < 2*maxViewDelay {
		next = max(next, c.view)
	}
	c.frozen = next >= limit
	c.view = min(next, max(limit, c.view))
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
