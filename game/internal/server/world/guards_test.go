package world_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
)

func TestSpawnLimitsAreAnsweredWithTheLimit(t *testing.T) {
	for _, c := range []struct {
		limits world.Limits
		boxes  int
		reason string
	}{
		{world.Limits{SpawnsPerSecond: 3}, 6, "3 boxes a second"},
		{world.Limits{BoxesPerPlayer: 4}, 4, "the limit is 4"},
		{world.Limits{Boxes: 5}, 5, "the limit is 5"},
	} {
		r := open(t, world.Config{Settings: empty(time.Second), Limits: c.limits})
		player := r.join("")
		for range 2 { // the allowance comes back
			for i := range 10 {
				player.spawn(100+50*float64(i), 100)
			}
			player.wantRefusal(c.reason)
			player.wantInSync()
			if n := r.Stats().Boxes; n != c.boxes {
				t.Errorf("%+v: %d boxes, want %d", c.limits, n, c.boxes)
			}
			r.run(2 * time.Second)
		}
	}
}

func TestTheSceneStopsAtTheRoomsLimit(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.Lifetime = 0
	r := open(t, world.Config{Settings: settings, Limits: world.Limits{Boxes: 10}})
	r.run(time.Second)
	if n := len(r.snap.Bodies); n != 10 {
		t.Errorf("%d boxes", n)
	}
}

func TestAnArenaFillsUpAndComesToRest(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.Lifetime, settings.Width = 0, rules.MinWidth
	r := open(t, world.Config{Settings: settings})
	c := r.join("")
	r.until("it is at rest", func() bool { return c.Stats().Resting })
	c.spawn(100, 100)
	if c.wantRefusal("full of boxes"); r.Stats().Boxes < 100 {
		t.Errorf("it is full with %d boxes", r.Stats().Boxes)
	}
}

func TestAPlayerSpawnsInsideTheArenaAndSendsNoneOfTheServersCommands(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0)})
	c := r.join("")
	if _, err := rules.Starts.Send(c.game, rules.DefaultSettings(rules.Sandbox).Start(rules.Build{})); err == nil {
		c.wantRefusal("may not")
	}
	box := c.spawn(-1e6, 1e6)
	r.run(time.Second)
	r.wantAt(box, 23, onFloor)
	c.wantInSync()
}

func TestNobodyMovesDestroysOrSpeaksForWhatIsNotTheirs(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	theirs := rules.Hands.Get(b.Client, a.hand().ID())
	_, holdErr := rules.Holds.Spawn(b.Client, rules.HoldState{Body: box})
	for what, err := range map[string]error{
		"move another's hand": theirs.Set(rules.Hand{}),
		"take another's hand": theirs.Request(),
		"speak as the master": rules.Clears.Send(theirs, netsync.ToServer, rules.Clear{}),
		"speak to a player":   rules.Notices.Send(b.hand(), netsync.ToPlayer(a.Player()), rules.Notice{}),
		"spawn a hold":        holdErr,
	} {
		if !errors.Is(err, netsync.ErrNotAllowed) {
			t.Errorf("%s: %v", what, err)
		}
	}

	a.grab(box, 300, 300)
	r.run(moment)
	b.grab(box, 900, 100) // and goes on naming it when refused
	renamed := b.hand().State()
	renamed.Name = "a"
	r.ok(b.hand().Set(renamed))
	r.run(time.Second)
	r.wantAt(box, 300, 300)
	if name := a.snap.Hand(b.Player()).Name; name != "b" || len(a.snap.Grips) != 1 {
		t.Errorf("name %q, grips %v", name, a.snap.Grips)
	}
}

func TestAdmission(t *testing.T) {
	var left []string
	r := open(t, world.Config{
		Settings: empty(0),
		Limits:   world.Limits{Players: 2},
		Left:     func(_ rules.PlayerID, name string, _ error) { left = append(left, name) },
	})
	wantRefused := func(c *client, words string) {
		t.Helper()
		if c.err == nil || !strings.Contains(c.err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", c.err, words)
		}
	}
	wantRefused(r.join(strings.Repeat("я", 25)), "the limit is 24")

	first, second := r.join("\x1b小明\n<b>"), r.join(" ")
	if a, b := second.snap.Hands[0], second.snap.Hands[1]; a.Name != "小明 <b>" || b.Name != "Player 2" || a.Hue == b.Hue {
		t.Errorf("hands %+v and %+v", a, b)
	}
	wantRefused(r.join("third"), "the room is full")

	first.Close()
	r.run(moment)
	if late := r.join("late"); late.err != nil || len(late.snap.Hands) != 2 || !slices.Equal(left, []string{"小明 <b>"}) {
		t.Errorf("after %q left, a newcomer got %v and the hands %v", left, late.err, late.snap.Hands)
	}
}

func manyBlocks(count int) (blocks []rules.Block) {
	for i := range count {
		blocks = append(blocks, rules.Block{Cell: rules.Cell{X: int16(i % 800), Y: int16(i / 800)}, Health: 1})
	}
	return blocks
}

// A room of b865301 had at most 65,536 objects, some of which were no bodies.
func TestTheLargestBuildThatWasEverSavedOpensWhole(t *testing.T) {
	const count = 1<<16 - 1
	r := open(t, world.Config{Settings: empty(0), Saved: withBlocks(manyBlocks(count))})
	if p := r.join("Ada"); p.err != nil || len(p.snap.Blocks) != count {
		t.Errorf("a player has %d blocks, and the error %v", len(p.snap.Blocks), p.err)
	}
}

// It would be saved again without what had been left out.
func TestARoomThatCannotHoldItsSavedBuildDoesNotOpen(t *testing.T) {
	_, err := world.New(world.Config{Settings: empty(0), Saved: withBlocks(manyBlocks(rollback.MaxBodies + 1))})
	if err == nil || !strings.Contains(err.Error(), "65537 blocks") {
		t.Errorf("got %v", err)
	}
}
