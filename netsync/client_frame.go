package netsync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// handleFrame decodes a frame whole before it applies any of it.
func (c *Client) handleFrame(flags byte, r *wire.Reader) {
	reliable := flags&flagReliable != 0
	number, base, after := c.frames.reliable+1, c.frames.reliable, c.frames.reliable
	partial := flags&flagPartial != 0 && c.version > 1 && c.Joined()
	if partial {
		number = uint64(c.arriving) + r.UpTo(maxTick-uint64(c.arriving))
	} else if flags&flagNext == 0 {
		number = r.UpTo(maxTick)
		base = number - r.UpTo(number)
		if !reliable {
			after = number - r.UpTo(number)
		}
	}
	if flags&flagRoundTrip != 0 {
		c.clock.AddRoundTrip(readDuration(r).Seconds())
		if c.version > 1 {
			c.delivered += int64(min(r.Uint(), uint64(c.sent-c.delivered))) // a played-back capture counts another client's
			c.control.Acknowledge(c.delivered, readDuration(r), congestion.NoLoss, c.now)
		}
	}
	var early, late []byte
	if flags&flagEarly != 0 {
		early = r.Bytes()
	}
	if flags&flagLate != 0 {
		late = r.Bytes()
	}
	if r.Err() == nil && partial {
		c.handlePartialFrame(Tick(number), early, late, r)
		return
	}
	if r.Err() != nil || !c.frames.accept(number, reliable, after) {
		return
	}
	tick := Tick(number)
	var next *delta.Snapshot
	if !c.config.Drain {
		next = c.decodeSections(tick, Tick(base), reliable, r)
		if next == nil {
			return
		}
	}

	c.quietBefore = c.tick
	if c.stats.Resting {
		c.quietBefore = tick - 1
	}
	c.tick, c.arriving, c.frameAt, c.stats.Resting = tick, tick, c.now, flags&flagRest != 0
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

// decodeSections returns the frame's snapshot, which it adds to the baselines.
func (c *Client) decodeSections(tick, base Tick, reliable bool, r *wire.Reader) *delta.Snapshot {
	at := slices.IndexFunc(c.baselines, func(s *delta.Snapshot) bool { return Tick(s.Tick) == base })
	if at < 0 || len(c.baselines) > 4*c.tickRate+16 {
		r.Fail(errors.New("a frame's baseline is unknown or too old"))
		return nil
	}
	var next *delta.Snapshot
	if last := len(c.spare) - 1; last >= 0 {
		next, c.spare = c.spare[last], c.spare[:last]
	} else {
		next = &delta.Snapshot{}
	}
	next.CopyFrom(c.baselines[at])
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
	// A baseline only ever moves forward, and jumps to every reliable frame.
	if reliable {
		at = len(c.baselines)
	}
	for _, old := range c.baselines[:at] {
		old.Clear()
		c.spare = append(c.spare, old)
	}
	c.baselines = append(slices.Delete(c.baselines, 0, at), next)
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
			if section := next.Section(t.wire); c.err == nil && (t.stale || section != c.shown.Section(t.wire)) {
				c.merge(t, t.codec.OrEmpty(section))
			}
		}
		c.shown.CopyFrom(next)
		c.rowBytes = 0
	}

	c.runHooks()
	err := c.handleMessages(late)
	for _, o := range c.despawned {
		if o.client.claim.wants {
			o.sendErr = refuse(Nobody, ErrGone)
			o.tellRefused(refuse(Nobody, ErrGone))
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
	c.tellChanges(0)
}
