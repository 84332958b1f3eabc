package netsync

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/input"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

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

// handleInput reads the sample of an input message, whose number is counted from msgInput.
func (s *Server) handleInput(c *connection, index uint64, r *wire.Reader) {
	if index >= uint64(c.offered) || !c.has(s.tables[index]) || s.tables[index].kind != inputKind {
		r.Fail(errUnknown)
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
	if late := &c.lateInputs; late.count > 0 && s.duration(float64(s.tick-late.reportedAt)) >= heartbeat {
		c.late = wire.AppendUint(wire.AppendUint(append(c.late, byte(msgLateInputs)), late.count), late.worst)
		*late = lateInputs{reportedAt: s.tick}
	}
}

func (s *Server) forgetInputs(p PlayerID) {
	for _, t := range s.tables {
		delete(t.inputs, p)
	}
}
