package world_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

var cell = rules.Cell{X: 5, Y: 10}

func TestABlockIsDestroyedOnceHoweverManyPunchItAndItsLoadFalls(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0)})
	for range 5 {
		r.join("")
	}
	at := cell.Centre()
	r.clients[0].edit(rules.Place, cell)
	box := r.clients[0].spawn(at.X, at.Y-100)
	r.run(3 * time.Second)
	r.wantAt(box, at.X, at.Y-(rules.BlockSize+rules.BoxSize)/2)

	for _, c := range r.clients {
		c.edit(rules.Punch, cell)
	}
	r.run(2 * time.Second)
	want := []rules.Hit{{By: 1, Cell: cell, Health: 2}, {By: 2, Cell: cell, Health: 1}, {By: 3, Cell: cell}}
	for _, c := range r.clients {
		if !slices.Equal(c.hits, want) || len(c.snap.Blocks) != 0 {
			t.Errorf("player %d saw hits %v, and has blocks %v", c.Player(), c.hits, c.snap.Blocks)
		}
	}
	r.wantAt(box, at.X, onFloor)
}

func TestBlocksAreRefusedWithAReason(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0), Limits: world.Limits{Blocks: 2, EditsPerSecond: 10}})
	c := r.join("")
	c.spawn(100, 650)
	r.run(time.Second)
	c.edit(rules.Place, rules.CellAt(rules.Vec{X: 100, Y: onFloor}))
	c.wantRefusal("in the way")
	c.edit(rules.Place, rules.Cell{X: -1})
	c.edit(rules.Place, rules.CellAt(r.snap.Room.Level().Spout))
	c.wantRefusal("cannot go there")
	c.edit(99, cell)
	c.wantRefusal("no such edit")
	for x := range int16(3) {
		c.edit(rules.Place, rules.Cell{X: x})
	}
	c.wantRefusal("the limit is 2")
	for range 30 {
		c.edit(rules.Remove, rules.Cell{})
	}
	c.wantRefusal("10 edits a second")
	if len(c.snap.Blocks) != 1 {
		t.Errorf("blocks %v", c.snap.Blocks)
	}
}

func TestAnEditIsSeenOnlyOnceItIsSaved(t *testing.T) {
	var saves []rules.BlockState
	var outcomes []chan error
	r := open(t, world.Config{Settings: empty(0), Save: func(b rules.BlockState) <-chan error {
		saves, outcomes = append(saves, b), append(outcomes, make(chan error, 1))
		return outcomes[len(outcomes)-1]
	}})
	c := r.join("")
	wantHealth := func(want uint8, hits int) {
		t.Helper()
		r.run(moment)
		var got uint8
		if b := c.snap.Block(cell); b != nil {
			got = b.Health
		}
		if got != want || len(c.hits) != hits {
			t.Fatalf("health %d after %d hits, want %d after %d", got, len(c.hits), want, hits)
		}
	}
	c.edit(rules.Place, cell)
	c.edit(rules.Punch, cell)
	c.edit(rules.Remove, cell)
	wantHealth(0, 0)
	if want := []rules.BlockState{{Cell: cell, Health: 3}, {Cell: cell, Health: 2}, {Cell: cell}}; !slices.Equal(saves, want) {
		t.Fatalf("saves %v", saves)
	}
	outcomes[0] <- nil
	wantHealth(3, 0)
	outcomes[1] <- nil
	wantHealth(2, 1)
	outcomes[2] <- errors.New("the disk is full")
	wantHealth(2, 1)
	c.wantRefusal("the disk is full")

	c.edit(rules.Punch, cell)
	r.run(moment)
	c.Close()
	c = r.join("")
	outcomes[3] <- nil
	wantHealth(1, 1)
}

func TestSavedBlocksThatCannotStandAreLeftOut(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0), Blocks: []rules.BlockState{
		{Cell: cell, Health: 1}, {Cell: cell, Health: 200}, {Cell: rules.Cell{X: 500}, Health: 1}, {},
	}})
	if got := r.join("").snap.Blocks; len(got) != 1 || got[0].Health != rules.BlockHealth {
		t.Errorf("blocks %v", got)
	}
}
