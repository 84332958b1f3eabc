package netsync

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/clock"
	"github.com/boxfall/boxfall/netsync/internal/interp"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

const (
	// How long a client, and the server, remember an object that moves on every tick.
	clientHistory = 600 * time.Millisecond
	serverHistory = time.Second
	// slowestWriter is the longest gap between an owner's writes that is taken for
	// motion and not for a pause, unless the owner has said that it writes less often.
	slowestWriter = 50 * time.Millisecond
	slowestFrame  = 500 * time.Millisecond // that an owner says so for
	// relayJitter is the most that an owner's object is held back in case its next write
	// is as late as a recent one. Anything later was a stall, and is not waited for again.
	relayJitter = 200 * time.Millisecond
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

// A delivery is how a row reached an object's history.
type delivery struct {
	tick     Tick    // of the frame
	interval int64   // that a bandwidth cap has set
	quiet    Tick    // the last tick on which the row before is known to have held
	view     float64 // the tick on show
	whole    bool    // teleports and fields without lerp are kept too
	keep     time.Duration
	moved    bool // the row is known to differ in its moving words, and in no others
}

// addSample adds a row to an object's history, if it differs from the one before.
func (o *object) addSample(r, before layout.Row, d delivery) {
	t, n := o.table, o.table.node
	h, was := t.Header(r), t.Header(before)
	a := interp.Arrival{Frame: int64(d.tick), At: float64(d.tick), View: d.view, Jump: h[layout.HeadTeleports] != was[layout.HeadTeleports]}
	if a.Jump && !d.whole {
		o.history.Reset()
	}
	moved := d.moved || o.history.Empty() && len(t.Lerped)+len(t.LerpedSlices) > 0
	a.Change = o.history.Empty() && d.whole
	for i := 0; i < len(t.Fields) && !d.moved; i++ {
		if f := t.Fields[i]; f.Lerps() {
			moved = moved || f.Differs(r, before)
		} else if d.whole {
			a.Change = a.Change || f.Differs(r, before)
		}
	}
	if !moved && !a.Change {
		return
	}
	rate := min(h[layout.HeadInterval], layout.MaxInterval)
	// The state before this one may have been sent in any frame that was skipped.
	interval, skipped := float64(max(d.interval, rate)), float64(max(d.tick-d.quiet-1, 0))
	a.Span, a.Lag = interval+skipped, interval-1
	switch stamp := h[layout.HeadStamp]; {
	case stamp == 0 && rate > 1 && !o.history.Empty():
		// It was published on its last turn, even if that frame was lost.
		a.At -= float64((int64(d.tick) + int64(o.id%layout.MaxInterval)) % rate)
		if rate != was[layout.HeadInterval] { // or when its rate was set
			a.At = max(a.At, float64(min(d.quiet+1, d.tick)))
		}
		if a.At == o.history.Newest() && !a.Change && !a.Jump {
			o.history.Amend(r, t.Layout) // the same turn again, which a cap has rounded otherwise
			return
		}
	case stamp != 0 && stamp != was[layout.HeadStamp]:
		// An owner writes when it draws, so its interval is only the least that it takes.
		slowest := n.slowestWrite(rate)
		a.At = max(min(float64(stamp)/layout.StampsPerTick, a.At+2), a.At-clock.MaxDelay*float64(n.tickRate))
		a.Span, a.Reserve = max(interval, slowest)+skipped, n.ticks(relayJitter)
		a.Lag = float64(d.tick) - a.At + max(interval, min(a.At-o.history.Newest(), slowest))
		o.relayDelay = max(float64(d.tick)-a.At, 0)
	case stamp == 0:
		o.relayDelay = 0
	case !a.Change && !o.history.Empty():
		o.history.Amend(r, t.Layout) // the same write again, which a cap has rounded otherwise
		return
	}
	o.history.Add(r, t.Layout, a, int(n.ticks(d.keep)))
}

// slowestWrite returns the longest gap between stamped rows that is taken for motion, in ticks.
func (n *node) slowestWrite(interval int64) float64 {
	return max(n.ticks(slowestWriter), 1.5*float64(interval))
}
