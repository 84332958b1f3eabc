package rooms

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// DialConfig describes a Session. It needs a URL or a Dial.
type DialConfig struct {
	// URL is the room's WebSocket, ws:// or wss://.
	URL string
	// Dial replaces the WebSocket, for instance with a simulated link. It is called
	// for each attempt, and must not block: see [Dialling].
	Dial func() netsync.Link
	// Name is what errors call the room. The default is the URL.
	Name string
	// GiveUp is how long to keep trying after a lost link. Zero is for ever.
	GiveUp time.Duration
	// Final says whether a refusal of the game's own is one that trying again cannot
	// mend. [netsync.ErrVersion], [netsync.ErrPassword], [netsync.ErrKicked] and
	// [netsync.ErrReplaced] always are. Others end a session after 12 seconds of them.
	Final func(*netsync.Refusal) bool
}

// A Client is a [*netsync.Client], or a game around one.
type Client interface {
	Update(now time.Time) error
	Joined() bool
	Close()
}

// A Session is one player's stay in a room, over as many connections as it takes.
// Only Close blocks. It is not safe for concurrent use.
type Session[C Client] struct {
	config  DialConfig
	connect func(netsync.Link, string) C
	token   string
	client  C
	link    netsync.Link // nil between attempts
	status  Status

	updated, lostAt, retryAt time.Time
	refusedSince             time.Time // every attempt after this has been refused
	suspended                bool      // this attempt had a long gap between updates, so its failure proves nothing
}

const (
	// refusalLimit allows for a server that is full only of connections that it
	// has yet to find dead.
	refusalLimit = 12 * time.Second
	// longGap is a pause between updates that a handshake may not survive, as when
	// a browser's tab is hidden.
	longGap = 3 * time.Second
)

// Dial starts to connect, and returns at once. It calls connect for each attempt,
// with a token for [netsync.ClientConfig.Token] that is the same every time.
//
// If the first attempt fails the session has Failed: a wrong address is better
// reported than retried.
func Dial[C Client](config DialConfig, connect func(link netsync.Link, token string) C) *Session[C] {
	config.Name = cmp.Or(config.Name, config.URL, "the room")
	if config.Dial == nil {
		config.Dial = func() netsync.Link { return dialWebSocket(config.URL) }
	}
	s := &Session[C]{config: config, connect: connect, token: rand.Text()}
	s.attempt()
	return s
}

func (s *Session[C]) attempt() {
	s.link, s.suspended = s.config.Dial(), false
	s.client = s.connect(s.link, s.token)
}

// Client returns the client of the latest attempt. After a lost link it keeps its
// objects until the next attempt begins.
func (s *Session[C]) Client() C { return s.client }

// Status says how the connection stands.
func (s *Session[C]) Status() Status { return s.status }

// Update updates the client, or takes the next step towards having one that
// plays. Call it in place of the client's own Update.
func (s *Session[C]) Update(now time.Time) {
	if gap := now.Sub(s.updated); !s.updated.IsZero() && gap > longGap {
		s.suspended, s.lostAt = true, s.lostAt.Add(gap)
	}
	s.updated = now
	if s.link == nil {
		if s.status.State == Failed || now.Before(s.retryAt) {
			return
		}
		s.status.Attempts++
		s.client.Close()
		s.attempt()
	}

	err := s.client.Update(now)
	if s.status.State != Playing && s.client.Joined() {
		if s.status.State == Reconnecting {
			s.status.Reconnects++
		}
		s.status.State, s.status.Err, s.status.Attempts = Playing, nil, 0
	}
	if err != nil {
		s.lost(now, s.cause(err))
	}
}

// cause returns the plainest words for why a connection has ended.
func (s *Session[C]) cause(err error) error {
	if refusal, ok := errors.AsType[*netsync.Refusal](err); ok {
		return refusal
	}
	if link, ok := s.link.(*dialling); ok && link.err != nil {
		return suggestScheme(s.config.URL, link.err)
	}
	if errors.Is(err, netsync.ErrTimeout) {
		return errSilent
	}
	return err
}

// lost decides whether the end of a connection is the end of the session.
func (s *Session[C]) lost(now time.Time, err error) {
	_ = s.link.Close()
	s.link = nil

	status, cannotJoin := &s.status, fmt.Errorf("cannot join %s: %w", s.config.Name, err)
	refusal, refused := errors.AsType[*netsync.Refusal](err)
	final := refused && (refusal.Unwrap() != nil || s.config.Final != nil && s.config.Final(refusal))
	refused = refused && status.State == Reconnecting && !s.suspended
	if !refused {
		s.refusedSince = now
	}
	switch {
	case final && status.State == Playing:
		status.State, status.Err = Failed, fmt.Errorf("left %s: %w", s.config.Name, err)
	case final:
		status.State, status.Err = Failed, cannotJoin
	case status.State == Playing:
		status.State, status.Err, s.lostAt = Reconnecting, fmt.Errorf("lost %s: %w", s.config.Name, err), now
	case s.suspended: // just try again
	case status.State == Connecting || now.Sub(s.refusedSince) >= refusalLimit:
		status.State, status.Err = Failed, cannotJoin
	case s.config.GiveUp > 0 && now.Sub(s.lostAt) >= s.config.GiveUp:
		status.State, status.Err = Failed, fmt.Errorf("%w; gave up after %v", status.Err, s.config.GiveUp)
	case refused:
		status.Err = cannotJoin
	}
	s.retryAt = now.Add(backoff(status.Attempts, now))
}

// backoff grows from 0.2 to 2 seconds, give or take half, so that a whole room does
// not return at one instant. The time is the seed, which keeps virtual time repeatable.
func backoff(attempts int, now time.Time) time.Duration {
	jitter := 0.5 + mathrand.New(mathrand.NewPCG(uint64(now.UnixNano()), 0)).Float64()
	return time.Duration(min(0.2*math.Pow(1.6, float64(attempts)), 2) * jitter * float64(time.Second))
}

// Close leaves the room. It waits a moment for the goodbye to go, so that the
// program may exit straight after.
func (s *Session[C]) Close() {
	s.client.Close()
	if s.link != nil {
		_ = s.link.Close()
	}
	if link, ok := s.link.(*dialling); ok {
		link.linger()
	}
	s.link, s.status.State, s.status.Err = nil, Failed, errors.New("left the room")
}
