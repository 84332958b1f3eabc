package netsync

import (
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An outbox is the messages that a client has yet to send.
type outbox struct {
	out        []byte
	outMatters bool // some message in out must arrive
	packet     []byte
	sent       order
	sentAt     time.Time
	acked      Tick
}

// queue takes out back with a message appended to it.
func (c *Client) queue(out []byte, reliable bool) {
	c.out, c.outMatters = out, c.outMatters || reliable
	if len(c.out) >= MaxClientPacket/2 {
		c.sendPacket()
	}
}

func (c *Client) sendHello() { c.transmit(appendGreeting(nil, c.config.Token, c.config.Hello), true) }

// flush sends the writes that are due and all that is queued.
func (c *Client) flush() {
	c.matchOffers()
	if c.player == Nobody {
		return
	}
	for _, t := range c.prefabs {
		if t.has(OwnerWrites) {
			for _, o := range t.objects {
				c.sendWrite(o, t.has(Reliable), false)
			}
		}
	}
	// On a link that loses frames the last one acknowledged is the baseline, so
	// it should be fresh. Elsewhere an acknowledgement only shows that the client
	// keeps up, and each one costs the server a system call.
	if len(c.out) > 0 || c.now.Sub(c.sentAt) >= heartbeat || c.acked != c.tick && !c.link.Ordered() {
		c.sendPacket()
	}
}

func (c *Client) sendPacket() {
	reliable := c.outMatters || c.link.Ordered()
	c.sent.newest++
	b := wire.AppendUint(append(c.packet[:0], packetInput), c.sent.newest)
	if reliable {
		b[0] |= flagReliable
		c.sent.reliable = c.sent.newest
	} else {
		b = wire.AppendUint(b, c.sent.newest-c.sent.reliable)
	}
	var held time.Duration
	if c.Joined() {
		held = c.now.Sub(c.frameAt)
	}
	b = appendDuration(wire.AppendUint(b, c.tick), held)
	if !c.link.Ordered() {
		b = wire.AppendUint(b, c.stats.BytesReceived+congestion.Framing*c.stats.Frames)
	}
	b = append(b, c.out...)
	c.packet = b
	c.out, c.outMatters, c.sentAt, c.acked = c.out[:0], false, c.now, c.tick
	c.transmit(c.packet, reliable)
}

func (c *Client) transmit(packet []byte, reliable bool) {
	c.stats.BytesSent += int64(len(packet))
	// A failure waits for the next receive, which may find the server's reason.
	if c.err == nil && c.broken == nil {
		c.broken = c.link.Send(packet, reliable)
	}
}

// sendWrite queues an owned object's state if it has changed and is due, or if
// this is its last chance. A write that may have been lost is repeated reliably
// when no newer one follows it.
func (c *Client) sendWrite(o *object, reliable, lastChance bool) {
	if !o.alive || !o.dirty && !o.client.unsettled || o.owner != c.player || o.client.claim.serial != 0 {
		return
	}
	t := o.table
	now := c.ticks(c.now.Sub(c.start))
	switch fresh := o.dirty && o.interval > 0; {
	case fresh && (lastChance || now >= o.client.writeAt-0.01):
		o.client.stamp = max(o.client.stamp+1, int64(c.ticks(c.Clock())*layout.StampsPerTick))
		o.client.writeAt = c.nextWrite(o, now)
		o.dirty = false
		t.inbound.CopyFrom(o.live)
		h := t.Header(t.inbound)
		*h = [layout.HeaderWords]int64{layout.HeadInterval: c.writeInterval(o), layout.HeadTeleports: h[layout.HeadTeleports], layout.HeadStamp: o.client.stamp}
		t.inbound.Blobs[layout.HeadName] = ""
		t.Hide(t.inbound, layout.Roles(o.role(o.owner)))
		o.client.written = t.inbound.Append(appendAbout(o.client.written[:0], msgWrite, t, o.id))
	case o.client.unsettled && (lastChance || now >= o.client.writeAt+settleAfter):
		reliable = true
	default:
		return
	}
	o.client.unsettled = !reliable && !c.link.Ordered()
	c.queue(append(c.out, o.client.written...), reliable)
}

// settleAfter is how many ticks overdue the next write must be for the last one to be repeated.
const settleAfter = 4
