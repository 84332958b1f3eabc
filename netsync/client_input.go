package netsync

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// maxOutage is how long the input clock runs on with no frame. The server's
// own clock may have stopped, and the input clock cannot go back.
const maxOutage = 2 * protocol.Heartbeat

// InputClock is the reading of the server's clock that input is stamped with, and
// that a prediction shows: far enough ahead for it to arrive in time, whatever the
// jitter, up to 100 ms of it. It never goes back. It is 0 before joining.
func (c *Client) InputClock() time.Duration { return seconds(c.inputClock.Now()) }

// InputTick is the first tick at or after [Client.InputClock].
func (c *Client) InputTick() Tick { return Tick(math.Ceil(c.ticks(c.InputClock()))) }

// arrival returns the server's clock when a packet that is sent now gets there.
func (c *Client) arrival() float64 {
	_, trip := c.clock.RoundTrip()
	latest := c.duration(float64(c.arriving)) + min(c.now.Sub(c.frameAt), maxOutage) + protocol.Heartbeat/2
	return min(c.clock.Server+trip/2, latest.Seconds()+trip)
}

func (c *Client) advanceInputClock() {
	if c.Joined() {
		c.inputClock.Advance(c.frameTime.Seconds(), input.Path{Arrival: c.arrival(), Jitter: c.clock.Jitter(), Lossy: !c.link.Raw.Ordered()})
	}
}

// setInput stamps the table's draft.
func (c *Client) setInput(t *table, teleport bool) error {
	if err := c.usable(t); err != nil {
		return err
	}
	if err := t.captureDraft(t.draftRow, t.inbound); err != nil {
		return err
	}
	t.inbound.CopyFrom(t.draftRow) // for the next input's angles to count on from
	s := t.inputOf(c.player)
	for i, f := range t.Fields {
		s.words[i] = t.draftRow.Words[f.Slot]
	}
	before := s.sampler.Tick()
	jumped, ok := s.sampler.Take(s.words, c.ticks(c.InputClock()), teleport)
	if !ok {
		return nil
	}
	// Ticks that the sample cannot reach in time are left to the input before it.
	to := s.sampler.Tick()
	from := max(before, min(int64(c.ticks(seconds(c.arrival()))), to-1), to-input.MaxSpan)
	if jumped && from+1 < to {
		c.sendSample(t, s, input.Sample{From: from, To: from + 1, Words: s.words})
		from++
	}
	c.sendSample(t, s, input.Sample{From: from, To: to, Words: s.words})
	return nil
}

// sendSample keeps and queues a sample, unless the server knows that the input is
// at rest. It learns that from a sample that repeats the one before.
func (c *Client) sendSample(t *table, s *inputStream, sample input.Sample) {
	rested := !s.track.Differs(sample.Words) && s.track.Rested(1)
	if rested && c.duration(float64(sample.To-s.track.End())) < inputRefresh {
		return
	}
	s.add(sample, &c.node)
	urgent := c.urgent || !rested
	c.queue(s.chain.Append(wire.AppendUint(c.out, int(protocol.MsgInput)+t.wire), s.track.Sample(s.track.Len()-1)))
	c.urgent = urgent
}

func (c *Client) handleLateInputs(r *wire.Reader) {
	count, worst := r.UpTo(math.MaxInt32), r.UpTo(protocol.MaxTick)
	c.stats.LateInputs += int64(count)
	c.inputClock.Late(float64(worst) / float64(c.tickRate))
}

// Set gives the player's input for the ticks since the last Set, up to
// [Client.InputTick]. Call it once a frame, after Update, and then Flush.
//
// Over those ticks lerp fields move evenly from the last input to this one, under
// a tick behind, and the others have the new value. A bool that is set for less
// than a tick, or only for ticks that it comes too late for, is still true on one.
//
// Set fails if the client has not joined, or a quantised field is not finite.
func (in *Input[I]) Set(c *Client, value I) error { return in.set(c, value, false) }

// Teleport is Set, and lerp fields jump to the new value, as a pointer should when
// a finger comes down somewhere else.
func (in *Input[I]) Teleport(c *Client, value I) error { return in.set(c, value, true) }

func (in *Input[I]) set(c *Client, value I, teleport bool) error {
	t := c.table(in.declaration)
	*draft[I](t) = value
	if err := c.setInput(t, teleport); err != nil {
		return fmt.Errorf("netsync: set %v: %w", t.declaration, err)
	}
	return nil
}

// Predict makes the objects of a prefab that a client owns, and the server
// writes, answer the player's input at once. Their View is the server's newest
// state stepped on to [Client.InputClock]; their State stays the server's.
//
// Step must do to a state what the server does on one tick, and nothing else: it
// is run again for the same ticks whenever the server's state turns out to differ
// from the prediction. The lerp fields then glide to the corrected values, unless
// the object was teleported. All that step reads must be synced to the owner.
func Predict[T, I any](c *Client, p *Prefab[T], in *Input[I], step func(state T, input I) T) {
	t := c.table(p.declaration)
	t.newPredictor = func(o *object) predictor {
		return &prediction[T, I]{client: c, object: typed[T](o), input: in, step: step}
	}
	for _, o := range t.objects {
		o.client.predictor = nil
	}
}

// A predictor is a prediction without its Go types.
type predictor interface {
	// predict leaves the state to draw in the table's drawn object.
	predict()
	// advance checks the server's newest state, and steps through the inputs that are settled.
	advance()
}

// predictor returns what predicts an object here, or nil.
func (c *Client) predictor(o *object) predictor {
	t := o.table
	switch {
	case t.newPredictor == nil || !o.alive || o.apparentOwner() != c.player || t.has(OwnerWrites) || c.pending(o):
		o.client.predictor = nil
	case o.client.predictor == nil:
		o.client.predictor = t.newPredictor(o)
	}
	return o.client.predictor
}

// advancePredictions keeps predictions, and the count of corrections, going while nothing is drawn.
func (c *Client) advancePredictions() {
	for _, t := range c.prefabs {
		if t.newPredictor == nil {
			continue
		}
		for _, o := range t.objects {
			if p := c.predictor(o); p != nil {
				p.advance()
			}
		}
	}
}

const (
	// correctionTime is how long it takes for a correction to fade to 1/e.
	correctionTime = 80 * time.Millisecond
	// maxPrediction bounds how far beyond the server's state a prediction goes.
	maxPrediction = 2 * time.Second
)

type prediction[T, I any] struct {
	client *Client
	object *Object[T]
	input  *Input[I]
	step   func(T, I) T

	first     Tick // the last tick that the server has confirmed
	states    []T  // after that tick, and after each one since whose input is settled
	teleports int64

	before, after T // the states on each side of the moment on show

	// What is drawn is off by wrong less right, fading since correctedAt.
	wrong, right T
	correctedAt  time.Duration
	corrected    bool
}

func (p *prediction[T, I]) advance() {
	p.reconcile()
	p.at(p.within(p.settled()))
}

// within returns the tick nearest to one that may be predicted.
func (p *prediction[T, I]) within(tick Tick) Tick {
	return min(max(tick, p.first), p.first+Tick(p.client.ticks(maxPrediction)))
}

// settled returns the last tick whose input can no longer change.
func (p *prediction[T, I]) settled() Tick {
	return Tick(p.client.table(p.input.declaration).inputOf(p.client.player).sampler.Tick())
}

func (p *prediction[T, I]) predict() {
	c, t := p.client, p.object.core.table
	p.reconcile()
	tick := p.within(max(c.InputTick(), p.first+1))
	p.before, p.after = p.at(tick-1), p.at(tick)
	typed[T](t.drawn).state = detached(t, &p.after)
	t.Shift(t.drawn.state, layout.RefTo(&p.after), layout.RefTo(&p.before), min(max(float64(tick)-c.ticks(c.InputClock()), 0), 1))
	t.Shift(t.drawn.state, layout.RefTo(&p.right), layout.RefTo(&p.wrong), p.remainder())
}

// remainder returns the share of the last correction that has yet to be shown.
func (p *prediction[T, I]) remainder() float64 {
	age := float64(p.client.InputClock()-p.correctedAt) / float64(correctionTime)
	if !p.corrected || age > 10 {
		return 0
	}
	return math.Exp(-age)
}

// at returns the state after a tick, which may not be before the first.
func (p *prediction[T, I]) at(tick Tick) T {
	c, t := p.client, p.object.core.table
	settled := p.settled()
	last := min(tick, p.first+Tick(len(p.states)-1))
	state := p.states[last-p.first]
	for next := last + 1; next <= tick; next++ {
		input, _ := p.input.At(c, c.player, next)
		state = p.step(detached(t, &state), input)
		if next <= settled {
			p.states = append(p.states, state)
		}
	}
	return state
}

// reconcile compares the server's newest state with what was predicted for its
// tick, and starts again from it if they differ.
func (p *prediction[T, I]) reconcile() {
	c, o := p.client, &p.object.core
	t, tick := o.table, c.tickOfState(o)
	if len(p.states) > 0 && tick <= p.first {
		return
	}
	teleports := t.Header(o.live)[layout.HeadTeleports]
	last := p.first + Tick(len(p.states)-1)
	continuous := len(p.states) > 0 && tick <= last && teleports == p.teleports
	if continuous && t.Near(layout.RefTo(&p.states[tick-p.first]), o.live, t.draftRow, &c.scratch) {
		p.states, p.first = slices.Delete(p.states, 0, int(tick-p.first)), tick
		return
	}
	if continuous {
		c.stats.Corrections++
		drawn := detached(t, &p.states[last-p.first])
		t.Shift(layout.RefTo(&drawn), layout.RefTo(&p.right), layout.RefTo(&p.wrong), p.remainder())
		p.wrong, p.correctedAt = drawn, c.InputClock()
	}
	clear(p.states)
	p.states, p.first, p.teleports, p.corrected = append(p.states[:0], p.object.state), tick, teleports, continuous
	if continuous {
		p.right = p.at(last)
	}
}

// tickOfState returns the latest tick on which the server is known to have had an
// object's state. That is the newest frame's, unless the object is sent less often.
func (c *Client) tickOfState(o *object) Tick {
	interval := max(o.client.detail.Interval(), min(o.table.Header(o.shared)[layout.HeadInterval], int64(c.tickRate)), 1)
	return min(max(c.tick-Tick(interval)+1, Tick(o.history.Newest()), c.tick-Tick(c.tickRate)), c.tick)
}

func (c *Client) predict(o *object) bool {
	p := c.predictor(o)
	if p != nil {
		p.predict()
	}
	return p != nil
}
