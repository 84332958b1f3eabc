package netsync

import (
	"math"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// Protocol 1 has no lane. On a link that loses packets it sends some frames
// latest-wins, each against the newest that is known to have arrived.

// An order sorts reliable and latest-wins packets into one order. A latest-wins packet is
// dropped if a newer one has come, or if it has overtaken a reliable one. So
// what is received is always a subsequence of what was sent, and no event can
// come before its object, nor a stale state after its destruction.
type order struct {
	newest, reliable uint64
}

// accept reports whether to use a packet. For one that is not reliable, after is
// the number of the last reliable packet before it.
func (o *order) accept(number uint64, reliable bool, after uint64) bool {
	if number <= o.newest || !reliable && after != o.reliable {
		return false
	}
	o.newest = number
	if reliable {
		o.reliable = number
	}
	return true
}

// candidates are the latest-wins frames that may yet become a client's baseline.
type candidates struct {
	ring         []delta.Snapshot
	first, count int
}

func (c *candidates) full() bool { return c.count > 0 && c.count == len(c.ring) }

func (c *candidates) add(s *delta.Snapshot, tickRate int) {
	if c.ring == nil {
		c.ring = make([]delta.Snapshot, 2*tickRate+8)
	}
	c.ring[(c.first+c.count)%len(c.ring)].CopyFrom(s)
	c.count++
}

// acknowledge drops the frames up to a tick, and makes that one the baseline if it is newer.
func (c *candidates) acknowledge(tick int64, base *delta.Snapshot) {
	for ; c.count > 0 && c.ring[c.first].Tick <= tick; c.first, c.count = (c.first+1)%len(c.ring), c.count-1 {
		if frame := &c.ring[c.first]; frame.Tick == tick && tick > base.Tick {
			base.CopyFrom(frame)
		}
		c.ring[c.first].Clear()
	}
}

// readInput1 reads the header of a client's packet, and reports whether to use the rest.
func (s *Server) readInput1(c *connection, reliable bool, r *wire.Reader) bool {
	number, after, arrived := r.Uint(), uint64(0), int64(congestion.NoLoss)
	if !reliable {
		after = number - r.Uint()
	}
	tick, held := int64(r.UpTo(maxTick)), readDuration(r)
	if !c.link.Ordered() {
		arrived = int64(r.UpTo(math.MaxInt64))
	}
	if r.Err() != nil || !c.input.accept(number, reliable, after) {
		return false
	}
	c.candidates.acknowledge(tick, &c.base)
	c.untold = c.control.Acknowledge(tick, held, arrived, s.now) || c.untold
	return true
}

// appendInput1 appends that header. This client sends every packet reliably.
func (c *Client) appendInput1(b []byte) []byte {
	b = wire.AppendUint(append(b, packetInput1|flagReliable), c.sent)
	b = c.appendAcknowledgement(b, 0)
	if !c.link.Ordered() {
		b = wire.AppendUint(b, c.link.Received.Bytes+congestion.Framing*c.link.Received.Packets)
	}
	return b
}
