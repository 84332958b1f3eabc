// Package meter measures desync. Error is the distance between a drawn body and the
// server's at the same age. Delay is how long ago the server was at that age. The two
// are kept apart so that lag is never counted as desync.
//
// A meter sees only what is drawn and what the server had. A player's has the poses
// that were sent, and a rig's the server's own.
package meter

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// patience is how many ticks a drawn body waits for the server's.
const patience = 1.5 * rules.TickRate

// A Sample is one body in one drawn frame, beside the truth.
type Sample struct {
	Tick  rules.Tick // the server's, when the frame was drawn
	Body  rules.Body // as drawn
	Truth rules.Pose // the server's at Body.At
	Error float64    // the distance between the two
}

// A Reading sums up the samples of one frame.
type Reading struct {
	Tick rules.Tick // as in Sample
	// Known is false if the truth about any body was not to be had.
	Known         bool
	Samples       int
	Largest, Mean float64 // error, in pixels
	Delay         float64 // the mean, in ticks; negative for a prediction
}

func (r *Reading) add(s *Sample) {
	r.Samples++
	r.Largest = max(r.Largest, s.Error)
	r.Mean += (s.Error - r.Mean) / float64(r.Samples)
	r.Delay += (float64(s.Tick) - s.Body.At - r.Delay) / float64(r.Samples)
}

// Withheld is what Truth returns for a body whose pose the server had, and did not tell.
var Withheld = rules.Pose{X: math.NaN()}

// A Meter scores one player's frames. A prediction waits until the server has got there too.
type Meter struct {
	// Truth returns the server's pose of a body at a moment, and false if it had no such body.
	Truth func(id rules.ID, at float64) (rules.Pose, bool)
	// OnSample, if set, sees each body as it is scored.
	OnSample func(Sample)
	// Last is the newest frame that has been scored in full.
	Last Reading

	frames []frame
	spare  []rules.Body
}

type frame struct {
	Reading
	waiting []rules.Body
}

// Drew notes the bodies that were drawn on one of the server's ticks.
func (m *Meter) Drew(now rules.Tick, bodies []rules.Body) {
	f := frame{Reading{Tick: now, Known: true}, m.spare}
	m.spare = nil
	for _, b := range bodies {
		if !b.OwnerSimulated || b.Owner == netsync.Nobody { // an owned ball is where its owner says
			f.waiting = append(f.waiting, b)
		}
	}
	m.frames = append(m.frames, f)
}

// Score scores what it can, given that the truth is known up to a moment.
func (m *Meter) Score(now rules.Tick, known float64) {
	for i := range m.frames {
		f := &m.frames[i]
		f.waiting = slices.DeleteFunc(f.waiting, func(b rules.Body) bool {
			if b.At <= known {
				m.score(&f.Reading, &b)
			}
			return b.At <= known
		})
		if len(f.waiting) > 0 && now-f.Tick > patience {
			f.Known, f.waiting = false, f.waiting[:0]
		}
	}
	for len(m.frames) > 0 && len(m.frames[0].waiting) == 0 {
		m.Last, m.spare = m.frames[0].Reading, m.frames[0].waiting
		m.frames = slices.Delete(m.frames, 0, 1)
	}
}

func (m *Meter) score(r *Reading, b *rules.Body) {
	truth, exists := m.Truth(b.ID, b.At)
	if !exists {
		return
	}
	s := Sample{Tick: r.Tick, Body: *b, Truth: truth, Error: b.Pose.Pos().Sub(truth.Pos()).Len()}
	if math.IsNaN(s.Error) {
		r.Known = false
		return
	}
	r.add(&s)
	if m.OnSample != nil {
		m.OnSample(s)
	}
}
