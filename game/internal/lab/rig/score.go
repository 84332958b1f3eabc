package rig

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Sample is one body in one drawn frame, beside the truth.
type Sample struct {
	Tick  rules.Tick // the server's, when the frame was drawn
	Body  rules.Body // as drawn
	Truth rules.Pose // the server's at Body.At
	Error float64    // the distance between the two
}

// A Score sums up what a player has drawn since joining, or since ResetScore.
type Score struct {
	Samples          int
	Median, P99, Max float64       // of the error, in pixels
	Delay            time.Duration // the mean; a predicted body counts as negative
	DownKbps, UpKbps float64       // with WebSocket framing
}

// A scorer is the part of a seat that keeps its Score.
type scorer struct {
	errors   Spread
	delay    float64  // the sum, in ticks
	ahead    []Sample // predictions, until the server has got there too
	since    rules.Tick
	down, up simnet.Traffic // at since
}

// ResetScore forgets the samples and traffic so far, as after a warm-up.
func (s *Seat) ResetScore() {
	s.scorer = scorer{since: s.rig.steps, down: s.Path.Down(), up: s.Path.Up()}
}

// Score returns the player's error, delay and bandwidth.
func (s *Seat) Score() Score {
	kbps := func(now, before simnet.Traffic) float64 {
		return float64(now.Bytes-before.Bytes) * 8 / 1000 / rules.Duration(max(s.rig.steps-s.since, 1)).Seconds()
	}
	return Score{
		Samples:  s.errors.count,
		Median:   s.errors.Quantile(0.5),
		P99:      s.errors.Quantile(0.99),
		Max:      s.errors.largest,
		Delay:    time.Duration(s.delay / float64(max(s.errors.count, 1)) / rules.TickRate * float64(time.Second)),
		DownKbps: kbps(s.Path.Down(), s.down),
		UpKbps:   kbps(s.Path.Up(), s.up),
	}
}

// scoreFrame scores every body of the frame that has just been drawn.
func (s *Seat) scoreFrame() {
	now := s.rig.server.Tick
	for _, body := range s.Player.Frame().Bodies {
		// The server is not the truth about a box that it has yet to hear of,
		// or about a ball that a player simulates.
		if body.Pending || body.Kind == rules.KindBall && body.Owner != netsync.Nobody {
			continue
		}
		if sample := (Sample{Tick: now, Body: body}); !s.score(sample) && body.At < float64(now+historyTicks) {
			s.ahead = append(s.ahead, sample)
		}
	}
}

// scorePredictions scores the samples that the server has caught up with.
func (s *Seat) scorePredictions() { s.ahead = slices.DeleteFunc(s.ahead, s.score) }

// score reports whether it is done with the sample. A body that the server does
// not have at that age has nothing to be compared with.
func (s *Seat) score(sample Sample) bool {
	if sample.Body.At > float64(s.rig.server.Tick) {
		return false
	}
	var ok bool
	if sample.Truth, ok = s.rig.Truth(sample.Body.ID, sample.Body.At); ok {
		sample.Error = sample.Body.Pose.Pos().Sub(sample.Truth.Pos()).Len()
		s.errors.Add(sample.Error)
		s.delay += float64(sample.Tick) - sample.Body.At
		if s.OnSample != nil {
			s.OnSample(sample)
		}
	}
	return true
}
