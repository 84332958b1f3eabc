//go:build !js

package server

import (
	"errors"
	"net/http"
	"net/netip"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
)

// A reason is a kind of refusal, and its label in the metrics.
type reason string

const (
	badRequest    reason = "request"     // not a WebSocket, a foreign origin or a bad room name
	badHandshake  reason = "handshake"   // slow, malformed or of another version
	wrongPassword reason = "password"    // wrong or missing
	addressFull   reason = "address"     // too many connections from one, or too fast
	serverFull    reason = "connections" // too many in all
	overwhelmed   reason = "flood"       // so many that they are dropped unheard
	tooManyRooms  reason = "rooms"
	inRoom        reason = "room" // whatever a room refused: a player, spawn, write, grab or edit
)

var reasons = []reason{badRequest, badHandshake, wrongPassword, addressFull, serverFull, overwhelmed, tooManyRooms, inRoom}

// A refusal turns a connection away. Its text is for the player.
type refusal struct {
	reason reason
	text   string
}

func (r refusal) Error() string { return r.text }

// refusedRequest sorts what the rooms' handler has refused.
func (s *Server) refusedRequest(request *http.Request, err error) {
	r := refusal{badRequest, err.Error()}
	switch {
	case errors.As(err, &r):
	case errors.Is(err, netsync.ErrPassword):
		r.reason = wrongPassword
	case errors.Is(err, rooms.ErrHandshake):
		r = refusal{badHandshake, rooms.ErrHandshake.Error()}
	case errors.Is(err, rooms.ErrTooManyRooms):
		r.reason = tooManyRooms
	}
	from := s.clientAddr(request)
	if r.reason == wrongPassword && r != errNoPassword {
		s.guessing.charge(from, time.Now())
	}
	s.refused(r, from)
}

func (s *Server) refused(r refusal, addr netip.Addr) {
	s.metrics.refusals.WithLabelValues(string(r.reason)).Inc()
	s.log.Warn("refused a connection", "from", addr.String(), "reason", r.text)
}
