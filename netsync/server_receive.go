package netsync

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

const (
	maxPacketsATick = 64 // from one client, so that a burst cannot hold up the room
	bytesAMessage   = 256
	maxLogRate      = 10 // a second
)

// A receiver is the part of a connection that takes its packets.
type receiver struct {
	opened, heard, refilled time.Time
	silent                  bool // for longer than ownerSilence
	input                   order
	allowance               float64 // messages that it may still send
	unanswered              int     // asks, whose answers are free of that allowance
	logAllowance            float64 // lines that it may still cause in the log
}

// receive handles what a client has sent since the last tick.
func (s *Server) receive(c *connection) {
	if c.opened.IsZero() {
		c.opened, c.heard, c.refilled = s.now, s.now, s.now
	}
	elapsed, rate := max(s.now.Sub(c.refilled).Seconds(), 0), float64(s.config.MaxMessageRate)
	c.allowance = min(c.allowance+elapsed*rate, 2*rate)
	c.logAllowance = min(c.logAllowance+elapsed*maxLogRate, maxLogRate)
	c.refilled = s.now

	if a := c.arrival; a != nil && c.state == greeting {
		c.arrival = nil
		if err := s.admit(c, a.greeting, a.admission); err != nil {
			s.stats.Refusals++
			s.disconnect(c, err)
		}
	}
	for i := 0; i < maxPacketsATick && c.state != closed; i++ {
		packet, err := c.link.Receive()
		if err != nil {
			s.lose(c, err)
		}
		if packet == nil || err != nil {
			break
		}
		c.heard, c.silent = s.now, false
		s.stats.BytesReceived += int64(len(packet))
		if err := s.handlePacket(c, packet); err != nil {
			s.stats.Refusals++
			s.disconnect(c, err)
		}
	}
	s.checkSilence(c)
}

// checkSilence ends, or takes the held objects from, a client that has gone quiet.
func (s *Server) checkSilence(c *connection) {
	switch silence := s.now.Sub(c.heard); {
	case c.state == closed:
	case c.broken != nil:
		s.lose(c, c.broken)
	case c.state != playing && s.now.Sub(c.opened) >= s.config.Timeout:
		s.stats.Refusals++
		s.disconnect(c, fmt.Errorf("%w: the handshake took over %v", ErrTimeout, s.config.Timeout))
	case silence >= s.config.Timeout:
		s.disconnect(c, fmt.Errorf("%w: nothing came from the client for %v", ErrTimeout, s.config.Timeout))
	case silence >= ownerSilence && !c.silent && c.state != greeting:
		c.silent = true
		s.releaseHeld(c.player)
	}
}

// charge counts messages against a client's allowance.
func (s *Server) charge(c *connection, messages int) error {
	c.allowance -= float64(messages)
	if c.allowance < 0 {
		return fmt.Errorf("too many messages: the limit is %d a second", s.config.MaxMessageRate)
	}
	return nil
}

func (s *Server) handlePacket(c *connection, packet []byte) error {
	if len(packet) > MaxClientPacket {
		return fmt.Errorf("%w: a packet of %d bytes, and the limit is %d", ErrTooLarge, len(packet), MaxClientPacket)
	}
	if err := s.charge(c, 1+len(packet)/bytesAMessage); err != nil {
		return err
	}
	switch {
	case c.state == greeting:
		g, err := parseGreeting(c.link, packet)
		if err != nil {
			return err
		}
		return s.admit(c, g, Admission{})
	case len(packet) == 0:
		return malformed(wire.ErrShort)
	case packet[0] == packetGoodbye:
		var cause error
		if len(packet) > 1 {
			cause = &Refusal{By: c.player, Reason: cleanReason(string(packet[1:]))}
		}
		s.lose(c, cause)
		return nil
	case packet[0]&^flagReliable != packetInput:
		return malformed(errUnknown)
	}

	r := wire.NewReader(packet[1:])
	reliable, number := packet[0]&flagReliable != 0, r.Uint()
	var after uint64
	if !reliable {
		after = number - r.Uint()
	}
	acknowledged, held := int64(r.UpTo(maxTick)), readDuration(&r)
	var arrived int64
	if !c.link.Ordered() {
		arrived = int64(r.UpTo(math.MaxInt64))
	}
	if r.Err() == nil && c.input.accept(number, reliable, after) {
		c.acknowledge(acknowledged, held, arrived, s.now)
		for r.Len() > 0 && c.state != closed {
			if err := s.charge(c, 1); err != nil {
				return err
			}
			s.handleMessage(c, &r)
		}
	}
	if r.Err() != nil {
		return malformed(r.Err())
	}
	return nil
}
