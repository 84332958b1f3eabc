package netsync

import (
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
)

// A clientTable is what only a client knows of a prefab.
type clientTable struct {
	stale        bool // a message has changed an object since the last frame
	newPredictor func(*object) predictor
}

// A clientObject is what only a client knows of an object.
type clientObject struct {
	unconfirmed bool // spawned here, and not yet in a frame
	starting    bool // it is among the client's spawned
	request     request
	cause       Cause        // to give when a frame lacks it
	detail      delta.Detail // of its shared row
	edition     uint64       // likewise; 0 if that came as a message
	predictor   predictor
	lastCue     float64 // the time of the latest

	setAt     time.Duration // the clock at the last Set
	stamp     int64         // of the last write sent
	writeAt   float64       // the local tick from which the next may go
	unrounded bool          // the state is as it was set here, not as it was sent
}

func (c *Client) openTable(t *table) { t.wire, t.onView = -1, t.has(OnView) }

func (c *Client) pending(o *object) bool {
	return o.alive && (o.client.unconfirmed || o.client.request.serial != 0)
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
			switch r, d := s.Row(at), s.Detail(at); {
			case o.client.edition == s.Edition(at) && o.client.detail == d && !t.has(OwnerWrites):
				c.receiveMotion(o, r)
			case o.client.unconfirmed || o.client.detail != d || !o.shared.Equal(r):
				c.receiveRow(o, r, d)
			}
			c.confirm(o)
			o.client.cause, o.client.edition = Deleted, s.Edition(at)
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
	first := len(c.changed)
	c.receiveRow(o, t.inbound, 0)
	if o.client.unconfirmed {
		c.confirm(o)
	} else if !o.client.starting {
		c.notifyChanges(first) // before another row replaces this one
	}
}

// spawnFromRow makes an object that is not in the table yet.
func (c *Client) spawnFromRow(t *table, id ID, r layout.Row, d delta.Detail) *object {
	o, h := t.blank(id), t.Header(r)
	o.creator, o.group, o.name = PlayerID(h[layout.HeadCreator]), Group(h[layout.HeadGroup]), r.Blobs[layout.HeadName]
	o.owner, o.notified = PlayerID(h[layout.HeadOwner]), PlayerID(h[layout.HeadOwner])
	c.receiveRow(o, r, d)
	o.client.starting, c.spawned = true, append(c.spawned, o)
	return o
}

// receiveRow takes in the server's row for an object.
func (c *Client) receiveRow(o *object, r layout.Row, d delta.Detail) {
	t := o.table
	h := t.Header(r)
	previous := o.owner
	o.owner, o.client.detail, o.client.edition = PlayerID(h[layout.HeadOwner]), d, 0
	c.remember(o, r, false)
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

// receiveMotion is receiveRow for a row of the server's own writing, in which nothing
// but the moving words can have changed.
func (c *Client) receiveMotion(o *object, r layout.Row) {
	t := o.table
	if slices.Equal(t.Motion(o.live), t.Motion(r)) {
		return
	}
	c.remember(o, r, true)
	o.call(t.hooks.updating)
	copy(o.shared.Words, t.Motion(r))
	copy(o.live.Words, t.Motion(r))
	for _, f := range t.Lerped {
		f.SetWord(o.state, r.Words[f.Slot])
	}
	c.changed = append(c.changed, changedObject{o, true})
}

// remember adds an object's new row to its history.
func (c *Client) remember(o *object, r layout.Row, onlyMoved bool) {
	o.history.Record(r, o.shared, o.table.Layout, interp.Delivery{
		ID: uint64(o.id), TickRate: c.tickRate, Tick: int64(c.arriving), Interval: o.client.detail.Interval(), Quiet: int64(c.quietBefore),
		View: c.ticks(c.ViewClock()), Keep: clientHistory, Whole: o.table.onView, Moved: onlyMoved,
	})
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

// notifyChanges runs the hooks for the changes from an index on.
func (c *Client) notifyChanges(from int) {
	for _, o := range c.changed[from:] {
		o.notifyOwner()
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
	c.queue(o.live.Append(appendAbout(c.out, protocol.MsgSpawn, t, o.id)))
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
	if o.client.request.wants && (o.dirty || o.owner != Nobody) {
		o.client.request.ends = true
	} else {
		c.sendDestroy(o)
	}
	return nil
}

// sendDestroy sends an object's last write, then its end.
func (c *Client) sendDestroy(o *object) {
	c.sendWrite(o)
	c.queue(appendAbout(c.out, protocol.MsgDestroy, o.table, o.id))
}
