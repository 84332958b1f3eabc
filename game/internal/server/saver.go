//go:build !js

package server

import (
	"cmp"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/store"
)

// retryPeriod is how often a saver asks after its store, and repeats a write that failed.
const retryPeriod = time.Second / 2

// A saver writes one room's builds on a goroutine of its own, so a tick never waits
// for the disk. Only the newest is kept waiting, so a slow disk adds delay and no backlog.
type saver struct {
	store store.Store
	room  string
	log   *slog.Logger

	waiting chan *revised
	done    chan struct{}
	report  atomic.Pointer[rules.SaveReport]
}

type revised struct {
	revision uint32
	room     rules.SavedRoom
}

// holdRoom takes a room in the store, and returns it with its saver. If the database is
// away the room is empty and refuses edits, and is lost once the database is back with a build.
// Lost is called then, or if another server takes the room.
func holdRoom(world store.Store, room string, log *slog.Logger, lost func()) (*saver, rules.SavedRoom, error) {
	saved, err := world.Hold(room)
	if err != nil && !errors.Is(err, store.ErrAway) {
		world.Release(room)
		return nil, saved, err
	}
	s := &saver{store: world, room: room, log: log, waiting: make(chan *revised, 1), done: make(chan struct{})}
	s.report.Store(&rules.SaveReport{Saving: rules.Saved})
	s.conclude(0, err)
	go s.run(lost)
	return s, saved, nil
}

func (s *saver) Save(revision uint32, room rules.SavedRoom) {
	select {
	case <-s.waiting:
	default:
	}
	s.waiting <- &revised{revision, room} // only the room sends, so there is space now
}

func (s *saver) Report() rules.SaveReport { return *s.report.Load() }

// close makes a last try at what is waiting, and gives up the room.
func (s *saver) close() {
	close(s.waiting)
	<-s.done
	s.store.Release(s.room)
}

func (s *saver) run(lost func()) {
	defer close(s.done)
	var unsaved *revised
	for open := true; open; {
		var next *revised
		select {
		case next, open = <-s.waiting:
		case <-time.After(retryPeriod):
		}
		var err error
		durable := s.Report().Revision
		if unsaved = cmp.Or(next, unsaved); unsaved == nil {
			err = s.store.Check(s.room)
		} else if err = s.store.Save(s.room, unsaved.room); err == nil {
			durable, unsaved = unsaved.revision, nil
		}
		if s.conclude(durable, err); errors.Is(err, store.ErrHeld) {
			lost()
			return
		}
	}
}

// conclude reports the revision that is durable, and how the last write or check went.
func (s *saver) conclude(durable uint32, err error) {
	report := rules.SaveReport{Revision: durable, Saving: savingAfter(err)}
	switch before := s.report.Swap(&report); {
	case report.Saving == before.Saving:
	case err != nil:
		s.log.Error("cannot save, so edits are refused", "error", err)
	default:
		s.log.Info("saving again")
	}
}

// savingAfter names the cause of a failure for players, without the server's file names.
func savingAfter(err error) rules.Saving {
	switch {
	case err == nil:
		return rules.Saved
	case errors.Is(err, store.ErrAway), errors.Is(err, store.ErrHeld):
		return rules.DatabaseAway
	case errors.Is(err, store.ErrTooManyRooms):
		return rules.WorldFull
	case store.IsDiskFull(err):
		return rules.DiskFull
	default:
		return rules.DiskFailed
	}
}
