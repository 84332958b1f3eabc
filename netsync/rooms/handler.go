//go:build !js

package rooms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/ws"
)

// Config describes a Handler. Only Open is required. The callbacks may block, and
// are called from many goroutines at once.
type Config struct {
	// Open makes a room, on the goroutine that will run it. The last room of that
	// name has been closed by then. If it fails with a [*netsync.Refusal], the
	// players are told its reason, and Failed is not called.
	Open func(name string) (Room, error)
	// Admit decides on a client before any room is opened or disturbed for it. The
	// text of its error is sent to the client. If it is nil, all are admitted. An
	// [netsync.Admission.Password] is checked next, still before the room.
	Admit func(r *http.Request, hello []byte) (netsync.Admission, error)
	// Wrap may put another link around each WebSocket, such as a datagram lane.
	Wrap func(link netsync.Link, r *http.Request) netsync.Link
	// Socket has the options of each WebSocket.
	Socket ws.Options

	// Refused is told of each request that reached no room. The error is Admit's, is
	// [netsync.ErrPassword] or one of this package's, or says why the request is no WebSocket.
	Refused func(r *http.Request, err error)
	// Failed is told of an error from Open or a panic in a room. Only that room
	// closes. The default logs it with slog.
	Failed func(name string, err error)

	// MaxRooms bounds the open rooms. At the limit, the sleeping room that is
	// nearest to being dropped makes way. The default is 128.
	MaxRooms int
	// Address names whoever sent a request, or is "" for somebody trusted. If it is
	// set, one address may have opened a quarter of MaxRooms at most.
	Address func(r *http.Request) string

	// Handshake is how long a client has to send its greeting, and again to prove a password.
	// The default is 5 seconds.
	Handshake time.Duration
	// Settle is how long an empty room ticks on before it sleeps. The default is 6 seconds.
	Settle time.Duration
	// Keep is how long an empty room is kept, unless it is a [Sleeper]. The default
	// is 30 seconds.
	Keep time.Duration
}

// The errors of a refusal match these with errors.Is.
var (
	ErrHandshake    = errors.New("no greeting in time, or one in another protocol or version")
	ErrTooManyRooms = errors.New("the server has too many rooms to open another")
)

var errShutdown = errors.New("the server is shutting down")

const maxName = 256 // bytes

// A Handler is the http.Handler of a set of rooms. A request's room is the
// wildcard {room} of its pattern, or else its path.
type Handler struct {
	config    Config
	stopping  chan struct{} // closed to make the rooms say goodbye
	abandoned chan struct{} // closed once Shutdown has stopped waiting for them
	abandon   func()
	running   sync.WaitGroup // rooms
	serving   sync.WaitGroup // requests

	mu    sync.Mutex
	rooms map[string]*room
}

// NewHandler returns a handler with no room open.
func NewHandler(c Config) *Handler {
	c.MaxRooms = cmp.Or(c.MaxRooms, 128)
	c.Handshake = cmp.Or(c.Handshake, 5*time.Second)
	c.Settle = cmp.Or(c.Settle, 6*time.Second)
	c.Keep = cmp.Or(c.Keep, 30*time.Second)
	if c.Failed == nil {
		c.Failed = func(name string, err error) { slog.Error("rooms: a room failed", "room", name, "error", err) }
	}
	if c.Refused == nil {
		c.Refused = func(*http.Request, error) {}
	}
	h := &Handler{config: c, stopping: make(chan struct{}), abandoned: make(chan struct{}), rooms: map[string]*room{}}
	h.abandon = sync.OnceFunc(func() { close(h.abandoned) })
	return h
}

// ServeHTTP lasts as long as the connection, so a middleware can count those.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.beginRequest() {
		http.Error(w, errShutdown.Error(), http.StatusServiceUnavailable)
		return
	}
	defer h.serving.Done()
	conn, err := ws.Accept(w, r, h.config.Socket)
	if err != nil {
		h.config.Refused(r, err)
		return
	}
	var link netsync.Link = conn
	if h.config.Wrap != nil {
		link = h.config.Wrap(link, r)
	}
	defer func() { _ = conn.Close(); <-conn.Done() }()

	// A browser cannot read an HTTP error, so refusals go over the WebSocket.
	room, err := h.admit(r, link)
	if err != nil {
		if !errors.Is(err, errShutdown) {
			h.config.Refused(r, err)
		}
		netsync.RefuseWith(link, err)
		return
	}
	defer h.leave(room)
	select {
	case <-conn.Done():
	case <-room.closed: // it has said goodbye, unless it failed or never took this link
		netsync.Refuse(link, room.reason)
	case <-h.abandoned: // the room may be using the link, but a Conn can be shared
		netsync.Refuse(conn, errShutdown.Error())
	}
}

// beginRequest counts a request for Shutdown to wait for, unless it is too late.
func (h *Handler) beginRequest() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if isClosed(h.stopping) {
		return false
	}
	h.serving.Add(1)
	return true
}

// admit takes a link from its greeting to the queue of its room.
func (h *Handler) admit(r *http.Request, link netsync.Link) (*room, error) {
	var a arrival
	err := h.await(func() (done bool, err error) {
		a.greeting, err = netsync.ReadGreeting(link)
		return a.greeting != nil, err
	})
	if err == nil && h.config.Admit != nil {
		a.admission, err = h.config.Admit(r, a.greeting.Hello)
	}
	if err == nil {
		err = h.await(func() (bool, error) { return a.greeting.CheckPassword(a.admission.Password) })
	}
	if err != nil {
		return nil, err
	}
	name, address := cmp.Or(r.PathValue("room"), strings.Trim(r.URL.Path, "/")), ""
	if len(name) > maxName {
		return nil, fmt.Errorf("a room's name may have at most %d bytes", maxName)
	}
	if h.config.Address != nil {
		address = h.config.Address(r)
	}
	return h.enter(name, address, a)
}

// A handshakeError has its cause's text, and matches ErrHandshake.
type handshakeError struct{ error }

func (handshakeError) Is(target error) bool { return target == ErrHandshake }
func (e handshakeError) Unwrap() error      { return e.error }

// await polls a step of the handshake, since a Link never blocks.
func (h *Handler) await(step func() (done bool, err error)) error {
	deadline := time.Now().Add(h.config.Handshake)
	for wait := time.Millisecond; ; wait = min(2*wait, 16*time.Millisecond) {
		switch done, err := step(); {
		case done || errors.Is(err, netsync.ErrPassword):
			return err
		case err != nil:
			return handshakeError{err}
		case isClosed(h.stopping):
			return errShutdown
		case time.Now().After(deadline):
			return handshakeError{fmt.Errorf("%w: the handshake took over %v", netsync.ErrTimeout, h.config.Handshake)}
		}
		time.Sleep(wait)
	}
}

// Shutdown closes every room, tells the players why, and waits for the sockets to
// be released. If the context ends first, the players of a room that is stuck are
// told all the same, which takes up to 0.3 seconds more, and its error is returned.
func (h *Handler) Shutdown(ctx context.Context) error {
	h.mu.Lock()
	if !isClosed(h.stopping) {
		close(h.stopping)
	}
	h.mu.Unlock()
	served, done := make(chan struct{}), make(chan struct{})
	go func() {
		h.serving.Wait()
		close(served)
		h.running.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
	}
	h.abandon()
	select {
	case <-served:
	case <-time.After(lingerTime):
	}
	return ctx.Err()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
