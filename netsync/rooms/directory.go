//go:build !js

package rooms

import (
	"fmt"
	"time"
)

// The handler's directory has an entry for each room, from before it opens until
// after it has closed. So two rooms of one name never run at once.

// Pin opens a room that is never dropped, and that opens again if it fails. It
// returns once Open has. Call it before serving.
func (h *Handler) Pin(name string) {
	h.mu.Lock()
	r := h.rooms[name]
	if r == nil {
		r = h.open(name, "")
	}
	r.pinned = true
	h.mu.Unlock()
	<-r.opened
}

// Close ends a room before its next tick, if it is open, and tells its players why. A
// [Session] redials, which opens it anew. Close does not wait, so a room may call it.
func (h *Handler) Close(name, reason string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r := h.rooms[name]; r != nil && !r.closing {
		r.closing, r.farewell = true, reason
		r.signal()
	}
}

// enter queues an arrival for its room, and opens the room if need be. The caller
// must leave the room afterwards.
func (h *Handler) enter(name, address string, a arrival) (*room, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.rooms[name]
	for ; r != nil && r.closing && !isClosed(h.stopping); r = h.rooms[name] {
		h.mu.Unlock()
		select {
		case <-r.gone:
		case <-h.stopping:
		}
		h.mu.Lock()
	}
	if isClosed(h.stopping) {
		return nil, errShutdown
	}
	if r == nil {
		if err := h.makeWay(address); err != nil {
			return nil, err
		}
		r = h.open(name, address)
	}
	r.links++
	r.arrivals, r.dropAt = append(r.arrivals, a), time.Time{}
	r.signal()
	return r, nil
}

func (h *Handler) leave(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r.links--
}

// makeWay finds a place for one more room. It needs h.mu held.
func (h *Handler) makeWay(address string) error {
	limit := max(h.config.MaxRooms/4, 1)
	if address != "" && !h.keepUnder(limit, func(r *room) bool { return r.address == address }) {
		return fmt.Errorf("%w: the limit for one address is %d", ErrTooManyRooms, limit)
	}
	if !h.keepUnder(h.config.MaxRooms, func(*room) bool { return true }) {
		return fmt.Errorf("%w: the limit is %d", ErrTooManyRooms, h.config.MaxRooms)
	}
	return nil
}

// keepUnder reports whether fewer than limit rooms match, after dropping a
// sleeping one of them if that is what it takes.
func (h *Handler) keepUnder(limit int, matches func(*room) bool) bool {
	var sleeper *room
	for _, r := range h.rooms {
		if r.closing && !r.pinned || !matches(r) {
			continue
		}
		limit--
		if !r.dropAt.IsZero() && (sleeper == nil || r.dropAt.Before(sleeper.dropAt)) {
			sleeper = r
		}
	}
	if limit <= 0 && sleeper != nil {
		sleeper.closing = true
		sleeper.signal()
		return true
	}
	return limit > 0
}

// open needs h.mu held.
func (h *Handler) open(name, address string) *room {
	r := &room{
		handler: h, name: name, address: address,
		wake: make(chan struct{}, 1), opened: make(chan struct{}), closed: make(chan struct{}), gone: make(chan struct{}),
	}
	h.rooms[name] = r
	h.running.Go(r.run)
	return r
}

// remove forgets a room that has closed, and opens the successor of a pinned one.
func (h *Handler) remove(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.rooms, r.name)
	if r.pinned && !isClosed(h.stopping) {
		h.open(r.name, "").pinned = true
	}
	close(r.gone)
}
