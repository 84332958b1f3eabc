// Package interp keeps the recent past of an object's lerp fields, and
// interpolates between them. All its times are in server ticks.
package interp

import (
	"math"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A Buffer is one object's samples, oldest first.
type Buffer struct {
	samples []float64 // a ring; a sample is a time, then a value for each field
	width   int
	first   int
	count   int
	movedAt int64 // the frame that brought the newest sample

	// An object that is sent rarely, or relayed from its owner, is shown this
	// much further back than the others, so that it too has a sample on each
	// side. The lag changes gradually, since a change warps the object's time.
	lag, lagGoal, lagSince float64
}

const (
	historySeconds = 0.6
	lagSlew        = 0.25 // ticks of lag a tick
	lagDecay       = 0.02 // how fast a late relayed write is forgotten
)

// A Moment is a time to show, and where the client's knowledge ends.
type Moment struct {
	Time   float64
	Newest int64   // the newest frame
	Beyond float64 // how far past it to extrapolate
}

// An Arrival says when a new state was true, and how it was sent.
type Arrival struct {
	Frame   int64
	At      float64 // the frame's tick, or earlier for a relayed write
	Span    float64 // the longest that the move to this state can have taken
	Lag     float64 // what it takes to be shown between samples
	Relayed bool
	View    float64 // the time on show now
}

func (b *Buffer) Reset() { *b = Buffer{samples: b.samples, width: b.width} }

func (b *Buffer) Empty() bool { return b.count == 0 }

func (b *Buffer) sample(i int) []float64 {
	start := (b.first + i) * b.width
	if start >= len(b.samples) {
		start -= len(b.samples)
	}
	return b.samples[start : start+b.width]
}

func (b *Buffer) grow(at float64) []float64 {
	if b.count*b.width < len(b.samples) {
		b.count++
	} else {
		b.first = (b.first + 1) % b.count
	}
	s := b.sample(b.count - 1)
	s[0] = at
	return s
}

// Add records a row. Its angles are unwrapped to turn the short way.
func (b *Buffer) Add(r layout.Row, fields []*layout.Field, a Arrival, tickRate int) {
	if b.samples == nil {
		b.width = 1 + len(fields)
		b.samples = make([]float64, b.width*(4+int(historySeconds*float64(tickRate))))
	}
	var last []float64
	if b.count > 0 {
		last = b.sample(b.count - 1)
	}
	b.lag, b.lagSince = b.lagAt(a.View), a.View
	if a.Relayed && last != nil {
		a.Lag = max(a.Lag, b.lagGoal-lagDecay*min(a.At-last[0], a.Span))
	}
	b.lagGoal, b.movedAt = a.Lag, a.Frame
	if last == nil || a.View-max(b.lag, b.lagGoal) >= last[0] {
		b.lag = b.lagGoal // nothing is moving on screen, so nothing can jump
	}
	if last != nil {
		a.At = max(a.At, last[0]+1.0/layout.StampsPerTick)
		if start := a.At - a.Span; start > last[0] {
			copy(b.grow(start)[1:], last[1:]) // it stood still until then
		}
	}
	s := b.grow(a.At)
	for i, f := range fields {
		s[1+i] = f.Number(r.Words[f.Slot])
		if f.IsAngle() && last != nil {
			s[1+i] += 2 * math.Pi * math.Round((last[1+i]-s[1+i])/(2*math.Pi))
		}
	}
}

func (b *Buffer) lagAt(time float64) float64 {
	reach := lagSlew * max(time-b.lagSince, 0)
	return b.lag + max(min(b.lagGoal-b.lag, reach), -reach)
}

// Show writes the fields' values at a time into the struct at base.
func (b *Buffer) Show(base layout.Ref, fields []*layout.Field, m Moment) {
	starved := min(m.Time-float64(m.Newest), m.Beyond)
	time := m.Time - b.lagAt(m.Time)
	i := b.count - 1
	for i > 1 && b.sample(i - 1)[0] > time {
		i--
	}
	from, to := b.sample(max(i-1, 0)), b.sample(i)
	limit := to[0]
	if b.movedAt == m.Newest && starved > 0 && to[0]-from[0] >= 0.5 {
		limit += starved
	}
	part := 1.0
	if i > 0 {
		part = max(min(time, limit)-from[0], 0) / (to[0] - from[0])
	}
	for j, f := range fields {
		v := to[1+j]
		if part < 1 || part > 1 && f.IsFloat() { // an extrapolated integer could overflow
			v = from[1+j] + (v-from[1+j])*part
		}
		if f.IsAngle() {
			v -= 2 * math.Pi * math.Floor(v/(2*math.Pi)+0.5)
		}
		f.SetNumber(base, v)
	}
}

// Newest returns the time of the newest sample, or 0.
func (b *Buffer) Newest() float64 {
	if b.count == 0 {
		return 0
	}
	return b.sample(b.count - 1)[0]
}
