package netsync

import (
	"cmp"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/lane"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An outbox is what a client has yet to send, and its account of what it has sent.
type outbox struct {
	out    []byte // messages
	writes int    // how many of those bytes are writes that could have waited
	urgent bool   // they are more than a sign of life
	packet []byte
	sentAt time.Time

	acked   Tick // the newest frame that the server has been told of
	ackedAt time.Time
	probed  bool // the server is waiting for an acknowledgement

	sent, delivered int64 // packets of input
	control         congestion.Controller
	counted         lane.Traffic
	allowedAt       time.Time // when writes could last go
	lineFull        bool      // they have been held back since
}

// ackEvery is how often a client that is sending anyway acknowledges frames. One
// that is not waits for its heartbeat, since each packet costs the server a system call.
const ackEvery = 100 * time.Millisecond

// queue takes out back with a message appended to it.
func (c *Client) queue(out []byte) {
	c.out, c.urgent = out, true
	if len(c.out) >= MaxClientPacket/2 {
		c.sendPacket()
	}
}

func (c *Client) sendHello() {
	b := wire.AppendUint(append([]byte{packetHello}, magic...), version)
	c.sendHandshake(append(wire.AppendBytes(b, c.config.Token), c.config.Hello...))
}

func (c *Client) sendHandshake(packet []byte) {
	c.sentAt = c.now
	c.transmit(packet, true)
}

// flush sends the writes that are due and all that is queued.
func (c *Client) flush() {
	c.matchOffers()
	if c.player == Nobody {
		return
	}
	c.sendDueWrites()
	silence := c.now.Sub(c.sentAt)
	unacked := c.acked != c.arriving && (c.probed || c.now.Sub(c.ackedAt) >= heartbeat)
	if len(c.out) > 0 || unacked || silence >= heartbeat || c.control.WantsProbe(silence) {
		c.sendPacket()
	}
	c.broken = cmp.Or(c.broken, c.link.Flush())
}

// sendDueWrites skips latest-wins writes while the line is full, so that the next are fresh.
func (c *Client) sendDueWrites() {
	asOf := c.now
	if _, total := c.link.Progress(); total > 0 {
		asOf = c.frameAt // the server's reports are behind a large frame, and say nothing by being late
	}
	allowed, now := c.control.Allows(asOf), c.ticks(c.now.Sub(c.start))
	for _, t := range c.prefabs {
		if !t.has(OwnerWrites) || !allowed && !t.has(Reliable) {
			continue
		}
		for _, o := range t.objects {
			if o.dirty && o.interval > 0 && now >= o.client.writeAt-0.01 {
				before := len(c.out)
				if c.sendWrite(o); !t.has(Reliable) {
					c.writes += max(len(c.out)-before, 0)
				}
			}
		}
	}
	if c.lineFull = !allowed; allowed {
		c.allowedAt = c.now
	}
}

// sendWrite queues an owned object's state if it has changed, whatever its rate.
// It precedes all else that the owner does to the object.
func (c *Client) sendWrite(o *object) {
	if !o.alive || !o.dirty || o.owner != c.player || o.client.claim.serial != 0 {
		return
	}
	t, now := o.table, c.ticks(c.now.Sub(c.start))
	o.client.stamp = c.nextStamp(o)
	o.client.writeAt = min(c.nextWrite(o, now), now+o.period)
	o.dirty = false
	t.inbound.CopyFrom(o.live)
	h := t.Header(t.inbound)
	*h = [layout.HeaderWords]int64{layout.HeadInterval: c.writeInterval(o), layout.HeadTeleports: h[layout.HeadTeleports], layout.HeadStamp: o.client.stamp}
	t.inbound.Blobs[layout.HeadName] = ""
	t.Hide(t.inbound, layout.Roles(o.role(o.owner)))
	c.queue(t.inbound.Append(appendAbout(c.out, msgWrite, t, o.id)))
}

func (c *Client) sendPacket() {
	c.sent++
	c.packet = append(c.packet[:0], packetInput)
	if c.acked != c.arriving && (len(c.out) == 0 || c.probed || c.now.Sub(c.ackedAt) >= ackEvery) {
		c.packet[0] |= flagAcknowledges
		c.packet = appendDuration(wire.AppendUint(c.packet, c.arriving-c.acked), c.now.Sub(c.frameAt))
		c.acked, c.ackedAt, c.probed = c.arriving, c.now, false
	}
	c.packet = append(c.packet, c.out...)
	c.transmit(c.packet, c.urgent)
	if c.local == nil && c.Joined() { // otherwise no server reports what has arrived
		spend(&c.control, framedSince(&c.counted, c.link.Sent), c.writes, len(c.packet))
		c.control.Sent(c.sent, c.now)
	}
	c.out, c.writes, c.urgent, c.sentAt = c.out[:0], 0, false, c.now
}

func (c *Client) transmit(packet []byte, reliable bool) {
	// A failure waits for the next receive, which may find the server's reason.
	if c.err == nil && c.broken == nil {
		c.broken = c.link.Send(packet, reliable)
	}
}
