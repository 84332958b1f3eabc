//go:build !js

package server

import (
	"errors"
	"log/slog"
	"sync"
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
	lost  func() // called if another server has taken the room

	wake, stop, done chan struct{}

	mu      sync.Mutex
	waiting *revised
	report  rules.SaveReport
}

type revised struct {
	revision uint32
	room     rules.SavedRoom
}

// holdRoom takes a room in the store, and returns it with its saver. If the database is
// away the room is empty and refuses edits, and is lost once the database is back with a build.
func holdRoom(world store.Store, room string, log *slog.Logger, lost func()) (*saver, rules.SavedRoom, error) {
	saved, err := world.Hold(room)
	if err != nil && !errors.Is(err, store.ErrAway) {
		world.Release(room)
		return nil, saved, err
	}
	s := &saver{
		store: world, room: room, log: log, lost: lost,
		wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{}),
		report: rules.SaveReport{Saving: rules.Saved},
	}
	s.conclude(nil, err)
	go s.run()
	return s, saved, nil
}

func (s *saver) Save(revision uint32, room rules.SavedRoom) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = &revised{revision, room}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *saver) Report() rules.SaveReport {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.report
}

// close makes a last try at what is waiting, and gives up the room.
func (s *saver) close() {
	close(s.stop)
	<-s.done
	s.store.Release(s.room)
}

func (s *saver) run() {
	defer close(s.done)
	for last := false; !last; {
		select {
		case <-s.wake:
		case <-time.After(retryPeriod):
		case <-s.stop:
			last = true
		}
		if errors.Is(s.write(), store.ErrHeld) {
			s.lost()
			return
		}
	}
}

func (s *saver) write() (err error) {
	s.mu.Lock()
	next := s.waiting
	s.mu.Unlock()
	if next == nil {
		err = s.store.Check(s.room)
	} else {
		err = s.store.Save(s.room, next.room)
	}
	s.conclude(next, err)
	return err
}

// conclude reports the outcome of a write, or of a check if there was nothing to write.
func (s *saver) conclude(written *revised, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.report.Saving
	s.report.Saving = savingAfter(err)
	if err == nil && written != nil {
		s.report.Revision = written.revision
		if s.waiting == written {
			s.waiting = nil
		}
	}
	switch {
	case s.report.Saving == before:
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
