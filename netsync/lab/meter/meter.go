// Package meter measures desync. Error is the distance between a drawn body and the
// server's at the same age. Delay is how long ago the server was at that age. The two
// are kept apart so that lag is never counted as desync.
//
// A meter sees only what is drawn and what the server had. A player's has the poses
// that were sent, and a lab's the server's own.
package meter

import (
	"iter"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// A Place is all that a meter needs of a body.
type Place struct {
	ID   rollback.ID // 0 for a body that is not to be measured
	Pose physics.Pose
	At   float64 // the server's tick that Pose stands for
}

// Places returns the place of each body.
func Places[B any](bodies []B, place func(*B) Place) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for i := range bodies {
			if !yield(place(&bodies[i])) {
				return
			}
		}
	}
}

// A Sample is one body in one drawn frame, beside the truth.
type Sample[B any] struct {
	Tick  netsync.Tick // the server's, when the frame was drawn
	Body  B            // as drawn
	Truth physics.Pose // the server's at the same age
	Error float64      // the distance between the two
}

// A Reading sums up the samples of one frame.
type Reading struct {
	Tick netsync.Tick // as in Sample
	// Known is false if the truth about any body was not to be had.
	Known         bool
	Samples       int
	Largest, Mean float64 // error, in pixels
}

func (r *Reading) add(miss float64) {
	r.Samples++
	r.Largest = max(r.Largest, miss)
	r.Mean += (miss - r.Mean) / float64(r.Samples)
}

// Withheld is what Truth returns for a body whose pose the server had, and did not tell.
var Withheld = physics.Pose{X: math.NaN()}

// A Meter scores one player's frames. A prediction waits until the server has got there too.
type Meter[B any] struct {
	Place func(*B) Place
	// Patience is how many ticks a drawn body waits for the server's.
	Patience netsync.Tick
	// Truth returns the server's pose of a body at a moment, and false if it had no such body.
	Truth func(id rollback.ID, at float64) (physics.Pose, bool)
	// OnSample, if set from the start, sees each body as it is scored.
	OnSample func(Sample[B])
	// OnReading, if set, sees each frame once it has been scored in full.
	OnReading func(Reading)
	// Last is the newest frame that has been scored in full.
	Last Reading

	frames []frame[B]
	spare  frame[B]
}

type frame[B any] struct {
	Reading
	waiting  []waiting
	earliest float64 // of their moments
	bodies   []B     // for OnSample
}

type waiting struct {
	Place
	index int
}

// Drew notes the bodies that were drawn on one of the server's ticks.
func (m *Meter[B]) Drew(now netsync.Tick, bodies []B) {
	f := frame[B]{Reading: Reading{Tick: now, Known: true}, bodies: m.spare.bodies[:0], waiting: slices.Grow(m.spare.waiting, len(bodies)), earliest: math.Inf(-1)}
	if m.OnSample != nil {
		f.bodies = append(f.bodies, bodies...)
	}
	for i := range bodies {
		if place := m.Place(&bodies[i]); place.ID != 0 {
			f.waiting = append(f.waiting, waiting{place, i})
		}
	}
	m.frames, m.spare = append(m.frames, f), frame[B]{}
}

// Score scores what it can, given that the truth is known up to a moment.
func (m *Meter[B]) Score(now netsync.Tick, known float64) {
	for i := range m.frames {
		f := &m.frames[i]
		if f.earliest <= known {
			m.score(f, known)
		}
		if len(f.waiting) > 0 && now-f.Tick > m.Patience {
			f.Known, f.waiting = false, f.waiting[:0]
		}
	}
	for len(m.frames) > 0 && len(m.frames[0].waiting) == 0 {
		m.Last, m.spare = m.frames[0].Reading, m.frames[0]
		m.frames = slices.Delete(m.frames, 0, 1)
		if m.OnReading != nil {
			m.OnReading(m.Last)
		}
	}
}

func (m *Meter[B]) score(f *frame[B], known float64) {
	later := f.waiting[:0]
	f.earliest = math.Inf(1)
	for _, drawn := range f.waiting {
		if drawn.At > known {
			later, f.earliest = append(later, drawn), min(f.earliest, drawn.At)
			continue
		}
		truth, exists := m.Truth(drawn.ID, drawn.At)
		miss := drawn.Pose.Pos().Sub(truth.Pos()).Len()
		switch {
		case !exists:
		case math.IsNaN(miss):
			f.Known = false
		default:
			if f.add(miss); f.bodies != nil {
				m.OnSample(Sample[B]{Tick: f.Tick, Body: f.bodies[drawn.index], Truth: truth, Error: miss})
			}
		}
	}
	f.waiting = later
}
