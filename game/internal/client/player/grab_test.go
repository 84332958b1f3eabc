package player_test

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

var aloft = rules.Vec{X: 400, Y: 300}

// pair is Ada and Bo, predicting at 200 ms, and a box on the floor.
func pair(t *testing.T, settings rules.Settings) (s *stage, ada, bo *actor, box rules.ID) {
	t.Helper()
	s = newStage(t, settings)
	ada, bo = s.join("Ada", player.Predict, distant), s.join("Bo", player.Predict, distant)
	s.begin()
	return s, ada, bo, ada.settledBox(600)
}

func TestTwoGrabOnOneTickAndTheLosersBoxGlidesBack(t *testing.T) {
	s := newStage(t, bare())
	even := simnet.Conditions{RTT: 200 * ms}
	winner, loser := s.join("Ada", player.Predict, even), s.join("Bo", player.Predict, even)
	s.begin()
	box := winner.settledBox(600)
	winner.press(box)
	loser.press(box)
	s.Run(16 * ms)
	loser.point(aloft)
	s.Run(175 * ms) // too soon for any news of the race
	if d := apart(loser.sees(box).Pose, s.body(box).Pose.Pos()); d < 250 {
		t.Errorf("the loser's grab was not predicted: the box has moved %.0f px", d)
	}
	s.until("the box is back", 375*ms, func() bool { return apart(loser.sees(box).Pose, s.body(box).Pose.Pos()) < rules.BoxSize/2 })
	s.until("the loser is told", 400*ms, func() bool { return loser.told("Ada") })
	s.Run(500 * ms)
	if d := apart(loser.sees(box).Pose, s.body(box).Pose.Pos()); d > 1 {
		t.Errorf("the box is %.1f px out", d)
	}
	won, lost := winner.frame(), loser.frame()
	if s.body(box).Owner != winner.id() || won.Held != box || lost.Held != 0 || won.Stats.GrabsGranted != 1 || lost.Stats.GrabsRefused != 1 {
		t.Errorf("the owner is %d; the winner holds %d and the loser %d", s.body(box).Owner, won.Held, lost.Held)
	}
}

func TestAGrabOfWhatIsKnownToBeHeldIsRefusedByNameAndNotPredicted(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	bo.press(box)
	s.Run(16 * ms)
	bo.point(rules.Vec{X: 900, Y: 200})
	s.until("Bo is told who holds it", time.Second, func() bool {
		if b := bo.sees(box); apart(b.Pose, aloft) > 3 || b.Owner != ada.id() {
			t.Fatalf("Bo draws the box at %v, owned by %d", b.Pose, b.Owner)
		}
		return bo.told("Ada is holding")
	})
	if bo.effects(player.EffectRefusal) != 1 || !ada.told("Bo") || ada.frame().Held != box {
		t.Errorf("Bo sees %v, and Ada %v", bo.frame().Effects, ada.frame().Notices)
	}
}

func TestAKeptBoxHangsUntilItIsHandedOver(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	ada.in = player.Input{Keep: true, HandOver: true, Pointing: true} // the mouse leaves for the other window
	s.Run(5 * time.Second)
	if d := apart(s.body(box).Pose, aloft); d > 3 || !ada.frame().Kept {
		t.Fatalf("the box is %.0f px from where it was left", d)
	}
	bo.lift(box, rules.Vec{X: 700, Y: 200})
	if ada.frame().Held != 0 || !ada.told("Handed over to Bo") || !bo.shown(box).Predicted {
		t.Errorf("Ada holds %d and is told %v; Bo has %+v", ada.frame().Held, ada.frame().Notices, bo.shown(box))
	}
}

func TestAThrownBoxKeepsItsVelocityAndSpin(t *testing.T) {
	s, ada, _, box := pair(t, bare())
	corner := ada.sees(box).Pose.ToWorld(rules.Vec{X: 14, Y: 14})
	ada.perform(
		bot.Move{For: 50 * ms, To: bot.Point(corner)},
		bot.Move{For: 700 * ms, To: bot.Point(rules.Vec{X: 200, Y: 300}), Do: grab},
		bot.Move{For: 700 * ms, Do: grab},
		// A flick of a box that hangs by a corner ends before it can swing into line.
		bot.Move{For: 33 * ms, To: bot.Point(rules.Vec{X: 250, Y: 300}), Pace: bot.Steady, Do: grab},
	)
	meter := feel.Watch(s.Rig, ada.Client)
	s.until("it is held", time.Second, func() bool { return s.Server().Grip(box) != nil })
	s.until("it is let go", 2*time.Second, func() bool { return s.Server().Grip(box) == nil })
	thrown := s.body(box).Motion
	s.Run(250 * ms)
	if now := s.body(box).Motion; thrown.Velocity.X < 300 || math.Abs(thrown.Spin) < 5 || now.Velocity.X != thrown.Velocity.X || now.Spin != thrown.Spin {
		t.Errorf("it left at %+v, and flies at %+v", thrown, now)
	}
	// The clock of a prediction follows the link's delay, by running a percent or so slow or fast.
	if seen := ada.sees(box).Motion; math.Abs(seen.Velocity.X-thrown.Velocity.X) > 5 || math.Abs(seen.Spin-thrown.Spin) > 0.2 || meter.Slowing > 0.03 {
		t.Errorf("the thrower sees %+v for %+v, slowed by %.3f", seen, thrown, meter.Slowing)
	}
	s.until("it is free", time.Second, func() bool { return s.body(box).Owner == 0 })
}

func TestACaughtBoxNeverJumpsBackwards(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.perform(
		bot.Move{For: 50 * ms, To: bot.Body(box)},
		bot.Move{For: 700 * ms, To: bot.Point(rules.Vec{X: 200, Y: 400}), Do: grab},
		bot.Move{For: 300 * ms, Do: grab},
		bot.Move{For: 200 * ms, To: bot.Point(rules.Vec{X: 280, Y: 320}), Pace: bot.Fling, Do: grab},
	)
	s.Run(1400 * ms)
	s.until("it flies past Bo", time.Second, func() bool { return bo.sees(box).Pose.X > 500 })
	bo.press(box)
	furthest := bo.sees(box).Pose.X
	for frame := range 90 {
		s.Run(16 * ms)
		bo.in.Pointer.X += max(12-float64(frame)/2, 2) // the hand gives with the catch
		x := bo.sees(box).Pose.X
		if furthest = max(furthest, x); x < furthest-5 {
			t.Fatalf("the box went back from x = %.1f to %.1f", furthest, x)
		}
	}
	if s.body(box).Owner != bo.id() || bo.frame().ErrorPx > 0.5 {
		t.Errorf("the owner is %d, and the error %.1f px", s.body(box).Owner, bo.frame().ErrorPx)
	}
}

func TestABoxFallsWhenItsHolderIsCutOff(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	ada.Path.Cut()
	s.Run(6 * time.Second)
	if b := bo.sees(box); math.Abs(b.Pose.X-aloft.X) > rules.BoxSize || b.Pose.Y < rules.FloorY-rules.BoxSize {
		t.Errorf("the box is at %v", b.Pose)
	}
	bo.lift(box, aloft)
}

func TestABoxStaysInTheHandWhenItsSpawnerLeaves(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	bo.lift(box, aloft)
	ada.Player.Close()
	s.Run(time.Second)
	if f := bo.frame(); f.Held != box || len(f.Hands) != 1 || f.Master != f.Me || apart(s.body(box).Pose, aloft) > 3 {
		t.Errorf("Bo holds %d, among %d hands, and the master is %d", f.Held, len(f.Hands), f.Master)
	}
}

func TestABoxThatIsClearedFreesTheHand(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	bo.lift(box, aloft)
	ada.in.Clear, bo.in.Clear = true, true // one of them is the master
	s.Run(time.Second)
	if f := bo.frame(); f.Held != 0 || len(f.Bodies)+len(f.Grips)+len(s.Server().Grips) != 0 {
		t.Errorf("something is left: %+v", f)
	}
	bo.in.Grab = false
	bo.lift(bo.settledBox(300), aloft)
}

func TestABoxGoesWithAnEffect(t *testing.T) {
	settings := bare()
	settings.Lifetime = 4 * time.Second
	s, _, bo, _ := pair(t, settings)
	s.until("it expires", 3*time.Second, func() bool { return bo.effects(player.EffectExpiry) == 1 })
}

func TestABoxPushedAgainstAWallNeitherShakesNorPassesThrough(t *testing.T) {
	for name, pile := range map[string]int{"alone": 0, "behind a row of boxes": 3} {
		t.Run(name, func(t *testing.T) {
			s, ada, _, box := pair(t, bare())
			for i := range pile {
				ada.settledBox(60 + 70*float64(i))
			}
			meter := feel.Watch(s.Rig, ada.Client)
			ada.perform(
				bot.Move{For: 50 * ms, To: bot.Body(box)},
				bot.Move{For: 2 * time.Second, To: bot.Point(rules.Vec{X: float64(pile) * rules.BoxSize, Y: rules.FloorY - 14}), Do: grab},
				bot.Move{For: time.Minute, Do: grab},
			)
			s.Run(4 * time.Second)
			var shake float64
			for range 60 {
				was := ada.sees(box).Pose
				s.Run(16 * ms)
				shake = max(shake, apart(ada.sees(box).Pose, was.Pos()))
			}
			if d := apart(ada.sees(box).Pose, s.body(box).Pose.Pos()); shake > 0.5 || d > 2 || meter.Sink > 4 || meter.Overlap > 6 {
				t.Errorf("it shakes by %.2f px, %.1f px from the server's: %+v", shake, d, meter.Figures)
			}
		})
	}
}

func TestAWildPointerHarmsNothing(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	for _, wild := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e6, -1e300} {
		ada.point(rules.Vec{X: wild, Y: wild})
		ada.in.View = rules.Rect{Min: rules.Vec{X: -wild, Y: -wild}, Max: ada.in.Pointer}
		ada.in.Spawn, ada.in.Punch = true, true
		s.Run(time.Second)
		for _, room := range []*rules.Snapshot{s.Server(), &ada.frame().Snapshot, &bo.frame().Snapshot} {
			if b := room.Body(box); ada.Err != nil || b == nil || !room.Room.Level().Arena.Contains(b.Pose.Pos()) {
				t.Fatalf("after %v: %v, and the box is %+v", wild, ada.Err, b)
			}
		}
	}
}

func TestAHiddenTabLosesItsBoxAndCatchesUp(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	ada.Paused = true
	s.Run(5 * time.Second)
	elsewhere := rules.Vec{X: 900, Y: 200}
	bo.lift(box, elsewhere)
	ada.Paused = false
	s.Run(time.Second)
	if d := apart(ada.sees(box).Pose, elsewhere); ada.Err != nil || ada.frame().Held != 0 || d > 3 {
		t.Errorf("Ada holds %d and draws it %.0f px out: %v", ada.frame().Held, d, ada.Err)
	}
}

func TestATabHiddenForFiveMinutesReconnectsAndCatchesUp(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.in.Keep = true
	ada.lift(box, aloft)
	ada.in.Grab, ada.Paused = false, true
	hiddenAt := ada.Path.Down()
	s.Run(5 * time.Second)
	bo.lift(box, rules.Vec{X: 900, Y: 200})
	bo.in.Grab, bo.in.Pour = false, true
	s.Run(3 * time.Second)
	bo.in.Pour = false

	// Whatever is sent to a hidden tab piles up in it, so the server has to stop.
	s.until("the server gives Ada up", 10*time.Second, func() bool { return s.Server().Hand(ada.id()) == nil })
	s.Run(time.Second)
	givenUpAt := ada.Path.Down()
	bo.Every = 12
	s.Run(5 * time.Minute)
	if sent := ada.Path.Down(); sent != givenUpAt || sent.Bytes-hiddenAt.Bytes > 64<<10 {
		t.Errorf("Ada had been sent %+v when hidden, %+v when given up, and %+v in the end", hiddenAt, givenUpAt, sent)
	}

	ada.Paused = false
	s.until("Ada finds the link gone", 100*ms, func() bool { return ada.Err != nil })
	ada.reconnect(distant)
	s.until("Ada is back", time.Second, func() bool { return ada.frame().Joined })
	s.Run(250 * ms)
	if ada.agrees(); ada.frame().Held != 0 || len(ada.frame().Bodies) < 10 || s.body(box).Owner != 0 {
		t.Errorf("Ada holds %d of %d bodies, and player %d owns the box", ada.frame().Held, len(ada.frame().Bodies), s.body(box).Owner)
	}
	ada.lift(ada.settledBox(100), aloft)
}

func TestOnlyTheLatestOutcomeOfAContestIsShown(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	ada.lift(box, aloft)
	bo.press(box)
	s.until("Bo is refused", time.Second, func() bool { return bo.told("Ada is holding") && ada.told("You kept it") })
	bo.in.Grab, ada.in.HandOver = false, true
	s.Run(50 * ms)
	bo.lift(box, aloft)
	if len(bo.frame().Notices) != 0 || len(ada.frame().Notices) != 1 || !ada.told("Handed over to Bo") {
		t.Errorf("Bo is told %v, and Ada %v", bo.frame().Notices, ada.frame().Notices)
	}
}

func TestTheBallIsSimulatedByWhoeverGrabbedItLast(t *testing.T) {
	for _, mode := range player.Modes() {
		t.Run(mode.String(), func(t *testing.T) {
			s := newStage(t, rules.DefaultSettings(rules.Sandbox))
			ada, bo := s.join("Ada", mode, distant), s.join("Bo", player.Predict, distant)
			s.begin()
			ball := s.find(rules.KindBall)
			meter := feel.Watch(s.Rig, ada.Client)
			ada.lift(ball, rules.Vec{X: 150, Y: 200})
			if meter.Response > 17*ms {
				t.Errorf("the ball answered after %v", meter.Response)
			}

			for tick := range 150 { // Bo asks for it while Ada moves it, 2 px a frame
				if ada.in.Pointer.X++; tick == 70 {
					bo.press(ball)
				}
				was := bo.sees(ball).Pose
				if s.Step(); tick >= 70 && apart(bo.sees(ball).Pose, was.Pos()) > 5 {
					t.Fatalf("Bo saw the ball jump from %v to %v", was, bo.sees(ball).Pose)
				}
			}
			if !bo.told("Ada") {
				t.Error("Bo was not refused")
			}
			bo.in.Grab, ada.in.Grab = false, false
			s.Run(12 * time.Second)
			b := s.body(ball)
			if b.Owner != ada.id() || b.Pose.X < 260 || apart(ada.sees(ball).Pose, b.Pose.Pos()) > 0.2 || apart(bo.sees(ball).Pose, b.Pose.Pos()) > 0.2 {
				t.Errorf("the server has %+v, Ada %v and Bo %v", b, ada.sees(ball).Pose, bo.sees(ball).Pose)
			}
			if s.World.Awake() > 0 {
				t.Error("the room never comes to rest")
			}
			bo.lift(ball, aloft)
			s.Run(time.Second)
			if d := apart(ada.sees(ball).Pose, aloft); d > 3 {
				t.Errorf("Ada draws Bo's ball %.0f px out", d)
			}
		})
	}
}
