package player

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/meter"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// remembered is how many ticks of a body's past netsync can be relied on for.
const remembered = rules.TickRate / 2

// truth is what the player's meter compares with: the poses that were sent.
func (r *room) truth(id rules.ID, at float64) (rules.Pose, bool) {
	pose, exists := r.pose(id, at)
	if _, interval := r.coarseness(id); interval > 1 || at <= r.known-remembered {
		pose = meter.Withheld
	}
	return pose, exists
}

// score gives the frame the error of the last one that can be scored.
func (p *Player) score() {
	f, now := &p.frame, rules.Tick(p.room.clock)
	p.meter.Drew(now, f.Bodies)
	p.meter.Score(now, p.room.known)
	last := p.meter.Last
	f.ErrorPx, f.MeanErrorPx, f.ErrorAge, f.ErrorUnknown = 0, 0, 0, !last.Known
	if last.Known {
		f.ErrorPx, f.MeanErrorPx, f.ErrorAge = last.Largest, last.Mean, rules.Duration(max(now-last.Tick, 0))
	}
}

// rateWindow is the time over which rates are taken. It is that between the
// heartbeats of a room at rest.
const rateWindow = 250 * time.Millisecond

// traffic turns a client's counters into Stats.
type traffic struct {
	earlier netsync.ClientStats // the totals of connections that have ended
	marks   []mark              // back to just before rateWindow ago
}

type mark struct {
	at    time.Time
	tick  rules.Tick
	bytes int64
}

// retire keeps the totals of a connection that has ended.
func (t *traffic) retire(s netsync.ClientStats) {
	t.earlier.Frames += s.Frames
	t.earlier.BytesReceived += s.BytesReceived
	t.earlier.BytesSent += s.BytesSent
	t.marks = nil
}

func (t *traffic) fill(s *Stats, now time.Time, client *netsync.Client) {
	c := client.Stats()
	s.RTT, s.Delay, s.Buffered, s.Stalled, s.Resting = c.RTT, c.Delay, c.Buffered, c.Stalled, c.Resting
	s.Frames = t.earlier.Frames + c.Frames
	s.BytesReceived = t.earlier.BytesReceived + c.BytesReceived
	s.BytesSent = t.earlier.BytesSent + c.BytesSent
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
