package netsync

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"
)

// State returns the newest state. On its writer that is exactly what was set.
// Slices in it are shared with the object: change them only to pass to Set.
func (o *Object[T]) State() T { return o.state }

// View returns the state to draw. On a client its lerp fields are interpolated
// at [Client.ViewClock]. On the server, and on an owner that writes the state,
// it is the newest state, quantised as the others will receive it.
func (o *Object[T]) View() T {
	var clock time.Duration
	if c, ok := o.core.table.node.side.(*Client); ok {
		clock = c.ViewClock()
	}
	return o.ViewAt(clock)
}

// ViewAt is View at another reading of the server's clock. A client remembers
// about half a second, and extrapolates no further than View does.
func (o *Object[T]) ViewAt(clock time.Duration) T {
	state := o.state
	o.core.view(unsafe.Pointer(&state), clock)
	return state
}

// Set replaces the state, which is then sent if it has changed. It fails, and
// changes nothing, if this node is not the object's authority, if the state
// encodes to more than 16 KB, or if a quantised field is not finite. Fields
// tagged init keep their values.
func (o *Object[T]) Set(state T) error {
	*(*T)(o.core.table.draft) = state
	return o.core.set(false)
}

// Teleport is Set, and proxies show the state at once instead of moving to it.
func (o *Object[T]) Teleport(state T) error {
	*(*T)(o.core.table.draft) = state
	return o.core.set(true)
}

// SetRate limits how often this node sends the state, when it is the authority.
// The default is every tick. At 0 nothing is sent until the rate is raised.
func (o *Object[T]) SetRate(perSecond float64) {
	var interval int64
	n := o.core.table.node
	if perSecond > 0 {
		interval = int64(max(1, min(math.Ceil(float64(n.tickRate)/perSecond), maxInterval)))
	}
	if s, ok := n.side.(*Server); ok && o.core.alive {
		s.amend(&o.core, func() { o.core.interval = interval })
	} else {
		o.core.interval = interval
	}
}

const maxInterval = 1 << 20

// Sent reports whether the last state set here has gone to the network. It is
// false with no error while the state waits for its turn or for ownership. The
// error is a [*Refusal] if ownership or the write itself was refused, and says
// so too if the object or the connection ended first.
func (o *Object[T]) Sent() (bool, error) {
	if o.core.dirty && o.core.sendErr == nil {
		if c, ok := o.core.table.node.side.(*Client); ok && c.err != nil {
			return false, c.err
		}
		if !o.core.alive {
			return false, o.core.wrap("send", ErrGone)
		}
	}
	return !o.core.dirty && o.core.sendErr == nil, o.core.sendErr
}

// authority returns who writes the state: its owner, or Nobody for the server.
func (o *object) authority() PlayerID {
	if o.table.has(OwnerWrites) {
		return o.apparentOwner()
	}
	return Nobody
}

// set makes the table's draft the object's state.
func (o *object) set(teleport bool) error {
	t, n := o.table, o.table.node
	if !o.alive {
		return o.wrap("set", ErrGone)
	}
	if o.authority() != n.player {
		n.log.Warn("netsync: write rejected", "player", n.player, "prefab", t.name, "object", o.id, "authority", o.authority())
		return o.wrap("set", fmt.Errorf("%w: this node is not its authority", ErrNotAllowed))
	}
	changed, err := o.commit(o.live)
	if o.sendErr = o.wrap("set", err); err != nil {
		return o.sendErr
	}
	if s, ok := n.side.(*Server); ok && o.payer != Nobody && o.live.weigh() < int(o.weight) {
		s.bill(o, o.payer) // what the server takes out is the payer's no longer
	}
	if teleport {
		t.header(o.live)[headTeleports]++
	}
	o.dirty, o.unrounded = o.dirty || changed || teleport, true
	return nil
}

// commit copies the table's draft into the object, or fails and changes nothing.
// Angles are counted on from those in near.
func (o *object) commit(near row) (changed bool, err error) {
	t := o.table
	next := t.draftRow
	if err := t.capture(next, near, t.draft, &t.node.scratch); err != nil {
		return false, err
	}
	var flipped int64 // bits of words; whether each one changed is too random to branch on
	for _, f := range t.fields {
		switch {
		case !f.init && !f.isBlob:
			flipped |= o.live.words[f.slot] ^ next.words[f.slot]
			o.live.words[f.slot] = next.words[f.slot]
		case !f.differs(next, o.live):
		case f.init:
			err = errors.Join(err, f.load(t.draft, o.live))
		default:
			f.copy(o.live, next)
			changed = true
		}
	}
	t.copyState(o.state, t.draft)
	return changed || flipped != 0, err
}

// view turns a copy of the state into what View returns.
func (o *object) view(state unsafe.Pointer, clock time.Duration) {
	if !o.alive {
		return
	}
	if c, ok := o.table.node.side.(*Client); ok && !o.showsOwnState() && o.track.count > 0 {
		o.track.show(state, o.table.lerped, c.ticks(clock), c.horizon())
		return
	}
	o.round(state)
}

// showsOwnState reports whether a client has state of its own to show. Asking
// for an object is not enough: until it is written or granted, it moves as before.
func (o *object) showsOwnState() bool {
	return o.writesLocally() && (o.unrounded || o.owner == o.table.node.player)
}

// round gives a state's quantised fields the values that are sent.
func (o *object) round(state unsafe.Pointer) {
	for _, f := range o.table.fields {
		if f.step > 0 {
			f.setWord(state, o.live.words[f.slot])
		}
	}
}
