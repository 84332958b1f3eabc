package netsync

import (
	"errors"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/reliable"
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
	silent                  bool      // for longer than ownerSilence
	packets                 int64     // of input, since the client was last told
	packetAt                time.Time // when the newest came
	acknowledged            int64     // the newest tick
	allowance               float64   // messages that it may still send
	unanswered              int       // asks, whose answers are free of that allowance
	logAllowance            float64   // lines that it may still cause in the log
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

	if c.arrival != nil && c.state == greeting { // a lobby has read its hello
		if err := s.greet(c); err != nil {
			s.stats.Refusals++
			s.disconnect(c, err)
		}
	}
	c.link.Begin(s.now, maxPacketsATick)
	for more := true; more && c.state != closed; {
		var err error
		if more, err = s.receivePacket(c); err != nil {
			s.stats.Refusals++
			s.disconnect(c, err)
		}
	}
	s.checkSilence(c)
}

// receivePacket reports whether there was a packet. A piece of one is a sign of
// life too, and counts against the allowance.
func (s *Server) receivePacket(c *connection) (bool, error) {
	before := c.link.Received
	packet, err := c.link.Receive()
	if errors.Is(err, reliable.ErrMalformed) {
		return false, err
	} else if err != nil {
		s.lose(c, err)
		return false, nil
	}
	if packets, size := c.link.Received.Packets-before.Packets, c.link.Received.Bytes-before.Bytes; packets > 0 {
		c.heard, c.silent = s.now, false
		s.stats.BytesReceived += size
		err = s.charge(c, int(packets+size/bytesAMessage))
	} else if packet != nil { // a datagram may hold hundreds
		err = s.charge(c, 1)
	}
	if packet == nil || err != nil {
		return false, err
	}
	return true, s.handlePacket(c, packet)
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
	case silence >= ownerSilence && !c.silent && c.player != Nobody:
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
	switch {
	case c.state == greeting:
		g, err := parseGreeting(c.link.Raw, packet)
		if err != nil {
			return err
		}
		c.arrival = &arrival{greeting: g}
		return s.greet(c)
	case c.state == challenged:
		if err := c.arrival.greeting.takeProof(packet); err != nil {
			return err
		}
		return s.admit(c)
	case len(packet) == 0:
		return malformed(wire.ErrShort)
	case packet[0] == packetGoodbye:
		var cause error
		if len(packet) > 1 {
			cause = &Refusal{By: c.player, Reason: readGoodbye(packet[1:]).Reason}
		}
		s.lose(c, cause)
		return nil
	}

	r := wire.NewReader(packet[1:])
	if packet[0]&^flagAcknowledges != packetInput {
		return malformed(errUnknown)
	}
	s.readInput(c, packet[0]&flagAcknowledges != 0, &r)
	for r.Len() > 0 && c.state != closed {
		if err := s.charge(c, 1); err != nil {
			return err
		}
		s.handleMessage(c, &r)
	}
	if r.Err() != nil {
		return malformed(r.Err())
	}
	return nil
}

// readInput reads the header of a client's packet.
func (s *Server) readInput(c *connection, acknowledges bool, r *wire.Reader) {
	c.packets, c.packetAt = c.packets+1, s.now
	if acknowledges {
		c.acknowledged += int64(r.UpTo(uint64(int64(c.sentAt) - c.acknowledged)))
		c.control.Acknowledge(c.acknowledged, readDuration(r), s.now)
	}
	c.reportDue = c.acknowledged > 0
}
