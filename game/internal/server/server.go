// Package server runs Boxfall's rooms behind HTTP and WebSockets, safely enough
// to be left on the internet.
//
// A connection passes through three stages:
//
//	routes.go  counts it against the limits and upgrades it to a WebSocket
//	lobby.go   hears its greeting, and checks the version and the password
//	sitting.go plays with it, in the room that rooms.go finds or opens
//
// Each room is one goroutine around a passive [world.World], and shares no game
// state with any other. Nothing that a room calls during a tick can wait: not a
// socket (see package ws), and not the disk (see saver.go and log.go).
package server

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules/roomname"
	"github.com/boxfall/boxfall/game/internal/server/store"
)

// A Server is a running server.
type Server struct {
	config   Config
	log      *slog.Logger
	stopLog  func()
	listener net.Listener
	http     *http.Server
	store    *store.Store // nil if nothing is saved
	trace    Recorder     // nil if nothing is traced
	metrics  *metrics
	lobby    *lobby
	sockets  *connCount // open WebSockets
	dialling *throttle
	requests *connCount // connections that are still speaking HTTP

	sleepers chan *room    // on which each sleeping room offers its place
	stopping chan struct{} // closed to make the rooms say goodbye
	stopped  chan struct{} // closed once they have
	workers  sync.WaitGroup
	handlers sync.WaitGroup
	close    func() error

	mu    sync.Mutex
	rooms map[string]*room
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
		sleepers: make(chan *room),
		dialling: newThrottle(c.Limits.ConnectionsPerAddress),
		stopping: make(chan struct{}),
		stopped:  make(chan struct{}),
		rooms:    map[string]*room{},
	}
	s.log, s.stopLog = limitLog(c.Logger)
	var err error
	if s.listener, err = listen(c, s.log); err != nil {
		s.stopLog()
		return nil, err
	}
	// Files come second, so that a server started twice spoils none of its own.
	if err := s.openFiles(); err != nil {
		s.stopLog()
		return nil, errors.Join(err, s.listener.Close(), s.closeFiles())
	}
	s.metrics = newMetrics(s)
	s.lobby = newLobby(s)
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

	s.mu.Lock()
	s.openRoom(roomname.Main)
	s.mu.Unlock()
	s.workers.Go(s.lobby.run)
	s.workers.Go(func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("no longer accepting connections", "error", err)
		}
	})
	return s, nil
}

// Close tells the players, finishes saving and waits for every goroutine.
func (s *Server) Close() error { return s.close() }

func (s *Server) shutDown() error {
	s.mu.Lock()
	close(s.stopping)
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // a download that is still going is not worth waiting for
	}
	s.workers.Wait()
	close(s.stopped)
	s.handlers.Wait()
	s.stopLog()
	return s.closeFiles()
}

func (s *Server) openFiles() (err error) {
	c := s.config
	if c.WorldFile != "" {
		s.store, err = store.Open(c.WorldFile)
	}
	if err == nil && c.RecordDir != "" {
		err = checkRecordDir(c.RecordDir)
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

func (s *Server) isStopping() bool {
	select {
	case <-s.stopping:
		return true
	default:
		return false
	}
}
