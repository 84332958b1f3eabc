package server

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/server/world"
)

// What players are told when their room closes.
const (
	goodbye = "the server is shutting down"
	apology = "the room closed after an internal error"
)

const (
	maxArrivals  = 1024
	reopenDelay  = time.Second // keeps a room that fails at once from spinning
	reportPeriod = 100 * time.Millisecond
)

// A room is what the rest of the server sees of one: a door and a notice board.
// The game itself is in a sitting, which no other goroutine touches.
type room struct {
	server   *Server
	name     string
	log      *slog.Logger
	arrivals chan *visitor

	dismissed bool // closing early, to make way for another; guarded by the server's mu

	mu    sync.Mutex
	stats world.Stats
}

func newRoom(s *Server, name string) *room {
	return &room{
		server:   s,
		name:     name,
		log:      s.log.With("room", name),
		arrivals: make(chan *visitor, maxArrivals),
		stats:    world.Stats{Scene: s.config.Settings.Scene},
	}
}

func (r *room) info() roomInfo {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.stats
	return roomInfo{Name: r.name, Scene: s.Scene.String(), Players: s.Players, Boxes: s.Boxes, Blocks: s.Blocks, Tick: s.Tick, objects: s.Objects}
}

// run holds one sitting after another, for as long as the room is wanted.
func (r *room) run() {
	for {
		r.log.Info("room opened")
		g := &sitting{room: r, visitors: map[*visitor]bool{}, seats: newSeats(r.server.config.timing.grace)}
		if err := recovered(g.play); err != nil {
			r.server.metrics.failures.Inc()
			r.log.Error("room failed", "error", err)
			g.close(apology)
			r.backOff()
		} else {
			g.close(goodbye)
			r.log.Info("room closed")
		}
		if r.server.drop(r) {
			return
		}
	}
}

// backOff waits, and turns away whoever comes meanwhile. Their clients try again.
func (r *room) backOff() {
	for over := time.After(reopenDelay); ; {
		select {
		case v := <-r.arrivals:
			_ = v.Close()
		case <-over:
			return
		case <-r.server.stopping:
			return
		}
	}
}

// recovered turns a panic into an error, so that it ends one room and no more.
func recovered(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
