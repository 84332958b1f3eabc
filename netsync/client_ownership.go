package netsync

import (
	"fmt"

	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A request is a client's request or release that the server has yet to answer.
type request struct {
	serial uint64 // 0 for none
	wants  bool
	letGo  bool     // released since the request, but a write is waiting for the grant
	ends   bool     // destroyed since the request, which is waiting likewise
	events [][]byte // messages that are waiting likewise
}

func (c *Client) apparentOwner(o *object) PlayerID {
	switch {
	case o.client.request.serial == 0 || !o.alive:
	case o.client.request.wants && !o.client.request.letGo:
		return c.player
	case o.owner == c.player:
		return Nobody
	}
	return o.owner
}

func (c *Client) give(*object, PlayerID) error {
	return fmt.Errorf("%w: only the server gives", ErrNotAllowed)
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
	if o.client.request.letGo {
		o.client.request.letGo = false // the first request still stands
		o.notifyOwner()
		return nil
	}
	c.sendRequest(o, protocol.MsgRequest, RecordRequest)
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
	if o.client.request.wants && (o.dirty || o.client.request.ends || o.client.request.events != nil) {
		o.client.request.letGo = true
		o.notifyOwner()
	} else {
		c.letGo(o)
	}
	return nil
}

// letGo sends an object's last write, then its release.
func (c *Client) letGo(o *object) {
	c.sendWrite(o)
	c.sendRequest(o, protocol.MsgRelease, RecordRelease)
}

func (c *Client) sendRequest(o *object, m protocol.Message, kind RecordKind) {
	c.lastRequest++
	o.client.request = request{serial: c.lastRequest, wants: m == protocol.MsgRequest}
	b := wire.AppendUint(appendAbout(c.out, m, o.table, o.id), c.lastRequest)
	size := len(b) - len(c.out)
	c.queue(b)
	c.recordStep(kind, c.player, o, size)
	o.notifyOwner()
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
	c.queue(appendVerdict(wire.AppendUint(appendAbout(c.out, protocol.MsgAnswer, t, id), number), refusal))
}

// waitsForGrant reports whether an event would reach the server while the object's
// owner is still being asked, and so be rejected, or would overtake one that is waiting.
func (c *Client) waitsForGrant(event *table, on *object) bool {
	r := &on.client.request
	return on.alive && r.wants && (r.events != nil || event.has(OwnerOnly) && on.owner != Nobody && on.owner != c.player)
}

// sendWaiting sends such events whatever the verdict, since the server refuses a call aloud.
func (c *Client) sendWaiting(on *object, events [][]byte) {
	for _, message := range events {
		c.sendWrite(on)
		c.queue(append(c.out, message...))
	}
}

// settleRequest takes the server's verdict on a request or a release.
func (c *Client) settleRequest(o *object, serial uint64, refusal *Refusal, size int) {
	if serial != o.client.request.serial {
		return // a later one has replaced it
	}
	released, ends, events := o.client.request.letGo, o.client.request.ends, o.client.request.events
	o.client.request = request{}
	c.sendWaiting(o, events)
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
	o.notifyOwner()
	if updated {
		o.call(o.table.hooks.updated)
	}
	o.notifyRefused(refusal)
}

func (o *object) notifyRefused(refusal *Refusal) {
	if refusal != nil && o.alive && o.table.hooks.refused != nil {
		o.table.hooks.refused(o, refusal)
	}
}
