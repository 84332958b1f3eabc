package netsync

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A posted event waits for the end of the tick, when scope is decided, or for its object's next owner.
type posted struct {
	event   *table
	on      *object
	only    PlayerID // Nobody for everyone
	except  PlayerID
	message []byte
	flushed bool // see flushEvents
}

func (s *Server) send(t *table, on *object, to Target, payload []byte) error {
	if err := checkTarget(to); err != nil {
		return err
	}
	return s.post(t, on, Nobody, to, payload)
}

// post delivers an event, whose payload is the table's draft, to its target.
func (s *Server) post(t *table, on *object, from PlayerID, to Target, payload []byte) error {
	p := posted{event: t, on: on}
	switch to {
	case ToServer, ToAll:
	case ToOthers:
		p.except = from
	case ToOwner:
		p.only = on.owner
	case ToMaster:
		p.only = s.Master()
	default:
		p.only = PlayerID(to)
	}
	broadcast := to == ToAll || to == ToOthers
	if to != ToServer {
		if !broadcast && s.byPlayer[p.only] == nil {
			return fmt.Errorf("%w: the player that it is for is not here", ErrNotAllowed)
		}
		if !t.has(Unreliable) {
			s.keepExact(on)
			s.publishNow(on) // the handler sees what was set before
		}
		start := len(s.postBytes)
		s.postBytes = wire.AppendBytes(wire.AppendUint(appendAbout(s.postBytes, protocol.MsgEvent, t, on.id), from), payload)
		p.message = slices.Clip(s.postBytes[start:])
		s.posted, on.server.hasEvents = append(s.posted, p), true
	}
	s.record(RecordEvent, from, on, t.name, len(payload))
	if t.handler != nil && (to == ToServer || to == ToAll || to == ToOthers && from != Nobody) {
		t.handler(on, from)
	}
	return nil
}

// holdEvents keeps the events addressed to players who are still shaking hands,
// such as a greeting from Joined, for their first frame.
func (s *Server) holdEvents() {
	for _, p := range s.posted {
		if c := s.byPlayer[p.only]; c != nil && c.state == matching {
			p.message = slices.Clone(p.message)
			c.held = append(c.held, p)
		}
	}
}

func (p *posted) isFor(c *connection) bool {
	return (p.only == Nobody || p.only == c.player) && p.except != c.player && c.has(p.event)
}

// reaches reports whether a connection is to get the event.
func (p *posted) reaches(c *connection) bool {
	if p.event.isReply {
		return p.isFor(c)
	}
	if !p.on.alive {
		return p.isFor(c) && c.holds(p.on) && !slices.Contains(c.endedUnseen, p.on.id)
	}
	return p.isFor(c) && c.sees(p.on)
}

// keepLastRow keeps an object that is ending for a newcomer who has an event on it to hear.
func (c *connection) keepLastRow(o *object, events []*posted) {
	c.grow(o.table.wire + 1)
	hears := slices.ContainsFunc(c.held, func(p posted) bool { return p.on == o }) ||
		slices.ContainsFunc(events, func(p *posted) bool { return p.only == c.player })
	if hears && c.interestIn(o) != Hidden {
		row := o.table.NewRows(1)
		row.CopyFrom(c.visibleRow(o))
		c.heldRows = append(c.heldRows, sentRow{o, row})
	}
}

// postHeld puts what was kept for a newcomer into its first frame.
func (s *Server) postHeld(c *connection) {
	for _, ended := range c.heldRows {
		if c.has(ended.table) {
			c.sendChanges(ended.object, ended.row)
		}
	}
	for _, p := range c.held {
		p.on.server.hasEvents = true
	}
	s.posted = slices.Insert(s.posted, 0, c.held...)
	c.held, c.heldRows = nil, nil
}

func (s *Server) handleEvent(c *connection, t *table, id ID, r *wire.Reader) {
	to, payload := Target(r.Int()), r.Bytes()
	if r.Err() != nil {
		return
	}
	prefab := s.tables[t.on.index]
	o := prefab.get(id)
	if o == nil {
		o = prefab.absent(id)
	}
	err := s.checkEvent(c, t, o, to, payload)
	if err == nil {
		err = s.post(t, o, c.player, to, payload)
	}
	if err == nil {
		return
	}
	if o.alive { // an event that crosses its object's end is nobody's fault
		s.reject(c, slog.LevelWarn, "event", t, id, err)
	}
	if t.refusal != nil {
		s.refuseCall(c, t, prefab.absent(id), to, payload, err)
	}
}

// checkEvent says why a client may not send an event, or leaves it in the table's draft.
func (s *Server) checkEvent(c *connection, t *table, o *object, to Target, payload []byte) error {
	switch {
	case c.isSpectator:
		return errSpectator
	case t.isReply:
	case !o.alive:
		return ErrGone
	case !c.sees(o) && o.creator != c.player:
		return errOutOfScope
	}
	if err := errors.Join(t.mayAddress(to, s.config.Relay, o.owner == c.player), checkSize(len(payload))); err != nil {
		return err
	}
	return t.decodeEvent(payload)
}

// refuseCall replies, in the callee's name, to a question that will never reach it.
func (s *Server) refuseCall(c *connection, questions *table, on *object, callee Target, payload []byte, why error) {
	if questions.decodeEvent(payload) != nil {
		return
	}
	if errors.Is(why, errOutOfScope) {
		why = ErrGone // as it is for the caller, by now
	}
	replies := questions.refusal(&s.node, why)
	if payload, err := replies.AppendValue(nil, replies.draft.state); err == nil {
		_ = s.post(replies, on, PlayerID(callee), ToPlayer(c.player), payload) // unless the caller has gone
	}
}
