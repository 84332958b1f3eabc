package netsync

import (
	"fmt"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// Owner returns who owns the object, or Nobody. A client counts itself the owner
// from the moment of its Request, and no longer from the moment of its Release.
func (o *Object[T]) Owner() PlayerID { return o.core.apparentOwner() }

// Request asks for ownership of a [Transferable] object. The Allow hook is asked
// here, then on the server, then on the present owner. An error means that no
// request was made; a later refusal restores the owner and calls Refused.
func (o *Object[T]) Request() error { return o.core.wrap("request", o.core.side().request(&o.core)) }

// Release gives up a [Transferable] object, or withdraws the request for it. A
// state set since the request still goes on grant, and the release follows it.
// On the server it is Give(Nobody).
func (o *Object[T]) Release() error { return o.core.perform("release", o.core.side().release) }

// Give makes a player the owner, or Nobody, without asking. Only the server may.
func (o *Object[T]) Give(to PlayerID) error {
	return o.core.perform("give", func(o *object) error { return o.side().give(o, to) })
}

func (c *Client) give(*object, PlayerID) error {
	return fmt.Errorf("%w: only the server gives", ErrNotAllowed)
}

// A claim is a client's request or release that the server has yet to answer.
type claim struct {
	serial uint64 // 0 for none
	wants  bool
	letGo  bool // released since the request, but a write is waiting for the grant
	ends   bool // destroyed since the request, which is waiting likewise
}

func (c *Client) apparentOwner(o *object) PlayerID {
	switch {
	case o.client.claim.serial == 0 || !o.alive:
	case o.client.claim.wants && !o.client.claim.letGo:
		return c.player
	case o.owner == c.player:
		return Nobody
	}
	return o.owner
}

// tellOwner runs OwnerChanged if the owner is not the one that it last ran for.
func (o *object) tellOwner() {
	previous := o.told
	o.told = o.apparentOwner()
	if o.told != previous && o.alive && o.table.hooks.ownerChanged != nil {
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

func (c *Client) request(o *object) error {
	if !o.alive {
		return ErrGone
	}
	if err := c.usable(o.table); err != nil || o.apparentOwner() == c.player {
		return err
	}
	if err := o.mayOwn(c.player, c.isPeer); err != nil {
		return err
	}
	if o.client.claim.letGo {
		o.client.claim.letGo = false // the first request still stands
		o.tellOwner()
		return nil
	}
	c.makeClaim(o, msgRequest, RecordRequest)
	return nil
}

func (c *Client) release(o *object) error {
	switch {
	case o.apparentOwner() != c.player:
		return fmt.Errorf("%w: this client does not own it", ErrNotAllowed)
	case !o.table.has(Transferable):
		return errNotTransferable
	}
	if err := c.usable(o.table); err != nil {
		return err
	}
	if o.client.claim.wants && (o.dirty || o.client.claim.ends) {
		o.client.claim.letGo = true
		o.tellOwner()
	} else {
		c.letGo(o)
	}
	return nil
}

// letGo sends an object's last write, then its release.
func (c *Client) letGo(o *object) {
	c.sendWrite(o)
	c.makeClaim(o, msgRelease, RecordRelease)
}

func (c *Client) makeClaim(o *object, m message, kind RecordKind) {
	c.lastClaim++
	o.client.claim = claim{serial: c.lastClaim, wants: m == msgRequest}
	b := wire.AppendUint(appendAbout(c.out, m, o.table, o.id), c.lastClaim)
	size := len(b) - len(c.out)
	c.queue(b)
	c.recordStep(kind, c.player, o, size)
	o.tellOwner()
}

// answer tells the server whether another player may have an object.
func (c *Client) answer(t *table, id ID, number uint64, to PlayerID, size int) {
	var refusal *Refusal
	if o := t.get(id); o != nil && o.apparentOwner() == c.player {
		c.recordStep(RecordAsk, to, o, size)
		if refusal = refuse(c.player, o.allows(to)); refusal != nil {
			c.recordStep(RecordRefuse, c.player, o, len(refusal.Reason))
		} else {
			c.sendWrite(o)
		}
	}
	c.queue(appendVerdict(wire.AppendUint(appendAbout(c.out, msgAnswer, t, id), number), refusal))
}

// settleClaim takes the server's verdict on a request or a release.
func (c *Client) settleClaim(o *object, serial uint64, refusal *Refusal, size int) {
	if serial != o.client.claim.serial {
		return // a later claim has replaced it
	}
	released, ends := o.client.claim.letGo, o.client.claim.ends
	o.client.claim = claim{}
	if ends && o.owner == c.player {
		c.sendDestroy(o)
	}
	if released && o.owner == c.player {
		c.letGo(o)
		return
	}
	if refusal != nil {
		c.recordStep(RecordRefuse, refusal.By, o, size)
	}
	updated := c.dropWrite(o, refusal)
	o.tellOwner()
	if updated {
		o.call(o.table.hooks.updated)
	}
	o.tellRefused(refusal)
}

func (o *object) tellRefused(refusal *Refusal) {
	if refusal != nil && o.alive && o.table.hooks.refused != nil {
		o.table.hooks.refused(o, refusal)
	}
}
