package netsync

import (
	"fmt"
	"reflect"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An Event is a kind of message, an E, about objects whose state is a T.
//
// Events arrive once and in order, unless an [Unreliable] one is dropped, never
// before their object, and only at clients that have the object in scope.
// Latecomers do not get them: keep what must last in state. One that is addressed
// to a player who is still joining comes with their first frame.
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
