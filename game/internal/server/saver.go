//go:build !js

package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/store"
)

const maxWaitingEdits = 1024

// A saver writes one room's edits on a goroutine of its own. The world shows an
// edit only once its save has answered, so a tick never waits for the disk and a
// crash loses nothing that anyone saw. Edits that come during one write share
// the next, so a slow disk adds delay and not a backlog.
type saver struct {
	edits chan edit
	done  chan struct{}
	write func([]rules.BlockState) error
	log   *slog.Logger
	saved map[rules.Cell]rules.BlockState // as on the disk
}

type edit struct {
	block   rules.BlockState
	outcome chan<- error
}

func newSaver(blocks []rules.BlockState, write func([]rules.BlockState) error, log *slog.Logger) *saver {
	s := &saver{
		edits: make(chan edit, maxWaitingEdits),
		done:  make(chan struct{}),
		write: write,
		log:   log,
		saved: map[rules.Cell]rules.BlockState{},
	}
	for _, b := range blocks {
		s.saved[b.Cell] = b
	}
	go s.run()
	return s
}

// save is the world's hook. It never waits.
func (s *saver) save(block rules.BlockState) <-chan error {
	outcome := make(chan error, 1)
	select {
	case s.edits <- edit{block, outcome}:
	default:
		outcome <- errors.New("the server's disk is too slow")
	}
	return outcome
}

// close returns once every edit has been written.
func (s *saver) close() {
	close(s.edits)
	<-s.done
}

func (s *saver) run() {
	defer close(s.done)
	for first := range s.edits {
		batch := []edit{first}
		for range len(s.edits) {
			batch = append(batch, <-s.edits)
		}
		err := s.commit(batch)
		if err != nil {
			s.log.Error("could not save an edit", "error", err)
			err = forPlayers(err)
		}
		for _, e := range batch {
			e.outcome <- err
		}
	}
}

func (s *saver) commit(batch []edit) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // bbolt panics on a file that is damaged under it
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	next := maps.Clone(s.saved)
	for _, e := range batch {
		if next[e.block.Cell] = e.block; e.block.Health == 0 {
			delete(next, e.block.Cell)
		}
	}
	err = s.write(slices.SortedFunc(maps.Values(next), func(a, b rules.BlockState) int {
		return cmp.Or(cmp.Compare(a.Cell.X, b.Cell.X), cmp.Compare(a.Cell.Y, b.Cell.Y))
	}))
	if err == nil {
		s.saved = next
	}
	return err
}

// forPlayers names the cause of a failed save without the server's file names.
func forPlayers(err error) error {
	if errors.Is(err, store.ErrTooManyRooms) {
		return store.ErrTooManyRooms
	}
	if store.IsDiskFull(err) {
		return errors.New("the server's disk is full")
	}
	return errors.New("the server cannot write to its disk")
}
