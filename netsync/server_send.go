package netsync

import (
	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A sender is the part of a connection that makes its frames.
type sender struct {
	held        []posted       // events for it alone, from before it was playing
	early, late []byte         // messages for the next frame
	roster      int            // the list of players that it has
	base, last  delta.Snapshot // the baseline, and the last frame sent
	reliableAt  Tick           // of the last reliable frame
	changedAt   Tick           // of the last frame with a change
	resting     bool
	flight      flight
	budget      congestion.Budget
}

// restAfter is how many ticks without a change make a rest. Announcing one takes
// a reliable frame, which is not worth it for a pause between two writes.
const restAfter = 6

// broadcast ends a tick: it publishes what has changed and sends the frames.
func (s *Server) broadcast() {
	s.growTables()
	for _, t := range s.prefabs {
		s.publishTouched(t)
	}
	for _, c := range s.connections {
		if c.state != greeting && c.offered < len(s.tables) {
			s.offer(c)
		}
		if c.state == playing {
			s.sendFrame(c)
		}
	}
	for _, t := range s.prefabs {
		t.encoder.endTick()
	}
	s.next.Clear()
	clear(s.posted)
	s.posted, s.postBytes = s.posted[:0], s.postBytes[:0]
}

// sendFrame sends a client this tick's frame, if it needs one and can take it.
func (s *Server) sendFrame(c *connection) {
	c.budget.Tick(s.tickRate)
	needed := s.gatherMessages(c) || s.duration(float64(s.tick-Tick(c.last.Tick))) >= heartbeat
	if !needed && (c.flight.behind(s.now) || c.budget.Overdrawn()) {
		s.stats.SkippedFrames++
		return
	}

	s.steps = s.steps[:0]
	s.next.CopyFrom(&c.base)
	s.next.Tick = int64(s.tick)
	for _, t := range s.prefabs {
		if !c.has(t) {
			continue
		}
		step := t.stepFor(c)
		s.next.Put(t.wire, step.next)
		if step.data != nil {
			s.steps = append(s.steps, step)
		}
		if last := c.last.Section(t.wire); step.next != last && !t.codec.OrEmpty(step.next).Equal(t.codec.OrEmpty(last)) {
			c.changedAt = s.tick
			s.noteDepartures(c, t, last, step.next)
		}
	}
	rest := s.tick-c.changedAt >= restAfter
	if rest && c.resting && !needed {
		return
	}
	c.resting = rest

	// A reliable frame is sure to arrive before any later one is used, so it is a
	// baseline at once. On an ordered link that is every frame. The frame that
	// announces a rest is reliable too, which repairs a lost last update.
	reliable := c.link.Ordered() || needed || rest || len(c.early) > 0
	s.packet = s.appendFrame(s.packet[:0], c, reliable)
	s.transmit(c, s.packet, reliable)
	s.stats.Frames++
	c.early, c.late = c.early[:0], c.late[:0]
	c.budget.Spend(len(s.packet))
	c.flight.add(&s.next, reliable, s.now, c.budget.Total, s.tickRate)
	c.last.CopyFrom(&s.next)
	if reliable {
		c.base.CopyFrom(&s.next)
		c.reliableAt = s.tick
	}
}

// gatherMessages reports whether a client has something that must reach it.
func (s *Server) gatherMessages(c *connection) bool {
	if c.roster != s.rosters {
		c.roster = s.rosters
		c.early = wire.AppendUint(append(c.early, byte(msgPlayers)), len(s.players))
		for _, p := range s.players {
			c.early = wire.AppendUint(c.early, p)
		}
	}
	s.tellLateInputs(c)
	for i := range s.posted {
		if p := &s.posted[i]; p.reaches(c) {
			c.late = append(c.late, p.message...)
		}
	}
	for _, t := range s.prefabs {
		if t.encoder.urgent && c.has(t) {
			return true
		}
	}
	return len(c.early)+len(c.late) > 0
}

// noteDepartures tells a client which of the objects that it loses still exist.
func (s *Server) noteDepartures(c *connection, t *table, last, next *delta.Section) {
	if t.seesAll(c) {
		return
	}
	t.encoder.missing = last.AppendMissing(t.encoder.missing[:0], next)
	for _, id := range t.encoder.missing {
		if t.get(ID(id)) != nil {
			c.early = appendAbout(c.early, msgLeftScope, t, ID(id))
		}
	}
}

func (s *Server) appendFrame(b []byte, c *connection, reliable bool) []byte {
	b = append(b, packetFrame)
	if reliable {
		b[0] |= flagReliable
	}
	if c.resting {
		b[0] |= flagRest
	}
	if reliable && c.reliableAt == s.tick-1 && Tick(c.base.Tick) == c.reliableAt {
		b[0] |= flagNext
	} else {
		b = wire.AppendUint(wire.AppendUint(b, s.tick), s.tick-Tick(c.base.Tick))
		if !reliable {
			b = wire.AppendUint(b, s.tick-c.reliableAt)
		}
	}
	if trip, ok := c.flight.news(s.now); ok {
		b[0] |= flagRoundTrip
		b = appendDuration(b, trip)
	}
	if len(c.early) > 0 {
		b[0] |= flagEarly
		b = wire.AppendBytes(b, c.early)
	}
	if len(c.late) > 0 {
		b[0] |= flagLate
		b = wire.AppendBytes(b, c.late)
	}
	for i, step := range s.steps {
		if i == len(s.steps)-1 { // the last runs to the end, and needs no length
			return append(wire.AppendUint(b, step.index<<1|1), step.data...)
		}
		b = wire.AppendBytes(wire.AppendUint(b, step.index<<1), step.data)
	}
	return b
}

// SetMaxKbps caps what a player is sent, in kilobits a second; 0 lifts the cap.
// A link that cannot keep up lowers the cap by itself.
//
// Under a cap the quantised lerp fields lose precision, down to 32 steps, and
// then rate: first those of [Far] objects, then of those that nobody owns, and
// last of owned ones. Every object keeps being sent, and is exact again once it
// rests. Spawns, events, ownership and [Reliable] state are never cut down.
func (s *Server) SetMaxKbps(player PlayerID, kbps int) {
	if c := s.byPlayer[player]; c != nil {
		c.budget.SetCap(kbps)
	}
}
