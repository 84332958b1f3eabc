package netsync

import (
	"errors"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// handleFrame decodes a frame whole before it applies any of it.
func (c *Client) handleFrame(flags byte, r *wire.Reader) {
	tick := c.arriving + 1
	if flags&flagNext == 0 {
		tick = c.arriving + Tick(r.UpTo(maxTick-min(uint64(c.arriving), maxTick)))
	}
	if flags&flagRoundTrip != 0 {
		c.clock.AddRoundTrip(readDuration(r).Seconds())
		c.delivered += int64(min(r.Uint(), uint64(c.sent-c.delivered))) // a played-back capture counts another client's
		c.control.Acknowledge(c.delivered, readDuration(r), c.now)
	}
	var early, late []byte
	if flags&flagEarly != 0 {
		early = r.Bytes()
	}
	if flags&flagLate != 0 {
		late = r.Bytes()
	}
	switch partial := flags&flagPartial != 0; {
	case r.Err() != nil:
	case partial && c.Joined():
		c.handlePartialFrame(tick, early, late, r)
	case partial || tick <= c.tick:
		r.Fail(errors.New("a frame is out of turn"))
	default:
		c.handleWholeFrame(tick, flags&flagRest != 0, early, late, r)
	}
}

func (c *Client) handleWholeFrame(tick Tick, rest bool, early, late []byte, r *wire.Reader) {
	var next *delta.Snapshot
	if !c.config.Drain {
		if next = c.decodeSections(tick, r); next == nil {
			return
		}
	}
	c.quietBefore = c.tick
	if c.stats.Resting {
		c.quietBefore = tick - 1
	}
	// One long gap is an outage, and two are the pace of the frames.
	gap := tick - c.quietBefore
	c.clock.Period = min(c.duration(float64(max(min(gap, c.frameGap), 1))), time.Second).Seconds()
	c.frameGap = min(gap, c.tick)
	c.tick, c.arriving, c.frameAt, c.stats.Resting = tick, tick, c.now, rest
	c.stats.Frames++
	if next != nil {
		if err := c.applyFrame(next, early, late); err != nil {
			r.Fail(err)
			return
		}
	}
	if c.config.Frame != nil && c.err == nil {
		c.config.Frame()
	}
}

// handlePartialFrame applies messages and the rows that they need. The other
// objects are as old as before, so the client's tick stays.
func (c *Client) handlePartialFrame(tick Tick, early, late []byte, r *wire.Reader) {
	c.quietBefore, c.arriving, c.frameAt = c.tick, tick, c.now
	c.probed = c.probed || len(early)+len(late) == 0
	if !c.config.Drain {
		if err := c.applyFrame(nil, early, late); err != nil {
			r.Fail(err)
		}
	}
}

// decodeSections returns the frame's snapshot, or nil if it has failed the reader.
func (c *Client) decodeSections(tick Tick, r *wire.Reader) *delta.Snapshot {
	next := &c.next
	next.CopyFrom(&c.baseline)
	next.Tick = int64(tick)
	for previous := -1; r.Len() > 0; {
		head := r.Uint()
		t := c.tableAt(head>>1, prefabKind, r)
		if t == nil || t.wire <= previous {
			r.Fail(errUnknown)
			return nil
		}
		previous = t.wire
		var data []byte
		if head&1 != 0 {
			data = r.Rest()
		} else {
			data = r.Bytes()
		}
		section, err := t.codec.Decode(data, next.Section(t.wire), int64(tick))
		if err != nil {
			r.Fail(fmt.Errorf("%v: %w", t.declaration, err))
			return nil
		}
		next.Put(t.wire, section)
		section.Release()
	}
	return next
}

// applyFrame brings the objects up to a snapshot, if there is one. Its data goes in before
// any hook runs, so that a hook sees one tick of the world; and objects go last,
// so that an event sent just before its object's end still finds it.
func (c *Client) applyFrame(next *delta.Snapshot, early, late []byte) error {
	if err := c.handleMessages(early); err != nil {
		return err
	}
	if next != nil {
		for _, t := range c.prefabs {
			if section := next.Section(t.wire); c.err == nil && (t.stale || section != c.baseline.Section(t.wire)) {
				c.merge(t, t.codec.OrEmpty(section))
			}
		}
		c.baseline.CopyFrom(next)
		c.rowBytes = 0
	}

	c.runHooks()
	err := c.handleMessages(late)
	for _, o := range c.despawned {
		if o.client.request.wants {
			c.sendWaiting(o, o.client.request.events)
			o.sendErr = refuse(Nobody, ErrGone)
			o.notifyRefused(refuse(Nobody, ErrGone))
		}
		o.table.remove(o, Nobody, o.client.cause)
	}
	clear(c.despawned)
	c.despawned = c.despawned[:0]
	return err
}

// runHooks tells the game of the rows that have arrived.
func (c *Client) runHooks() {
	for _, o := range c.spawned {
		if !o.introduced {
			o.introduce()
		}
	}
	for _, o := range c.spawned {
		o.client.starting = false
		o.call(o.table.hooks.started)
	}
	clear(c.spawned)
	c.spawned = c.spawned[:0]
	c.notifyChanges(0)
}
