//go:build !js

package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server/store"
	"github.com/boxfall/boxfall/netsync"
)

// refusalKey is for the refusal that a request has earned before its greeting.
type refusalKey struct{}

// serveSocket counts a connection against the limits for as long as it lasts. Its
// refusal waits for the greeting, since a browser cannot read an HTTP error.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	addr, limits := s.clientAddr(r), s.config.Limits
	total, fromAddress := s.sockets.add(addr, +1)
	defer s.sockets.add(addr, -1)
	if limits.farBeyond(total, fromAddress) {
		s.refused(refusal{overwhelmed, "too many connections"}, addr)
		http.Error(w, "too many connections", http.StatusTooManyRequests)
		return
	}
	_, limited := addressKey(addr)
	name, err := roomname.Clean(strings.TrimSuffix(r.PathValue("room"), "/"))
	switch {
	case err != nil:
		err = refusal{badRequest, err.Error()}
	case limited && strings.EqualFold(r.Header.Get("Upgrade"), "websocket") && !s.dialling.allow(addr, time.Now()):
		err = refusal{addressFull, fmt.Sprintf("your address is connecting too fast: the limit is %d times a second", dialRate)}
	case fromAddress > limits.ConnectionsPerAddress:
		err = refusal{addressFull, fmt.Sprintf("too many connections from your address: the limit is %d", limits.ConnectionsPerAddress)}
	case total > limits.Connections:
		err = refusal{serverFull, fmt.Sprintf("the server is full: the limit is %d connections", limits.Connections)}
	}
	if err == nil && s.store != nil && r.Header.Get("X-Forwarded-For") != "" && s.store.HeldElsewhere(name) {
		// A proxy tries its next server on this, until it comes to the one with the room.
		http.Error(w, store.ErrHeld.Error(), http.StatusServiceUnavailable)
		return
	}
	r.SetPathValue("room", name)
	s.handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), refusalKey{}, err)))
}

// admit runs before any room hears of a client, so one without the password can
// neither open a room nor cost one any time.
func (s *Server) admit(r *http.Request, greeting []byte) (netsync.Admission, error) {
	if err, ok := r.Context().Value(refusalKey{}).(error); ok {
		return netsync.Admission{}, err
	}
	hello, err := rules.DecodeHello(greeting)
	if err != nil {
		return netsync.Admission{}, refusal{inRoom, err.Error()}
	}
	room, from, host := r.PathValue("room"), s.clientAddr(r), sameSecret(hello.HostKey, s.hostKey)
	if err := s.mayGuess(from); err != nil {
		return netsync.Admission{}, err
	}
	return netsync.Admission{Password: s.config.Password, Master: host, Joined: func(in *netsync.Server, player rules.PlayerID) {
		s.log.Info(playerJoined, "room", room, "player", player, "name", hello.NameOf(player),
			"host", host, "returning", in.Resumed(player), "from", from.String())
	}}, nil
}

// HostKey returns the Hello.HostKey that makes a player the master of any
// room that they join, whoever came first.
func (s *Server) HostKey() string { return s.hostKey }
