package ws

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
)

const (
	// inboxSize is how many bytes may wait before the reader stops reading.
	inboxSize = 256 << 10
	// keptSize is the largest buffer worth keeping after a burst.
	keptSize = 64 << 10
)

// Causes with which an inbox ends.
var (
	errClosed = errors.New("the connection is closed")
	errLost   = errors.New("the connection was lost")
	errText   = errors.New("received a text message; packets are binary")
)

// An inbox passes packets from the goroutine that reads the socket to the game
// loop. The reader appends to one buffer while the loop drains another, and the
// two swap, so that steady traffic allocates nothing.
type inbox struct {
	// news spares the game loop the lock when nothing has come, which for a
	// server is most connections on most ticks.
	news atomic.Bool

	mu      sync.Mutex
	room    sync.Cond
	filling []byte // packets, each after its length
	err     error

	draining []byte // the game loop's own
	next     int
}

func newInbox() *inbox {
	in := new(inbox)
	in.room.L = &in.mu
	return in
}

// put adds a copy of the packet, unless the inbox has ended. While the inbox is
// full it waits, which leaves the rest of a flood in the sender's own buffers.
func (in *inbox) put(packet []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.filling) >= inboxSize && in.err == nil {
		in.room.Wait()
	}
	if in.err == nil {
		in.filling = binary.LittleEndian.AppendUint32(in.filling, uint32(len(packet)))
		in.filling = append(in.filling, packet...)
		in.news.Store(true)
	}
}

// end makes take return err after the packets already put. The first cause stands.
func (in *inbox) end(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err == nil {
		in.err = err
		in.news.Store(true)
		in.room.Signal()
	}
}

func (in *inbox) take() ([]byte, error) {
	if in.next == len(in.draining) {
		if !in.news.Load() {
			return nil, nil
		}
		if err := in.swap(); len(in.draining) == 0 {
			return nil, err
		}
	}
	start := in.next + 4
	in.next = start + int(binary.LittleEndian.Uint32(in.draining[in.next:]))
	return in.draining[start:in.next:in.next], nil
}

func (in *inbox) swap() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.draining, in.filling, in.next = in.filling, recycle(in.draining), 0
	in.news.Store(in.err != nil)
	in.room.Signal()
	return in.err
}

// recycle empties a buffer for reuse, or lets go of one that a burst has grown.
func recycle(buffer []byte) []byte {
	if cap(buffer) > keptSize {
		return nil
	}
	return buffer[:0]
}
