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
	tryWrite func(p []byte) int

	mu      sync.Mutex
	batch   []byte // what the flusher is writing; empty when there is no flusher
	backlog []byte // what waits behind it
	flusher sync.WaitGroup
	err     error
}

func newSpool(conn net.Conn) *spool {
	s := &spool{Conn: conn, tryWrite: directWriter(conn)}
	if s.tryWrite == nil {
		s.tryWrite = func([]byte) int { return 0 }
	}
	return s
}

func (s *spool) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return 0, s.err
	case len(s.batch) == 0:
		if rest := p[s.tryWrite(p):]; len(rest) > 0 {
			s.batch = append(s.batch, rest...)
			s.flusher.Go(s.flush)
		}
	case len(s.backlog) > spoolSize:
		return 0, errBacklog
	default:
		s.backlog = append(s.backlog, p...)
	}
	return len(p), nil
}

func (s *spool) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.batch) > 0 && s.err == nil {
		s.mu.Unlock()
		_, err := s.Conn.Write(s.batch)
		s.mu.Lock()
		s.batch, s.backlog, s.err = s.backlog, recycle(s.batch), err
	}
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
