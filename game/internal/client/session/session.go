// Package session keeps one player connected to a server. It is a [rooms.Session]
// with Boxfall's addresses and the simulated network. Windows and bots share it.
//
// Nothing here blocks a frame. Call [Session.Update] in place of the player's
// own Update, draw the player's frame, and show the [Status] when it is not
// Playing.
package session

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Config describes a session. Only Address is required.
type Config struct {
	Address   Address
	Player    player.Config
	Transport Transport
	// Net is added to the real network. Its chance follows the player's seed.
	Net simnet.Conditions
	// GiveUp is how long to keep trying after a lost link. Zero is for ever.
	GiveUp time.Duration
}

// A Session is one player's stay in a room, over as many connections as it
// takes. It is not safe for concurrent use.
type Session struct {
	config Config
	room   *rooms.Session[*client]
	client client

	network        *simnet.Network
	advanced       time.Time // the real time that the network has reached
	path           *simnet.Path
	received, sent int64 // on earlier paths

	instance string // of the room last joined
	reset    bool
}

// ErrNoLane is wrapped by the error of a session that asked for UDP and cannot have it.
var ErrNoLane = errors.New("no datagram lane")

// A client is a player with the input for its next update.
type client struct {
	*player.Player
	input player.Input

	conn      atomic.Pointer[rtc.Conn] // set by the dialling goroutine, if a lane is wanted
	needsLane bool                     // it does not count as joined until its first has opened
}

func (c *client) Update(now time.Time) error {
	err := c.Player.Update(now, c.input)
	inForce, noLane := c.transport()
	if c.needsLane = c.needsLane && inForce != UDP; c.needsLane && err == nil && noLane != nil {
		return fmt.Errorf("%w: %w", ErrNoLane, noLane)
	}
	return err
}

func (c *client) Joined() bool { return c.Player.Joined() && !c.needsLane }

// New starts to connect, and returns at once. If that first attempt fails the
// session has Failed.
func New(c Config) *Session {
	c.Player.Hello.HostKey = c.Address.HostKey
	c.Player.Stopwatch = time.Now
	s := &Session{config: c, network: simnet.New(c.Player.Seed)}
	s.client.needsLane = c.Transport == UDP
	s.room = rooms.Dial(rooms.DialConfig{URL: c.Address.URL(), Dial: s.dial, Name: c.Address.String(), GiveUp: c.GiveUp}, s.connect)
	return s
}

func (s *Session) connect(link netsync.Link, token string) *client {
	s.received, s.sent = s.Bytes()
	s.path = s.network.Wrap(link, s.config.Net)
	if s.client.Player == nil {
		s.config.Player.Token = token
		s.client.Player = player.New(s.path.Client(), s.config.Player)
	} else {
		s.client.Reconnect(s.path.Client())
	}
	return &s.client
}

// Update plays one frame, or takes the next step towards playing again.
func (s *Session) Update(now time.Time, input player.Input) {
	if !s.advanced.IsZero() {
		s.network.Advance(now.Sub(s.advanced))
	}
	s.advanced, s.client.input = now, input
	before := s.room.Status().State
	s.room.Update(now)
	if before != Playing && s.room.Status().State == Playing {
		instance := s.client.Instance()
		s.reset, s.instance = before == Reconnecting && instance != s.instance, instance
	}
}

// Player returns the player, who is the same for the whole session.
func (s *Session) Player() *player.Player { return s.client.Player }

// Status says how the connection stands.
func (s *Session) Status() Status {
	status := s.room.Status()
	inForce, noLane := s.client.transport()
	return Status{Status: status, Address: s.config.Address, Reset: s.reset && status.State == Playing, Transport: inForce, NoLane: noLane}
}

// SetNet changes the simulated network.
func (s *Session) SetNet(c simnet.Conditions) {
	s.config.Net = c
	s.path.Set(c)
}

// Bytes counts over every connection, WebSocket framing included.
func (s *Session) Bytes() (received, sent int64) {
	if s.path == nil {
		return 0, 0
	}
	return s.received + s.path.Down().Bytes, s.sent + s.path.Up().Bytes
}

// Close leaves the room. It waits a moment for the goodbye to go, so that the
// program may exit straight after.
func (s *Session) Close() { s.room.Close() }
