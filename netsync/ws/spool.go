//go:build !js

package ws

import (
	"errors"
	"net"
	"sync"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

const (
	// A peer is taken not to be reading when more waits for it than spoolSize
	// and a burst of the largest packet that is waiting, or than maxSpoolSize.
	// netsync keeps 1 MiB of pieces on their way, with frames behind them, and a
	// batch that holds as much again counts until its last byte has been written.
	spoolSize    = 4 << 20
	burstPackets = 8
	maxSpoolSize = spoolSize + 2*netsync.MaxServerPacket
	// closeGrace is how long a goodbye may take to leave and be answered.
	closeGrace = time.Second
)

var errBacklog = errors.New("the other end has stopped reading")

// A spool is a net.Conn whose Write never waits, once it is engaged. It sits
// under gorilla, which makes every gorilla write safe to call from a game loop.
//
// The usual design, a writer goroutine behind a channel, pays for a wake-up on
// every packet. But the kernel nearly always has room, so a spool offers the
// bytes to it directly, and leaves only the rest to its flusher: one goroutine,
// which starts when it is first needed and stays until the spool is closed.
type spool struct {
	net.Conn
	tryWrite func(p []byte) int // nil until the spool is engaged

	mu       sync.Mutex
	changed  sync.Cond
	batch    []byte // what the flusher is writing; empty while it is idle
	backlog  []byte // what waits behind it
	largest  int    // packet since the spool was last empty
	flushing bool   // the flusher has been started
	err      error
}

func newSpool(conn net.Conn) *spool {
	s := &spool{Conn: conn}
	s.changed.L = &s.mu
	return s
}

// engage makes writes stop waiting. Nothing may be writing meanwhile.
func (s *spool) engage() *spool {
	_ = s.Conn.SetWriteDeadline(time.Time{})
	if s.tryWrite = directWriter(s.Conn); s.tryWrite == nil {
		s.tryWrite = func([]byte) int { return 0 }
	}
	return s
}

// expect announces a packet, which gorilla and TLS may split into many writes.
func (s *spool) expect(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.batch) == 0 {
		s.largest = 0
	}
	s.largest = max(s.largest, size)
}

func (s *spool) Write(p []byte) (int, error) {
	if s.tryWrite == nil {
		return s.Conn.Write(p)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return 0, s.err
	case len(s.batch) == 0:
		if s.batch = append(s.batch, p[s.tryWrite(p):]...); len(s.batch) == 0 {
			break
		}
		if !s.flushing {
			s.flushing = true
			go s.flush()
		}
		s.changed.Broadcast()
	case len(s.batch)+len(s.backlog) > min(spoolSize+burstPackets*s.largest, maxSpoolSize):
		return 0, errBacklog
	default:
		s.backlog = append(s.backlog, p...)
	}
	return len(p), nil
}

func (s *spool) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil {
		if len(s.batch) == 0 {
			s.changed.Wait()
			continue
		}
		s.mu.Unlock()
		_, err := s.Conn.Write(s.batch)
		s.mu.Lock()
		s.batch, s.backlog = s.backlog, recycle(s.batch)
		if err != nil {
			s.err = err
		}
		s.changed.Broadcast()
	}
}

// SetWriteDeadline does nothing once no write waits. Gorilla calls it before each
// one, and would otherwise undo the deadline that bounds a goodbye.
func (s *spool) SetWriteDeadline(t time.Time) error {
	if s.tryWrite != nil {
		return nil
	}
	return s.Conn.SetWriteDeadline(t)
}

// Close drops what is waiting, and ends the flusher.
func (s *spool) Close() error {
	s.mu.Lock()
	s.err = net.ErrClosed
	s.changed.Broadcast()
	s.mu.Unlock()
	return s.Conn.Close()
}

// finish closes the socket once the backlog has left or the grace has run out.
func (s *spool) finish() {
	_ = s.Conn.SetWriteDeadline(time.Now().Add(closeGrace))
	s.mu.Lock()
	for len(s.batch) > 0 && s.err == nil {
		s.changed.Wait()
	}
	s.mu.Unlock()
	_ = s.Close()
}
