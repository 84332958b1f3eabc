package rtc

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// maxDatagram leaves room for the headers of SCTP and DTLS in 1,200 bytes.
	maxDatagram = 1150
	// inboxSize is how many datagrams may wait for the game. More are dropped.
	inboxSize = 256

	// Each end sends a beat at this interval, which says whether it hears the other.
	beatInterval = 125 * time.Millisecond
	// After this much silence the lane is not used, until it is heard again.
	pauseAfter = 4 * beatInterval
	// After this much it is closed, which frees its place on the server.
	closeAfter = 5 * time.Second
	// openTimeout allows for seven round trips, some of them lost.
	openTimeout = 8 * time.Second
)

var (
	errBlocked = fmt.Errorf("no answer over UDP in %v: a firewall may be blocking it", openTimeout)
	errSilent  = fmt.Errorf("nothing came over UDP for %v", closeAfter)
	errEnded   = errors.New("the data channel closed")
)

// A lane is one data channel, from its offer to its end.
type lane struct {
	ctx    context.Context // its cause says why the lane ended
	end    context.CancelCauseFunc
	opened chan struct{}
	inbox  chan []byte
	send   func([]byte) // never blocks, and drops what would have to wait

	// The rest belongs to the game loop, once the lane has opened.
	heardAt, beatAt time.Time
	hearsUs         bool // as its last beat said
	hearing         bool // as our last beat said
}

func newLane(ctx context.Context) *lane {
	l := &lane{opened: make(chan struct{}), inbox: make(chan []byte, inboxSize)}
	l.ctx, l.end = context.WithCancelCause(ctx)
	return l
}

// arrive takes a message from the data channel, and keeps the slice.
func (l *lane) arrive(message []byte) {
	if len(message) == 0 || len(message) > maxDatagram {
		return
	}
	select {
	case l.inbox <- message:
	default:
	}
}

// run hands the lane to the game loop when it opens, and returns why it ended.
func (l *lane) run(loop chan<- *lane) error {
	select {
	case <-l.opened:
		select {
		case loop <- l:
		case <-l.ctx.Done():
		}
	case <-time.After(openTimeout):
		l.end(errBlocked)
	case <-l.ctx.Done():
	}
	<-l.ctx.Done()
	return context.Cause(l.ctx)
}

// receive returns the next datagram that is not a beat, or nil.
func (l *lane) receive(now time.Time) []byte {
	for range len(l.inbox) {
		message := <-l.inbox
		if l.heardAt = now; message[0] != linkPacket {
			return message
		}
		l.hearsUs = message[len(message)-1] == 1
	}
	return nil
}

// check sends a beat if one is due, and reports whether the lane works both ways.
// Call it once the inbox is empty, so that a pause in the game is not taken for silence.
func (l *lane) check(now time.Time) bool {
	silence := now.Sub(l.heardAt)
	if silence >= closeAfter {
		l.end(errSilent)
	}
	if l.ctx.Err() != nil {
		return false
	}
	if hearing := silence < pauseAfter; hearing != l.hearing || now.Sub(l.beatAt) >= beatInterval {
		l.hearing, l.beatAt = hearing, now
		beat := []byte{linkPacket, 0}
		if hearing {
			beat[1] = 1
		}
		l.send(beat)
	}
	return l.hearing && l.hearsUs
}
