//go:build !js

package server

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/store"
)

func (c *client) place(cell rules.Cell) { c.act(cell.Centre(), player.Input{Place: true}) }

// build places a block, and waits until it is shown as saved.
func (s *stage) build(c *client, cell rules.Cell) {
	s.t.Helper()
	c.place(cell)
	s.await("the block to be saved", func() bool { b := c.frame().Block(cell); return b != nil && !b.Unsaved })
}

func TestBlocksAndTheirHealthComeBackInTheirOwnRoom(t *testing.T) {
	t.Parallel()
	s := start(t, Config{World: filepath.Join(t.TempDir(), "world.db")})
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

// A slowStore makes each write wait to be told its result.
type slowStore struct {
	store.Store
	writes  chan string
	results chan error
}

func (s slowStore) Hold(string) (rules.SavedRoom, error) { return rules.SavedRoom{}, nil }
func (s slowStore) Check(string) error                   { return nil }
func (s slowStore) Release(string)                       {}
func (s slowStore) Save(_ string, room rules.SavedRoom) error {
	s.writes <- room.Playing
	return <-s.results
}

func TestASlowDiskIsNeverWaitedFor(t *testing.T) {
	disk := slowStore{writes: make(chan string), results: make(chan error)}
	s, _, err := holdRoom(disk, "den", silence, nil)
	must(t, err)
	expect := func(write string, report rules.SaveReport) {
		t.Helper()
		if got := <-disk.writes; got != write || s.Report() != report {
			t.Errorf("it writes %q and reports %+v, want %q and %+v", got, s.Report(), write, report)
		}
	}
	s.Save(1, rules.SavedRoom{Playing: "first"})
	expect("first", rules.SaveReport{Saving: rules.Saved})
	s.Save(2, rules.SavedRoom{Playing: "second"})
	s.Save(3, rules.SavedRoom{Playing: "third"})
	disk.results <- nil
	expect("third", rules.SaveReport{Revision: 1, Saving: rules.Saved})
	disk.results <- &fs.PathError{Op: "write", Path: "/secret/world.db", Err: syscall.ENOSPC}
	expect("third", rules.SaveReport{Revision: 1, Saving: rules.DiskFull})
	disk.results <- nil
	s.close()
	if got := s.Report(); got != (rules.SaveReport{Revision: 3, Saving: rules.Saved}) {
		t.Errorf("in the end it reports %+v", got)
	}
}

func TestPlayersAreToldOfABuildThatIsNotSaved(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	builder := s.join("den")
	s.awaitTicks(builder, 30)
	if builder.noticed("does not save")() {
		t.Error("the player was told before anything was built")
	}
	builder.place(rules.Cell{X: 3, Y: 10})
	s.await("the builder to be told", builder.noticed("does not save"))
	s.await("a newcomer to be told", s.join("den").noticed("does not save"))
}
