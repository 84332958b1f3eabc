package netsync

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An Event is a kind of message, an E, about objects whose state is a T.
//
// Events arrive once and in order, unless an [Unreliable] one is dropped, never
// before their object, and only at clients that have the object in scope.
// Latecomers do not get them: keep what must last in state.
type Event[T, E any] struct {
	declaration *declaration
}

// RegisterEvent adds an event to a prefab's schema. E is declared as a prefab's
// state is. It panics if E, a tag or the rules are wrong.
func RegisterEvent[E, T any](p *Prefab[T], name string, rules ...Rule) *Event[T, E] {
	on := p.declaration
	d := on.schema.declare(&declaration{kind: eventKind, name: on.name + "." + name, on: on}, reflect.TypeFor[E](), rules)
	declareType[E](d)
	return &Event[T, E]{d}
}

// A Target is whom an event is for.
type Target int64

// The targets. A client may use any but ToServer only if the server has
// [ServerConfig.Relay].
const (
	ToServer Target = -iota
	ToOwner         // the object's owner
	ToMaster
	ToOthers // every client and the server, but not the sender
	ToAll    // every client and the server, the sender too
)

// ToPlayer is the target that is one player. ToPlayer(Nobody) is ToServer.
func ToPlayer(p PlayerID) Target { return Target(p) }

// Send sends an event of at most 16 KB about an object. The server's own handler
// runs inside its Send; a client hears its own event when the server relays it.
func (e *Event[T, E]) Send(on *Object[T], to Target, event E) error {
	if !on.core.alive {
		return on.core.wrap("send "+e.declaration.name+" on", ErrGone)
	}
	return e.send(on, to, event)
}

// send also serves an object that has been destroyed on this tick.
func (e *Event[T, E]) send(on *Object[T], to Target, event E) error {
	o := &on.core
	n := o.table.node
	t := n.table(e.declaration)
	*draft[E](t) = event
	payload, err := t.AppendValue(n.scratch[:0], t.draft.state)
	if err == nil {
		n.scratch = payload
		err = checkSize(len(payload))
	}
	if err == nil {
		err = n.side.send(t, o, to, payload)
	}
	if err != nil {
		return o.wrap("send "+t.name+" on", err)
	}
	return nil
}

// Handle sets a node's handler for the event. The sender is known from its
// connection, so it cannot be forged, and is Nobody for the server.
func (e *Event[T, E]) Handle(n Node, handler func(on *Object[T], from PlayerID, event E)) {
	t := n.core().table(e.declaration)
	t.handler = nil
	if handler != nil {
		t.handler = func(on *object, from PlayerID) { handler(typed[T](on), from, detached(t, draft[E](t))) }
	}
}

// mayAddress checks a client's event, first on the client, then on the server.
func (t *table) mayAddress(to Target, relay, isOwner bool) error {
	switch {
	case t.has(OwnerOnly) && !isOwner:
		return fmt.Errorf("%w: only the owner may send it", ErrNotAllowed)
	case to != ToServer && !relay:
		return fmt.Errorf("%w: this room does not relay events between clients", ErrNotAllowed)
	}
	return checkTarget(to)
}

func checkTarget(to Target) error {
	if to < ToAll || to != Target(PlayerID(to)) && to > 0 {
		return fmt.Errorf("%w: %d is no target", ErrNotAllowed, to)
	}
	return nil
}

// decodeEvent reads a payload into the draft.
func (t *table) decodeEvent(payload []byte) error {
	t.copyState(t.draft, t.zero)
	r := wire.NewReader(payload)
	return t.ReadValue(&r, t.draft.state)
}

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
		s.postBytes = wire.AppendBytes(wire.AppendUint(appendAbout(s.postBytes, msgEvent, t, on.id), from), payload)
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

func (c *Client) send(t *table, on *object, to Target, payload []byte) error {
	if err := c.usable(t); err != nil {
		return err
	}
	if err := t.mayAddress(to, c.relay, on.apparentOwner() == c.player); err != nil {
		return err
	}
	switch {
	case !t.has(Unreliable):
		c.sendWrite(on)
	case c.control.HasRoom(len(c.out)+len(payload), c.now):
		c.writes += len(payload)
	default:
		return nil
	}
	c.queue(wire.AppendBytes(wire.AppendInt(appendAbout(c.out, msgEvent, t, on.id), int64(to)), payload))
	c.record(RecordEvent, c.player, on, t.name, len(payload))
	return nil
}
