package netsync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	ids    freshIDs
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
	b := []byte{packetOffer}
	for _, t := range s.tables[c.offered:] {
		lines := t.signature()
		b = wire.AppendUint(wire.AppendBytes(b, t.name), len(lines))
		for _, line := range lines {
			b = wire.AppendBytes(b, line)
		}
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
