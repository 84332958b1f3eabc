package netsync

import (
	"iter"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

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
