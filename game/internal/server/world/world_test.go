package world_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestRainHoldsItsNumberAndArrivesExactOnEveryTick(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Rain)})
	c := r.join("")
	for r.snap.Tick < 900 {
		r.step()
		c.wantInSync()
		if n := len(r.snap.Bodies); r.snap.Tick >= 600 && n != 200 {
			t.Fatalf("%d boxes", n)
		}
	}
}

func TestAPlayersBoxIsTheSameForEveryoneAndLastsExactly600Ticks(t *testing.T) {
	r := open(t, world.Config{Settings: empty(5 * time.Second)})
	a, b := r.join("a"), r.join("b")
	id, err := rules.Spawns.Send(a.game, rules.Spawn{At: rules.Vec{X: 300.01, Y: 200}, Angle: 1, Hue: 77})
	r.ok(err)
	r.until("the box is there", func() bool { return len(r.snap.Bodies) == 1 })
	if got := r.body(id); got.Hue != 77 || got.Born != r.snap.Tick || got.Pose.X != 300 {
		t.Errorf("on its first tick the server has %+v", got)
	}
	ticks := 0
	for ; len(r.snap.Bodies) == 1 && ticks < 1000; ticks++ {
		a.wantInSync()
		b.wantInSync()
		r.step()
	}
	if ticks != 600 {
		t.Errorf("it lasted %d ticks", ticks)
	}
}

func sleepingPile(t *testing.T, conditions simnet.Conditions) (*room, *client) {
	t.Helper()
	r := open(t, world.Config{Settings: empty(0)})
	c := r.connect(r.network.Datagram(conditions), nil)
	for i := range 12 {
		c.spawn(600+float64(i*7%20), 500)
		r.run(250 * time.Millisecond)
	}
	r.run(8 * time.Second)
	if len(r.snap.Bodies) != 12 {
		t.Fatalf("%d boxes in the pile", len(r.snap.Bodies))
	}
	return r, c
}

func TestAStackThatSettlesSleepsAndTrafficFallsToAHeartbeat(t *testing.T) {
	r, c := sleepingPile(t, simnet.Conditions{})
	down, up := c.path.Down().Bytes, c.path.Up().Bytes
	r.run(10 * time.Second)
	down, up = c.path.Down().Bytes-down, c.path.Up().Bytes-up
	if budget := int64(10 * 2000 / 8); down == 0 || down > budget || up > budget {
		t.Errorf("%d bytes down and %d up in ten seconds, want under 2 kbit/s", down, up)
	}
}

func TestAPlayerWhoJoinsAfterThePileSleepsSeesItWhereItLies(t *testing.T) {
	r, _ := sleepingPile(t, simnet.Conditions{})
	r.join("late").wantInSync()
}

func TestTheRestingPoseArrivesThoughUpdatesAreLost(t *testing.T) {
	_, c := sleepingPile(t, simnet.Conditions{RTT: 60 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2})
	c.wantInSync()
}

func TestABoxSpawnedAndClearedBetweenTwoFramesLeavesNoGhost(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0)})
	master, other := r.join("master"), r.join("other")
	master.spawn(100, 100)
	r.until("the box is there", func() bool { return len(r.snap.Bodies) == 1 })
	send(master, rules.Clears, rules.Clear{})
	r.run(moment)
	master.wantInSync()
	other.wantInSync()
	if n := r.Stats().Boxes; n != 0 {
		t.Errorf("%d boxes", n)
	}
}

func TestOnlyTheMasterClearsOrChangesTheSceneAndABuildStaysWithItsScene(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox), Saved: withBlocks([]rules.Block{{Cell: cell, Health: 2}})})
	master, other := r.join("master"), r.join("other")
	props := len(r.snap.Bodies)
	other.spawn(100, 100)
	send(other, rules.Clears, rules.Clear{})
	send(other, rules.SceneChanges, rules.SceneChange{Scene: rules.Rain})
	other.wantRefusal("only the master")
	send(master, rules.SceneChanges, rules.SceneChange{Scene: 200})
	master.wantRefusal("no such scene")
	if len(r.snap.Bodies) != props+1 || r.snap.Room.Scene != rules.Sandbox {
		t.Fatal("a refused command took effect")
	}

	send(master, rules.Clears, rules.Clear{})
	r.run(moment)
	if len(r.snap.Bodies) != props {
		t.Errorf("%d bodies after a clear, want the %d props", len(r.snap.Bodies), props)
	}

	master.Close()
	r.until("the other is master", func() bool { return other.Master() == other.Player() })
	send(other, rules.SceneChanges, rules.SceneChange{Scene: rules.Rain})
	r.run(time.Second)
	other.wantInSync()
	if n := r.Stats().Boxes; other.snap.Room.Scene != rules.Rain || n != len(r.snap.Bodies) || n < 35 {
		t.Errorf("scene %v, with %d boxes among %d bodies", other.snap.Room.Scene, n, len(r.snap.Bodies))
	}
	if len(other.snap.Blocks) > 0 {
		t.Error("the block came along")
	}
	send(other, rules.SceneChanges, rules.SceneChange{Scene: rules.Sandbox})
	r.run(moment)
	if b := other.snap.Block(cell); b == nil || b.Health != 2 {
		t.Errorf("the block is now %v", b)
	}
}

func TestAPlayerIsSentWhatIsNearTheirView(t *testing.T) {
	settings := empty(0)
	settings.Width = 6400
	r := open(t, world.Config{Settings: settings, Saved: withBlocks([]rules.Block{{Cell: cell, Health: 1}})})
	c := r.join("")
	left, right := c.spawn(100, 600), c.spawn(6000, 600)
	view := func(x float64) rules.Rect {
		return rules.Rect{Min: rules.Vec{X: x}, Max: rules.Vec{X: x + 1280, Y: 720}}
	}
	for _, step := range []struct {
		view        rules.Rect
		mode        rollback.Mode
		left, right bool
	}{
		{view(0), rollback.Snap, true, false},
		{view(5000), rollback.Snap, false, true},
		{view(5000), rollback.Off, true, true},
		{view(2500), rollback.Snap, false, false},
		{rules.Rect{}, rollback.Snap, true, true},
	} {
		c.game.View, c.game.Tuning.Mode = step.view, step.mode
		r.run(time.Second)
		if (c.snap.Body(left) != nil) != step.left || (c.snap.Block(cell) != nil) != step.left || (c.snap.Body(right) != nil) != step.right {
			t.Errorf("with %+v the client has %v and %v", step, c.snap.Bodies, c.snap.Blocks)
		}
	}
	c.wantInSync()
}

func TestNoModeLiftsTheCap(t *testing.T) {
	const kbps = 48
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Rain), MaxKbps: kbps})
	for _, mode := range []rollback.Mode{rollback.Off, rollback.Predict, rollback.Lockstep} {
		r.join("").game.Tuning.Mode = mode
	}
	r.run(6 * time.Second)
	for _, c := range r.clients {
		if got := c.path.Down().Bytes * 8 / 6000; got > kbps*11/10 {
			t.Errorf("%v got %d kbit/s", c.game.Tuning.Mode, got)
		}
	}
}

func TestAClientThatStopsReadingDisturbsNobody(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Pour)})
	stalled, other := r.join("stalled"), r.join("other")
	stalled.frozen = true
	for range 10 * rules.TickRate {
		r.step()
		other.wantInSync()
	}
	if got, all := stalled.path.Down().Bytes, other.path.Down().Bytes; got > all/2 || r.Stats().Players != 1 {
		t.Errorf("%d bytes were queued for it, of %d; %d players remain", got, all, r.Stats().Players)
	}
}

func TestAnOverloadedRoomSlowsDownAndSaysSo(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0)})
	c := r.join("")
	for range 150 { // each tick takes twice its time
		before := r.Stats().Tick
		r.step()
		ran := r.Stats().Tick - before
		if ran > 4 {
			t.Fatalf("one update ran %d ticks", ran)
		}
		r.network.Advance(2 * rules.Duration(ran))
	}
	if pace := c.snap.Pace; pace < 40 || pace > 60 || strings.Count(r.log.String(), "overloaded") != 1 {
		t.Errorf("the player is told of a pace of %d%%", pace)
	}
	r.run(3 * time.Second)
	if pace := c.snap.Pace; pace != 100 {
		t.Errorf("the pace stays at %d%%", pace)
	}
}
