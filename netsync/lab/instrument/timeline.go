// Package instrument has the instruments of the lab: the [Timeline] between a
// server and one client, the graphs of a [Scope], and a [Monitor]. Each keeps a few
// seconds of readings and draws them on a picture, so none needs a display.
package instrument

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Memory is how long a timeline remembers.
const Memory = 3 * time.Second

// A Frame is where a client stood in time when it drew one picture.
type Frame struct {
	At     time.Time
	Server netsync.Tick // the server's present
	Newest netsync.Tick // the newest that the client has had from the server
	// Playhead is the moment that was drawn. It is after Newest in a prediction.
	Playhead float64
	// Waiting is set if the client had no room to draw yet. The rest is then unset.
	Waiting bool
	// Predicts is set if the client ran ahead of the server, on its own inputs.
	Predicts bool
	// Frozen is set if nothing moved in the picture, though something should have.
	Frozen bool
}

// Buffered returns how many ticks were in hand, and not yet drawn.
func (f Frame) Buffered() float64 { return max(float64(f.Newest)-f.Playhead, 0) }

// A Rollback is one time that a client went back, and simulated some ticks again.
type Rollback struct {
	At    time.Time
	Depth int     // in ticks
	Cause string  // such as "Bob's hand turned"
	Moved float64 // how far that put the body that it moved furthest
}

// A Timeline is what passed between a server and one client. Give it the path's
// crossings, and the client's frames and rollbacks.
type Timeline struct {
	TickRate int
	// Selected is the time of a rollback to pick out, if any.
	Selected time.Time

	crossings []simnet.Crossing
	frames    []Frame
	rollbacks []Rollback
	headline  Rollback // changes slowly enough to be read
	reach     float64  // ticks from the server's present to the ends of the ruler
}

// Crossed notes a packet. It fits [simnet.Path.Trace].
func (t *Timeline) Crossed(c simnet.Crossing) {
	if c.Again && !c.Lost {
		for i := range t.crossings {
			if held := &t.crossings[i]; held.Down == c.Down && !held.Lost && held.Delivered.IsZero() {
				held.Delivered = c.Delivered
			}
		}
	}
	t.crossings = append(t.crossings, c)
}

// Drew notes a frame, which becomes the timeline's present.
func (t *Timeline) Drew(f Frame) {
	old := f.At.Add(-Memory)
	t.crossings = slices.DeleteFunc(t.crossings, func(c simnet.Crossing) bool { return c.Arrives.Before(old) })
	t.rollbacks = slices.DeleteFunc(t.rollbacks, func(r Rollback) bool { return r.At.Before(old) })
	t.frames = append(slices.DeleteFunc(t.frames, func(f Frame) bool { return f.At.Before(old) }), f)

	// The ruler grows in steps, and shrinks only once it is far too long.
	need := 0.0
	for _, f := range t.frames {
		if !f.Waiting {
			need = max(need, float64(f.Server)-min(float64(f.Newest), f.Playhead), f.Playhead-float64(f.Server))
		}
	}
	if need > t.reach || need < t.reach/3 || t.reach == 0 {
		for t.reach = 8; t.reach < 1.2*need && t.reach < float64(t.TickRate); {
			t.reach *= 1.5
		}
	}
}

// RolledBack notes a rollback.
func (t *Timeline) RolledBack(r Rollback) {
	const readable = 700 * time.Millisecond
	t.rollbacks = append(t.rollbacks, r)
	if r.At.Sub(t.headline.At) > readable || r.Moved > 2*t.headline.Moved+1 {
		t.headline = r
	}
}

// Clone returns a copy that shares no memory with the timeline, to draw later.
func (t *Timeline) Clone() Timeline {
	c := *t
	c.crossings, c.frames, c.rollbacks = slices.Clone(t.crossings), slices.Clone(t.frames), slices.Clone(t.rollbacks)
	return c
}

// Now returns the newest frame.
func (t *Timeline) Now() Frame {
	if len(t.frames) == 0 {
		return Frame{}
	}
	return t.frames[len(t.frames)-1]
}
