package world_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func yard(t *testing.T) rules.Settings {
	t.Helper()
	s := rules.DefaultSettings(rules.Custom)
	var err error
	if s.Map, _, err = tiled.Load("../../rules/tiled/testdata/yard.tmx"); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAClientIsSentTheMapOfEachScene(t *testing.T) {
	r := open(t, world.Config{Settings: yard(t)})
	c := r.connect(r.network.Datagram(simnet.Awful.Conditions()), nil)
	c.path.Set(simnet.Conditions{})
	var names []string
	for range 8 {
		r.run(time.Second)
		c.wantInSync()
		names = append(names, c.snap.Room.Name())
		for i, b := range c.snap.Bodies {
			if want := r.snap.Bodies[i]; b.Size != want.Size || b.Mass != want.Mass || !b.Kind.Valid() {
				t.Errorf("in %s the client has a %v of %v, and the server of %v", r.Stats().Scene, b.Kind, b.Size, want.Size)
			}
		}
		send(c, rules.SceneChanges, rules.SceneChange{Scene: c.snap.Room.Scene.Next()})
	}
	if got := strings.Join(names, " "); !strings.HasPrefix(got, "yard sandbox pour rain empty tower bridge") {
		t.Errorf("the scenes were %s", got)
	}
}

func TestAHandReachesAllOfATallMap(t *testing.T) {
	r := open(t, world.Config{Settings: yard(t)})
	c := r.join("a")
	id := c.spawn(600, 100)
	r.run(moment)
	c.grab(id, 620, 900)
	r.run(2 * time.Second)
	r.wantAt(id, 620, 900)
}

func TestPlacedPropsStandAndComeBackWithAReset(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Empty)})
	master, other := r.join("a"), r.join("b")
	for _, b := range []rules.Stand{{Kind: rules.KindDomino, Cell: rules.Cell{X: 4, Y: 16}}, {Kind: rules.KindDomino, Cell: rules.Cell{X: 8, Y: 16}},
		{Kind: rules.KindPlank, Cell: rules.Cell{X: 6, Y: 14}}, {Kind: rules.KindCrate, Cell: rules.Cell{X: 6, Y: 14}}} {
		send(other, rules.Builds, b)
		r.run(moment)
	}
	standing := func() {
		t.Helper()
		r.run(2 * time.Second)
		if len(r.snap.Bodies) != 4 {
			t.Fatalf("there are %d bodies", len(r.snap.Bodies))
		}
		r.wantAt(r.first(rules.KindPlank), 260, rules.FloorY-84-8)
		r.wantAt(r.first(rules.KindCrate), 260, rules.FloorY-84-16-26)
	}
	standing()

	for _, c := range []*client{master, other} { // on one tick
		send(c, rules.Builds, rules.Stand{Kind: rules.KindCrate, Cell: rules.Cell{X: 20, Y: 16}})
	}
	other.wantRefusal("no room for a crate")
	send(other, rules.Dismantles, rules.Dismantle{Body: r.snap.Bodies[4].ID})
	send(other, rules.Builds, rules.Stand{Kind: rules.KindBall})
	other.wantRefusal("no such prop")

	other.grab(r.first(rules.KindDomino), 900, 300)
	r.run(time.Second)
	if crate := r.body(r.first(rules.KindCrate)); math.Abs(crate.Pose.Y-(rules.FloorY-126)) < 10 {
		t.Error("the table stands with one leg")
	}
	send(other, rules.SceneChanges, rules.SceneChange{Scene: rules.Empty})
	other.wantRefusal("only the master")
	send(master, rules.SceneChanges, rules.SceneChange{Scene: rules.Empty})
	standing()

	send(master, rules.SceneChanges, rules.SceneChange{Scene: rules.Tower})
	r.run(moment)
	send(master, rules.Dismantles, rules.Dismantle{Body: r.first(rules.KindCrate)})
	if master.wantRefusal("only what a player placed"); len(r.snap.Bodies) != 10 {
		t.Errorf("the tower has %d bodies", len(r.snap.Bodies))
	}
}
