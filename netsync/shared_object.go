package netsync

import (
	"fmt"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// An Object is one node's copy of a replicated object. The pointer is the same
// for as long as the object is on the node, and is harmless to keep after that.
type Object[T any] struct {
	state    T
	core     object
	previous *T // for Hooks.UpdatedFrom
}

// An object is an Object without its Go type. Everything below the public
// methods works on these, so the library is compiled once, not once a prefab.
type object struct {
	// What every tick reads comes first, beside the state. Between ticks the game empties
	// the caches, so a tick's cost is how much memory it touches.
	table    *table
	state    layout.Ref // to the T beside it
	outer    any        // the *Object[T] that holds it
	live     layout.Row // the state, as the network sees it
	sendErr  error      // why the last write will never arrive
	interval int64      // the period, rounded up
	owner    PlayerID   // as the server has it

	alive      bool
	introduced bool // Created has run
	dirty      bool // live has yet to be sent
	edited     bool // more of it than its motion has changed

	server serverObject // zero on a client

	id       ID
	creator  PlayerID
	group    Group
	inView   bool    // Appeared has run, and Disappeared has not
	*buffers         // nil once it is dead
	period   float64 // ticks between sends; 0 stops them
	name     string
	notified PlayerID // the owner that the hooks last heard of

	client clientObject // zero on a server
}

func typed[T any](o *object) *Object[T] {
	if o == nil {
		return nil
	}
	return o.outer.(*Object[T])
}

func (o *object) side() side              { return o.table.node.side }
func (o *object) apparentOwner() PlayerID { return o.side().apparentOwner(o) }

// perform is a call of the game's that needs the object to be alive.
func (o *object) perform(verb string, do func(*object) error) error {
	if !o.alive {
		return o.wrap(verb, ErrGone)
	}
	return o.wrap(verb, do(o))
}

// ID returns the object's id, which is the same on every node.
func (o *Object[T]) ID() ID { return o.core.id }

// Name returns the name that it was spawned with, if any.
func (o *Object[T]) Name() string { return o.core.name }

// Group returns the group that it was spawned in.
func (o *Object[T]) Group() Group { return o.core.group }

// Creator returns who spawned it: Nobody for the server.
func (o *Object[T]) Creator() PlayerID { return o.core.creator }

// Role returns what this node is to the object. On the server, which sees every
// field, it is Creator or Proxy.
func (o *Object[T]) Role() Role { return o.core.role(o.core.apparentOwner()) }

// Alive reports whether the object is still on this node.
func (o *Object[T]) Alive() bool { return o.core.alive }

// Pending reports whether this client's spawn, request or release is waiting
// for the server's answer.
func (o *Object[T]) Pending() bool { return o.core.side().pending(&o.core) }

// Destroy removes the object everywhere. A client may destroy what it owns if
// the prefab has [OwnerDestroys], and sees it go when the server has agreed.
func (o *Object[T]) Destroy() error { return o.core.perform("destroy", o.core.side().destroy) }

func (o *object) role(owner PlayerID) Role {
	n := o.table.node
	return roleOf(n.player, n.isPeer, o.creator, owner)
}

// wrap says which call on which object failed.
func (o *object) wrap(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("netsync: %s %s %d: %w", verb, o.table.name, o.id, err)
}

func (o *object) writeHeader(r layout.Row) {
	h := o.table.Header(r)
	h[layout.HeadOwner], h[layout.HeadCreator], h[layout.HeadGroup] = int64(o.owner), int64(o.creator), int64(o.group)
	if o.table.Header(o.live)[layout.HeadStamp] == 0 { // otherwise the interval is the owner's, and came with the stamp
		h[layout.HeadInterval] = o.interval
	}
	r.Blobs[layout.HeadName] = o.name
}

// call runs a hook, unless an earlier one has destroyed the object.
func (o *object) call(hook func(*object)) {
	if hook != nil && o.alive {
		hook(o)
	}
}

// introduce runs the hooks that come before Started.
func (o *object) introduce() {
	if !o.alive {
		return
	}
	t := o.table
	if t.node.monitor != nil {
		t.node.record(RecordSpawn, o.creator, o, t.name, t.Size(o.live))
	}
	o.introduced = true
	o.call(t.hooks.created)
	o.call(t.hooks.loaded)
	if o.alive && (!t.onView || !t.node.side.holdBack(o, true)) {
		o.appear()
	}
}

func (o *object) mayDestroy(who, owner PlayerID) error {
	if !o.table.has(OwnerDestroys) || who != owner {
		return fmt.Errorf("%w: a client may destroy only what it owns, and only with OwnerDestroys", ErrNotAllowed)
	}
	return nil
}

func (t *table) maySpawn(who, owner PlayerID, isPeer bool) error {
	switch {
	case !t.has(ClientsSpawn):
		return fmt.Errorf("%w: only the server spawns it", ErrNotAllowed)
	case owner != Nobody && (owner != who || isPeer):
		return fmt.Errorf("%w: a client may name only itself as owner, and a peer nobody", ErrNotAllowed)
	}
	return nil
}

// A Role is what a connection is to an object. It is a set, because the player
// who spawned an object may also own it: test it with role&Owner != 0.
type Role uint8

// The roles. A player has at least one of the first three.
const (
	Creator Role = 1 << iota // spawned it
	Owner                    // owns it now
	Proxy                    // a player who neither spawned nor owns it
	Peer                     // another server, admitted as one
)

// String returns the roles as a `to` tag spells them, such as "creator+owner".
func (r Role) String() string { return layout.Roles(r).String() }

func roleOf(player PlayerID, isPeer bool, creator, owner PlayerID) (role Role) {
	if player == creator {
		role |= Creator
	}
	if player == owner && owner != Nobody {
		role |= Owner
	}
	if isPeer {
		role |= Peer
	}
	if role == 0 {
		return Proxy
	}
	return role
}

// Owner returns who owns the object, or Nobody. A client counts itself the owner
// from the moment of its Request, and no longer from the moment of its Release.
func (o *Object[T]) Owner() PlayerID { return o.core.apparentOwner() }

// Request asks for ownership of a [Transferable] object. The Allow hook is asked
// here, then on the server, then on the present owner. An error means that no
// request was made; a later refusal restores the owner and calls Refused. An [OwnerOnly]
// event waits while the present owner is asked, as do later events on the same object.
func (o *Object[T]) Request() error { return o.core.wrap("request", o.core.side().request(&o.core)) }

// Release gives up a [Transferable] object, or withdraws the request for it. A
// state set since the request still goes on grant, and the release follows it.
// On the server it is Give(Nobody).
func (o *Object[T]) Release() error { return o.core.perform("release", o.core.side().release) }

// Give makes a player the owner, or Nobody, without asking. Only the server may.
func (o *Object[T]) Give(to PlayerID) error {
	return o.core.perform("give", func(o *object) error { return o.side().give(o, to) })
}

// notifyOwner runs OwnerChanged if the owner is not the one that it last ran for.
func (o *object) notifyOwner() {
	previous := o.notified
	o.notified = o.apparentOwner()
	if o.notified != previous && o.alive && o.table.hooks.ownerChanged != nil {
		o.table.hooks.ownerChanged(o, previous)
	}
}

// mayOwn is the check that the requester and the server both make.
func (o *object) mayOwn(who PlayerID, isPeer bool) error {
	switch {
	case !o.table.has(Transferable):
		return errNotTransferable
	case isPeer:
		return fmt.Errorf("%w: a server cannot be an owner", ErrNotAllowed)
	}
	return o.allows(who)
}

var errNotTransferable = fmt.Errorf("%w: it is not transferable", ErrNotAllowed)

func (o *object) allows(to PlayerID) error {
	if allow := o.table.hooks.allow; allow != nil {
		return allow(o, to)
	}
	return nil
}
