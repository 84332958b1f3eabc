package interp

import (
	"time"

	"github.com/boxfall/boxfall/netsync/internal/clock"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

const (
	// SlowestWriter is the longest gap between an owner's writes that is taken for
	// motion and not for a pause, unless the owner has said that it writes less often.
	SlowestWriter = 50 * time.Millisecond
	// relayJitter is the most that an owner's object is held back in case its next write
	// is as late as a recent one. Anything later was a stall, and is not waited for again.
	relayJitter = 200 * time.Millisecond
)

// A Delivery is how a row reached a node.
type Delivery struct {
	ID       uint64 // of its object
	TickRate int
	Tick     int64   // of the frame
	Interval int64   // that a bandwidth cap has set
	Quiet    int64   // the last tick on which the row before is known to have held
	View     float64 // the tick on show
	Keep     time.Duration
	Whole    bool // teleports and fields without lerp are kept too
	Moved    bool // the row is known to differ in its moving words, and in no others
}

// Record works out when a row was true, and adds it if it differs from the one before.
func (b *Buffer) Record(r, before layout.Row, l *layout.Layout, d Delivery) {
	h, was := l.Header(r), l.Header(before)
	a := Arrival{Frame: d.Tick, At: float64(d.Tick), View: d.View, Jump: h[layout.HeadTeleports] != was[layout.HeadTeleports]}
	if a.Jump && !d.Whole {
		b.Reset()
	}
	moved := d.Moved || b.Empty() && len(l.Lerped)+len(l.LerpedSlices) > 0
	a.Change = b.Empty() && d.Whole
	for i := 0; i < len(l.Fields) && !d.Moved; i++ {
		if f := l.Fields[i]; f.Lerps() {
			moved = moved || f.Differs(r, before)
		} else if d.Whole {
			a.Change = a.Change || f.Differs(r, before)
		}
	}
	if !moved && !a.Change {
		return
	}
	rate := min(h[layout.HeadInterval], layout.MaxInterval)
	// The state before this one may have been sent in any frame that was skipped.
	interval, skipped := float64(max(d.Interval, rate)), float64(max(d.Tick-d.Quiet-1, 0))
	a.Span, a.Lag = interval+skipped, interval-1
	switch stamp := h[layout.HeadStamp]; {
	case stamp == 0 && rate > 1 && !b.Empty():
		// It was published on its last turn, even if that frame was lost.
		a.At -= float64((d.Tick + int64(d.ID%layout.MaxInterval)) % rate)
		if rate != was[layout.HeadInterval] { // or when its rate was set
			a.At = max(a.At, float64(min(d.Quiet+1, d.Tick)))
		}
		if a.At == b.Newest() && !a.Change && !a.Jump {
			b.amend(r, l) // the same turn again, which a cap has rounded otherwise
			return
		}
	case stamp != 0 && stamp != was[layout.HeadStamp]:
		// An owner writes when it draws, so its interval is only the least that it takes.
		slowest := SlowestWrite(rate, d.TickRate)
		a.At = max(min(float64(stamp)/layout.StampsPerTick, a.At+2), a.At-clock.MaxDelay*float64(d.TickRate))
		a.Span, a.Reserve = max(interval, slowest)+skipped, ticks(relayJitter, d.TickRate)
		a.Lag = float64(d.Tick) - a.At + max(interval, min(a.At-b.Newest(), slowest))
		b.RelayDelay = max(float64(d.Tick)-a.At, 0)
	case stamp == 0:
		b.RelayDelay = 0
	case !a.Change && !b.Empty():
		b.amend(r, l) // the same write again, which a cap has rounded otherwise
		return
	}
	b.Add(r, l, a, int(ticks(d.Keep, d.TickRate)))
}

// SlowestWrite returns the longest gap between stamped rows that is taken for motion.
func SlowestWrite(interval int64, tickRate int) float64 {
	return max(ticks(SlowestWriter, tickRate), 1.5*float64(interval))
}

func ticks(d time.Duration, tickRate int) float64 { return d.Seconds() * float64(tickRate) }
