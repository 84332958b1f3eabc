//go:build !js

package server

import (
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestBlocksAndTheirHealthComeBackInTheirOwnRoom(t *testing.T) {
	t.Parallel()
	s := start(t, Config{WorldFile: filepath.Join(t.TempDir(), "world.db")})
	c := s.join("den")
	kept, removed := rules.Cell{X: 3, Y: 10}, rules.Cell{X: 5, Y: 10}
	c.act(kept.Centre(), player.Input{Place: true})
	c.act(removed.Centre(), player.Input{Place: true})
	s.await("two blocks", func() bool { return len(c.frame().Blocks) == 2 })
	c.act(kept.Centre(), player.Input{Punch: true})
	c.act(removed.Centre(), player.Input{Remove: true})
	s.await("one block", func() bool { return len(c.frame().Blocks) == 1 })
	must(t, s.Close())
	c.Close()

	s.restart()
	if blocks := s.join("den").frame().Blocks; len(blocks) != 1 || blocks[0].Cell != kept || blocks[0].Health != rules.BlockHealth-1 {
		t.Errorf("den has %v", blocks)
	}
	if blocks := s.join("").frame().Blocks; len(blocks) != 0 {
		t.Errorf("main has %v", blocks)
	}
}

func TestASlowDiskIsNeverWaitedFor(t *testing.T) {
	writes, results := make(chan []rules.BlockState), make(chan error)
	s := newSaver(nil, func(blocks []rules.BlockState) error { writes <- blocks; return <-results }, silence)
	defer s.close()
	block := func(x int) rules.BlockState { return rules.BlockState{Cell: rules.Cell{X: int16(x)}, Health: 3} }

	first := s.save(block(0))
	<-writes // the disk is now stuck
	var waiting []<-chan error
	var want []rules.BlockState
	for x := 1; x <= maxWaitingEdits; x++ {
		waiting, want = append(waiting, s.save(block(x))), append(want, block(x))
	}
	if len(first) > 0 || len(waiting[0]) > 0 {
		t.Error("an edit was confirmed before it was written")
	}
	if <-s.save(block(-1)) == nil {
		t.Error("the queue has no bound")
	}

	results <- &fs.PathError{Op: "write", Path: "/secret/world.db", Err: syscall.ENOSPC}
	if err := <-first; err == nil || err.Error() != "the server's disk is full" {
		t.Errorf("the player is told %v", err)
	}
	if got := <-writes; !slices.Equal(got, want) {
		t.Errorf("the next write has %d blocks, want the %d that waited and not the one refused", len(got), len(want))
	}
	results <- nil
	for _, outcome := range waiting {
		must(t, <-outcome)
	}
}
