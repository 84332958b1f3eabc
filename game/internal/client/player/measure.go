package player

import (
	"iter"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/meter"
)

// remembered is how many ticks of the server's poses a player keeps.
const remembered = rules.TickRate

func ticks(d time.Duration) float64 { return d.Seconds() * rules.TickRate }

// confirm takes one of the server's ticks.
func (p *Player) confirm(f *rules.Frame) {
	p.confirmed.Fill(f)
	if p.config.OnSnapshot != nil {
		p.confirmed.FillHands(p.net)
		p.config.OnSnapshot(&p.confirmed)
	}
	for i := range f.Bodies {
		if b := &f.Bodies[i]; b.Stale() && !b.Data.Part.Block {
			p.confirmed.Body(b.ID).Pose = meter.Withheld
		}
	}
	p.truth.Add(f.Tick, Places(p.confirmed.Bodies))
}

// score gives the frame its ghosts, and the error of the last one that can be scored.
func (p *Player) score() {
	f, now, view := &p.frame, rules.Ticks(p.net.Clock()), ticks(p.net.ViewClock())
	if f.Stats.Resting {
		p.truth.Rest(rules.Tick(view))
	}
	known := float64(p.truth.Newest())
	p.meter.Drew(now, f.Bodies)
	p.meter.Score(now, known)
	last := p.meter.Last
	f.ErrorPx, f.MeanErrorPx, f.ErrorAge, f.ErrorUnknown = 0, 0, 0, !last.Known
	if last.Known {
		f.ErrorPx, f.MeanErrorPx, f.ErrorAge = last.Largest, last.Mean, rules.Duration(max(now-last.Tick, 0))
	}

	// With sync off a ghost has its body's age, as nearly as is known, so that only
	// desync parts the two.
	f.Ghosts = f.Ghosts[:0]
	for i, ghost := range f.Bodies {
		if ghost.At = min(ghost.At, known); f.Shown[i].Predicted {
			ghost.At = min(ghost.At, view)
		}
		if pose, exists := p.truth.Pose(ghost.ID, ghost.At); exists && !math.IsNaN(pose.X) {
			ghost.Pose = pose
			f.Ghosts = append(f.Ghosts, ghost)
		}
	}
}

func (p *Player) fillStats() {
	s, own := &p.frame.Stats, p.client.Stats()
	s.Delay, s.Buffered, s.Stalled = own.Delay, own.Buffered, own.Stalled
	s.Steps, s.Desyncs = own.Steps, own.Desyncs
	p.traffic.fill(s, p.now, p.net)
	s.Resting = s.Resting && !own.Exact // inputs are sent whether or not anything moves
}

// rateWindow is the time over which rates are taken. It is that between the
// heartbeats of a room at rest.
const rateWindow = 250 * time.Millisecond

// traffic turns a client's counters into Stats.
type traffic struct {
	earlier int64  // the frames of connections that have ended
	marks   []mark // back to just before rateWindow ago
}

type mark struct {
	at    time.Time
	tick  rules.Tick
	bytes int64
}

func (t *traffic) fill(s *Stats, now time.Time, client *netsync.Client) {
	c := client.Stats()
	s.RTT, s.Lead, s.Resting = c.RTT, c.Lead, c.Resting
	s.Frames = t.earlier + c.Frames
	if c.Frames == 0 || len(t.marks) > 0 && !now.After(t.marks[len(t.marks)-1].at) {
		return
	}

	tick := client.Tick()
	if c.Resting {
		tick = max(tick, rules.Ticks(client.Clock()-c.RTT/2)) // it ticks on, with nothing to say
	}
	t.marks = append(t.marks, mark{now, tick, c.BytesReceived})
	for len(t.marks) > 2 && now.Sub(t.marks[1].at) >= rateWindow {
		t.marks = t.marks[1:]
	}
	if first := t.marks[0]; now.After(first.at) {
		span := now.Sub(first.at)
		s.BytesPerTick = float64(c.BytesReceived-first.bytes) / ticks(span)
		s.TickRate = float64(max(tick-first.tick, 0)) / span.Seconds()
	}
}

// Places returns bodies as a meter sees them.
func Places(bodies []rules.Body) iter.Seq[meter.Place] { return meter.Places(bodies, place) }

func place(b *rules.Body) meter.Place { return meter.Place{ID: b.ID, Pose: b.Pose, At: b.At} }

// NewMeter returns a meter of the error from a truth.
func NewMeter(truth *meter.History) meter.Meter[rules.Body] {
	return meter.Meter[rules.Body]{Truth: truth.Pose, Patience: 1.5 * rules.TickRate, Place: func(b *rules.Body) meter.Place {
		if b.OwnerSimulated && b.Owner != netsync.Nobody {
			return meter.Place{} // an owned ball is where its owner says
		}
		return place(b)
	}}
}
