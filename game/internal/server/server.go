//go:build !js

// Package server runs Boxfall's rooms behind HTTP and WebSockets, safely enough
// to be left on the internet.
//
// Package rooms accepts the connections and runs the rooms. This one adds what is
// Boxfall's: the limits and the password (admit.go), a world with its saves and
// replays (room.go), and a fair share of the processor for each (budget.go).
//
// Each room is one goroutine around a passive [world.World], and shares no game
// state with any other. Nothing that a room calls during a tick can wait: not a
// socket (see package ws), and not the disk (see saver.go and log.go).
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server/store"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/rooms"
	"github.com/boxfall/boxfall/netsync/rtc"
	"github.com/boxfall/boxfall/netsync/ws"
)

// A Server is a running server.
type Server struct {
	config   Config
	log      *slog.Logger
	stopLog  func()
	listener net.Listener
	lanes    *rtc.Listener // nil if there is no UDP port
	http     *http.Server
	handler  *rooms.Handler
	store    store.Store // nil if nothing is saved
	trace    Recorder    // nil if nothing is traced
	replays  *replayDir  // nil if nothing is recorded
	metrics  *metrics
	sockets  *connCount // open WebSockets
	requests *connCount // connections that are still speaking HTTP
	dialling *throttle
	guessing *throttle // wrong passwords
	budget   budget

	hostKey string
	workers sync.WaitGroup
	close   func() error

	mu    sync.Mutex
	rooms map[string]world.Stats // as last reported
}

// Start listens, opens the main room and returns. The server runs until Close.
func Start(c Config) (*Server, error) {
	c = c.withDefaults()
	if err := c.Settings.Validate(); err != nil {
		return nil, err
	}
	s := &Server{
		config:   c,
		sockets:  newConnCount(),
		requests: newConnCount(),
		dialling: newThrottle(dialRate, max(2*c.Limits.ConnectionsPerAddress, 32)),
		guessing: newThrottle(guessRate, guessBurst),
		hostKey:  cmp.Or(c.HostKey, rand.Text()),
		rooms:    map[string]world.Stats{},
	}
	s.log, s.stopLog = limitLog(c.Logger)
	var err error
	if s.listener, err = listen(c, s.log); err != nil {
		s.stopLog()
		return nil, err
	}
	// Files come second, so that a server started twice spoils none of its own.
	if err = s.openLanes(); err == nil {
		err = s.openFiles()
	}
	if err != nil {
		s.closeLanes()
		s.stopLog()
		return nil, errors.Join(err, s.listener.Close(), s.closeFiles())
	}
	s.metrics = newMetrics(s)
	s.handler = rooms.NewHandler(rooms.Config{
		Open:      s.openRoom,
		Admit:     s.admit,
		Wrap:      s.offerLane,
		Socket:    ws.Options{Origins: c.Origins},
		Refused:   s.refusedRequest,
		Failed:    s.roomFailed,
		MaxRooms:  c.Limits.Rooms,
		Address:   s.addressName,
		Handshake: c.timing.handshake,
		Settle:    c.timing.settle,
	})
	s.close = sync.OnceValue(s.shutDown)
	s.http = &http.Server{
		Handler:        s.routes(),
		ConnState:      s.countRequests(),
		ErrorLog:       log.New(httpLog{s.log}, "", 0),
		ReadTimeout:    c.timing.handshake,
		WriteTimeout:   5 * time.Minute, // the browser client, over a poor link
		IdleTimeout:    30 * time.Second,
		MaxHeaderBytes: 16 << 10,
	}

	if !s.shared() || s.trace != nil {
		s.handler.Pin(roomname.Main)
	}
	s.workers.Go(func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("no longer accepting connections", "error", err)
		}
	})
	return s, nil
}

// shared reports whether other servers may use the same world. Then a room is open
// only where its players are.
func (s *Server) shared() bool { return store.IsDatabase(s.config.World) }

func (s *Server) roomFailed(name string, err error) {
	s.metrics.failures.Inc()
	s.log.Error("room failed", "room", name, "error", err)
}

// Close tells the players, finishes saving and waits for every goroutine. It gives
// up on a room that has not stopped within a second, and on the disk half a second
// after that.
func (s *Server) Close() error { return s.close() }

var errStuckDisk = errors.New("gave up waiting for the disk: a trace or a replay may lack its end")

func (s *Server) shutDown() error {
	defer s.stopLog()
	late := time.After(s.config.timing.shutdown * 3 / 2)
	ctx, cancel := context.WithTimeout(context.Background(), s.config.timing.shutdown)
	defer cancel()
	_ = s.http.Close()          // a download that is still going is not worth waiting for
	_ = s.handler.Shutdown(ctx) // a deaf client is no failure, and a stuck room is still listed
	s.closeLanes()
	closeFiles := s.closeFiles
	if stuck := len(s.roomInfos()); stuck > 0 {
		s.log.Error("not waiting for rooms that are stuck", "rooms", stuck)
		closeFiles = s.abandonFiles
	}
	closed := make(chan error, 1)
	go func() {
		s.workers.Wait()
		closed <- closeFiles()
	}()
	select {
	case err := <-closed:
		return err
	case <-late:
		return errStuckDisk
	}
}

// abandonFiles leaves the files open, since a room that is stuck may yet use them.
func (s *Server) abandonFiles() error {
	if s.store != nil || s.trace != nil || s.replays != nil {
		return errors.New("gave up waiting for a room: its last edits, or the end of its trace or replay, may be lost")
	}
	return nil
}

func (s *Server) openFiles() (err error) {
	c := s.config
	if c.World != "" {
		s.store, err = store.Open(c.World)
	}
	if err == nil && c.RecordDir != "" {
		s.replays = &replayDir{path: c.RecordDir, limitMB: c.Limits.RecordMB, recount: rate.Sometimes{Interval: c.timing.recount}}
		err = s.replays.check()
	}
	if err == nil && c.OpenTrace != nil {
		var trace Recorder
		if trace, err = c.OpenTrace(); err == nil {
			s.trace = trace
		}
	}
	return err
}

func (s *Server) closeFiles() (err error) {
	if s.store != nil {
		err = s.store.Close()
	}
	if s.trace != nil {
		err = errors.Join(err, s.trace.Close())
	}
	return err
}
