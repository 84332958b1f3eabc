package netsync

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/interp"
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

// InView yields the objects to draw, in order of id. With [OnView], on a client,
// those are the ones that existed at the moment on show: a new object is not among
// them yet, and a destroyed one still is, with a View that goes on to its end.
// Otherwise it is All.
func (p *Prefab[T]) InView(n Node) iter.Seq[*Object[T]] {
	return func(yield func(*Object[T]) bool) {
		t := n.core().table(p.declaration)
		list := &t.objects
		if t.onView {
			list = &t.inView
		}
		walk(list, func(o *object) bool { return yield(typed[T](o)) })
	}
}

// View returns the state to draw. On a client its lerp fields are interpolated
// at [Object.ViewClock], and the others are the newest, or with [OnView] of that
// moment too. On the server, and on an owner that writes the state, it is the
// newest state, quantised as the others will receive it. See also [Predict].
func (o *Object[T]) View() T {
	if o.core.side().predict(&o.core) {
		return typed[T](o.core.table.drawn).state
	}
	return o.ViewAt(o.core.side().viewClock())
}

// ViewAt is what View is when [Client.ViewClock] has another reading. A client
// remembers about half a second, and extrapolates no further than View does.
func (o *Object[T]) ViewAt(clock time.Duration) T {
	state := &typed[T](o.core.table.drawn).state
	*state = o.State()
	o.core.view(layout.RefTo(state), clock)
	return *state
}

// ViewClock returns the reading of the server's clock that View shows. For an
// object that is sent at a lower rate, or written by its owner, that is earlier
// than [Client.ViewClock]; for one that is predicted it is [Client.InputClock]. While
// the object waits for its next state, or shows a spawn or a teleport ahead of the
// rest, it is the moment of the state on show.
func (o *Object[T]) ViewClock() time.Duration { return o.core.side().shownAt(&o.core) }

// view turns a copy of the state into what View returns.
func (o *object) view(state layout.Ref, at time.Duration) {
	if o.buffers == nil {
		return
	}
	if moment, ok := o.side().moment(o, at); ok && !o.history.Empty() {
		o.history.Show(state, o.live, o.table.Layout, moment)
	} else {
		o.round(state)
	}
}

func (o *object) appear() {
	t := o.table
	if t.onView {
		// An object that has left the scope and come back is shown only as its later self.
		i, found := search(t.inView, o.id)
		if found && o.alive {
			t.inView[i].disappear()
			i, found = search(t.inView, o.id)
		}
		if found || o.buffers == nil {
			return
		}
		t.inView = slices.Insert(t.inView, i, o)
	}
	if o.inView = true; t.hooks.appeared != nil {
		t.hooks.appeared(o)
	}
}

func (o *object) disappear() {
	t := o.table
	if !o.inView {
		return
	}
	if i, found := search(t.inView, o.id); found {
		t.inView = slices.Delete(t.inView, i, i+1)
	}
	if o.inView = false; t.hooks.disappeared != nil {
		t.hooks.disappeared(o)
	}
}

// How long a client, and the server, remember an object's states.
const (
	clientHistory = 600 * time.Millisecond
	serverHistory = time.Second
)

// StateAt returns the state as it was sent for a reading of the server's clock,
// interpolated as View does. To judge what a player saw, have the client send the
// target's [Object.ViewClock], and pass that to StateAt on the server.
//
// The server remembers a second of a [Rewindable] prefab, and a client half a
// second of lerp fields, or of all with [OnView]. Beyond that, StateAt returns the
// nearest state that it has, and false.
func (o *Object[T]) StateAt(clock time.Duration) (_ T, known bool) {
	if o.core.buffers == nil || o.core.history.Empty() {
		return o.State(), false
	}
	n, state := o.core.table.node, &typed[T](o.core.table.drawn).state
	*state = o.State()
	now, asked := float64(n.tick), n.ticks(clock)
	at := max(min(asked, now), now-n.ticks(serverHistory), o.core.history.Oldest())
	o.core.round(layout.RefTo(state))
	o.core.history.Show(layout.RefTo(state), o.core.live, o.core.table.Layout, interp.Moment{Time: at, Exact: true})
	return *state, math.Abs(at-asked) < 1e-3
}
