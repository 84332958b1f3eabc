// Package congestion keeps what a sender sends within a cap and within what its
// link carries.
package congestion

import (
	"math"
	"time"
)

// A Budget keeps one client's traffic within its cap and its link. It is a
// token bucket, and a pressure that coarsens frames before the bucket is empty.
type Budget struct {
	cap      float64 // bytes a second, as set
	capacity float64 // bytes a second, as measured; infinite while the link keeps up
	debt     float64 // bytes sent beyond the rate
	Pressure int     // from 0 to MaxPressure

	Total  int64 // bytes sent
	period struct {
		ticks int
		bytes float64
	}
	probe probe
}

// A probe is the evidence on a link's capacity over about half a second.
type probe struct {
	since    time.Time
	sent     int64 // up to the frame acknowledged then
	arrived  int64 // of those bytes
	least    time.Duration
	previous time.Duration // the last probe's least
	floor    time.Duration // the round trip of the link when it has no queue
}

const (
	MaxPressure = 12
	Framing     = 4    // bytes that a WebSocket adds to a frame
	burst       = 0.5  // seconds of the rate that may be sent at once
	minCapacity = 2000 // bytes a second
	probeTime   = 500 * time.Millisecond
	queueDelay  = 150 * time.Millisecond // above the floor, to count as a queue
	longQueue   = 500 * time.Millisecond
)

func (b *Budget) SetCap(kbps int) {
	b.cap = math.Inf(1)
	if kbps > 0 {
		b.cap = float64(kbps) * 1000 / 8
	}
	if b.capacity == 0 {
		b.capacity = math.Inf(1)
	}
}

func (b *Budget) rate() float64   { return min(b.cap, b.capacity) }
func (b *Budget) Overdrawn() bool { return b.debt > burst*b.rate() }

func (b *Budget) Spend(bytes int) {
	bytes += Framing
	b.Total += int64(bytes)
	b.debt += float64(bytes)
	b.period.bytes += float64(bytes)
}

// Tick refills the bucket, and ten times a second moves the pressure a step.
func (b *Budget) Tick(tickRate int) {
	allowed := b.rate() / float64(tickRate)
	if math.IsInf(allowed, 1) {
		b.debt, b.Pressure, b.period.ticks, b.period.bytes = 0, 0, 0, 0
		return
	}
	b.debt = max(b.debt-allowed, 0)
	b.period.ticks++
	if b.period.ticks*10 < tickRate {
		return
	}
	used, owed := b.period.bytes/(allowed*float64(b.period.ticks)), b.debt/(burst*b.rate())
	b.period.ticks, b.period.bytes = 0, 0
	switch {
	case used > 1 && owed > 0.15 || owed > 0.9:
		// The first steps touch only far objects, so a large excess takes two.
		b.Pressure = min(b.Pressure+1+min(int(used/2.5), 1), MaxPressure)
	case used < 0.85 && owed < 0.05:
		b.Pressure = max(b.Pressure-1, 0)
	}
}

// Delivered takes an acknowledgement as evidence. Loss and jitter delay some
// frames, but only a queue delays them all, so it is the quickest round trip that
// counts. Even that is long on a stream that loses a lot, or on a link that has
// become longer, and sending less would help neither. So a queue must also
// overflow, or outlast any retransmission, or grow on a link known to be slow.
func (b *Budget) Delivered(sent, arrived int64, trip time.Duration, now time.Time) {
	p := &b.probe
	if p.since.IsZero() {
		*p = probe{since: now, sent: sent, arrived: arrived, least: trip, previous: trip, floor: trip}
	}
	p.least = min(p.least, trip)
	elapsed := now.Sub(p.since)
	if elapsed < probeTime {
		return
	}
	carried := float64(arrived-p.arrived) / elapsed.Seconds()
	resent := 2 * p.floor // the round trip of a frame that was lost once
	queued := p.least > p.floor+queueDelay
	overflows := queued && arrived-p.arrived < (sent-p.sent)*3/4
	outlasts := min(p.least, p.previous) > resent+longQueue
	grows := p.least > max(resent+queueDelay/3, p.previous+queueDelay/10)
	switch {
	case overflows || outlasts || grows && !math.IsInf(b.capacity, 1):
		b.capacity = max(min(b.capacity, 0.8*carried), minCapacity)
	case queued:
	case b.Pressure == 0 && b.capacity > 2*carried:
		b.capacity = math.Inf(1)
	default:
		b.capacity *= 1.05
	}
	// The floor creeps up, in case the link itself has become longer.
	*p = probe{
		since: now, sent: sent, arrived: arrived,
		least: math.MaxInt64, previous: p.least, floor: min(p.floor+queueDelay/10, p.least),
	}
}
