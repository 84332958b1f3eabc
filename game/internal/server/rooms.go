package server

import (
	"fmt"

	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// enter passes a visitor to their room, and opens it if need be.
func (s *Server) enter(v *visitor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.rooms[v.room]
	// A dismissed room has given its place away, though it is still closing.
	if (r == nil || r.dismissed) && !s.findPlace() {
		return refusal{tooManyRooms, fmt.Sprintf("the server has too many rooms to open another: the limit is %d", s.config.Limits.Rooms)}
	}
	if r == nil {
		r = s.openRoom(v.room)
	}
	r.dismissed = false
	select {
	case r.arrivals <- v:
		return nil
	default:
		return refusal{serverFull, "too many players are joining at once: try again"}
	}
}

// findPlace reports whether one more room may open. At the limit it dismisses a
// sleeping one, so that opening rooms and leaving them cannot use the limit up.
// It needs s.mu held.
func (s *Server) findPlace() bool {
	taken := 0
	for _, r := range s.rooms {
		if !r.dismissed {
			taken++
		}
	}
	if taken < s.config.Limits.Rooms {
		return true
	}
	select {
	case r := <-s.sleepers:
		r.dismissed = true
		return true
	default:
		return false
	}
}

// openRoom needs s.mu held.
func (s *Server) openRoom(name string) *room {
	r := newRoom(s, name)
	s.rooms[name] = r
	s.workers.Go(r.run)
	return r
}

// drop forgets a room that has closed, unless it is wanted again.
func (s *Server) drop(r *room) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isStopping() && (r.name == roomname.Main || len(r.arrivals) > 0) {
		return false
	}
	delete(s.rooms, r.name)
	return true
}
