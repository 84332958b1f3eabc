package world_test

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
)

// twoPlayersAndABox returns them with the box, which a spawned, on the floor.
func twoPlayersAndABox(t *testing.T, lifetime time.Duration) (r *room, a, b *client, box rules.ID) {
	t.Helper()
	r = open(t, world.Config{Settings: empty(lifetime)})
	a, b = r.join("a"), r.join("b")
	box = a.spawn(300, 650)
	r.run(time.Second)
	return r, a, b, box
}

func (r *room) wantHeld(id rules.ID, by *client) {
	r.t.Helper()
	for _, c := range r.clients {
		if c.err != nil || c.frozen {
			continue
		}
		if g := c.snap.Grip(id); g == nil || g.Player != by.Player() || c.snap.Body(id).Owner != by.Player() || len(c.snap.Grips) != 1 {
			r.t.Errorf("player %d sees grips %+v, want one of player %d", c.Player(), c.snap.Grips, by.Player())
		}
	}
}

func TestTwoPlayersGrabOneBoxOnTheSameTick(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	a.grab(box, 200, 300)
	b.grab(box, 900, 300)
	r.run(time.Second)
	r.wantHeld(box, a)
	r.wantAt(box, 200, 300)
	if b.wantRefusal("mine"); b.refuser != a.Player() {
		t.Errorf("refused by %d", b.refuser)
	}
}

func TestAHolderMayHandOver(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	a.generous = true
	a.grab(box, 200, 300)
	r.run(time.Second)
	b.grab(box, 900, 300)
	r.run(time.Second)
	r.wantHeld(box, b)
	r.wantAt(box, 900, 300)
}

func TestASpinningBoxIsThrownWithItsVelocityAndSpin(t *testing.T) {
	r, a, _, box := twoPlayersAndABox(t, 0)
	a.input.Anchor = rules.Vec{X: 14, Y: -14}
	a.grab(box, 314, 650)
	for i := range 30 {
		a.grab(box, 314+5*float64(i), 650-7*float64(i))
		r.step()
	}
	a.grab(0, 0, 0)
	r.until("it is let go", func() bool { return len(r.snap.Grips) == 0 })
	thrown := r.body(box).Motion
	r.run(250 * time.Millisecond)
	now := r.body(box).Motion
	if thrown.Velocity.X < 400 || math.Abs(thrown.Spin) < 1 || now.Velocity.X != thrown.Velocity.X || now.Spin != thrown.Spin {
		t.Errorf("thrown with %+v, and now %+v", thrown, now)
	}
}

func TestWhenTheHoldersConnectionIsCutTheBoxFallsFromWhereItWas(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	a.grab(box, 500, 300)
	r.run(time.Second)
	a.path.Cut()
	a.frozen = true
	r.run(2500 * time.Millisecond)
	r.wantAt(box, 500, 300)
	r.run(2 * time.Second)
	r.wantAt(box, 500, onFloor)
	b.grab(box, 900, 300)
	r.run(time.Second)
	r.wantHeld(box, b)
}

func TestAPlayerWhoLeavesDropsWhatTheyHeld(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	b.grab(box, 500, 300)
	r.run(time.Second)
	b.Close()
	r.run(2 * time.Second)
	r.wantAt(box, 500, onFloor)
	if len(a.snap.Hands) != 1 || len(a.snap.Grips) != 0 {
		t.Errorf("left behind: %v, %v", a.snap.Hands, a.snap.Grips)
	}
}

func TestABoxStaysWithItsHolderWhenItsSpawnerLeaves(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	b.grab(box, 500, 300)
	r.run(moment)
	a.Close()
	r.run(time.Second)
	r.wantHeld(box, b)
	r.wantAt(box, 500, 300)
}

func TestABoxLastsWhileItIsHeldAndALittleLonger(t *testing.T) {
	r, a, _, box := twoPlayersAndABox(t, 3*time.Second)
	objects := r.Stats().Objects
	a.grab(box, 500, 300)
	r.run(5 * time.Second)
	r.wantHeld(box, a)
	a.grab(0, 0, 0)
	r.run(1900 * time.Millisecond)
	r.wantAt(box, 500, onFloor)
	if r.run(300 * time.Millisecond); len(r.snap.Bodies) != 0 || r.Stats().Objects != objects-1 {
		t.Errorf("%v are left, and %d objects of %d", r.snap.Bodies, r.Stats().Objects, objects)
	}
}

func TestAHoldGoesWithItsBodyEvenWhileItIsRequested(t *testing.T) {
	for early := range 5 { // the request meets the clearing at each of its steps
		r, a, b, box := twoPlayersAndABox(t, 0)
		objects := r.Stats().Objects
		a.generous = true
		a.grab(box, 500, 300)
		r.run(moment)
		b.grab(box, 900, 300)
		r.run(rules.Duration(rules.Tick(early)))
		send(a, rules.Clears, rules.Clear{})
		if r.run(time.Second); len(r.snap.Grips) != 0 || b.asked.Alive() || r.Stats().Objects != objects-1 {
			t.Errorf("%d ticks early: grips %v, and %d objects of %d", early, r.snap.Grips, r.Stats().Objects, objects)
		}
	}
}

func TestAHandThatReportsNonsenseHarmsNothing(t *testing.T) {
	r, a, b, box := twoPlayersAndABox(t, 0)
	witness := b.spawn(900, 650)
	a.grab(box, 300, 300)
	r.run(moment)
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e6, -1e6, 1e12} {
		state := a.hand().State()
		state.Pos = rules.Vec{X: -bad, Y: -bad}
		a.input.Target, a.input.Anchor = state.Pos, rules.Vec{X: bad}
		if err := a.hand().Set(state); err == nil && (math.IsNaN(bad) || math.IsInf(bad, 0)) {
			t.Errorf("%v was sent", bad)
		}
		r.run(500 * time.Millisecond)
		picture := rules.Rect{Max: rules.Vec{X: rules.DefaultWidth, Y: rules.Height}}
		if hand, at := b.snap.Hand(a.Player()).Pos, r.body(box).Pose.Pos(); !picture.Contains(hand) || !picture.Contains(at) {
			t.Errorf("after %v the hand is at %v and the box at %v", bad, hand, at)
		}
	}
	r.run(2 * time.Second)
	if y := r.body(witness).Pose.Y; !(math.Abs(y-onFloor) < 1) {
		t.Errorf("the other box is at y = %v", y)
	}
	b.wantInSync()
}

func TestNothingLeavesTheArenaHoweverHardItIsThrown(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox)})
	c := r.join("")
	arena := r.snap.Room.Level().Arena
	for throw, body := range append([]rules.Body(nil), r.snap.Bodies...) {
		if body.Kind == rules.KindBall {
			continue
		}
		far := rules.Vec{X: 1e5}.Rotate(2.4 * float64(throw))
		c.grab(body.ID, far.X, far.Y)
		for tick := range rules.TickRate {
			if tick == 20+3*throw {
				c.grab(0, 0, 0)
			}
			r.step()
			for _, b := range r.snap.Bodies {
				if !arena.Contains(b.Pose.Pos()) {
					t.Fatalf("the %v is at %v", b.Kind, b.Pose)
				}
			}
		}
	}
}

func TestTheBallIsItsLastHoldersUntilTheyLeave(t *testing.T) {
	r := open(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox)})
	a, b := r.join("a"), r.join("b")
	id := r.first(rules.KindBall)
	a.grab(id, 500, 200)
	r.run(time.Second)
	a.grab(0, 0, 0)
	if r.run(time.Second); b.snap.Body(id).Owner != a.Player() || len(r.snap.Grips) != 0 {
		t.Errorf("once thrown it is %+v", b.snap.Body(id))
	}
	a.Close()
	if r.run(moment); r.body(id).Owner != netsync.Nobody {
		t.Errorf("once its owner has left it is %+v", r.body(id))
	}
	b.wantInSync()
}
