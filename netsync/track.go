package netsync

import (
	"math"
	"unsafe"
)

// A track is the recent past of an object's lerp fields on a client. All its
// times are in server ticks.
type track struct {
	samples []float64 // a ring; a sample is a time, then a value for each field
	width   int
	first   int
	count   int
	movedAt Tick // the frame that brought the newest sample

	// An object that is sent rarely, or relayed from its owner, is shown this
	// much further back than the others, so that it too has a sample on each
	// side. The lag changes gradually, since a change warps the object's time.
	lag, lagGoal, lagSince float64
}

const (
	trackSeconds = 0.6
	lagSlew      = 0.25 // ticks of lag a tick
	lagDecay     = 0.02 // how fast a late relayed write is forgotten
)

// A horizon is where a client's knowledge ends.
type horizon struct {
	newest Tick
	beyond float64 // how far to extrapolate
}

// An arrival says when a new state was true, and how it was sent.
type arrival struct {
	frame   Tick
	at      float64 // the frame's tick, or earlier for a relayed write
	span    float64 // the longest that the move to this state can have taken
	lag     float64 // what it takes to be shown between samples
	relayed bool
	view    float64 // the time on show now
}

func (t *track) reset() { *t = track{samples: t.samples, width: t.width} }

func (t *track) sample(i int) []float64 {
	start := (t.first + i) * t.width
	if start >= len(t.samples) {
		start -= len(t.samples)
	}
	return t.samples[start : start+t.width]
}

func (t *track) grow(at float64) []float64 {
	if t.count*t.width < len(t.samples) {
		t.count++
	} else if t.first++; t.first == t.count {
		t.first = 0
	}
	s := t.sample(t.count - 1)
	s[0] = at
	return s
}

// add records a row. Its angles are unwrapped to turn the short way.
func (t *track) add(r row, fields []*field, a arrival, tickRate int) {
	if t.samples == nil {
		t.width = 1 + len(fields)
		t.samples = make([]float64, t.width*(4+int(trackSeconds*float64(tickRate))))
	}
	var last []float64
	if t.count > 0 {
		last = t.sample(t.count - 1)
	}
	t.lag, t.lagSince = t.lagAt(a.view), a.view
	if a.relayed && last != nil {
		a.lag = max(a.lag, t.lagGoal-lagDecay*min(a.at-last[0], a.span))
	}
	t.lagGoal, t.movedAt = a.lag, a.frame
	if last == nil || a.view-max(t.lag, t.lagGoal) >= last[0] {
		t.lag = t.lagGoal // nothing is moving on screen, so nothing can jump
	}
	if last != nil {
		a.at = max(a.at, last[0]+1.0/stampsPerTick)
		if start := a.at - a.span; start > last[0] {
			copy(t.grow(start)[1:], last[1:]) // it stood still until then
		}
	}
	s := t.grow(a.at)
	for i, f := range fields {
		s[1+i] = f.number(r.words[f.slot])
		if f.isAngle() && last != nil {
			s[1+i] += 2 * math.Pi * math.Round((last[1+i]-s[1+i])/(2*math.Pi))
		}
	}
}

func (t *track) lagAt(time float64) float64 {
	reach := lagSlew * max(time-t.lagSince, 0)
	return t.lag + max(min(t.lagGoal-t.lag, reach), -reach)
}

// show writes the fields' values at a time into the struct at base.
func (t *track) show(base unsafe.Pointer, fields []*field, time float64, h horizon) {
	starved := min(time-float64(h.newest), h.beyond)
	time -= t.lagAt(time)
	i := t.count - 1
	for i > 1 && t.sample(i - 1)[0] > time {
		i--
	}
	from, to := t.sample(max(i-1, 0)), t.sample(i)
	limit := to[0]
	if t.movedAt == h.newest && starved > 0 && to[0]-from[0] >= 0.5 {
		limit += starved
	}
	part := 1.0
	if i > 0 {
		part = max(min(time, limit)-from[0], 0) / (to[0] - from[0])
	}
	for j, f := range fields {
		a, b := from[1+j], to[1+j]
		v := b
		if part < 1 || part > 1 && f.isFloat() { // an extrapolated integer could overflow
			v = a + (b-a)*part
		}
		if f.isAngle() {
			v -= 2 * math.Pi * math.Floor(v/(2*math.Pi)+0.5)
		}
		f.setNumber(base, v)
	}
}

// newest returns the time of the newest sample, or 0.
func (t *track) newest() float64 {
	if t.count == 0 {
		return 0
	}
	return t.sample(t.count - 1)[0]
}
