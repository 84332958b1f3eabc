//go:build !js

package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/pprof"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws", s.serveSocket)
	mux.HandleFunc("GET /ws/{room...}", s.serveSocket)
	mux.Handle("GET /rooms", s.private(http.HandlerFunc(s.serveRooms)))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", s.private(s.metrics.handler()))
	mux.Handle("GET /debug/pprof/", s.private(s.profiles()))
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

// A roomInfo is one entry of /rooms.
type roomInfo struct {
	Name    string     `json:"name"`
	Scene   string     `json:"scene"`
	Players int        `json:"players"`
	Boxes   int        `json:"boxes"`
	Blocks  int        `json:"blocks"`
	Tick    rules.Tick `json:"tick"`
}

func (s *Server) roomInfos() []roomInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := make([]roomInfo, 0, len(s.rooms))
	for name, r := range s.rooms {
		infos = append(infos, roomInfo{Name: name, Scene: r.Scene, Players: r.Players, Boxes: r.Boxes, Blocks: r.Blocks, Tick: r.Tick})
	}
	slices.SortFunc(infos, func(a, b roomInfo) int { return strings.Compare(a.Name, b.Name) })
	return infos
}

func (s *Server) serveRooms(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if err := json.NewEncoder(w).Encode(s.roomInfos()); err != nil {
		s.log.Debug("could not send the list of rooms", "error", err)
	}
}
