//go:build !js

package rooms

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A Room is a [*netsync.Server], or a game around one. All of its methods are
// called on one goroutine. The time that Update is given stands still while the
// room sleeps. Close is called last, even after a panic.
type Room interface {
	Join(*netsync.Greeting, netsync.Admission)
	Update(now time.Time) (next time.Time)
	Close(reason string)
}

// A Sleeper is a Room that chooses how long it is kept.
type Sleeper interface {
	// Sleep is called once the room has been empty for [Config.Settle]. It returns
	// how long to keep the room from when it emptied, or false to tick on.
	Sleep() (keep time.Duration, ok bool)
}

const (
	failureReason = "the room closed after an internal error"
	reopenDelay   = time.Second // keeps a room that fails at once from spinning
)

type arrival struct {
	greeting  *netsync.Greeting
	admission netsync.Admission
}

// A room runs one Room, from Open to Close.
type room struct {
	handler *Handler
	name    string
	address string // of whoever opened it

	wake   chan struct{} // says that a guarded field has changed
	opened chan struct{} // closed once Open has returned
	closed chan struct{} // closed once Close has, and reason is set
	gone   chan struct{} // closed once it is out of the directory
	reason string

	// Guarded by the handler's mu.
	pinned   bool
	closing  bool   // it takes no more arrivals
	farewell string // the reason that Handler.Close gave
	links    int    // in the room, or on their way in
	arrivals []arrival
	dropAt   time.Time // set only while it sleeps, and may make way for another
}

func (r *room) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *room) run() {
	h := r.handler
	var game Room
	err := recovered(func() error {
		defer close(r.opened)
		opened, err := h.config.Open(r.name)
		if err == nil {
			game = opened
		}
		return err
	})
	if err == nil {
		err = recovered(func() error { r.play(game); return nil })
	}
	h.mu.Lock()
	r.closing = true
	r.reason = cmp.Or(r.farewell, errShutdown.Error()) // a room that is dropped has nobody to tell
	h.mu.Unlock()

	if refusal, ok := errors.AsType[*netsync.Refusal](err); ok {
		r.reason = refusal.Reason
	} else if err != nil {
		r.reason = failureReason
		h.config.Failed(r.name, err)
	}
	if game != nil {
		if err := recovered(func() error { game.Close(r.reason); return nil }); err != nil {
			h.config.Failed(r.name, err)
		}
	}
	close(r.closed)
	if err != nil {
		select {
		case <-time.After(reopenDelay):
		case <-h.stopping:
		}
	}
	h.remove(r)
}

// play ticks until the room is dropped or closed, or the handler stops. Between any two
// updates it takes every arrival and looks for the stop, however late it is.
func (r *room) play(game Room) {
	h := r.handler
	timer := time.NewTimer(0)
	defer timer.Stop()
	var slept time.Duration
	for occupied := time.Now(); !isClosed(h.stopping); {
		h.mu.Lock()
		arrivals, empty, closing := r.arrivals, r.links == 0, r.closing
		r.arrivals = nil
		h.mu.Unlock()
		if closing {
			return
		}
		for _, a := range arrivals {
			game.Join(a.greeting, a.admission)
		}

		now := time.Now()
		next := game.Update(now.Add(-slept)).Add(slept)
		if !empty {
			occupied = now
		} else if now.Sub(occupied) > h.config.Settle {
			keep, sleepy := h.config.Keep, true
			if sleeper, ok := game.(Sleeper); ok {
				keep, sleepy = sleeper.Sleep()
			}
			if sleepy && !r.sleep(occupied.Add(keep)) {
				return
			}
			occupied = time.Now()
			slept += occupied.Sub(now)
		}
		timer.Reset(time.Until(next))
		select {
		case <-timer.C:
		case <-h.stopping:
		}
	}
}

// sleep waits for an arrival, and reports false if the room is to close instead.
func (r *room) sleep(dropAt time.Time) (woken bool) {
	h := r.handler
	h.mu.Lock()
	defer h.mu.Unlock()
	var expired <-chan time.Time
	if !r.pinned && r.links == 0 {
		r.dropAt, expired = dropAt, time.After(time.Until(dropAt))
	}
	for r.links == 0 && !r.closing {
		h.mu.Unlock()
		over := true
		select {
		case <-r.wake:
			over = false
		case <-expired:
		case <-h.stopping:
		}
		h.mu.Lock()
		if len(r.arrivals) > 0 {
			break
		}
		r.closing = r.closing || over
	}
	return !r.closing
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
