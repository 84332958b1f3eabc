package netsync

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A clientObject is what only a client knows of an object.
type clientObject struct {
	unconfirmed bool // spawned here, and not yet in a frame
	starting    bool // it is among the client's spawned
	claim       claim
	cause       Cause        // to give when a frame lacks it
	detail      delta.Detail // of its shared row
	predictor   predictor
	lastCue     float64 // the time of the latest

	setAt     time.Duration // the clock at the last Set
	stamp     int64         // of the last write sent
	writeAt   float64       // the local tick from which the next may go
	unrounded bool          // the state is as it was set here, not as it was sent
}

func (c *Client) wireIndex(*declaration) int { return -1 }
func (c *Client) attach(o *object)           { o.client = new(clientObject) }
func (c *Client) pending(o *object) bool {
	return o.alive && (o.client.unconfirmed || o.client.claim.serial != 0)
}
func (c *Client) viewClock() time.Duration { return c.ViewClock() }
func (c *Client) wrote(o *object)          { o.client.unrounded, o.client.setAt = true, c.Clock() }

func (c *Client) setInterval(o *object, ticks int64) {
	if o.interval = ticks; ticks > 0 { // a longer period from before is not waited out
		o.client.writeAt = min(o.client.writeAt, c.ticks(c.now.Sub(c.start))+o.period)
	}
}

// moment interpolates unless the client has state of its own to show. Asking for
// an object is not enough: until it is written or granted, it moves as before.
func (c *Client) moment(o *object, at time.Duration) (interp.Moment, bool) {
	showsOwn := o.writesLocally() && (o.client.unrounded || o.owner == c.player)
	return interp.Moment{Time: c.ticks(at), Newest: int64(c.tick), Beyond: c.ticks(c.config.MaxExtrapolation)}, !showsOwn
}

// A changedObject is one whose hooks have yet to hear what a frame did to it.
type changedObject struct {
	*object
	updated bool
}

// merge walks a table's objects and a section together. Both are sorted by id.
func (c *Client) merge(t *table, s *delta.Section) {
	t.stale = false
	firstSpawned, at := len(c.spawned), 0
	for _, o := range t.objects {
		for ; at < len(s.IDs) && ID(s.IDs[at]) < o.id; at++ {
			c.spawnFromRow(t, ID(s.IDs[at]), s.Row(at), s.Detail(at))
		}
		switch {
		case at < len(s.IDs) && ID(s.IDs[at]) == o.id:
			if o.client.unconfirmed || o.client.detail != s.Detail(at) || !o.shared.Equal(s.Row(at)) {
				c.receiveRow(o, s.Row(at), s.Detail(at))
			}
			c.confirm(o)
			o.client.cause = Deleted
			at++
		case !o.client.unconfirmed:
			c.despawned = append(c.despawned, o)
		}
	}
	for ; at < len(s.IDs); at++ {
		c.spawnFromRow(t, ID(s.IDs[at]), s.Row(at), s.Detail(at))
	}
	for _, o := range c.spawned[firstSpawned:] {
		if !o.alive && c.err == nil {
			t.insert(o)
		}
	}
}

// confirm starts an object that was spawned here, when the server first sends it.
func (c *Client) confirm(o *object) {
	if o.client.unconfirmed {
		o.client.unconfirmed, o.client.starting, c.spawned = false, true, append(c.spawned, o)
		c.bindName(o) // a rival may have had the name meanwhile
	}
}

// applyRow takes the table's inbound row, which came as a message.
func (c *Client) applyRow(t *table, id ID, o *object) {
	t.stale = true
	if o == nil {
		t.insert(c.spawnFromRow(t, id, t.inbound, 0))
		return
	}
	told := len(c.changed)
	c.receiveRow(o, t.inbound, 0)
	if o.client.unconfirmed {
		c.confirm(o)
	} else if !o.client.starting {
		c.tellChanges(told) // before another row replaces this one
	}
}

// spawnFromRow makes an object that is not in the table yet.
func (c *Client) spawnFromRow(t *table, id ID, r layout.Row, d delta.Detail) *object {
	o, h := t.blank(id), t.Header(r)
	o.creator, o.group, o.name = PlayerID(h[layout.HeadCreator]), Group(h[layout.HeadGroup]), r.Blobs[layout.HeadName]
	o.owner, o.told = PlayerID(h[layout.HeadOwner]), PlayerID(h[layout.HeadOwner])
	c.receiveRow(o, r, d)
	o.client.starting, c.spawned = true, append(c.spawned, o)
	return o
}

// receiveRow takes in the server's row for an object.
func (c *Client) receiveRow(o *object, r layout.Row, d delta.Detail) {
	t := o.table
	h := t.Header(r)
	o.addSample(r, o.shared, delivery{tick: c.arriving, interval: d.Interval(), quiet: c.quietBefore, view: c.ticks(c.ViewClock()), whole: t.has(OnView), keep: clientHistory})
	previous := o.owner
	o.owner, o.client.detail = PlayerID(h[layout.HeadOwner]), d
	if o.owner != previous {
		o.client.stamp = 0
		c.recordStep(RecordOwner, o.owner, o, 0)
	}
	o.shared.CopyFrom(r)

	// An owner has had its object's exact state, which a cap's rounding must not replace.
	rounded := d > 0 && o.alive && !o.client.unconfirmed && previous == c.player && o.owner == c.player
	var updated bool
	switch {
	case !o.writesLocally():
		updated = c.dropWrite(o, nil)
	case !o.dirty && h[layout.HeadStamp] >= o.client.stamp && !rounded:
		// The server has seen our last write, so its state is the last word.
		updated = c.load(o, r)
	case o.owner != previous && t.Limited:
		updated = c.revealFields(o, previous)
	}
	if o.alive && (updated || o.owner != previous) {
		c.changed = append(c.changed, changedObject{o, updated})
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

// writeInterval returns the ticks between writes that others should expect. That is
// more than the object's interval if this client's frames are slow, or its line is full.
func (c *Client) writeInterval(o *object) int64 {
	if c.lineFull && !o.table.has(Reliable) {
		return o.interval + int64(math.Ceil(c.ticks(min(c.now.Sub(c.allowedAt), slowestFrame))))
	}
	if frame := min(c.draws.gaps[0], c.draws.gaps[1], slowestFrame); frame > slowestWriter*3/4 {
		return max(o.interval, int64(math.Ceil(c.ticks(frame))))
	}
	return o.interval
}

// writesLocally reports whether the state here is this client's own, not the server's.
func (o *object) writesLocally() bool {
	return o.table.has(OwnerWrites) && (o.owner == o.table.node.player || o.client.claim.serial != 0)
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

// load makes a row the object's state, and reports whether it differed.
func (c *Client) load(o *object, r layout.Row) bool {
	t := o.table
	changed := !t.SameState(o.live, r)
	if changed {
		o.call(t.hooks.updating)
		if err := t.LoadChanges(o.state, o.live, r); err != nil {
			c.fail(fmt.Errorf("netsync: %v: %w", t.declaration, err))
		}
	}
	o.live.CopyFrom(r)
	return changed
}

// tellChanges runs the hooks for the changes from an index on.
func (c *Client) tellChanges(from int) {
	for _, o := range c.changed[from:] {
		o.tellOwner()
		if o.updated {
			o.call(o.table.hooks.updated)
		}
	}
	c.changed = slices.Delete(c.changed, from, len(c.changed))
}

func (c *Client) spawn(o *object) error {
	t := o.table
	if err := c.usable(t); err != nil {
		return err
	}
	if err := t.maySpawn(c.player, o.owner, c.isPeer); err != nil {
		return err
	}
	o.client.unconfirmed, o.client.unrounded = true, true
	c.queue(o.live.Append(appendAbout(c.out, msgSpawn, t, o.id)))
	return nil
}

func (c *Client) destroy(o *object) error {
	if err := c.usable(o.table); err != nil {
		return err
	}
	if err := o.mayDestroy(c.player, o.apparentOwner()); err != nil {
		return err
	}
	// Ahead of the grant it would strand a write, or be rejected while the owner is asked.
	if o.client.claim.wants && (o.dirty || o.owner != Nobody) {
		o.client.claim.ends = true
	} else {
		c.sendDestroy(o)
	}
	return nil
}

// sendDestroy sends an object's last write, then its end.
func (c *Client) sendDestroy(o *object) {
	c.sendWrite(o)
	c.queue(appendAbout(c.out, msgDestroy, o.table, o.id))
}
