package netsync

import (
	"fmt"
	"unsafe"
)

// An Object is one node's copy of a replicated object. The pointer is the same
// for as long as the object is on the node, and is harmless to keep after that.
type Object[T any] struct {
	core  object // first, so that typed can convert
	state T
}

// An object is an Object without its Go type. Everything below the public
// methods works on these, so the library is compiled once, not once a prefab.
type object struct {
	// What every tick reads comes first, in two cache lines.
	id      ID
	table   *table
	state   unsafe.Pointer // to the T beside it
	live    row            // the state, as the network sees it
	creator PlayerID
	owner   PlayerID // as the server has it
	group   Group

	alive      bool
	introduced bool  // Created has run
	dirty      bool  // live has yet to be sent
	interval   int64 // ticks between sends; 0 stops them
	sendErr    error // why the last write will never arrive

	serverSide
	clientSide

	*buffers // nil once it is dead
	name     string
	told     PlayerID // the owner that the hooks last heard of
}

func typed[T any](o *object) *Object[T] { return (*Object[T])(unsafe.Pointer(o)) }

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
func (o *Object[T]) Pending() bool { return o.core.unborn || o.core.claim.serial != 0 }

// Destroy removes the object everywhere. A client may destroy what it owns if
// the prefab has [OwnerDestroys], and sees it go when the server has agreed.
func (o *Object[T]) Destroy() error {
	if !o.core.alive {
		return o.core.wrap("destroy", ErrGone)
	}
	return o.core.wrap("destroy", o.core.table.node.side.destroy(&o.core))
}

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

func (o *object) writeHeader(r row) {
	h := o.table.header(r)
	h[headOwner], h[headCreator], h[headGroup] = int64(o.owner), int64(o.creator), int64(o.group)
	if h[headStamp] == 0 { // otherwise the interval is the owner's, and came with the stamp
		h[headInterval] = o.interval
	}
	r.blobs[headName] = o.name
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
		t.node.record(RecordSpawn, o.creator, o, t.name, t.size(o.live))
	}
	o.introduced = true
	o.call(t.hooks.created)
	o.call(t.hooks.loaded)
}
