package world_test

import (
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

func withBlocks(blocks []rules.Block) rules.SavedRoom {
	return rules.SavedRoom{Builds: map[string]rules.Build{rules.NoScene: {Blocks: blocks}}}
}
