package netsync

import (
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// restAfter is how many ticks without a change make a rest. Announcing one takes
// a reliable frame, which is not worth it for a pause between two writes.
const restAfter = 6

// broadcast ends a tick: it publishes what has changed and sends the frames.
func (s *Server) broadcast() {
	s.growTables()
	for _, t := range s.prefabs {
		for _, o := range t.objects {
			s.publish(o)
		}
	}
	for _, c := range s.connections {
		if c.player != Nobody && c.offered < len(s.tables) {
			s.offer(c)
		}
		if c.ready && !c.closed {
			s.sendFrame(c)
		}
	}
	for _, t := range s.prefabs {
		t.encoder.endTick()
	}
	s.next.clear()
	clear(s.posted)
	s.posted, s.postBytes = s.posted[:0], s.postBytes[:0]
}

// heldBack reports whether a send rate keeps an object's live row from going out
// as it is. An owner's writes were held back already, on the owner's side.
func (o *object) heldBack() bool {
	return o.interval != 1 && o.table.header(o.live)[headStamp] == 0
}

// published returns the row that clients are sent.
func (o *object) published() row {
	if o.heldBack() {
		return o.shared
	}
	return o.live
}

// publish lets an object's new state go out, if its turn has come.
func (s *Server) publish(o *object) {
	o.urgent = false
	if !o.dirty {
		return
	}
	if o.heldBack() {
		if o.interval == 0 || !isTurn(o.id, o.interval, s.tick-1, s.tick) {
			return
		}
		o.shared.copyFrom(o.live)
	}
	o.dirty, o.changedAt = false, s.tick
	if o.table.has(Reliable) {
		o.table.encoder.urgent = true
	}
}

// amend changes an object's header, which no send rate holds back.
func (s *Server) amend(o *object, change func()) {
	wasHeld := o.heldBack()
	change()
	if !wasHeld && o.heldBack() {
		o.shared.copyFrom(o.live)
	}
	o.writeHeader(o.live)
	o.writeHeader(o.shared)
}

// hurry marks an object as having a change that every client must hear.
func (s *Server) hurry(o *object) {
	o.urgent, o.table.encoder.urgent = true, true
}

// overtake is called before such a change. A frame shows only the end of a tick,
// so if the object already has one, that goes ahead as a message.
func (s *Server) overtake(o *object) {
	t := o.table
	if !o.urgent {
		return
	}
	s.publish(o)
	for _, c := range s.connections {
		if c.last.section(t.wire).contains(o.id) && c.sees(o) {
			t.draftRow.copyFrom(o.published())
			t.hide(t.draftRow, c.role(o))
			c.early = appendRow(appendAbout(c.early, msgState, t, o.id), t.draftRow)
		}
	}
}

// sendFrame sends a client this tick's frame, if it needs one and can take it.
func (s *Server) sendFrame(c *connection) {
	c.budget.tick(s.tickRate)
	needed := s.gatherMessages(c) || s.duration(float64(s.tick-c.last.tick)) >= heartbeat
	if !needed && (c.flight.behind(s.now) || c.budget.overdrawn()) {
		s.stats.SkippedFrames++
		return
	}

	s.steps = s.steps[:0]
	s.next.copyFrom(&c.base)
	s.next.tick = s.tick
	for _, t := range s.prefabs {
		if !c.has(t) {
			continue
		}
		step := t.stepFor(c)
		s.next.put(t.wire, step.next)
		if step.data != nil {
			s.steps = append(s.steps, step)
		}
		if last := c.last.section(t.wire); step.next != last && !t.codec.orEmpty(step.next).equal(t.codec.orEmpty(last)) {
			c.changedAt = s.tick
			s.noteDepartures(c, t, last, step.next)
		}
	}
	rest := s.tick-c.changedAt >= restAfter
	if rest && c.resting && !needed {
		return
	}
	c.resting = rest

	// A reliable frame is sure to arrive before any later one is used, so it is a
	// baseline at once. On an ordered link that is every frame. The frame that
	// announces a rest is reliable too, which repairs a lost last update.
	reliable := c.link.Ordered() || needed || rest || len(c.early) > 0
	s.packet = s.appendFrame(s.packet[:0], c, reliable)
	s.transmit(c, s.packet, reliable)
	s.stats.Frames++
	c.early, c.late = c.early[:0], c.late[:0]
	c.budget.spend(len(s.packet))
	c.flight.add(&s.next, reliable, s.now, c.budget.total, s.tickRate)
	c.last.copyFrom(&s.next)
	if reliable {
		c.base.copyFrom(&s.next)
		c.reliableAt = s.tick
	}
}

// gatherMessages reports whether a client has something that must reach it.
func (s *Server) gatherMessages(c *connection) bool {
	if c.roster != s.rosters {
		c.roster = s.rosters
		c.early = wire.AppendUint(append(c.early, byte(msgPlayers)), len(s.players))
		for _, p := range s.players {
			c.early = wire.AppendUint(c.early, p)
		}
	}
	for i := range s.posted {
		if p := &s.posted[i]; p.reaches(c) {
			c.late = append(c.late, p.message...)
		}
	}
	for _, t := range s.prefabs {
		if t.encoder.urgent && c.has(t) {
			return true
		}
	}
	return len(c.early)+len(c.late) > 0
}

// noteDepartures tells a client which of the objects that it loses still exist.
func (s *Server) noteDepartures(c *connection, t *table, last, next *section) {
	if t.seesAll(c) {
		return
	}
	staying := t.codec.orEmpty(next).ids
	for _, id := range t.codec.orEmpty(last).ids {
		for len(staying) > 0 && staying[0] < id {
			staying = staying[1:]
		}
		if (len(staying) == 0 || staying[0] != id) && t.get(id) != nil {
			c.early = appendAbout(c.early, msgLeftScope, t, id)
		}
	}
}

func (s *Server) appendFrame(b []byte, c *connection, reliable bool) []byte {
	b = append(b, packetFrame)
	if reliable {
		b[0] |= flagReliable
	}
	if c.resting {
		b[0] |= flagRest
	}
	if reliable && c.reliableAt == s.tick-1 && c.base.tick == c.reliableAt {
		b[0] |= flagNext
	} else {
		b = wire.AppendUint(wire.AppendUint(b, s.tick), s.tick-c.base.tick)
		if !reliable {
			b = wire.AppendUint(b, s.tick-c.reliableAt)
		}
	}
	if trip, ok := c.flight.news(s.now); ok {
		b[0] |= flagRoundTrip
		b = appendDuration(b, trip)
	}
	if len(c.early) > 0 {
		b[0] |= flagEarly
		b = wire.AppendBytes(b, c.early)
	}
	if len(c.late) > 0 {
		b[0] |= flagLate
		b = wire.AppendBytes(b, c.late)
	}
	for i, step := range s.steps {
		if i == len(s.steps)-1 { // the last runs to the end, and needs no length
			return append(wire.AppendUint(b, step.index<<1|1), step.data...)
		}
		b = wire.AppendBytes(wire.AppendUint(b, step.index<<1), step.data)
	}
	return b
}
