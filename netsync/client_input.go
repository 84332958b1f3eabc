package netsync

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// maxOutage is how long the input clock runs on with no frame. The server's
// own clock may have stopped, and the input clock cannot go back.
const maxOutage = 2 * heartbeat

// InputClock is the reading of the server's clock that input is stamped with, and
// that a prediction shows: far enough ahead for it to arrive in time, whatever the
// jitter, up to 100 ms of it. It never goes back. It is 0 before joining.
func (c *Client) InputClock() time.Duration { return seconds(c.inputClock.Now()) }

// InputTick is the first tick at or after [Client.InputClock].
func (c *Client) InputTick() Tick { return Tick(math.Ceil(c.ticks(c.InputClock()))) }

// arrival returns the server's clock when a packet that is sent now gets there.
func (c *Client) arrival() float64 {
	_, trip := c.clock.RoundTrip()
	latest := c.duration(float64(c.arriving)) + min(c.now.Sub(c.frameAt), maxOutage) + heartbeat/2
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
	c.queue(s.chain.Append(wire.AppendUint(c.out, int(msgInput)+t.wire), s.track.Sample(s.track.Len()-1)))
	c.urgent = urgent
}

func (c *Client) handleLateInputs(r *wire.Reader) {
	count, worst := r.UpTo(math.MaxInt32), r.UpTo(maxTick)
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
