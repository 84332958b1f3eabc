package netsync

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A changedObject is one whose hooks have yet to hear what a frame did to it.
type changedObject struct {
	*object
	updated bool
}

// handleFrame decodes a frame whole before it applies any of it.
func (c *Client) handleFrame(flags byte, r *wire.Reader) {
	reliable := flags&flagReliable != 0
	number, base, after := c.frames.reliable+1, c.frames.reliable, c.frames.reliable
	if flags&flagNext == 0 {
		number = r.UpTo(maxTick)
		base = number - r.UpTo(number)
		if !reliable {
			after = number - r.UpTo(number)
		}
	}
	if flags&flagRoundTrip != 0 {
		c.clock.addRoundTrip(readDuration(r).Seconds())
	}
	var early, late []byte
	if flags&flagEarly != 0 {
		early = r.Bytes()
	}
	if flags&flagLate != 0 {
		late = r.Bytes()
	}
	if r.Err() != nil || !c.frames.accept(number, reliable, after) {
		return
	}
	tick := Tick(number)
	var next *snapshot
	if !c.config.Drain {
		if next = c.decodeSections(tick, Tick(base), reliable, r); next == nil {
			return
		}
	}

	c.quietBefore = c.tick
	if c.stats.Resting {
		c.quietBefore = tick - 1
	}
	c.tick, c.frameAt, c.stats.Resting = tick, c.now, flags&flagRest != 0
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

// decodeSections returns the frame's snapshot, which it adds to the history.
func (c *Client) decodeSections(tick, base Tick, reliable bool, r *wire.Reader) *snapshot {
	at := slices.IndexFunc(c.history, func(s *snapshot) bool { return s.tick == base })
	if at < 0 || len(c.history) > 4*c.tickRate+16 {
		r.Fail(errors.New("a frame's baseline is unknown or too old"))
		return nil
	}
	var next *snapshot
	if last := len(c.spare) - 1; last >= 0 {
		next, c.spare = c.spare[last], c.spare[:last]
	} else {
		next = &snapshot{}
	}
	next.copyFrom(c.history[at])
	next.tick = tick
	for previous := -1; r.Len() > 0; {
		head := r.Uint()
		t := c.tableAt(head>>1, false, r)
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
		section, err := t.codec.decode(data, next.section(t.wire), tick)
		if err != nil {
			r.Fail(fmt.Errorf("%v: %w", t.declaration, err))
			return nil
		}
		next.put(t.wire, section)
		section.release()
	}
	// A baseline only ever moves forward, and jumps to every reliable frame.
	if reliable {
		at = len(c.history)
	}
	for _, old := range c.history[:at] {
		old.clear()
		c.spare = append(c.spare, old)
	}
	c.history = append(slices.Delete(c.history, 0, at), next)
	return next
}

// applyFrame brings the objects up to a snapshot. All the data goes in before
// any hook runs, so that a hook sees one tick of the world; and objects go last,
// so that an event sent just before its object's end still finds it.
func (c *Client) applyFrame(next *snapshot, early, late []byte) error {
	if err := c.handleMessages(early); err != nil {
		return err
	}
	for _, t := range c.prefabs {
		if section := next.section(t.wire); c.err == nil && (t.stale || section != c.shown.section(t.wire)) {
			c.merge(t, t.codec.orEmpty(section))
		}
	}
	c.shown.copyFrom(next)

	for _, o := range c.born {
		if !o.introduced {
			o.introduce()
		}
	}
	for _, o := range c.born {
		o.call(o.table.hooks.started)
	}
	c.tellChanges()
	err := c.handleMessages(late)
	for _, o := range c.gone {
		if o.claim.wants {
			o.sendErr = refuse(Nobody, ErrGone)
			o.tellRefused(refuse(Nobody, ErrGone))
		}
		o.table.remove(o, Nobody, o.cause)
	}
	clear(c.born)
	clear(c.gone)
	c.born, c.gone = c.born[:0], c.gone[:0]
	return err
}

// merge walks a table's objects and a section together. Both are sorted by id.
func (c *Client) merge(t *table, s *section) {
	t.stale = false
	firstBorn, at := len(c.born), 0
	for _, o := range t.objects {
		for ; at < len(s.ids) && s.ids[at] < o.id; at++ {
			c.bear(t, s, at)
		}
		switch {
		case at < len(s.ids) && s.ids[at] == o.id:
			if o.unborn || o.detail != s.marks[at].detail || !o.shared.equal(s.row(at)) {
				c.absorb(o, s.row(at), s.marks[at].detail)
			}
			if o.unborn {
				o.unborn, c.born = false, append(c.born, o)
				t.node.bindName(o) // a rival may have had the name meanwhile
			}
			o.cause = Deleted
			at++
		case !o.unborn:
			c.gone = append(c.gone, o)
		}
	}
	for ; at < len(s.ids); at++ {
		c.bear(t, s, at)
	}
	for _, o := range c.born[firstBorn:] {
		if !o.alive && c.err == nil {
			t.insert(o)
		}
	}
}

// bear makes the object for a section's row.
func (c *Client) bear(t *table, s *section, at int) {
	o, r := t.blank(s.ids[at]), s.row(at)
	h := t.header(r)
	o.creator, o.group, o.name = PlayerID(h[headCreator]), Group(h[headGroup]), r.blobs[headName]
	o.owner, o.told = PlayerID(h[headOwner]), PlayerID(h[headOwner])
	c.absorb(o, r, s.marks[at].detail)
	c.born = append(c.born, o)
}

// absorb takes in the server's row for an object.
func (c *Client) absorb(o *object, r row, d detail) {
	t := o.table
	h := t.header(r)
	c.follow(o, r, d)
	previous := o.owner
	o.owner, o.detail = PlayerID(h[headOwner]), d
	if o.owner != previous {
		o.stamp = 0
		c.recordStep(RecordOwner, o.owner, o, 0)
	}
	o.shared.copyFrom(r)

	var updated bool
	switch {
	case !o.writesLocally():
		updated = c.yield(o, nil)
	case !o.dirty && h[headStamp] >= o.stamp && (d == 0 || o.stamp == 0):
		// The server has seen our last write, so its state is the last word.
		updated = c.load(o, r)
	case o.owner != previous && t.limited:
		updated = c.uncover(o, previous)
	}
	if o.alive && (updated || o.owner != previous) {
		c.changed = append(c.changed, changedObject{o, updated})
	}
}

// follow adds a row to an object's track, if it has moved.
func (c *Client) follow(o *object, r row, d detail) {
	t := o.table
	h := t.header(r)
	if h[headTeleports] != t.header(o.shared)[headTeleports] {
		o.track.reset()
	}
	moved := o.track.count == 0
	for _, f := range t.lerped {
		moved = moved || r.words[f.slot] != o.shared.words[f.slot]
	}
	if !moved || len(t.lerped) == 0 {
		return
	}
	interval := float64(max(d.interval(), min(h[headInterval], maxInterval)))
	a := arrival{frame: c.tick, at: float64(c.tick), view: c.ticks(c.ViewClock())}
	a.span, a.lag = max(interval, float64(c.tick-c.quietBefore)), interval-1
	if rate := min(h[headInterval], maxInterval); h[headStamp] == 0 && rate > 1 {
		// It was published on its last turn, even if that frame was lost.
		a.at -= float64((int64(c.tick) + int64(o.id%maxInterval)) % rate)
	}
	if stamp := h[headStamp]; stamp != 0 && stamp != t.header(o.shared)[headStamp] {
		// An owner writes when it draws, so its interval is only the least that it takes.
		rate := float64(c.tickRate)
		a.at = max(min(float64(stamp)/stampsPerTick, a.at+2), a.at-maxViewDelay*rate)
		a.span, a.relayed = max(a.span, slowestWriter*rate), true
		a.lag = float64(c.tick) - a.at + max(interval, min(a.at-o.track.newest(), slowestWriter*rate))
	}
	o.track.add(r, t.lerped, a, c.tickRate)
}

// slowestWriter is the longest gap between an owner's writes, in seconds, that
// is taken for motion and not for a pause.
const slowestWriter = 0.05

// writesLocally reports whether the state here is this client's own, not the server's.
func (o *object) writesLocally() bool {
	return o.table.has(OwnerWrites) && (o.owner == o.table.node.player || o.claim.serial != 0)
}

// yield drops whatever this client wrote, unless it is the authority, and
// reports whether that changed the state.
func (c *Client) yield(o *object, refusal *Refusal) bool {
	if o.writesLocally() {
		return false
	}
	if o.dirty {
		if refusal == nil {
			refusal = &Refusal{Reason: "the object changed hands before the state was sent"}
		}
		o.sendErr = refusal
	}
	o.dirty, o.unsettled, o.stamp = false, false, 0
	if o.unrounded {
		o.unrounded = false
		o.round(o.state)
	}
	return c.load(o, o.shared)
}

// uncover gives a new owner, who has written already, the fields that it could
// not see before, so that its write does not blank them.
func (c *Client) uncover(o *object, previous PlayerID) bool {
	t := o.table
	t.draftRow.copyFrom(o.live)
	for _, f := range t.fields {
		if f.to&o.role(previous) == 0 && f.isZero(o.live) {
			f.copy(t.draftRow, o.shared)
		}
	}
	return c.load(o, t.draftRow)
}

// load makes a row the object's state, and reports whether it differed.
func (c *Client) load(o *object, r row) bool {
	t := o.table
	changed := !t.sameState(o.live, r)
	if changed {
		if err := t.loadChanges(o.state, o.live, r); err != nil {
			c.fail(fmt.Errorf("netsync: %v: %w", t.declaration, err))
		}
	}
	o.live.copyFrom(r)
	return changed
}

func (c *Client) tellChanges() {
	for _, o := range c.changed {
		o.tellOwner()
		if o.updated {
			o.call(o.table.hooks.updated)
		}
	}
	clear(c.changed)
	c.changed = c.changed[:0]
}
