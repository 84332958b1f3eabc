package world_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// FuzzPlay has three players do anything at all over a bad network. Throughout,
// nothing leaves the arena and a client with sync off that hears everything on time
// equals the server. Once they stop, everybody agrees.
func FuzzPlay(f *testing.F) {
	for play := range uint64(2) {
		f.Add(play)
	}
	f.Fuzz(func(t *testing.T, play uint64) {
		t.Logf("play %d", play)
		random := rand.New(rand.NewPCG(play, 0))
		r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox), Wait: true})
		players := []*client{
			r.connect(r.network.Stream(simnet.Mobile.Conditions()), nil),
			r.connect(r.network.Datagram(simnet.Awful.Conditions()), nil),
			r.connect(r.network.Stream(simnet.WiFi.Conditions()), nil),
		}
		watcher := r.join("watcher")
		watcher.game.Tuning.Mode = rollback.Off
		r.run(time.Second)
		r.Start()

		for tick := range 16 * rules.TickRate {
			if tick < 12*rules.TickRate && random.IntN(6) == 0 {
				players[random.IntN(len(players))].doAnything(random)
			}
			r.step()
			seen := &watcher.snap
			arena := rules.Rect{Max: rules.Vec{X: rules.DefaultWidth, Y: rules.FloorY}}
			if !slices.EqualFunc(seen.Bodies, r.snap.Bodies, func(a, b rules.Body) bool {
				return a.Pose == b.Pose && arena.Contains(b.Pose.Pos())
			}) {
				t.Fatalf("the watcher has\n%+v\nand the server\n%+v", seen.Bodies, r.snap.Bodies)
			}
		}
		for _, c := range players {
			if c.err != nil || !slices.Equal(c.snap.Blocks, r.snap.Blocks) {
				t.Errorf("player %d has blocks %v, and the server %v; error %v", c.Player(), c.snap.Blocks, r.snap.Blocks, c.err)
			}
			c.Close()
		}
		r.run(time.Second)
		if len(r.snap.Grips) != 0 || slices.ContainsFunc(r.snap.Bodies, func(b rules.Body) bool { return b.Owner != 0 }) {
			t.Errorf("something is still held: %+v", r.snap)
		}
	})
}

// doAnything ignores errors: being refused is part of the play.
func (c *client) doAnything(random *rand.Rand) {
	at := rules.Vec{X: 1400*random.Float64() - 60, Y: 400 + 350*random.Float64()}
	switch n := random.IntN(400); {
	case n == 0:
		send(c, rules.SceneChanges, rules.SceneChange{Scene: rules.Scene(random.IntN(2))})
	case n < 4:
		send(c, rules.Clears, rules.Clear{})
	case n < 60:
		c.spawn(at.X, at.Y)
	case n < 160:
		c.edit(rules.Place, rules.CellAt(at))
	case n < 260 && len(c.snap.Blocks) > 0:
		c.edit(rules.Remove+rules.Action(n%2), c.snap.Blocks[random.IntN(len(c.snap.Blocks))].Cell)
	case n < 300 && len(c.snap.Bodies) > 0:
		if b := c.snap.Bodies[random.IntN(len(c.snap.Bodies))]; !b.OwnerSimulated {
			c.grab(b.ID, at.X, at.Y)
		}
		c.generous = n%2 == 0
	default:
		c.grab(c.input.Holding, at.X, at.Y)
	}
}
