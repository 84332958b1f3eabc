// Package feel measures what playing is like under lag: how soon a held body
// answers, how far anything jumps, and whether bodies pass through each other.
// It sees what is drawn and what the server had, and asks a mode nothing.
package feel

import (
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/meter"
)

const (
	// noticeable is the least movement, in pixels, that counts as an answer.
	noticeable = 1
	// onPath is how near a body must be to the server's, at the same age.
	onPath = 2
	// flying is the least speed, in pixels a frame, at which a pause would show.
	flying = 6
	// watchedFor is how many ticks a body is followed after it is let go.
	watchedFor = 1.5 * rules.TickRate
)

// Figures are the worst that a Meter has seen.
type Figures struct {
	// Response is from the frame in which the hand first moves a body that was
	// at rest to the frame in which the body moves, or is let go unmoved. It
	// means nothing unless Responses, which has every one, has any.
	Response  time.Duration
	Responses []time.Duration
	// Correction is how far a body moved in a frame, in pixels, beyond its own
	// motion: further, sideways or back. Its own motion is the server's body's,
	// at the same age.
	Correction float64
	// Sink is how deep a body that the player has held was drawn in the level.
	Sink float64
	// Overlap is how deep the body in the hand was drawn in another.
	Overlap float64
	// Rejoin is from letting go of a body until it keeps to the server's path.
	// One that never does gives the second and a half for which it is watched.
	Rejoin time.Duration
	// Slowing is the share of its own motion that such a body lost in a frame.
	// 1 is a pause.
	Slowing float64
	// Glide is from losing a body that the hand still wants until it is drawn
	// within half a box of the server's.
	Glide time.Duration
	// Frozen is as in Flaws.
	Frozen Share
}

// Add merges in the figures of another meter.
func (f *Figures) Add(g Figures) {
	f.Response, f.Rejoin, f.Glide = max(f.Response, g.Response), max(f.Rejoin, g.Rejoin), max(f.Glide, g.Glide)
	f.Correction, f.Slowing = max(f.Correction, g.Correction), max(f.Slowing, g.Slowing)
	f.Sink, f.Overlap = max(f.Sink, g.Sink), max(f.Overlap, g.Overlap)
	f.Responses = append(f.Responses, g.Responses...)
	f.Frozen.Add(g.Frozen)
}

// A Meter measures one player.
type Meter struct {
	Figures
	// Trail has, for each frame, the distance from the pointer to the point by
	// which a body is held, or 0.
	Trail []float64

	rig     *rig.Rig
	level   rules.Level
	input   player.Input
	last    rules.Snapshot // the frame before
	tick    rules.Tick     // the server's, at that frame
	held    rules.ID
	press   press
	handled map[rules.ID]bool
	thrown  map[rules.ID]span
	lost    map[rules.ID]rules.Tick // when, until it is back
	freeze  meter.Freeze
	moves   []move // until the server has got there too
}

// A move is how a body was drawn to move from one frame to the next.
type move struct {
	id       rules.ID
	from, to float64 // the ages that it would have at the true speed of time
	by       rules.Vec
	thrown   bool
}

// A press is the start of a hold.
type press struct {
	anchor, pointer, pos rules.Vec
	waiting              bool       // the body was at rest, and has yet to move
	moved                rules.Tick // when the hand did
	index                int        // in Responses, from then on
}

// A span is the time from letting go of a body until somebody takes it again.
type span struct{ from, to rules.Tick }

// Watch starts to measure a client. It wraps the client's callbacks, so set them first.
func Watch(r *rig.Rig, c *rig.Client) *Meter {
	m := &Meter{rig: r, handled: map[rules.ID]bool{}, thrown: map[rules.ID]span{}, lost: map[rules.ID]rules.Tick{}, tick: r.Server().Tick}
	inner := c.ClientConfig
	if inner.Input != nil {
		c.Input = func(now time.Time, f *player.Frame) player.Input {
			m.input = inner.Input(now, f)
			return m.input
		}
	}
	c.OnFrame = func(f *player.Frame) {
		if m.frame(f); inner.OnFrame != nil {
			inner.OnFrame(f)
		}
	}
	c.OnSample = func(sample rig.Sample) {
		if m.sample(sample); inner.OnSample != nil {
			inner.OnSample(sample)
		}
	}
	return m
}

func (m *Meter) frame(f *player.Frame) {
	now := m.rig.Server().Tick
	if f.Room != m.last.Room {
		m.level = f.Room.Level()
	}
	m.watchHand(f, now)
	for i := range f.Bodies {
		b := &f.Bodies[i]
		// The server only passes on a ball that a player simulates.
		if was := m.last.Body(b.ID); was != nil && (!b.OwnerSimulated || b.Owner == 0) {
			s := m.thrown[b.ID]
			m.moves = append(m.moves, move{
				b.ID, was.At, was.At + float64(now-m.tick), b.Pose.Pos().Sub(was.Pose.Pos()), now < min(s.to, s.from+rules.TickRate/2),
			})
		}
		if m.handled[b.ID] && !b.Pinned {
			m.Sink = max(m.Sink, m.level.Overlap(b, f.Blocks).Len())
		}
	}
	m.Frozen.watch(&m.freeze, f.Bodies)
	m.moves = slices.DeleteFunc(m.moves, m.judge)
	m.last.CopyFrom(&f.Snapshot)
	m.tick = now
}

func (m *Meter) watchHand(f *player.Frame, now rules.Tick) {
	pointer := m.level.Arena.Clamp(m.input.Pointer)
	if f.Held != m.held && m.held != 0 {
		if m.input.Grab {
			m.lost[m.held] = now
		} else {
			m.thrown[m.held] = span{now, now + watchedFor}
		}
	}
	for id, s := range m.thrown {
		if grip := m.rig.Server().Grip(id); id == f.Held || grip != nil && grip.Player != f.Me {
			m.thrown[id] = span{s.from, min(s.to, now)}
		}
	}
	b, was := f.Body(f.Held), m.last.Body(f.Held)
	if b == nil || was == nil {
		m.held, m.Trail = 0, append(m.Trail, 0)
		return
	}
	if f.Held != m.held {
		m.held, m.handled[b.ID] = b.ID, true
		m.press = press{anchor: was.Pose.ToLocal(pointer), pointer: pointer, pos: was.Pose.Pos(), waiting: m.atRest(was)}
	}
	if p := &m.press; p.waiting {
		if p.moved == 0 && pointer.Sub(p.pointer).Len() >= noticeable {
			p.moved, p.index = now, len(m.Responses)
			m.Responses = append(m.Responses, 0)
		}
		if p.waiting = b.Pose.Pos().Sub(p.pos).Len() < noticeable; p.moved != 0 {
			m.Responses[p.index] = rules.Duration(now - p.moved)
			m.Response = max(m.Response, m.Responses[p.index])
		}
	}
	m.Trail = append(m.Trail, b.Pose.ToWorld(m.press.anchor).Sub(pointer).Len())
	for i := range f.Bodies {
		if other := &f.Bodies[i]; other != b {
			m.Overlap = max(m.Overlap, b.OverlapWith(other).Len())
		}
	}
}

// atRest reports whether the server has a body still and free.
func (m *Meter) atRest(b *rules.Body) bool {
	truth := m.rig.Server().Body(b.ID)
	return truth != nil && truth.Owner == 0 && truth.Motion.Velocity.Len() < 5
}

// judge compares a move with the server's, and reports whether it is done with it.
func (m *Meter) judge(drawn move) bool {
	if drawn.to > float64(m.rig.Server().Tick) {
		return false
	}
	from, ok := m.rig.Truth(drawn.id, drawn.from)
	to, also := m.rig.Truth(drawn.id, drawn.to)
	if !ok || !also {
		return true
	}
	own, share := to.Pos().Sub(from.Pos()), 0.0 // of its own motion that it made
	if length := own.Len(); length > 0 {
		share = min(max((drawn.by.X*own.X+drawn.by.Y*own.Y)/(length*length), 0), 1)
	}
	m.Correction = max(m.Correction, drawn.by.Sub(own.Scale(share)).Len())
	if drawn.thrown && own.Len() >= flying {
		m.Slowing = max(m.Slowing, 1-share)
	}
	return true
}

func (m *Meter) sample(s rig.Sample) {
	if since, ok := m.lost[s.Body.ID]; ok && s.Tick >= since {
		if m.Glide = max(m.Glide, rules.Duration(s.Tick-since)); s.Error <= deep {
			delete(m.lost, s.Body.ID)
		}
	}
	t := m.thrown[s.Body.ID]
	if s.Tick >= t.from && s.Tick < t.to && s.Error > onPath && !s.Body.OwnerSimulated {
		m.Rejoin = max(m.Rejoin, rules.Duration(s.Tick-t.from+1))
	}
}
