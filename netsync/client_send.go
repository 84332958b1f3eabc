package netsync

import (
	"cmp"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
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
	unacked := c.acked != c.arriving && (c.probed || c.now.Sub(c.ackedAt) >= protocol.Heartbeat)
	if len(c.out) > 0 || unacked || silence >= protocol.Heartbeat || c.control.WantsProbe(silence) {
		c.sendPacket()
	}
	c.broken = cmp.Or(c.broken, c.link.Flush())
}

func (c *Client) sendPacket() {
	c.sent++
	c.packet = append(c.packet[:0], protocol.PacketInput)
	if c.acked != c.arriving && (len(c.out) == 0 || c.probed || c.now.Sub(c.ackedAt) >= ackEvery) {
		c.packet[0] |= protocol.FlagAcknowledges
		c.packet = protocol.AppendDuration(wire.AppendUint(c.packet, c.arriving-c.acked), c.now.Sub(c.frameAt))
		c.acked, c.ackedAt, c.probed = c.arriving, c.now, false
	}
	c.packet = append(c.packet, c.out...)
	c.transmit(c.packet, c.urgent)
	if c.local == nil && c.Joined() { // otherwise no server reports what has arrived
		c.control.Spend(framedSince(&c.counted, c.link.Sent), c.writes, len(c.packet))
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
		return wire.AppendBytes(wire.AppendInt(appendAbout(b, protocol.MsgEvent, t, on.id), int64(to)), payload)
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
	if !o.alive || !o.dirty || o.owner != c.player || o.client.request.serial != 0 {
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
	c.queue(t.inbound.Append(appendAbout(c.out, protocol.MsgWrite, t, o.id)))
}

func (c *Client) wrote(o *object) { o.client.unrounded, o.client.setAt = true, c.Clock() }

func (c *Client) setInterval(o *object, ticks int64) {
	if o.interval = ticks; ticks > 0 { // a longer period from before is not waited out
		o.client.writeAt = min(o.client.writeAt, c.ticks(c.now.Sub(c.start))+o.period)
	}
}

// nextStamp returns the stamp for a write: when the state was set, or a frame ago
// if it has stood since.
func (c *Client) nextStamp(o *object) int64 {
	return max(o.client.stamp+1, int64(c.ticks(max(o.client.setAt, c.Clock()-c.frameTime))*layout.StampsPerTick))
}

// nextWrite returns the local tick from which an object that is being written now
// may be again. Its turns fall between frames, so a frame's delay is made up for.
func (c *Client) nextWrite(o *object, now float64) float64 {
	return max(o.client.writeAt+o.period, now+o.period-max(o.period/4, c.ticks(c.frameTime)))
}

// A drawRate is the last two gaps between a game's frames. Updates that an engine
// runs back to back, to catch up, count as one frame.
type drawRate struct {
	gaps  [2]time.Duration
	since time.Duration
}

func (d *drawRate) advance(elapsed time.Duration) {
	if d.since += elapsed; d.since >= 4*time.Millisecond {
		*d = drawRate{gaps: [2]time.Duration{d.since, d.gaps[0]}}
	}
}

// slowestFrame is the longest interval that an owner announces.
const slowestFrame = 500 * time.Millisecond

// writeInterval returns the ticks between writes that others should expect. That is
// more than the object's interval if this client's frames are slow, or its line is full.
func (c *Client) writeInterval(o *object) int64 {
	if c.lineFull && !o.table.has(Reliable) {
		return o.interval + int64(math.Ceil(c.ticks(min(c.now.Sub(c.allowedAt), slowestFrame))))
	}
	if frame := min(c.draws.gaps[0], c.draws.gaps[1], slowestFrame); frame > interp.SlowestWriter*3/4 {
		return max(o.interval, int64(math.Ceil(c.ticks(frame))))
	}
	return o.interval
}

// writesLocally reports whether the state here is this client's own, not the server's.
func (o *object) writesLocally() bool {
	return o.table.has(OwnerWrites) && (o.owner == o.table.node.player || o.client.request.serial != 0)
}

// dropWrite drops whatever this client wrote, unless it is the authority, and
// reports whether that changed the state.
func (c *Client) dropWrite(o *object, refusal *Refusal) bool {
	if o.writesLocally() {
		return false
	}
	if o.dirty {
		if refusal == nil {
			refusal = &Refusal{Reason: "the object changed hands before the state was sent"}
		}
		o.sendErr = refusal
	}
	o.dirty, o.client.stamp = false, 0
	if o.client.unrounded {
		o.client.unrounded = false
		o.round(o.state)
	}
	return c.load(o, o.shared)
}

// revealFields gives a new owner, who has written already, the fields that it could
// not see before. Whatever it wrote to them was written blind, and is dropped.
func (c *Client) revealFields(o *object, previous PlayerID) bool {
	t := o.table
	t.draftRow.CopyFrom(o.live)
	for _, f := range t.Fields {
		if Role(f.To)&o.role(previous) == 0 {
			f.Copy(t.draftRow, o.shared)
		}
	}
	return c.load(o, t.draftRow)
}
