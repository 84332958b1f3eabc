// Package interp keeps the recent past of an object's state, and reads it at any
// moment. All its times are in server ticks.
package interp

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A Buffer is one object's samples of its lerp fields, oldest first, and if asked
// for, the changes of its other fields.
type Buffer struct {
	samples []float64 // a ring; a sample is a time, then a value for each number
	blobs   []string  // a ring in step with it, of the slices
	width   int
	first   int
	count   int
	movedAt int64 // the frame that brought the newest sample
	changes []change

	RelayDelay float64 // from the owner's last write to the frame that had it

	// An object that is sent rarely, or relayed from its owner, is shown this
	// much further back than the others, so that it too has a sample on each
	// side. The lag changes gradually, since a change warps the object's time.
	lag, lagGoal, lagSince float64
}

// A change is a row from the time that a field without lerp changed.
type change struct {
	at  float64
	row layout.Row
}

const (
	lagSlew  = 0.25 // ticks of lag a tick
	lagDecay = 0.02 // how fast a late relayed write is forgotten
	// Samples are at least minGap apart, but for the two sides of a jump.
	minGap  = 1.0 / layout.StampsPerTick
	jumpGap = minGap / 4
	// restingSamples is room enough for an object that seldom changes.
	restingSamples = 4
)

// A Moment is a time to show, and where the node's knowledge ends.
type Moment struct {
	Time   float64
	Newest int64   // the newest frame
	Beyond float64 // how far past it to extrapolate
	Exact  bool    // the object's lag is not to be taken off Time
}

// An Arrival says when a new state was true, and how it was sent.
type Arrival struct {
	Frame   int64
	At      float64 // the frame's tick, or earlier for a relayed write
	Span    float64 // the longest that the move to this state can have taken
	Lag     float64 // what it takes to be shown between samples
	Reserve float64 // the most of an earlier, greater lag to keep beyond that
	Jump    bool    // it is not moved to
	Change  bool    // its fields without lerp are to be kept too
	View    float64 // the time on show now
}

// Reset forgets everything, and keeps the memory.
func (b *Buffer) Reset() {
	clear(b.blobs)
	clear(b.changes)
	*b = Buffer{samples: b.samples, blobs: b.blobs, width: b.width, changes: b.changes[:0]}
}

func (b *Buffer) Empty() bool { return b.count == 0 }

func (b *Buffer) slot(i int) int {
	if slot := b.first + i; slot*b.width < len(b.samples) {
		return slot
	}
	return b.first + i - len(b.samples)/b.width
}

func (b *Buffer) sample(i int) []float64 { return b.samples[b.slot(i)*b.width:][:b.width] }

func (b *Buffer) slices(i int, l *layout.Layout) []string {
	return b.blobs[b.slot(i)*len(l.LerpedSlices):][:len(l.LerpedSlices)]
}

func (b *Buffer) capacity() int { return len(b.samples) / b.width }

func (b *Buffer) dropOldest() { b.first, b.count = b.slot(1), b.count-1 }

// limit is the most samples that are kept: one a tick or, with jumps among the changes, two.
func (b *Buffer) limit(keep int) int { return (keep + restingSamples) * (1 + min(len(b.changes), 1)) }

// grow adds a sample with the values of the one before, if there is one.
func (b *Buffer) grow(at float64, l *layout.Layout, keep int) {
	if b.count >= b.limit(keep) {
		b.dropOldest()
	} else if b.count == b.capacity() {
		b.resize(min(b.count+max(keep, 1), b.limit(keep)), l)
	}
	b.count++
	s := b.sample(b.count - 1)
	if b.count > 1 {
		copy(s, b.sample(b.count-2))
		copy(b.slices(b.count-1, l), b.slices(b.count-2, l))
	}
	s[0] = at
}

func (b *Buffer) resize(size int, l *layout.Layout) {
	old := *b
	b.first, b.width = 0, 1+len(l.Lerped)
	b.samples, b.blobs = make([]float64, b.width*size), make([]string, len(l.LerpedSlices)*size)
	for i := range b.count {
		copy(b.sample(i), old.sample(i))
		copy(b.slices(i, l), old.slices(i, l))
	}
}

// Add records a row, and forgets what is more than keep ticks before it, beyond the lag.
func (b *Buffer) Add(r layout.Row, l *layout.Layout, a Arrival, keep int) {
	if b.samples == nil {
		b.resize(restingSamples, l)
	}
	first, last := b.count == 0, b.Newest()
	b.lag, b.lagSince = b.lagAt(a.View), a.View
	if !first {
		a.Lag = max(a.Lag, min(b.lagGoal-lagDecay*min(a.At-last, a.Span), a.Lag+a.Reserve))
	}
	b.lagGoal, b.movedAt = a.Lag, a.Frame
	if first {
		b.lag = b.lagGoal
	} else if a.View-b.lag >= last {
		b.lag = min(b.lagGoal, a.View-last) // it stands still on screen, and goes on from where it stands
	}
	for b.count > 2 && b.sample(1)[0] <= a.At-max(b.lag, b.lagGoal)-float64(keep) {
		b.dropOldest()
	}
	if !first {
		if a.At = max(a.At, last+minGap); a.Jump {
			a.Span = jumpGap
		}
		if start := a.At - a.Span; start > last {
			b.grow(start, l, keep) // it stood still until then
		}
	}
	b.grow(a.At, l, keep)
	b.amend(r, l)
	if b.count == b.limit(keep) { // after a rise in rate, the lag may reach back to what has been forgotten
		b.lag = min(b.lag, max(a.View-b.Oldest(), b.lagGoal))
	}
	if a.Change {
		b.addChange(r, l, a.At)
	}
}

// amend gives the newest sample a row's values. Its angles are unwrapped to turn
// the short way.
func (b *Buffer) amend(r layout.Row, l *layout.Layout) {
	s := b.sample(b.count - 1)
	for i, f := range l.Lerped {
		v := f.Number(r.Words[f.Slot])
		if f.IsAngle() && b.count > 1 {
			v += 2 * math.Pi * math.Round((s[1+i]-v)/(2*math.Pi))
		}
		s[1+i] = v
	}
	for i, f := range l.LerpedSlices {
		b.slices(b.count-1, l)[i] = r.Blobs[f.Slot]
	}
}

// addChange keeps a row, and drops those that no sample's time needs.
func (b *Buffer) addChange(r layout.Row, l *layout.Layout, at float64) {
	var row layout.Row
	for len(b.changes) > 1 && b.changes[1].at <= b.sample(0)[0] {
		row = b.changes[0].row
		b.changes = slices.Delete(b.changes, 0, 1)
	}
	if row.Words == nil {
		row = l.NewRows(1)
	}
	row.CopyFrom(r)
	b.changes = append(b.changes, change{at, row})
}

func (b *Buffer) lagAt(time float64) float64 {
	reach := lagSlew * max(time-b.lagSince, 0)
	return b.lag + max(min(b.lagGoal-b.lag, reach), -reach)
}

// Time returns the object's own time at a moment. A tick that has been through a
// time.Duration is made whole again, or it might be taken for the end of the one before.
func (b *Buffer) Time(m Moment) float64 {
	time := m.Time
	if !m.Exact {
		time -= b.lagAt(m.Time)
	}
	if stamp := math.Round(time/minGap) * minGap; math.Abs(time-stamp) < 1e-5 {
		return stamp
	}
	return time
}

// Shown returns the time that Show's values are true of. That is Time, unless it is
// before the first sample, or after the last while the next may be on its way: an
// object that is sent every interval ticks is not known to rest until one has passed.
func (b *Buffer) Shown(m Moment, interval float64) float64 {
	time := b.Time(m)
	if b.Empty() {
		return time
	}
	known := max(b.horizon(m), m.Time-max(b.lagGoal, interval-1))
	return max(min(time, known), b.Oldest())
}

// horizon returns the time at which the object stops: that of the newest sample, or
// later if it was moving when the frames ran out.
func (b *Buffer) horizon(m Moment) float64 {
	newest := b.Newest()
	if b.count < 2 || b.movedAt != m.Newest || newest-b.sample(b.count - 2)[0] < 0.5 {
		return newest
	}
	return newest + max(min(m.Time-float64(m.Newest), m.Beyond), 0)
}

// Show writes the fields' values at a moment into the struct at base, which holds
// what the row live says.
func (b *Buffer) Show(base layout.Ref, live layout.Row, l *layout.Layout, m Moment) {
	time := min(b.Time(m), b.horizon(m))
	b.showChange(base, live, l, time)
	i := b.count - 1
	for i > 1 && b.sample(i - 1)[0] > time {
		i--
	}
	from, to := b.sample(max(i-1, 0)), b.sample(i)
	part, span := 1.0, to[0]-from[0]
	if i > 0 {
		part = max(time-from[0], 0) / span
	}
	if span < minGap/2 {
		part = math.Floor(part)
	}
	for j, f := range l.Lerped {
		v := to[1+j]
		if part == 0 {
			v = from[1+j] // even if the next is not finite
		} else if part < 1 || part > 1 && f.IsFloat() { // an extrapolated integer could overflow
			v = from[1+j] + (v-from[1+j])*part
		}
		if f.IsAngle() {
			v = layout.WrapAngle(v)
		}
		f.SetNumber(base, v)
	}
	for j, f := range l.LerpedSlices {
		f.SetBetween(base, b.slices(max(i-1, 0), l)[j], b.slices(i, l)[j], part)
	}
}

func (b *Buffer) showChange(base layout.Ref, live layout.Row, l *layout.Layout, time float64) {
	i := len(b.changes) - 1
	if i < 0 {
		return
	}
	for i > 0 && b.changes[i].at > time {
		i--
	}
	if l.SameButMotion(b.changes[i].row, live) {
		return
	}
	for _, f := range l.Fields {
		if !f.Lerps() && f.Differs(b.changes[i].row, live) {
			_ = f.Load(base, b.changes[i].row) // it has been loaded once already
		}
	}
}

// Oldest returns the time of the oldest sample, which must exist.
func (b *Buffer) Oldest() float64 { return b.sample(0)[0] }

// Newest returns the time of the newest sample, or 0.
func (b *Buffer) Newest() float64 {
	if b.count == 0 {
		return 0
	}
	return b.sample(b.count - 1)[0]
}
