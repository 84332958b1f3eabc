package simnet

import (
	"slices"
	"time"
)

// How a stream recovers from loss, after TCP. A loss is first noticed from the
// acknowledgements of later packets, and costs a round trip. If those retries are
// lost too, the sender falls back on a timer that doubles each time (RFC 6298).
// There is no congestion window, so real TCP is slower still under heavy loss.
const (
	fastRetries = 2
	minRetry    = 10 * time.Millisecond // to notice a loss, however short the round trip
	minTimeout  = 200 * time.Millisecond
	maxTimeout  = time.Minute
)

// A stall is a stream that waits for its retransmission timer. Each try meets
// the conditions of its own moment, so a stream recovers when its network does.
type stall struct {
	backlog []parcel // the lost packet, and the reliable ones sent since
	retryAt time.Duration
	timeout time.Duration
}

func (p *pipe) stalled() bool { return len(p.stall.backlog) > 0 }

func (p *pipe) sendInOrder(packet []byte, now time.Duration, c Conditions) {
	sent := p.transmit(packet, now, c)
	next := p.wrap(packet, sent+p.delay(c), true)
	if p.stalled() {
		p.stall.backlog = append(p.stall.backlog, next)
		p.trace(try{}, sent, next.due, never)
		return
	}
	losses, retry := 0, max(c.RTT, minRetry)
	for losses <= fastRetries && p.happens(c.Loss) {
		late := time.Duration(losses) * retry
		p.trace(try{again: losses > 0, lost: true}, sent+late, next.due+late, never)
		losses++
	}
	if losses > 0 {
		p.traffic.Lost++
	}
	late := time.Duration(min(losses, fastRetries)) * retry
	if losses > fastRetries {
		timeout := c.RTT + minTimeout
		p.stall = stall{backlog: append(p.stall.backlog, next), retryAt: sent + late + timeout, timeout: timeout}
		return
	}
	p.deliverInOrder(next, next.due+late)
	p.trace(try{again: losses > 0}, sent+late, next.due+late, p.lastInOrder)
}

func (p *pipe) deliverInOrder(next parcel, earliest time.Duration) {
	p.lastInOrder = max(p.lastInOrder, next.due, earliest)
	next.due = p.lastInOrder
	p.insert(next)
}

// retransmit makes the tries of a stalled stream that are due by now.
func (p *pipe) retransmit(now time.Duration, c Conditions) {
	for s := &p.stall; p.stalled() && s.retryAt <= now; {
		if p.happens(c.Loss) {
			p.trace(try{again: true, lost: true}, s.retryAt, s.retryAt+c.RTT/2, never)
			s.timeout = min(2*s.timeout, maxTimeout)
			s.retryAt += s.timeout
		} else {
			due := s.retryAt + p.delay(c)
			p.trace(try{again: true}, s.retryAt, due, max(due, p.lastInOrder))
			p.release(due)
		}
	}
}

// release ends a stall: its backlog arrives in one burst.
func (p *pipe) release(due time.Duration) {
	for _, next := range p.stall.backlog {
		p.deliverInOrder(next, due)
	}
	p.stall.backlog = slices.Delete(p.stall.backlog, 0, len(p.stall.backlog))
}
