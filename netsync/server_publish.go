package netsync

import (
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// heldBack reports whether a send rate keeps an object's live row from going out
// as it is. An owner's writes were held back already, on the owner's side.
func (o *object) heldBack() bool {
	return o.interval != 1 && o.table.Header(o.live)[layout.HeadStamp] == 0
}

// published returns the row that clients are sent.
func (o *object) published() layout.Row {
	if o.heldBack() {
		return o.shared
	}
	return o.live
}

// publish lets an object's new state go out, if its turn has come.
func (s *Server) publish(o *object) {
	o.server.urgent = false
	if !o.dirty {
		return
	}
	if o.heldBack() {
		if o.interval == 0 || !delta.IsTurn(uint64(o.id), o.interval, int64(s.tick-1), int64(s.tick)) {
			return
		}
		o.shared.CopyFrom(o.live)
	}
	o.dirty, o.server.changedAt = false, s.tick
	if o.table.has(Reliable) {
		o.table.encoder.urgent = true
	}
}

// editHeader changes an object's header, which no send rate holds back.
func (s *Server) editHeader(o *object, change func()) {
	wasHeld := o.heldBack()
	change()
	if !wasHeld && o.heldBack() {
		o.shared.CopyFrom(o.live)
	}
	o.writeHeader(o.live)
	o.writeHeader(o.shared)
}

// markUrgent marks an object as having a change that every client must hear.
func (s *Server) markUrgent(o *object) {
	o.server.urgent, o.table.encoder.urgent = true, true
}

// flushUrgent precedes such a change. A frame shows only the end of a tick, so an
// earlier urgent change in the same tick is sent as a message.
func (s *Server) flushUrgent(o *object) {
	t := o.table
	if !o.server.urgent {
		return
	}
	s.publish(o)
	for _, c := range s.connections {
		if c.last.Section(t.wire).Contains(uint64(o.id)) && c.sees(o) {
			t.draftRow.CopyFrom(o.published())
			t.Hide(t.draftRow, layout.Roles(c.role(o)))
			c.early = t.draftRow.Append(appendAbout(c.early, msgState, t, o.id))
		}
	}
}
