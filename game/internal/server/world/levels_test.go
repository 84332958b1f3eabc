package world_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/rollback"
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

func TestTheLargestMapArrivesInEveryMode(t *testing.T) {
	level := rules.NewLevel(rules.Pour, rules.MaxWidth)
	for i := range rules.MaxSolids {
		level.Solids = append(level.Solids, rules.Solid(rules.Rectangle(8, 30), rules.Vec{X: float64(8 * (i % 4000)), Y: float64(600 - i/4000*40)}))
	}
	settings := rules.DefaultSettings(rules.Custom)
	var err error
	if settings.Map, err = rules.NewMap(level); err != nil {
		t.Fatal(err)
	}
	r := open(t, world.Config{Settings: settings})
	for _, mode := range []rollback.Mode{rollback.Snap, rollback.Lockstep} {
		c := r.join("")
		c.game.Tuning.Mode = mode
		if r.run(2 * time.Second); c.err != nil || c.snap.Room.Map.Sum() != settings.Map.Sum() {
			t.Errorf("%v has %d of %d solids: %v", mode, len(c.snap.Room.Level().Solids), rules.MaxSolids, c.err)
		}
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
