package netsync

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
)

// What is done to an object is seen in the order done. A frame shows only the end
// of a tick, and a cap or a slow link may skip it. So wherever a client must not
// miss a row, the row goes as a message: before an object's second urgent change
// in a tick, at its end, and beside the messages of a partial frame.

// A sentRow is what a client holds of an object, by a message since its last whole frame.
type sentRow struct {
	*object
	row layout.Row
}

// keepExact spares an object any coarsening on this tick.
func (s *Server) keepExact(o *object) {
	if !o.server.exact {
		o.server.exact, s.exact = true, append(s.exact, o)
	}
}

// announce sends an object's row on this tick to those who must hear of it, whatever their caps.
func (s *Server) announce(o *object) {
	s.keepExact(o)
	o.server.announced = true
}

func (s *Server) forgetExact() {
	for _, o := range s.exact {
		o.server.exact, o.server.announced, o.server.creatorStamp = false, false, 0
		if !o.alive {
			for _, c := range s.connections {
				delete(c.ahead, o.id)
			}
		}
	}
	clear(s.exact)
	clear(s.subjects)
	s.exact = s.exact[:0]
}

// markUrgent marks an object as having a change that every client must hear.
func (s *Server) markUrgent(o *object) {
	o.server.urgent = true
	s.announce(o)
	s.touch(o)
}

// flushUrgent precedes such a change, and sends the one before it in the tick.
func (s *Server) flushUrgent(o *object) {
	if !o.server.urgent {
		return
	}
	s.publish(o)
	for _, c := range s.connections {
		if c.follows(o) {
			c.sendRow(o)
		}
	}
}

// flushEvents precedes a change of owner. Events follow a frame's rows, so those on
// the object, and all that were sent before them, go ahead with rows of their own.
func (s *Server) flushEvents(o *object) {
	if !o.server.hasEvents {
		return
	}
	end := len(s.posted)
	for end > 0 && s.posted[end-1].on != o {
		end--
	}
	for i := range s.posted[:end] {
		p := &s.posted[i]
		if p.flushed {
			continue
		}
		if p.flushed = true; p.on.alive && !p.on.heldBack() {
			s.publishNow(p.on) // so that it is in the region of the row that goes
		}
		for _, c := range s.connections {
			if !c.takesEarly() || !p.reaches(c) || !s.fitsEarly(c, p) {
				continue
			}
			if s.sendRoster(c); p.on.alive && c.sees(p.on) {
				c.sendRow(p.on)
			}
			c.early = append(c.early, p.message...)
		}
	}
}

// takesEarly reports whether a client can be sent an event and its object outside a whole frame.
func (c *connection) takesEarly() bool {
	return c.state == playing && c.baseline.Tick != 0
}

// fitsEarly reports whether an event is worth sending with its object's row.
func (s *Server) fitsEarly(c *connection, p *posted) bool {
	return !p.event.has(Unreliable) || s.hasTurn(c) && c.control.HasRoom(len(c.early)+p.on.live.Weigh()+len(p.message), s.now)
}

// sendLastRow precedes an object's end. It sends the last state to the clients that
// hold the object, and the object to those that are about to hear an event on it.
func (s *Server) sendLastRow(o *object) {
	if !o.alive {
		return
	}
	s.publishNow(o)
	var events []*posted
	for i := 0; o.server.hasEvents && i < len(s.posted); i++ {
		if s.posted[i].on == o {
			events = append(events, &s.posted[i])
		}
	}
	for _, c := range s.connections {
		if c.state == matching {
			c.keepLastRow(o, events)
		}
		if c.state != playing {
			continue
		}
		hears := slices.ContainsFunc(events, func(p *posted) bool {
			return p.isFor(c) && s.fitsEarly(c, p)
		})
		switch {
		case !hears && !c.holds(o):
		case c.sees(o):
			c.sendRow(o)
		default:
			c.endedUnseen = append(c.endedUnseen, o.id)
		}
		if _, ok := c.ahead[o.id]; ok {
			s.keepExact(o)
		}
	}
}

// sendParting sends the tick's messages so far to a client that will get no more frames.
func (s *Server) sendParting(c *connection) {
	if !c.takesEarly() || s.broadcasting {
		return
	}
	s.gatherMessages(c, false)
	if s.sendDueRows(c); c.hasMessages() {
		s.sendPartialFrame(c)
	}
}

// known returns the row that a client holds for an object, if it has the object.
func (c *connection) known(o *object) (layout.Row, bool) {
	if sent, ok := c.ahead[o.id]; ok {
		return sent.row, true
	}
	return c.baseline.Section(o.table.wire).Find(uint64(o.id))
}

func (c *connection) holds(o *object) bool {
	_, holds := c.known(o)
	return holds
}

// follows reports whether a client holds an object, and sees it or has just lost it.
func (c *connection) follows(o *object) bool {
	known, holds := c.known(o)
	return holds && (c.sees(o) || PlayerID(o.table.Header(known)[layout.HeadOwner]) == c.player)
}

// visibleRow returns the object's row as the client may see it, in the table's draft row.
func (c *connection) visibleRow(o *object) layout.Row {
	r := o.table.draftRow
	r.CopyFrom(o.published())
	o.table.Hide(r, layout.Roles(c.role(o)))
	return r
}

// sendRow brings a client's copy of an object up to date by a message.
func (c *connection) sendRow(o *object) { c.sendChanges(o, c.visibleRow(o)) }

func (c *connection) sendChanges(o *object, r layout.Row) {
	t := o.table
	known, holds := c.known(o)
	switch {
	case !holds:
		c.early = r.AppendChanges(appendAbout(c.early, protocol.MsgAdd, t, o.id), t.codec.Zero)
	case !r.Equal(known):
		c.early = r.AppendChanges(appendAbout(c.early, protocol.MsgEdit, t, o.id), known)
	default:
		return
	}
	sent, ok := c.ahead[o.id]
	if !ok {
		if c.ahead == nil {
			c.ahead = map[ID]sentRow{}
		}
		sent = sentRow{o, t.NewRows(1)}
		c.ahead[o.id] = sent
	}
	sent.row.CopyFrom(r)
}

// mustHear reports whether an object has a change on this tick that a client cannot be spared.
func (c *connection) mustHear(o *object) bool {
	if !o.alive || !o.server.announced || !c.has(o.table) {
		return false
	}
	return c.follows(o) || (o.table.has(Reliable) || o.owner == c.player || o.creator == c.player) && c.sees(o)
}

// sendDueRows sends the rows that cannot wait for a whole frame.
func (s *Server) sendDueRows(c *connection) {
	for _, o := range s.exact {
		if c.mustHear(o) {
			c.sendRow(o)
		}
	}
	for _, o := range s.subjects {
		if o.alive && c.sees(o) {
			c.sendRow(o)
		}
	}
}

// catchUp forgets the rows sent by message, which the frame being made replaces.
func (s *Server) catchUp(c *connection) {
	if len(c.ahead) == 0 {
		return
	}
	var left []*object
	for _, sent := range c.ahead {
		if sent.alive && !c.sees(sent.object) {
			left = append(left, sent.object)
		}
	}
	slices.SortFunc(left, func(a, b *object) int { return cmp.Compare(a.id, b.id) })
	for _, o := range left {
		c.early = appendAbout(c.early, protocol.MsgLeftScope, o.table, o.id)
	}
	clear(c.ahead)
}
