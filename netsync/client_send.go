package netsync

import (
	"cmp"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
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
	counted         reliable.Traffic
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

func (c *Client) send(t *table, on *object, to Target, payload []byte) error {
	if err := c.usable(t); err != nil {
		return err
	}
	if err := t.mayAddress(to, c.relay, on.apparentOwner() == c.player); err != nil {
		return err
	}
	message := func(b []byte) []byte {
		return wire.AppendBytes(wire.AppendInt(appendAbout(b, msgEvent, t, on.id), int64(to)), payload)
	}
	switch {
	case c.waitsForGrant(t, on):
		on.client.request.events = append(on.client.request.events, message(nil))
	case !t.has(Unreliable):
		c.sendWrite(on)
		c.queue(message(c.out))
	case c.control.HasRoom(len(c.out)+len(payload), c.now):
		c.writes += len(payload)
		c.queue(message(c.out))
	default:
		return nil
	}
	c.record(RecordEvent, c.player, on, t.name, len(payload))
	return nil
}
