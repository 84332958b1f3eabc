package player

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

const (
	// remembered is how many ticks of a body's past netsync can be relied on for.
	remembered = rules.TickRate / 2
	// maxUnscored is how many ticks a pose may wait for the server's before the
	// error counts as unknown.
	maxUnscored = 1.5 * rules.TickRate
)

// A scorer measures the error of what is drawn. A pose that is ahead of the
// snapshots waits until the server has said where the body was at that age, and
// meanwhile its body keeps the error that it last had.
type scorer struct {
	now     float64 // local ticks
	waiting []drawnPose
	errors  map[rules.ID]float64 // NaN if the last pose could not be scored
}

type drawnPose struct {
	id       rules.ID
	at, when float64
	pos      rules.Vec
}

func (s *scorer) score(f *Frame, r *room) {
	s.now += r.step
	for i := range f.Bodies {
		// An owned ball is where its owner says, so it has no error.
		if b := &f.Bodies[i]; ownedBall(b) {
			s.errors[b.ID] = 0
		} else {
			s.waiting = append(s.waiting, drawnPose{b.ID, b.At, s.now, b.Pose.Pos()})
		}
	}
	f.ErrorAge = 0
	s.waiting = slices.DeleteFunc(s.waiting, func(d drawnPose) bool {
		if d.at > r.known && s.now-d.when < maxUnscored {
			f.ErrorAge = max(f.ErrorAge, duration(s.now-d.when))
			return false
		}
		s.errors[d.id] = math.NaN()
		_, interval := r.coarseness(d.id) // a cap may withhold the pose of that tick
		if truth, ok := r.pose(d.id, d.at); ok && d.at <= r.known && d.at > r.known-remembered && interval == 1 {
			s.errors[d.id] = d.pos.Sub(truth.Pos()).Len()
		}
		return true
	})

	var worst, sum, count float64
	for i := range f.Bodies {
		if miss, scored := s.errors[f.Bodies[i].ID]; scored {
			worst, sum, count = max(worst, miss), sum+miss, count+1
		}
	}
	f.ErrorPx, f.MeanErrorPx = worst, sum/max(count, 1)
	if f.ErrorUnknown = math.IsNaN(worst) || count == 0 && len(f.Bodies) > 0; f.ErrorUnknown {
		f.ErrorPx, f.MeanErrorPx = 0, 0
	}
	if len(s.errors) > 2*len(f.Bodies) {
		maps.DeleteFunc(s.errors, func(id rules.ID, _ float64) bool { return f.Body(id) == nil })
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
