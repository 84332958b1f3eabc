package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/pprof"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws", s.serveSocket)
	mux.HandleFunc("GET /ws/{room...}", s.serveSocket)
	mux.HandleFunc("GET /rooms", s.serveRooms)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.Handle("GET /debug/pprof/", s.profiles())
	if s.config.Page != nil {
		mux.Handle("GET /", s.config.Page)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// profiles leaves out pprof's cmdline, which would give away --password.
func (s *Server) profiles() http.Handler {
	mux := http.NewServeMux()
	if s.config.Pprof {
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	return mux
}

// serveSocket lasts as long as the connection, and is counted for that long.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !s.beginHandler() {
		http.Error(w, goodbye, http.StatusServiceUnavailable)
		return
	}
	defer s.handlers.Done()

	addr := s.clientAddr(r)
	total, fromAddress := s.sockets.add(addr, +1)
	defer s.sockets.add(addr, -1)
	limits := s.config.Limits
	if limits.farBeyond(total, fromAddress) {
		s.refused(refusal{overwhelmed, "too many connections"}, addr)
		http.Error(w, "too many connections", http.StatusTooManyRequests)
		return
	}
	conn, err := accept(w, r, s.config.Origins)
	if err != nil {
		s.refused(refusal{badRequest, err.Error()}, addr)
		return
	}

	// A browser cannot read an HTTP error, so the lobby gives these refusals.
	v := &visitor{Link: conn, addr: addr}
	v.room, err = roomname.Clean(strings.TrimSuffix(r.PathValue("room"), "/"))
	switch {
	case err != nil:
		v.unwelcome = refusal{badRequest, err.Error()}
	case !s.dialling.allow(addr, time.Now()):
		v.unwelcome = refusal{addressFull, fmt.Sprintf("your address is connecting too fast: the limit is %d times a second", dialRate)}
	case fromAddress > limits.ConnectionsPerAddress:
		v.unwelcome = refusal{addressFull, fmt.Sprintf("too many connections from your address: the limit is %d", limits.ConnectionsPerAddress)}
	case total > limits.Connections:
		v.unwelcome = refusal{serverFull, fmt.Sprintf("the server is full: the limit is %d connections", limits.Connections)}
	}
	select {
	case s.lobby.arrivals <- v:
	case <-s.stopping:
	}
	select {
	case <-conn.Done():
	case <-s.stopped: // whoever was in a room has had a goodbye
		_ = conn.Close()
		<-conn.Done()
	}
}

// beginHandler counts a handler for Close to wait for, unless it is too late.
func (s *Server) beginHandler() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isStopping() {
		return false
	}
	s.handlers.Add(1)
	return true
}

// A roomInfo is one entry of /rooms.
type roomInfo struct {
	Name    string     `json:"name"`
	Scene   string     `json:"scene"`
	Players int        `json:"players"`
	Boxes   int        `json:"boxes"`
	Blocks  int        `json:"blocks"`
	Tick    rules.Tick `json:"tick"`

	objects int
}

func (s *Server) roomInfos() []roomInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := make([]roomInfo, 0, len(s.rooms))
	for _, r := range s.rooms {
		infos = append(infos, r.info())
	}
	slices.SortFunc(infos, func(a, b roomInfo) int { return strings.Compare(a.Name, b.Name) })
	return infos
}

// Players returns how many players there are, in all rooms.
func (s *Server) Players() (n int) {
	for _, info := range s.roomInfos() {
		n += info.Players
	}
	return n
}

func (s *Server) serveRooms(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if err := json.NewEncoder(w).Encode(s.roomInfos()); err != nil {
		s.log.Debug("could not send the list of rooms", "error", err)
	}
}
