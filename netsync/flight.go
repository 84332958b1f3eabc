package netsync

import (
	"time"

	"github.com/boxfall/boxfall/netsync/internal/delta"
)

// A flight is the frames that a client has yet to acknowledge.
type flight struct {
	frames []sentFrame // a ring
	first  int
	count  int
	// oldest is when the first was sent. It is asked for on every tick, and
	// reading it from the ring would miss the cache once for each client.
	oldest time.Time

	roundTrip time.Duration
	untold    bool // the client has not been sent that measurement
	toldAt    time.Time
}

type sentFrame struct {
	delta.Snapshot // with sections only if it may yet become the baseline
	at             time.Time
	total          int64 // bytes sent up to and including it
}

// maxFlight is how far behind a client may fall before its frames are skipped.
// Socket buffers hide a stalled reader for minutes, so only this tells.
const maxFlight = time.Second

func (f *flight) frame(i int) *sentFrame { return &f.frames[(f.first+i)%len(f.frames)] }

func (f *flight) behind(now time.Time) bool {
	return f.count > 0 && (now.Sub(f.oldest) > maxFlight || f.count == len(f.frames))
}

func (f *flight) add(s *delta.Snapshot, reliable bool, now time.Time, total int64, tickRate int) {
	if f.frames == nil {
		f.frames = make([]sentFrame, 2*tickRate+8)
	}
	if f.count == len(f.frames) {
		return // only reliable frames are sent now, and they need no record
	}
	f.count++
	if f.count == 1 {
		f.oldest = now
	}
	frame := f.frame(f.count - 1)
	frame.Tick, frame.at, frame.total = s.Tick, now, total
	if !reliable {
		frame.CopyFrom(s)
	}
}

func (f *flight) drop() {
	f.frame(0).Clear()
	f.first, f.count = (f.first+1)%len(f.frames), f.count-1
	f.oldest = f.frame(0).at
}

func (f *flight) clear() {
	for f.count > 0 {
		f.drop()
	}
}

// news returns a round trip to tell the client, a few times a second.
func (f *flight) news(now time.Time) (time.Duration, bool) {
	if !f.untold || now.Sub(f.toldAt) < heartbeat/2 {
		return 0, false
	}
	f.untold, f.toldAt = false, now
	return f.roundTrip, true
}

// acknowledge notes that the client has the frame of a tick, and held it for a
// while before saying so. On a link that loses frames it also says how many
// bytes have arrived.
func (c *connection) acknowledge(tick int64, held time.Duration, arrived int64, now time.Time) {
	f := &c.flight
	for ; f.count > 0 && f.frame(0).Tick <= tick; f.drop() {
		frame := f.frame(0)
		if frame.Tick != tick {
			continue
		}
		if tick > c.base.Tick {
			c.base.CopyFrom(&frame.Snapshot)
		}
		f.roundTrip, f.untold = max(now.Sub(frame.at)-held, 0), true
		if c.link.Ordered() {
			arrived = frame.total
		}
		c.budget.Delivered(frame.total, arrived, f.roundTrip, now)
	}
}
