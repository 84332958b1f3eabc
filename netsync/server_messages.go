package netsync

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// handleMessage fails the reader if the message is malformed. One that is well
// formed but not allowed is only rejected, since a race can cause that.
func (s *Server) handleMessage(c *connection, r *wire.Reader) {
	start := r.Len()
	number := r.Uint()
	if number >= uint64(protocol.MsgInput) {
		s.handleInput(c, number-uint64(protocol.MsgInput), r)
		return
	}
	m := protocol.Message(number)
	if m == protocol.MsgHave {
		for n := r.UpTo(uint64(c.offered)); n > 0 && r.Err() == nil; n-- {
			c.interests[r.UpTo(uint64(c.offered-1))].registered = true
		}
		c.state, c.encodedAt = playing, 0
		s.postHeld(c)
		return
	}
	index, id := r.Uint(), ID(r.Uint())
	if index >= uint64(c.offered) || !c.has(s.tables[index]) || s.tables[index].kind != kindAbout(m) {
		r.Fail(protocol.ErrUnknown)
		return
	}
	t := s.tables[index]
	if m == protocol.MsgEvent {
		s.handleEvent(c, t, id, r)
		return
	}
	o := t.get(id)
	if o != nil && o.server.urgent && (m == protocol.MsgRequest || m == protocol.MsgRelease || m == protocol.MsgWrite && t.has(Reliable)) {
		// A second change in one tick sends everyone the whole row, however short
		// the message that makes it, so the sender pays for the row.
		c.allowance -= float64(o.live.Weigh() / bytesAMessage)
	}
	switch m {
	case protocol.MsgSpawn:
		if t.inbound.Read(r); r.Err() == nil {
			s.handleSpawn(c, t, id)
		}
	case protocol.MsgWrite:
		if t.inbound.Read(r); r.Err() == nil && o != nil {
			s.handleWrite(c, o)
		}
	case protocol.MsgDestroy:
		if r.Err() == nil && o != nil {
			s.handleDestroy(c, o)
		}
	case protocol.MsgRequest, protocol.MsgRelease:
		if serial := r.Uint(); r.Err() == nil {
			s.handleRequestOrRelease(c, m, t, id, serial, start-r.Len())
		}
	case protocol.MsgAnswer:
		if number, refusal := r.Uint(), readVerdict(r); r.Err() == nil && o != nil {
			s.handleAnswer(c, o, number, refusal, start-r.Len())
		}
		if c.unanswered > 0 { // or others could ask until the owner is over its limit
			c.unanswered--
			c.allowance += 1 + float64(min(start-r.Len(), protocol.MaxReason))/bytesAMessage
		}
	default:
		r.Fail(protocol.ErrUnknown)
	}
}

// reject logs who tried what.
func (s *Server) reject(c *connection, level slog.Level, what string, t *table, id ID, why error) {
	s.stats.Refusals++
	if c.logAllowance >= 1 && s.log.Enabled(context.Background(), level) {
		c.logAllowance--
		s.log.Log(context.Background(), level, "netsync: "+what+" rejected",
			"player", c.player, "prefab", t.name, "object", id, "reason", why.Error())
	}
}

// maxInputLead bounds how far ahead a client's samples are kept, and so how many.
const maxInputLead = 2 * time.Second

// lateInputs is what a client has yet to be told of its inputs.
type lateInputs struct {
	count      int
	worst      Tick
	reportedAt Tick
}

// RTT returns the round trip to a player, as last measured, or 0.
func (s *Server) RTT(p PlayerID) time.Duration {
	if c := s.byPlayer[p]; c != nil {
		return c.control.RoundTrip
	}
	return 0
}

// handleInput reads the sample of an input message, whose number is counted from protocol.MsgInput.
func (s *Server) handleInput(c *connection, index uint64, r *wire.Reader) {
	if index >= uint64(c.offered) || !c.has(s.tables[index]) || s.tables[index].kind != inputKind {
		r.Fail(protocol.ErrUnknown)
		return
	}
	stream := s.tables[index].inputOf(c.player)
	if sample := stream.chain.Read(r); r.Err() == nil {
		s.takeSample(c, stream, sample)
	}
}

func (s *Server) takeSample(c *connection, stream *inputStream, sample input.Sample) {
	if c.isSpectator || sample.To <= stream.track.End() || sample.To > int64(s.tick)+int64(s.ticks(maxInputLead)) {
		return
	}
	if by := s.tick - Tick(sample.From+1); by > 0 && stream.track.Differs(sample.Words) {
		c.lateInputs.count, c.lateInputs.worst = min(c.lateInputs.count+1, math.MaxInt32), max(c.lateInputs.worst, by)
		if stream.lateAt != s.tick {
			stream.lateAt, stream.presses = s.tick, 0
		}
		stream.presses |= stream.track.Presses(sample.Words)
	}
	stream.add(sample, &s.node)
}

// reportLateInputs lets a client move its input clock ahead, a few times a second at most.
func (s *Server) reportLateInputs(c *connection) {
	if late := &c.lateInputs; late.count > 0 && s.duration(float64(s.tick-late.reportedAt)) >= protocol.Heartbeat {
		c.late = wire.AppendUint(wire.AppendUint(append(c.late, byte(protocol.MsgLateInputs)), late.count), late.worst)
		*late = lateInputs{reportedAt: s.tick}
	}
}

func (s *Server) forgetInputs(p PlayerID) {
	for _, t := range s.tables {
		delete(t.inputs, p)
	}
}
