// Package shot takes a client's frames together with their own figures.
//
// A predicted frame shows a moment that the server has yet to reach, so its
// error is not known when it is drawn. A live window can only show that of an
// older frame. A recording can wait: a [Camera] runs the game on until the
// server has caught up, and only then hands the frame over.
package shot

import (
	"cmp"
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
)

// A Game is a server and one client, on virtual time.
type Game interface {
	// Step runs a tick.
	Step() error
	// Tick returns the last tick that was run. The game's first is 0.
	Tick() rules.Tick
	Server() *rules.Snapshot
	Frame() *player.Frame
}

// A Shot is one tick of a game.
type Shot struct {
	Server rules.Snapshot
	// Frame is what the client drew. Its errors are those of this very picture,
	// and its Ghosts are the server's bodies at the age of the drawn ones.
	Frame player.Frame
	// Delay is how far the picture is behind the server. A prediction's is negative.
	Delay time.Duration
	// Timeline is for Camera.OnTake to set.
	Timeline instrument.Timeline

	newest  float64 // the latest moment that a drawn body stands for
	samples []rig.Sample
}

// maxWait bounds the wait for a moment that a damaged file puts far ahead.
const maxWait = 4 * rules.TickRate

// A Camera takes shots of a game. Pass every sample of the client's to Add.
type Camera struct {
	// OnTake, if set, sees each shot on its own tick, before it is complete.
	OnTake func(*Shot)

	game    Game
	when    func(n int) rules.Tick
	taken   int
	waiting []*Shot
	fresh   []rig.Sample // of the step that is running
	last    *Shot        // handed out, and then reused
	spare   []*Shot
}

// NewCamera returns a camera whose nth shot is of the tick when(n), which must
// not fall as n rises.
func NewCamera(game Game, when func(n int) rules.Tick) *Camera {
	return &Camera{game: game, when: when}
}

// Add notes a body that has been scored.
func (c *Camera) Add(sample rig.Sample) {
	if sample.Tick == c.game.Server().Tick {
		c.fresh = append(c.fresh, sample)
		return
	}
	for _, s := range c.waiting {
		if s.Server.Tick == sample.Tick {
			s.samples = append(s.samples, sample)
		}
	}
}

// Next runs the game until the next shot is complete. It is valid until the next call.
func (c *Camera) Next(ctx context.Context) (*Shot, error) {
	if c.last != nil {
		c.spare = append(c.spare, c.last)
	}
	for len(c.waiting) == 0 || !c.complete(c.waiting[0]) {
		c.fresh = c.fresh[:0]
		if err := cmp.Or(ctx.Err(), c.game.Step()); err != nil {
			return nil, err
		}
		for ; c.when(c.taken) <= c.game.Tick(); c.taken++ {
			c.take()
		}
	}
	c.last, c.waiting = c.waiting[0], c.waiting[1:]
	c.last.measure()
	return c.last, nil
}

func (c *Camera) complete(s *Shot) bool {
	now := c.game.Server().Tick
	return float64(now) >= s.newest || now < s.Server.Tick || now > s.Server.Tick+maxWait
}

func (c *Camera) take() {
	s := new(Shot)
	if n := len(c.spare) - 1; n >= 0 {
		s, c.spare = c.spare[n], c.spare[:n]
	}
	s.Server.CopyFrom(c.game.Server())
	CopyFrame(&s.Frame, c.game.Frame())
	s.samples = append(s.samples[:0], c.fresh...)
	s.newest = 0
	for i := range s.Frame.Bodies {
		s.newest = max(s.newest, s.Frame.Bodies[i].At)
	}
	if c.OnTake != nil {
		c.OnTake(s)
	}
	c.waiting = append(c.waiting, s)
}

func (s *Shot) measure() {
	f := &s.Frame
	f.Ghosts, f.ErrorPx, f.ErrorAge = f.Ghosts[:0], 0, 0
	f.ErrorUnknown = len(s.samples) == 0 && len(f.Bodies) > 0
	var sum, ticks float64
	for _, sample := range s.samples {
		ghost := sample.Body
		ghost.Pose = sample.Truth
		f.Ghosts = append(f.Ghosts, ghost)
		f.ErrorPx = max(f.ErrorPx, sample.Error)
		sum += sample.Error
		ticks += float64(sample.Tick) - sample.Body.At
	}
	count := float64(max(len(s.samples), 1))
	f.MeanErrorPx = sum / count
	s.Delay = time.Duration(ticks / count / rules.TickRate * float64(time.Second))
}

// CopyFrame makes to a copy of from that shares no memory with it.
func CopyFrame(to, from *player.Frame) {
	to.CopyFrom(&from.Snapshot)
	to.Shown = append(to.Shown[:0], from.Shown...)
	to.Ghosts = append(to.Ghosts[:0], from.Ghosts...)
	to.Effects = append(to.Effects[:0], from.Effects...)
	to.Notices = append(to.Notices[:0], from.Notices...)
	next := *from
	next.Snapshot, next.Shown, next.Ghosts, next.Effects, next.Notices = to.Snapshot, to.Shown, to.Ghosts, to.Effects, to.Notices
	*to = next
}
