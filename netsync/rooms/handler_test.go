//go:build !js

package rooms_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
)

type session = rooms.Session[*netsync.Client]

// A site is a handler on loopback, whose address is a request's query.
type site struct {
	t        *testing.T
	url      string
	handler  *rooms.Handler
	sessions []*session

	mu   sync.Mutex
	open map[string]*game
}

// A game is a room that a test can watch and hold up.
type game struct {
	*netsync.Server
	asleep  atomic.Bool
	keep    time.Duration
	onClose func()
}

func (g *game) Update(now time.Time) time.Time {
	g.asleep.Store(false)
	return g.Server.Update(now)
}

func (g *game) Sleep() (time.Duration, bool) { g.asleep.Store(true); return g.keep, true }

func (g *game) Close(reason string) { g.Server.Close(reason); g.onClose() }

func serve(t *testing.T, c rooms.Config, keep map[string]time.Duration, closing func()) *site {
	s := &site{t: t, open: map[string]*game{}}
	c.Settle, c.Address = time.Millisecond, func(r *http.Request) string { return r.URL.RawQuery }
	c.Open = func(name string) (rooms.Room, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if name == "taken" {
			return nil, &netsync.Refusal{Reason: "another server has it"}
		}
		if s.open[name] != nil {
			t.Errorf("room %s is open twice", name)
		}
		s.open[name] = &game{Server: netsync.NewServer(schema, netsync.ServerConfig{Logger: silence}), keep: keep[name], onClose: func() {
			closing()
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.open, name)
		}}
		return s.open[name], nil
	}
	handler := rooms.NewHandler(c)
	s.handler = handler
	web := httptest.NewServer(handler)
	s.url = "ws" + strings.TrimPrefix(web.URL, "http") + "/"
	t.Cleanup(func() {
		if err := handler.Shutdown(context.Background()); err != nil || len(s.open) > 0 {
			t.Errorf("Shutdown: %v, with %d rooms left", err, len(s.open))
		}
		web.Close()
	})
	return s
}

func (s *site) room(name string) *game {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[name]
}

func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	for begun := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(begun) > time.Minute {
			s.t.Fatalf("gave up waiting for %s", what)
		}
		for _, session := range s.sessions {
			session.Update(time.Now())
		}
	}
}

func (s *site) dial(path string) *session {
	c := rooms.Dial(rooms.DialConfig{URL: s.url + path}, connect)
	s.t.Cleanup(c.Close)
	s.sessions = append(s.sessions, c)
	return c
}

func (s *site) want(path, status string) *session {
	s.t.Helper()
	c := s.dial(path)
	s.await("an answer", func() bool { return c.Status().State != rooms.Connecting })
	if !strings.Contains(c.Status().String(), status) {
		s.t.Fatalf("%s: %q, want %q", path, c.Status(), status)
	}
	return c
}

func (s *site) leave(c *session, name string) {
	g := s.room(name)
	c.Close()
	s.await(name+" to sleep", g.asleep.Load)
}

func TestARefusedClientOpensNoRoom(t *testing.T) {
	var refused atomic.Int32
	s := serve(t, rooms.Config{
		Admit: func(*http.Request, []byte) (netsync.Admission, error) {
			return netsync.Admission{}, errors.New("members only")
		},
		Refused: func(*http.Request, error) { refused.Add(1) },
	}, nil, func() {})
	if s.want("den", "members only"); s.room("den") != nil || refused.Load() != 1 {
		t.Errorf("den is open, or %d refusals were told of", refused.Load())
	}
}

func TestTheSleepingRoomNearestItsEndMakesWay(t *testing.T) {
	s := serve(t, rooms.Config{MaxRooms: 2}, map[string]time.Duration{"built": 2 * time.Hour, "bare": time.Hour}, func() {})
	built, bare := s.want("built", "playing"), s.want("bare", "playing")
	s.want("third", "the limit is 2")
	s.leave(built, "built")
	s.leave(bare, "bare")
	kept := s.room("built")
	time.Sleep(50 * time.Millisecond) // from Sleep to being listed as asleep
	s.want("third", "playing")
	s.await("bare to close", func() bool { return s.room("bare") == nil })
	if s.want("built", "playing"); s.room("built") != kept {
		t.Error("the built room was dropped")
	}
}

func TestOneAddressCannotTakeEveryRoom(t *testing.T) {
	s := serve(t, rooms.Config{MaxRooms: 8}, nil, func() {})
	s.want("a?greedy", "playing")
	s.want("b?greedy", "playing")
	s.want("c?greedy", "the limit for one address is 2")
	s.want("c?other", "playing")
	s.want("c?greedy", "playing") // joining is not opening
}

func TestARoomOpensAgainOnlyAfterItHasClosed(t *testing.T) {
	closing, finish := make(chan struct{}, 2), make(chan struct{})
	s := serve(t, rooms.Config{}, nil, func() { closing <- struct{}{}; <-finish })
	s.want("den", "playing").Close()
	<-closing
	c, begun := s.dial("den"), time.Now()
	s.await("a moment", func() bool { return time.Since(begun) > 100*time.Millisecond })
	close(finish)
	s.await("the new room", func() bool { return c.Status().State == rooms.Playing })
}

func TestAPasswordIsCheckedBeforeARoomOpens(t *testing.T) {
	var wrong atomic.Int32
	s := serve(t, rooms.Config{
		Admit: func(*http.Request, []byte) (netsync.Admission, error) {
			return netsync.Admission{Password: "sesame"}, nil
		},
		Refused: func(_ *http.Request, err error) {
			if errors.Is(err, netsync.ErrPassword) && !errors.Is(err, rooms.ErrHandshake) {
				wrong.Add(1)
			}
		},
	}, nil, func() {})
	try := func(password string) rooms.Status {
		c := rooms.Dial(rooms.DialConfig{URL: s.url + "den"}, func(link netsync.Link, _ string) *netsync.Client {
			return netsync.NewClient(schema, link, netsync.ClientConfig{Password: password})
		})
		defer c.Close()
		s.sessions = []*session{c}
		s.await("an answer", func() bool { return c.Status().State != rooms.Connecting })
		return c.Status()
	}
	for _, password := range []string{"", "please"} {
		if status := try(password); !errors.Is(status.Err, netsync.ErrPassword) || s.room("den") != nil {
			t.Errorf("with %q: %v, or den is open", password, status)
		}
	}
	if status := try("sesame"); status.State != rooms.Playing || wrong.Load() != 2 {
		t.Errorf("with the password: %v, after %d refusals", status, wrong.Load())
	}
}

func TestARoomMayBeRefusedOrClosedWithAReason(t *testing.T) {
	s := serve(t, rooms.Config{Failed: func(_ string, err error) { t.Error(err) }}, nil, func() {})
	s.want("taken", "another server has it")
	c := s.want("den", "playing")
	first := s.room("den")
	s.handler.Close("den", "it has moved")
	s.await("the reason", func() bool { return strings.Contains(c.Status().String(), "it has moved") })
	s.await("the new room", func() bool { return c.Status().State == rooms.Playing && s.room("den") != first })
}
