package netsync

import (
	"errors"
	"fmt"
	"math"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// State returns the newest state. On its writer that is exactly what was set.
//
// A state is a value: what goes into an object or comes out of one is a copy, its
// slices too. Only fields that are not synced are shared, as by any assignment.
func (o *Object[T]) State() T {
	if !o.core.table.Refers() {
		return o.state
	}
	return detached(o.core.table, &o.state)
}

// Set replaces the state, which is then sent if it has changed. It fails, and
// changes nothing, if this node is not the object's authority, if the state
// encodes to more than 16 KB, or if a quantised field is not finite. Fields
// tagged init keep their values.
func (o *Object[T]) Set(state T) error { return o.set(&state, false) }

// Teleport is Set, and proxies jump to the state instead of moving to it.
func (o *Object[T]) Teleport(state T) error { return o.set(&state, true) }

func (o *Object[T]) set(state *T, teleport bool) error {
	*draft[T](o.core.table) = *state
	return o.core.set(teleport)
}

// SetRate limits how often this node sends the state, when it is the authority.
// The default is every tick. At 0 nothing is sent until the rate is raised. An
// event, a change of owner or the object's end sends a waiting state at any rate.
func (o *Object[T]) SetRate(perSecond float64) {
	var period float64
	if perSecond > 0 {
		period = max(1, min(float64(o.core.table.node.tickRate)/perSecond, layout.MaxInterval))
	}
	if whole := math.Round(period); math.Abs(period-whole) < 1e-6 {
		period = whole
	}
	if o.core.alive {
		o.core.period = period
		o.core.side().setInterval(&o.core, int64(math.Ceil(period)))
	}
}

// Sent reports whether the last state set here has gone to the network. It is
// false with no error while the state waits for its turn or for ownership. The
// error is a [*Refusal] if ownership or the write itself was refused, and says
// so too if the object or the connection ended first.
func (o *Object[T]) Sent() (bool, error) {
	if o.core.dirty && o.core.sendErr == nil {
		if err := o.core.table.node.err; err != nil {
			return false, err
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
	changed, err := o.commit(&o.live)
	if o.sendErr = nil; err != nil {
		o.sendErr = o.wrap("set", err)
		return o.sendErr
	}
	if teleport {
		t.Header(o.live)[layout.HeadTeleports]++
		o.edited = true
	}
	o.dirty = o.dirty || changed || teleport
	n.side.wrote(o)
	return nil
}

// commit copies the table's draft into the object, or fails and changes nothing.
// Angles are counted on from those in near.
func (o *object) commit(near *layout.Row) (changed bool, err error) {
	t := o.table
	t.changes = t.AppendChanged(t.changes[:0], t.draft.state, o.state)
	next, growth := &t.draftRow, 0
	for _, f := range t.changes {
		if err := f.Capture(next, near, t.draft.state, &t.node.scratch); err != nil {
			return false, err
		}
		growth += f.Size(next) - f.Size(&o.live)
	}
	if growth > 0 && t.MayOverflow() {
		if err := checkSize(t.Size(o.live) + growth); err != nil {
			return false, err
		}
	}
	var moved int64 // bits of words; whether each one changed is too random to branch on
	for _, f := range t.changes {
		switch {
		case f.Moves:
			moved |= o.live.Words[f.Slot] ^ next.Words[f.Slot]
			o.live.Words[f.Slot] = next.Words[f.Slot]
		case !f.Differs(*next, o.live):
		case f.Init:
			err = errors.Join(err, f.Load(t.draft.state, o.live))
		default:
			f.Copy(o.live, *next)
			changed, o.edited = true, true
		}
	}
	t.copyState(o, t.draft)
	t.Detach(o.state)
	return changed || moved != 0, err
}

// round gives a state's quantised fields the values that are sent.
func (o *object) round(state layout.Ref) {
	for _, f := range o.table.Fields {
		if f.Step > 0 {
			f.SetWord(state, o.live.Words[f.Slot])
		}
	}
}

// detached returns a copy of a state that shares no synced memory with it.
func detached[T any](t *table, state *T) T {
	if !t.Refers() {
		return *state
	}
	clone := *state // only this one escapes
	t.Detach(layout.RefTo(&clone))
	return clone
}
