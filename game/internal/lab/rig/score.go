package rig

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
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

// A scorer is the part of a client that keeps its Score.
type scorer struct {
	errors   Spread
	delay    float64  // the sum, in ticks
	ahead    []Sample // predictions, until the server has got there too
	since    rules.Tick
	down, up simnet.Traffic // at since
}

// ResetScore forgets the samples and traffic so far, as after a warm-up.
func (c *Client) ResetScore() {
	c.scorer = scorer{since: c.rig.steps, down: c.Path.Down(), up: c.Path.Up()}
}

// Score returns the player's error, delay and bandwidth.
func (c *Client) Score() Score {
	kbps := func(now, before simnet.Traffic) float64 {
		return float64(now.Bytes-before.Bytes) * 8 / 1000 / rules.Duration(max(c.rig.steps-c.since, 1)).Seconds()
	}
	return Score{
		Samples:  c.errors.count,
		Median:   c.errors.Quantile(0.5),
		P99:      c.errors.Quantile(0.99),
		Max:      c.errors.largest,
		Delay:    time.Duration(c.delay / float64(max(c.errors.count, 1)) / rules.TickRate * float64(time.Second)),
		DownKbps: kbps(c.Path.Down(), c.down),
		UpKbps:   kbps(c.Path.Up(), c.up),
	}
}

// scoreFrame scores every body of the frame that has just been drawn.
func (c *Client) scoreFrame(f *player.Frame) {
	now := c.rig.server.Tick
	for _, body := range f.Bodies {
		// The server is not the truth about a ball that a player simulates.
		if body.OwnerSimulated && body.Owner != netsync.Nobody {
			continue
		}
		if sample := (Sample{Tick: now, Body: body}); !c.score(sample) && body.At < float64(now+historyTicks) {
			c.ahead = append(c.ahead, sample)
		}
	}
}

// scorePredictions scores the samples that the server has caught up with.
func (c *Client) scorePredictions() { c.ahead = slices.DeleteFunc(c.ahead, c.score) }

// score reports whether it is done with the sample. A body that the server does
// not have at that age has nothing to be compared with.
func (c *Client) score(sample Sample) bool {
	if sample.Body.At > float64(c.rig.server.Tick) {
		return false
	}
	var ok bool
	if sample.Truth, ok = c.rig.Truth(sample.Body.ID, sample.Body.At); ok {
		sample.Error = sample.Body.Pose.Pos().Sub(sample.Truth.Pos()).Len()
		c.errors.Add(sample.Error)
		c.Gauge.add(c.rig.server.Tick, sample)
		c.delay += float64(sample.Tick) - sample.Body.At
		if c.OnSample != nil {
			c.OnSample(sample)
		}
	}
	return true
}
