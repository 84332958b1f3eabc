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
		a.point(box, 314+5*float64(i), 650-7*float64(i))
		r.step()
	}
	r.ok(a.box(box).Release())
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

func TestABoxExpiresWhileHeldAndWhileRequested(t *testing.T) {
	for early := range rules.Tick(5) { // the request meets the expiry at each of its steps
		r, a, b, box := twoPlayersAndABox(t, 2*time.Second)
		objects, expires := r.Stats().Objects, r.body(box).Expires
		a.grab(box, 500, 300)
		r.until("it is about to expire", func() bool { return r.snap.Tick == expires-1-early })
		requested := b.box(box)
		b.grab(box, 900, 300)
		r.until("it expires", func() bool { return r.snap.Tick == expires })
		if r.snap.Body(box) != nil || len(r.snap.Grips) != 0 {
			t.Errorf("on its last tick: %v, %v", r.snap.Bodies, r.snap.Grips)
		}
		r.run(moment)
		if requested.Alive() || requested.Pending() || r.Stats().Objects != objects-1 {
			t.Errorf("%d ticks early: alive %v, pending %v, %d objects", early, requested.Alive(), requested.Pending(), r.Stats().Objects)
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
				r.ok(c.box(body.ID).Release())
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
	ball := rules.Balls.Get(a.Client, id)
	write := func(x, y, vx float64) {
		r.ok(ball.Set(ball.State().At(rules.Pose{X: x, Y: y}, rules.Motion{Velocity: rules.Vec{X: vx}})))
	}
	r.ok(ball.Request())
	write(500, 200, 0)
	r.run(time.Second)
	r.wantAt(id, 500, 200) // in mid-air: the server does not simulate it
	if !r.body(id).Driven || !b.snap.Body(id).Driven || a.snap.Body(id).Driven {
		t.Error("it should be driven for everyone but its owner")
	}

	domino := r.first(rules.KindDomino)
	before := r.body(domino).Pose
	for x := 240.0; x < 320; x += 2 {
		write(x, 610, 240)
		r.step()
	}
	if r.body(domino).Pose.Pos().Sub(before.Pos()).Len() < 10 {
		t.Error("it went through the domino")
	}

	write(1e6, -1e6, 1e6)
	r.run(moment)
	if got := b.snap.Body(id); !r.snap.Room.Level().Arena.Contains(got.Pose.Pos()) || got.Motion.Velocity.Len() > rules.MaxSpeed {
		t.Errorf("the server relayed %+v", *got)
	}

	write(500, 200, 120)
	r.step()
	a.Close()
	r.run(500 * time.Millisecond)
	if got := r.body(id); got.Owner != netsync.Nobody || got.Motion.Velocity.X != 120 || got.Pose.Y < 250 {
		t.Errorf("the server should carry on from its last motion, and has %+v", got)
	}
	b.wantInSync()
}
