package world_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// pour has each client spawn at its own point, at the pace of the pour key, all on
// the same ticks. It returns how many boxes of each one's the server has at the end.
func (r *room) pour(d time.Duration, at func(i int) rules.Vec) (boxes []int) {
	for i := range rules.Ticks(d) / rules.PourInterval {
		for j, c := range r.clients {
			// The same point every time would make a perfect column.
			c.spawn(at(j).X+float64(int(i)+j)/16, at(j).Y)
		}
		r.run(rules.Duration(rules.PourInterval))
	}
	for _, c := range r.clients {
		n := 0
		for b := range r.Server().World().Bodies() {
			if b.Data.By == c.Player() {
				n++
			}
		}
		boxes = append(boxes, n)
	}
	return boxes
}

func spout(int) rules.Vec { return rules.Vec{X: 640, Y: 88} }

func TestTwoPlayersPourAtOneSpoutUnhindered(t *testing.T) {
	r := open(t, world.Config{Settings: empty(5 * time.Second)})
	a, b := r.join("a"), r.join("b")
	if r.pour(8*time.Second, spout); len(a.refusals)+len(b.refusals) > 0 {
		t.Errorf("refusals %q and %q", a.refusals, b.refusals)
	}
}

func TestACrowdSharesOneSpoutAndMakesNoHeap(t *testing.T) {
	r := open(t, world.Config{Settings: empty(5 * time.Second)})
	for range 16 {
		r.join("")
	}
	boxes := r.pour(4*time.Second, spout)
	if slices.Min(boxes) < 3 || slices.Max(boxes) > slices.Min(boxes)+3 {
		t.Errorf("the players have %v boxes", boxes)
	}
	if near := len(slices.DeleteFunc(slices.Clone(r.snap.Bodies), func(b rules.Body) bool { return b.Pose.Pos().Sub(spout(0)).Len() > 24 })); near > 6 {
		t.Errorf("%d boxes are on the spout", near)
	}
	r.clients[15].wantRefusal("in the way")
}

func TestAStreamKeepsToTheRateWhateverItsBeat(t *testing.T) {
	r := open(t, world.Config{Settings: empty(0), Limits: world.Limits{SpawnsPerSecond: 2}})
	c := r.join("")
	for range 3 * rules.TickRate {
		c.input.Pour = rules.BeatOf(c.InputTick() + 1) // a box on every tick
		r.step()
	}
	if n := r.Stats().Boxes; n < 3 || n > 10 || len(c.refusals) == 0 {
		t.Errorf("%d boxes, and %d refusals", n, len(c.refusals))
	}
}

func TestNobodySpawnsIntoAPile(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.Lifetime, settings.Width = 0, rules.MinWidth
	r := open(t, world.Config{Settings: settings, Limits: world.Limits{Boxes: 1000}})
	r.SetBudget(60)
	r.run(4 * time.Second)
	c := r.join("")
	r.SetBudget(1000)
	c.spawn(160, rules.FloorY-64)
	c.wantRefusal("in the way")
}

func TestTheBudgetIsSharedAndWhoeverIsHeldBackIsTold(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Rain)})
	r.SetBudget(40)
	r.run(2 * time.Second) // the scene has taken all of it
	for range 3 {
		r.join("")
	}
	boxes := r.pour(9*time.Second, func(i int) rules.Vec { return rules.Vec{X: 300 + 300*float64(i), Y: 200} })
	if total := r.Stats().Boxes; total > 40 || total < 25 || slices.Min(boxes) < 6 || slices.Max(boxes) > 15 {
		t.Errorf("the players have %v of %d boxes", boxes, total)
	}
	r.clients[2].wantRefusal("the server is busy")
}

func TestAPlayerWhoClicksNowAndThenGetsRoomFromAFastScene(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.SpawnRate = 200
	r := open(t, world.Config{Settings: settings})
	r.SetBudget(40)
	c := r.join("")
	click := func(times int) {
		for i := range times {
			r.run(1500 * time.Millisecond)
			c.spawn(200+100*float64(i), 300)
		}
		r.run(moment)
	}
	click(3) // the scene's first boxes have yet to go
	c.refusals = nil
	if click(8); len(c.refusals) > 0 {
		t.Errorf("%d of 8 boxes were refused: %s", len(c.refusals), c.refusals[0])
	}
}

func TestAFastSceneStopsAtWhatTheArenaHolds(t *testing.T) {
	for _, scene := range []rules.Scene{rules.Rain, rules.Pour} {
		settings := rules.DefaultSettings(scene)
		settings.SpawnRate, settings.Width = rules.MaxSpawnRate, rules.MinWidth
		r := open(t, world.Config{Settings: settings})
		r.run(2 * time.Second)
		if n := r.Stats().Boxes; n < 20 || n*rules.BoxSize*rules.BoxSize > rules.MinWidth*rules.FloorY {
			t.Errorf("%v has %d boxes", scene, n)
		}
	}
}

func TestASpawnRateThatOverfillsTheRoomIsNamedWithTheLimit(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.SpawnRate = 400
	if err := world.CheckSpawnRate(settings, time.Minute); err == nil || !strings.Contains(err.Error(), "the limit is 119 a second") {
		t.Errorf("400 a second: %v", err)
	}
	short := world.CheckSpawnRate(settings, time.Second)
	settings.SpawnRate = 119
	if err := errors.Join(short, world.CheckSpawnRate(settings, time.Minute)); err != nil {
		t.Error(err)
	}
}
