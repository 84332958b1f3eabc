package netsync

import "fmt"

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
