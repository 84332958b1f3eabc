// Package session keeps one player connected to a server: it dials, adds the
// simulated network, and comes back after a lost link. Windows and bots share it.
//
// Nothing here blocks a frame. Call [Session.Update] in place of the player's
// own Update, draw the player's frame, and show the [Status] when it is not
// Playing.
package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Config describes a session. Only Address is required.
type Config struct {
	Address Address
	Player  player.Config
	// Net is added to the real network. Its chance follows the player's seed.
	Net simnet.Conditions
	// GiveUp is how long to keep trying after a lost link. Zero is for ever.
	GiveUp time.Duration
}

// A Session is one player's stay in a room, over as many connections as it
// takes. It is not safe for concurrent use.
type Session struct {
	config Config
	player *player.Player
	status Status

	network  *simnet.Network
	advanced time.Time // the real time that the network has reached
	link     *link     // nil between attempts
	path     *simnet.Path
	received int64 // on earlier paths

	backoff         *backoff.ExponentialBackOff
	lostAt, retryAt time.Time
	refusedSince    time.Time // of the last failure that was not a refused attempt
	suspended       bool      // this attempt had a long gap between updates, so its failure proves nothing
}

// refusalLimit is how long refusals must go on to end a session that has played.
// A server may be full only of connections that it has yet to find dead.
const refusalLimit = 12 * time.Second

// longGap is a pause between updates that a handshake may not survive, as when a
// browser's tab is hidden.
const longGap = 3 * time.Second

// New starts to connect, and returns at once. If that first attempt fails the
// session has Failed: a wrong address is better reported than retried.
func New(c Config) *Session {
	s := &Session{
		config:  c,
		status:  Status{Address: c.Address},
		network: simnet.New(c.Player.Seed),
		// The waits are short enough to get back within the server's 30 seconds,
		// and random so that a whole room does not return at the same instant.
		backoff: &backoff.ExponentialBackOff{
			InitialInterval:     200 * time.Millisecond,
			MaxInterval:         2 * time.Second,
			Multiplier:          1.6,
			RandomizationFactor: 0.5,
		},
	}
	s.player = player.New(s.connect(), c.Player)
	return s
}

func (s *Session) connect() netsync.Link {
	s.received, s.suspended = s.BytesReceived(), false
	s.link = dial(s.config.Address.URL())
	s.path = s.network.Wrap(s.link, s.config.Net)
	return s.path.Client()
}

// Update plays one frame, or takes the next step towards playing again.
func (s *Session) Update(now time.Time, input player.Input) {
	if !s.advanced.IsZero() {
		gap := now.Sub(s.advanced)
		s.network.Advance(gap)
		if gap > longGap {
			s.suspended, s.lostAt = true, s.lostAt.Add(gap)
		}
	}
	s.advanced = now
	if s.link == nil {
		if s.status.State == Failed || now.Before(s.retryAt) {
			return
		}
		s.status.Attempts++
		s.player.Reconnect(s.connect())
	}

	err := s.player.Update(now, input)
	if s.status.State != Playing && s.player.Joined() {
		s.joined()
	}
	if err != nil {
		s.lost(now, err)
	}
}

func (s *Session) joined() {
	if s.status.State == Reconnecting {
		s.status.Reconnects++
	}
	s.status.State, s.status.Err, s.status.Attempts = Playing, nil, 0
}

// lost decides whether the end of a connection is the end of the session.
func (s *Session) lost(now time.Time, err error) {
	var refusal *netsync.Refusal
	switch { // the plainest words for the cause
	case errors.As(err, &refusal):
		err = refusal
	case s.link.err != nil:
		err = s.link.err
	case errors.Is(err, netsync.ErrTimeout):
		err = errSilent
	}
	_ = s.link.Close()
	s.link = nil

	address := s.config.Address
	refused := refusal != nil && s.status.State == Reconnecting && !s.suspended
	if !refused {
		s.refusedSince = now
	}
	switch {
	case s.status.State == Playing:
		s.status.State, s.status.Err, s.lostAt = Reconnecting, fmt.Errorf("lost %s: %w", address, err), now
		s.backoff.Reset()
	case s.suspended: // just try again
	case s.status.State == Connecting || now.Sub(s.refusedSince) >= refusalLimit:
		s.status.State, s.status.Err = Failed, fmt.Errorf("cannot join %s: %w", address, err)
	case s.config.GiveUp > 0 && now.Sub(s.lostAt) >= s.config.GiveUp:
		s.status.State, s.status.Err = Failed, fmt.Errorf("%w; gave up after %v", s.status.Err, s.config.GiveUp)
	case refused:
		s.status.Err = fmt.Errorf("cannot join %s: %w", address, err)
	}
	s.retryAt = now.Add(s.backoff.NextBackOff())
}

var errSilent = errors.New("the server is not answering")

// Player returns the player, who is the same for the whole session.
func (s *Session) Player() *player.Player { return s.player }

// Status says how the connection stands.
func (s *Session) Status() Status { return s.status }

// SetNet changes the simulated network.
func (s *Session) SetNet(c simnet.Conditions) {
	s.config.Net = c
	s.path.Set(c)
}

// BytesReceived counts over every connection, WebSocket framing included.
func (s *Session) BytesReceived() int64 {
	if s.path == nil {
		return 0
	}
	return s.received + s.path.Down().Bytes
}

// Close leaves the room. It waits a moment for the goodbye to go, so that the
// program may exit straight after.
func (s *Session) Close() {
	s.player.Close()
	if s.link != nil {
		_ = s.link.Close()
		s.link.linger()
		s.link = nil
	}
	s.status.State, s.status.Err = Failed, errors.New("left the room")
}
