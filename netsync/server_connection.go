package netsync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/protocol"
	"github.com/boxfall/boxfall/netsync/internal/reliable"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A connectionState only moves forward, and any state may jump to closed.
type connectionState uint8

const (
	greeting   connectionState = iota // its hello has yet to be read
	challenged                        // it has yet to answer its challenge
	matching                          // it has a player, and has yet to say which declarations it has
	playing                           // it is sent frames
	closed                            // it is dropped at the end of the tick
)

// A connection is the server's side of one client.
type connection struct {
	link   *reliable.Link
	state  connectionState
	broken error // why its link would not send

	player PlayerID
	number uint32 // the high part of the ids that it spawns with
	ids    protocol.FreshIDs
	isPeer bool

	arrival     *arrival // from its greeting until it is admitted
	token       tokenDigest
	resumed     bool
	rank        int64 // its place in the list of players, lowest first
	isSpectator bool

	offered   int // declarations
	interests []interest
	groups    []Group

	lateInputs lateInputs
	receiver
	sender
}

var errRoomClosed = errors.New("the room is closed")

// Accept takes a new client's link. The server closes it when they part.
func (s *Server) Accept(link Link) {
	if s.closed {
		sayGoodbye(link, errRoomClosed)
		return
	}
	c := &connection{link: reliable.New(link, MaxClientPacket), receiver: receiver{allowance: 2 * float64(s.config.MaxMessageRate), logAllowance: maxLogRate}}
	c.control.SetCap(s.config.MaxKbps)
	s.connections = append(s.connections, c)
}

// Kick ends a player's connection after the events sent so far, and tells the player
// why. The error wraps [ErrKicked], on the client and in [ServerConfig.Left].
func (s *Server) Kick(p PlayerID, reason string) {
	s.dismiss(p, &Refusal{Reason: reason, code: ErrKicked})
}

func (s *Server) dismiss(p PlayerID, cause error) {
	if c := s.byPlayer[p]; c != nil {
		s.sendParting(c)
		s.disconnect(c, cause)
	}
}

// Close sends the states and events that are waiting, ends every connection, and
// tells the players why. No more ticks run.
func (s *Server) Close(reason string) {
	s.closed = true
	defer func() { // even if a scope rule panics, as it may in a room that is closed for a panic
		for _, c := range s.connections {
			s.disconnect(c, errors.New(reason))
		}
		s.expireCalls(errRoomClosed)
	}()
	for o := range s.objects {
		s.sendLastRow(o)
	}
	for _, c := range s.connections {
		s.sendParting(c)
	}
}

// disconnect ends a connection for a cause that the client should hear.
func (s *Server) disconnect(c *connection, cause error) {
	if c.state != closed {
		sayGoodbye(c.link, cause)
		s.endConnection(c, cause)
	}
}

// lose ends a connection with no goodbye, since nobody is listening.
func (s *Server) lose(c *connection, cause error) {
	if c.state != closed {
		_ = c.link.Close()
		s.endConnection(c, cause)
	}
}

func (s *Server) endConnection(c *connection, cause error) {
	c.state = closed
	s.countSent(c)
	c.baseline.Clear()
	if c.player == Nobody {
		return
	}
	delete(s.byPlayer, c.player)
	s.forgetInputs(c.player)
	s.players = slices.DeleteFunc(slices.Clone(s.players), func(p PlayerID) bool { return p == c.player })
	s.rosters++
	s.beginAbsence(c, cause)
	s.applyLeaveRules(c, cause != nil)
	if s.config.Left != nil {
		s.config.Left(c.player, cause)
	}
}

// offer tells a client of the declarations that it has not heard of. The client
// does the matching, so the server keeps no text of a client's.
func (s *Server) offer(c *connection) {
	b := []byte{protocol.PacketOffer}
	for _, t := range s.tables[c.offered:] {
		b = protocol.Offer{Name: t.name, Signature: t.signature()}.Append(b)
	}
	c.offered = len(s.tables)
	c.grow(c.offered)
	s.transmit(c, b, true)
}

func (s *Server) transmit(c *connection, packet []byte, reliable bool) {
	if c.state == closed {
		return
	}
	if len(packet) > MaxServerPacket {
		c.broken = fmt.Errorf("%w: what is in scope takes %d bytes at once, and the limit is %d", ErrTooLarge, len(packet), MaxServerPacket)
		sayGoodbye(c.link, c.broken)
		return
	}
	// A failure is acted on in the next tick's receive, where hooks may run.
	c.broken = cmp.Or(c.broken, c.link.Send(packet, reliable))
}

const (
	maxPacketsATick = 64 // from one client, so that a burst cannot hold up the room
	bytesAMessage   = 256
	maxLogRate      = 10 // a second
)

// A receiver is the part of a connection that takes its packets.
type receiver struct {
	opened, heard, refilled time.Time
	silent                  bool      // for longer than ownerSilence
	packets                 uint64    // of input, since the client was last told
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
		return protocol.Malformed(wire.ErrShort)
	case packet[0] == protocol.PacketGoodbye:
		var cause error
		if len(packet) > 1 {
			cause = &Refusal{By: c.player, Reason: readGoodbye(packet[1:]).Reason}
		}
		s.lose(c, cause)
		return nil
	}

	r := wire.NewReader(packet[1:])
	if packet[0]&^protocol.FlagAcknowledges != protocol.PacketInput {
		return protocol.Malformed(protocol.ErrUnknown)
	}
	s.readInput(c, packet[0]&protocol.FlagAcknowledges != 0, &r)
	for r.Len() > 0 && c.state != closed {
		if err := s.charge(c, 1); err != nil {
			return err
		}
		s.handleMessage(c, &r)
	}
	if r.Err() != nil {
		return protocol.Malformed(r.Err())
	}
	return nil
}

// readInput reads the header of a client's packet.
func (s *Server) readInput(c *connection, acknowledges bool, r *wire.Reader) {
	c.packets, c.packetAt = c.packets+1, s.now
	if acknowledges {
		c.acknowledged += int64(r.UpTo(uint64(int64(c.sentAt) - c.acknowledged)))
		c.control.Acknowledge(c.acknowledged, protocol.ReadDuration(r), s.now)
	}
	c.reportDue = c.acknowledged > 0
}
