//go:build !js

package ws

import (
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// spoolSize is the backlog beyond which a peer is taken not to be reading.
	// It is checked before a write, so one packet may be larger.
	spoolSize = 1 << 20
	// closeGrace is how long a goodbye may take to leave and be answered.
	closeGrace = time.Second
)

var errBacklog = errors.New("the other end has stopped reading")

// A spool is a net.Conn whose Write never waits. It sits under gorilla, which
// makes every gorilla write safe to call from a game loop.
//
// The usual design, a writer goroutine behind a channel, pays for a wake-up on
// every packet. But the kernel nearly always has room, so a spool offers the
// bytes to it directly, and starts a goroutine only for what is left over.
type spool struct {
	net.Conn
	tryWrite func(p []byte) int // nil where the socket cannot be written directly

	mu       sync.Mutex
	backlog  []byte
	spare    []byte
	flushing bool
	flusher  sync.WaitGroup
	err      error
}

func newSpool(conn net.Conn) *spool {
	return &spool{Conn: conn, tryWrite: directWriter(conn)}
}

func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && len(s.backlog) > spoolSize {
		s.err = errBacklog
	}
	if s.err != nil {
		return 0, s.err
	}
	rest := p
	if !s.flushing && s.tryWrite != nil {
		rest = p[s.tryWrite(p):]
	}
	if len(rest) > 0 {
		s.backlog = append(s.backlog, rest...)
		if !s.flushing {
			s.flushing = true
			s.flusher.Go(s.flush)
		}
	}
	return len(p), nil
}

func (s *spool) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.backlog) > 0 && s.err == nil {
		batch := s.backlog
		s.backlog = s.spare
		s.mu.Unlock()
		_, err := s.Conn.Write(batch)
		s.mu.Lock()
		s.spare = recycle(batch)
		if s.err == nil {
			s.err = err
		}
	}
	s.flushing = false
}

// SetWriteDeadline does nothing, as no write waits. Gorilla calls it before each
// one, and would otherwise undo the deadline that bounds a goodbye.
func (s *spool) SetWriteDeadline(time.Time) error { return nil }

// finish closes the socket once the backlog has left or the grace has run out.
// Nothing may write during or after it.
func (s *spool) finish() {
	_ = s.Conn.SetWriteDeadline(time.Now().Add(closeGrace))
	s.flusher.Wait()
	_ = s.Close()
}
