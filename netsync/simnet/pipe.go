package simnet

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// pipeBytes bounds what a pipe holds. Each packet counts as at least
	// smallPacket, which is also the smallest buffer, so tiny ones are bounded too.
	pipeBytes   = 4 << 20
	smallPacket = 256

	// Buffers are reused, but a burst is not paid for ever after.
	maxSpares    = 256
	maxSpareSize = 128 << 10

	// routerQueue is how long a datagram may wait for a slow line.
	routerQueue = 250 * time.Millisecond

	// maxDatagram is what package rtc carries in one datagram.
	maxDatagram = 1150
)

// A parcel is a packet on its way. Times are since the network began.
type parcel struct {
	data     []byte
	due      time.Duration
	reliable bool
}

// A pipe is one direction of a path. A packet's fate is settled when it is
// sent, unless the stream has stalled, so the pipe is a queue by arrival time.
type pipe struct {
	chance  *rand.Rand
	masked  bool // a client's WebSocket frames carry a mask
	unread  bool // the receiver has closed
	traffic Traffic
	see     func(Crossing) // may be nil

	queue  []parcel // queue[head:] is waiting
	head   int
	held   int // bytes, as pipeBytes counts them
	lent   []byte
	spares [][]byte

	lineFree    time.Duration // when the line will have carried all sent so far
	lastInOrder time.Duration // when the newest reliable packet arrives
	stall       stall

	end    error
	endDue time.Duration
}

// framed returns the size of a packet as a WebSocket message (RFC 6455, 5.2).
func (p *pipe) framed(packet []byte) int {
	size := len(packet) + 2
	switch {
	case len(packet) > 0xffff:
		size += 8
	case len(packet) > 125:
		size += 2
	}
	if p.masked {
		size += 4
	}
	return size
}

func (p *pipe) count(packet []byte) {
	p.traffic.Packets++
	p.traffic.Bytes += int64(p.framed(packet))
}

func (p *pipe) empty() bool { return p.head == len(p.queue) && !p.stalled() }
func (p *pipe) full() bool  { return p.held >= pipeBytes }

func (p *pipe) sendDatagram(packet []byte, now time.Duration, c Conditions) {
	if p.full() || c.Kbps > 0 && p.lineFree-now > routerQueue {
		p.drop(now, c)
		return
	}
	sent := p.transmit(packet, now, c)
	for range max((len(packet)+maxDatagram-1)/maxDatagram, 1) { // it needs every fragment
		if p.happens(c.Loss) {
			p.drop(sent, c)
			return
		}
	}
	p.deliver(packet, sent, c)
	if p.happens(c.Duplicate) {
		p.deliver(packet, sent, c)
	}
}

func (p *pipe) deliver(datagram []byte, sent time.Duration, c Conditions) {
	due := sent + p.delay(c)
	p.insert(p.wrap(datagram, due, false))
	p.trace(try{}, sent, due, due)
}

func (p *pipe) drop(sent time.Duration, c Conditions) {
	p.traffic.Lost++
	p.trace(try{lost: true}, sent, sent+c.RTT/2, never)
}

// transmit returns when the last bit of the packet leaves the sender.
func (p *pipe) transmit(packet []byte, now time.Duration, c Conditions) time.Duration {
	if c.Kbps == 0 {
		return now
	}
	bits := time.Duration(p.framed(packet)) * 8
	p.lineFree = max(p.lineFree, now) + bits*time.Millisecond/time.Duration(c.Kbps)
	return p.lineFree
}

func (p *pipe) delay(c Conditions) time.Duration {
	least := max(c.RTT-c.Jitter, 0) / 2
	if c.Jitter == 0 {
		return least
	}
	return least + time.Duration(p.chance.Int64N(int64(c.Jitter)))
}

func (p *pipe) happens(chance float64) bool {
	return chance > 0 && p.chance.Float64() < chance
}

// wrap copies a packet into a parcel, which counts as held until it is received.
func (p *pipe) wrap(packet []byte, due time.Duration, reliable bool) parcel {
	p.held += max(len(packet), smallPacket)
	return parcel{append(p.buffer(), packet...), due, reliable}
}

// insert queues a parcel behind all that are due no later.
func (p *pipe) insert(next parcel) {
	if p.head > len(p.queue)/2 {
		p.queue = slices.Delete(p.queue, 0, p.head)
		p.head = 0
	}
	at := len(p.queue)
	for at > p.head && p.queue[at-1].due > next.due {
		at--
	}
	p.queue = slices.Insert(p.queue, at, next)
}

func (p *pipe) buffer() []byte {
	last := len(p.spares) - 1
	if last < 0 {
		return make([]byte, 0, smallPacket)
	}
	spare := p.spares[last]
	p.spares = p.spares[:last]
	return spare[:0]
}

// receive takes the next packet if it is due. Its data is lent until the next call.
func (p *pipe) receive(now time.Duration) (parcel, bool) {
	if p.lent != nil && len(p.spares) < maxSpares && cap(p.lent) <= maxSpareSize {
		p.spares = append(p.spares, p.lent)
	}
	p.lent = nil
	if p.head == len(p.queue) || p.queue[p.head].due > now {
		return parcel{}, false
	}
	next := p.queue[p.head]
	p.queue[p.head] = parcel{}
	p.head++
	p.held -= max(len(next.data), smallPacket)
	p.lent = next.data
	return next, true
}

func (p *pipe) discard() { p.queue, p.head, p.held, p.stall = nil, 0, 0, stall{} }

// finish says that nothing more will be sent, and when the receiver may know.
func (p *pipe) finish(cause error, due time.Duration) { p.end, p.endDue = cause, due }

// ended returns the cause once the receiver has read everything before it.
func (p *pipe) ended(now time.Duration) error {
	if !p.empty() || now < p.endDue {
		return nil
	}
	return p.end
}
