package player

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// maxUnscored bounds the poses that wait for the server during a stall.
const maxUnscored = 1 << 15

// A scorer measures the error of what is drawn. A pose that is ahead of the
// snapshots waits until the server has said where the body was at that age.
type scorer struct {
	waiting []drawnPose
}

type drawnPose struct {
	id  rules.ID
	at  float64
	pos rules.Vec
}

func (s *scorer) score(f *Frame, r *room) {
	for i := range f.Bodies {
		// An owned ball is where its owner says, so it has no error.
		if b := &f.Bodies[i]; !b.Pending && !ownedBall(b) && len(s.waiting) < maxUnscored {
			s.waiting = append(s.waiting, drawnPose{b.ID, b.At, b.Pose.Pos()})
		}
	}
	var worst, sum, count float64
	waiting := s.waiting[:0]
	for _, d := range s.waiting {
		if d.at > r.known {
			waiting = append(waiting, d)
		} else if truth, ok := r.pose(d.id, d.at); ok && d.at > r.known-remembered {
			miss := d.pos.Sub(truth.Pos()).Len()
			worst, sum, count = max(worst, miss), sum+miss, count+1
		}
	}
	s.waiting = waiting
	if count > 0 || len(waiting) == 0 {
		f.ErrorPx, f.MeanErrorPx = worst, sum/max(count, 1)
	}
}

func ownedBall(b *rules.Body) bool { return b.OwnerSimulated && b.Owner != netsync.Nobody }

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
