package rig

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Sample is one body in one drawn frame, beside the truth.
type Sample = meter.Sample[rules.Body]

// A Score sums up what a player has drawn since joining, or since ResetScore.
type Score struct {
	Samples          int
	Median, P99, Max float64       // of the error, in pixels
	Delay            time.Duration // the mean; a predicted body counts as negative
	DownKbps, UpKbps float64       // with WebSocket framing
}

// Errors sum up any number of samples. The zero value has none.
type Errors struct {
	Spread
	behind float64 // the sum of their delays, in ticks
}

// Note counts a sample.
func (e *Errors) Note(s Sample) {
	e.Add(s.Error)
	e.behind += float64(s.Tick) - s.Body.At
}

// Delay returns how far behind the server the mean body was drawn.
func (e *Errors) Delay() time.Duration {
	return time.Duration(e.behind / float64(max(e.count, 1)) / rules.TickRate * float64(time.Second))
}

// A scorer is the part of a client that keeps its Score.
type scorer struct {
	errors   Errors
	meter    meter.Meter[rules.Body]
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
		Delay:    c.errors.Delay(),
		DownKbps: kbps(c.Path.Down(), c.down),
		UpKbps:   kbps(c.Path.Up(), c.up),
	}
}

// score scores the drawn bodies that the server has caught up with.
func (c *Client) score() {
	c.meter.Score(c.rig.server.Tick, float64(c.rig.server.Tick))
}

func (c *Client) count(s Sample) {
	c.errors.Note(s)
	if c.OnSample != nil {
		c.OnSample(s)
	}
}
