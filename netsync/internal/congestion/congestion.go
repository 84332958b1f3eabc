// Package congestion keeps a sender's state within a cap and within what its link
// carries. Messages must go whatever it says; it only counts them.
//
// The method is the delay-based rate control of Google Congestion Control
// (draft-ietf-rmcat-gcc): when a queue builds, send a little less than arrived,
// hold while it drains, and otherwise raise the rate by a factor. The queue is
// measured as in LEDBAT (RFC 6817): the least recent delay less the least ever.
// A route that has become longer looks the same, and sending less would not help
// it, so a long queue is first drained and the route measured again.
package congestion

import (
	"math"
	"slices"
	"time"
)

const (
	interval    = 500 * time.Millisecond // between decisions
	decrease    = 0.85
	increase    = 1.04 // at first; see decide
	minCapacity = 500  // bytes a second
	maxInFlight = 4096

	// A receiver acknowledges at least every 250 ms, and may take a moment more.
	ackAllowance = 400 * time.Millisecond
)

// A Controller decides when one sender may send state. The zero value has no cap.
type Controller struct {
	budget
	// RoundTrip is the latest measurement.
	RoundTrip time.Duration

	cap      float64 // bytes a second, as set; 0 for none
	capacity float64 // bytes a second, as measured; 0 while the link keeps up

	total    int64     // bytes sent
	inFlight []packet  // oldest first
	oldest   time.Time // inFlight[0].at, which would miss the cache on every tick

	base     time.Duration // the round trip with no queue
	recent   measure
	previous time.Duration // the least round trip of the interval before
	clear    int           // intervals in a row with no queue at all
	drain    drain
}

type packet struct {
	number int64
	at     time.Time
	total  int64 // bytes sent up to and including it
}

// A measure is the acknowledgements of one interval.
type measure struct {
	since   time.Time // zero before the first of all
	arrived int64     // the total then
	first   time.Time // when the first came
	least   time.Duration
}

// A drain is a pause in the state, until a packet is known to have met no queue.
type drain struct {
	state   drainState
	until   int64         // the packet whose acknowledgement ends that state
	least   time.Duration // the round trip that started it
	carried float64       // bytes a second that were arriving then
}

type drainState uint8

const (
	flowing  drainState = iota
	emptying            // state is still on its way
	probing             // it has all arrived, and a later packet is awaited
)

// SetCap sets the cap in kilobits a second; 0 lifts it.
func (c *Controller) SetCap(kbps int) { c.cap = float64(max(kbps, 0)) * 1000 / 8 }

func (c *Controller) rate() float64 {
	rate := math.Inf(1)
	for _, limit := range [...]float64{c.cap, c.capacity} {
		if limit > 0 {
			rate = min(rate, limit)
		}
	}
	return rate
}

// Advance lets time pass.
func (c *Controller) Advance(seconds float64) { c.refill(seconds, c.rate()) }

// WantsProbe reports whether a sender that has been silent for a while should
// send something small, so that the end of a drain is noticed soon.
func (c *Controller) WantsProbe(silence time.Duration) bool {
	return c.drain.state != flowing && silence >= max(c.RoundTrip/8, 50*time.Millisecond)
}

// Allows reports whether state may be sent now. Socket buffers hide a slow line
// or a stalled reader for minutes, so nothing may go while an acknowledgement is late.
func (c *Controller) Allows(now time.Time) bool {
	patience := 2*c.base + ackAllowance
	if c.recent.since.IsZero() {
		patience = time.Second
	}
	late := len(c.inFlight) > 0 && now.Sub(c.oldest) > patience
	return !late && c.drain.state == flowing && c.debt <= burst*c.rate()
}

// SpendState counts bytes that Allows let go.
func (c *Controller) SpendState(bytes int64) {
	c.total, c.debt, c.period.spent = c.total+bytes, c.debt+float64(bytes), c.period.spent+float64(bytes)
}

// SpendMessages counts bytes that had to go.
func (c *Controller) SpendMessages(bytes int64) {
	c.total, c.messages = c.total+bytes, c.messages+float64(bytes)
}

// Sent records a packet, whose bytes have been counted. Numbers must rise.
func (c *Controller) Sent(number int64, now time.Time) {
	if len(c.inFlight) == 0 {
		c.oldest = now
	}
	if len(c.inFlight) < maxInFlight {
		c.inFlight = append(c.inFlight, packet{number, now, c.total})
	}
}

// Acknowledge notes that a packet is the newest to have arrived, and that the
// receiver held it for a while before saying so.
func (c *Controller) Acknowledge(number int64, held time.Duration, now time.Time) {
	var newest packet
	n := 0
	for ; n < len(c.inFlight) && c.inFlight[n].number <= number; n++ {
		newest = c.inFlight[n]
	}
	c.inFlight = slices.Delete(c.inFlight, 0, n)
	if len(c.inFlight) > 0 {
		c.oldest = c.inFlight[0].at
	}
	if n == 0 || newest.number != number {
		return
	}
	c.RoundTrip = max(now.Sub(newest.at)-held, 0)
	next := measure{since: now, arrived: newest.total, least: math.MaxInt64}
	if c.recent.since.IsZero() {
		c.base, c.recent = c.RoundTrip, next
	}
	c.base = min(c.base, c.RoundTrip)
	if c.recent.least == math.MaxInt64 {
		c.recent.first = now
	}
	c.recent.least = min(c.recent.least, c.provenDelay(now.Add(-held)))
	switch {
	case c.drain.state != flowing:
		c.continueDrain(number)
		c.recent = next
	case now.Sub(c.recent.since) >= interval && now.Sub(c.recent.first) >= interval/3:
		// Acknowledgements that come all at once tell of an outage, not of a queue.
		c.decide(next)
		c.recent = next
	}
}

// provenDelay is the part of a round trip that the link is known to have taken. The packet
// that was acknowledged may have lain unread, while a slow receiver was busy. But the one
// after it had not arrived, so that has been on its way ever since it was sent.
func (c *Controller) provenDelay(acknowledged time.Time) time.Duration {
	if len(c.inFlight) == 0 {
		return c.base
	}
	return max(acknowledged.Sub(c.oldest), c.base)
}

// longQueue is more delay than loss explains: on a stream, a packet and its
// acknowledgement may each wait a round trip to be sent again.
func (c *Controller) longQueue() time.Duration { return 2*c.base + 150*time.Millisecond }

// newest returns the number of the last packet sent, given that of the last acknowledged.
func (c *Controller) newest(acknowledged int64) int64 {
	if len(c.inFlight) == 0 {
		return acknowledged
	}
	return c.inFlight[len(c.inFlight)-1].number
}

func (c *Controller) decide(end measure) {
	m := c.recent
	arrived, queue := end.arrived-m.arrived, m.least-c.base
	carried := float64(arrived) / end.since.Sub(m.since).Seconds()
	c.clear++
	if queue > c.longQueue()/8 {
		c.clear = 0
	}
	switch limited := c.capacity > 0; {
	case queue > c.longQueue():
		c.drain = drain{state: emptying, until: c.newest(0), least: m.least, carried: carried}
	case queue > c.longQueue()/2:
		if limited && m.least > c.previous {
			c.limit(carried)
		}
	case c.Pressure == 0 && c.capacity > 2*carried:
		c.capacity = 0
	default:
		// The longer no queue forms, the further off the limit is likely to be.
		c.capacity *= min(math.Pow(increase, float64(max(c.clear-2, 1))), 2)
	}
	c.previous = m.least
}

func (c *Controller) continueDrain(acknowledged int64) {
	d := &c.drain
	switch {
	case c.RoundTrip-c.base < c.longQueue()/4: // the route is as short as ever
	case acknowledged < d.until:
		return
	case d.state == emptying:
		d.state, d.until = probing, c.newest(acknowledged)+1
		return
	default:
		c.base = min(c.RoundTrip, d.least)
	}
	if d.least-c.base > c.longQueue() {
		c.limit(d.carried)
	}
	d.state = flowing
}

func (c *Controller) limit(carried float64) {
	c.clear = 0
	c.capacity = max(min(c.rate(), decrease*carried), minCapacity)
}
