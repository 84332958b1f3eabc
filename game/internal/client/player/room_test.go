package player_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestAPileIsDrawnWhereItLiesDespiteLossOrJoiningLate(t *testing.T) {
	s := newStage(t, bare())
	lossy := s.client(rig.ClientConfig{
		Player: player.Config{Mode: player.Predict}, Every: 2,
		Net: simnet.Conditions{RTT: 100 * ms, Jitter: 30 * ms, Loss: 0.3}, Datagram: true,
	})
	s.begin()
	lossy.in.Pour = true
	s.Run(3 * time.Second)
	lossy.in.Pour = false
	s.Run(8 * time.Second)
	if n := len(s.Server().Bodies); n < 19 || n > 21 {
		t.Errorf("three seconds poured %d boxes", n)
	}
	lossy.agrees()

	late := s.join("", player.Predict, distant)
	s.until("the latecomer is in", time.Second, func() bool { return late.frame().Joined })
	late.agrees()
	if len(late.frame().Effects) != 0 {
		t.Errorf("old boxes arrive with effects: %v", late.frame().Effects)
	}
}

func TestASpinningBoxTurnsTheShortWay(t *testing.T) {
	for _, way := range []float64{1, -1} {
		t.Run(map[float64]string{1: "right", -1: "left"}[way], func(t *testing.T) {
			s := newStage(t, bare())
			ada := s.join("", player.Predict, perfect)
			gappy := s.client(rig.ClientConfig{Player: player.Config{Mode: player.Smooth}, Net: simnet.Conditions{RTT: 50 * ms}, Datagram: true})
			s.begin()
			box := ada.settledBox(640)
			start := s.body(box).Pose
			ada.point(start.Pos().Add(rules.Vec{Y: -14}))
			ada.in.Grab = true
			s.Run(50 * ms)
			worst := 0.0
			gappy.OnSample = func(sample rig.Sample) {
				worst = max(worst, math.Abs(math.Remainder(sample.Body.Pose.Angle-sample.Truth.Angle, 2*math.Pi)))
			}
			for tick := range 4 * rules.TickRate { // whirl it
				if tick == rules.TickRate/2 { // once the grab, which is reliable, has arrived
					gappy.Path.Set(simnet.Conditions{RTT: 50 * ms, Loss: 0.2})
				}
				ada.point(rules.Vec{X: 120}.Rotate(way * float64(tick) / 10).Add(rules.Vec{X: 640, Y: 300}))
				s.Step()
			}
			if turns := way * (s.body(box).Pose.Angle - start.Angle) / (2 * math.Pi); turns < 3 || worst > math.Pi/2 {
				t.Errorf("in %.1f turns the angle was out by up to %.2f", turns, worst)
			}
		})
	}
}

func TestABoxThatLivesBetweenTwoFramesLeavesNoGhost(t *testing.T) {
	settings := rules.DefaultSettings(rules.Pour)
	settings.Lifetime = 25 * ms
	s := newStage(t, settings)
	var actors []*actor
	for _, mode := range player.Modes() {
		a := s.join("", mode, distant)
		a.Every, a.in.Pour = 12, true
		a.OnFrame = func(f *player.Frame) {
			for _, b := range append(f.Ghosts, f.Bodies...) {
				if float64(b.Expires) < b.At {
					t.Errorf("%v: box %d is drawn at tick %.1f, and expired on %d", mode, b.ID, b.At, b.Expires)
				}
			}
		}
		actors = append(actors, a)
	}
	s.begin()
	for _, a := range actors {
		if a.Err != nil || len(a.frame().Bodies) > 4 {
			t.Errorf("%v: %d boxes, %v", a.Player.Mode(), len(a.frame().Bodies), a.Err)
		}
	}
}

func TestAFastClockOrSlowUpdatesStillTrackTheServer(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	path := s.Network.Stream(simnet.Conditions{RTT: 40 * ms, Jitter: 5 * ms})
	s.World.Accept(path.Server())
	p, start := player.New(path.Client(), player.Config{Mode: player.Predict}), s.Now()
	s.Start()
	play := func(length, frame time.Duration) {
		for range length / frame {
			s.Run(frame)
			if err := p.Update(start.Add(s.Now().Sub(start)*101/100), player.Input{Pour: true}); err != nil {
				t.Fatal(err)
			}
		}
	}
	check := func(when string) {
		b := p.Frame().Bodies[len(p.Frame().Bodies)/2]
		ahead := b.At - float64(s.Server().Tick)
		s.Run(160 * ms)
		if truth, _ := s.Truth(b.ID, b.At); ahead < 0 || ahead > 18 || apart(b.Pose, truth.Pos()) > rules.BoxSize/4 {
			t.Errorf("%s: %.1f ticks ahead, at %v for %v, with %+v", when, ahead, b.Pose, truth, p.Frame().Stats)
		}
	}
	play(6*time.Second, 16*ms)
	check("with a clock 1% fast")
	play(5*time.Second, time.Second)
	play(time.Second, 16*ms)
	check("a second after slow updates")
}

func TestReconnectKeepsThePictureAndReturnsWithTheToken(t *testing.T) {
	s := newStage(t, bare())
	a := s.client(rig.ClientConfig{Player: player.Config{Token: "ticket", Mode: player.Predict}, Net: distant, Every: 2})
	s.begin()
	box := a.settledBox(600)
	a.lift(box, aloft)
	a.Path.Fail(errors.New("reset"))
	s.Run(3 * time.Second)
	if a.Err == nil {
		t.Fatal("the end of the link went unreported")
	}

	before, me := a.frame().Stats, a.frame().Me
	a.in.Grab = false
	a.reconnect(distant)
	s.Run(50 * ms)
	if f := a.frame(); f.Joined || f.Body(box) == nil || f.Held != 0 {
		t.Errorf("while reconnecting the frame is %+v", f)
	}
	s.Run(2 * time.Second)
	a.agrees()
	a.lift(box, aloft)
	if now := a.frame().Stats; a.frame().Me != me || now.Frames <= before.Frames || now.GrabsGranted != 2 {
		t.Errorf("player %d returned as %d, and the totals are %+v", me, a.frame().Me, now)
	}
}

func TestBlocksAreBuiltPunchedAndPredictedAgainst(t *testing.T) {
	s, ada, bo, box := pair(t, bare())
	cell := rules.CellAt(aloft)
	ada.point(aloft)
	ada.in.Place = true
	s.Run(500 * ms)
	ada.lift(box, cell.Centre().Add(rules.Vec{Y: -100}))
	ada.point(cell.Centre())
	s.Run(150 * ms) // the server has yet to hear of it
	if b := ada.sees(box); math.Abs(b.Pose.Y+rules.BoxSize/2-cell.Rect().Min.Y) > 4 {
		t.Errorf("the box is at %v, not on the block", b.Pose)
	}

	bo.point(aloft)
	for range rules.BlockHealth - 1 {
		bo.in.Punch = true
		s.Run(33 * ms)
	}
	s.until("Ada sees the punches", time.Second, func() bool { return ada.effects(player.EffectPunch) == rules.BlockHealth-1 })
	bo.in.Punch = true
	s.until("the block breaks", time.Second, func() bool { return ada.effects(player.EffectBreak) == 1 })
	s.Run(time.Second)
	if len(ada.frame().Blocks) != 0 || len(ada.frame().Effects) != 0 || apart(ada.sees(box).Pose, cell.Centre()) > 3 {
		t.Errorf("blocks %v, effects %v, box %v", ada.frame().Blocks, ada.frame().Effects, ada.sees(box).Pose)
	}
}

func TestOnlyTheMasterClearsAndChangesTheScene(t *testing.T) {
	s, master, other, box := pair(t, bare())
	if master.frame().Master != master.id() {
		master, other = other, master
	}
	other.lift(box, aloft)
	other.in.Clear = true
	s.until("the refusal is shown", time.Second, func() bool { return other.told("master") })
	master.in.Clear = true
	s.until("the box goes", time.Second, func() bool { return len(other.frame().Bodies) == 0 && other.frame().Held == 0 })
	master.in.NextScene = true
	s.until("it rains", 2*time.Second, func() bool { return other.frame().Room.Scene == rules.Rain && len(other.frame().Bodies) > 5 })
}

func TestOnlyWhatIsNearTheViewIsSentUnlessSyncIsOff(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.Width = 8000
	s := newStage(t, settings)
	a := s.join("", player.Smooth, distant)
	a.in.View = rules.Rect{Max: rules.Vec{X: 1280, Y: 720}}
	s.begin()
	if seen, all := len(a.frame().Bodies), len(s.Server().Bodies); seen == 0 || seen > all/2 {
		t.Errorf("%d boxes of %d are in view", seen, all)
	}
	a.Player.SetMode(player.Off)
	s.Run(500 * ms)
	if seen, all := len(a.frame().Bodies), len(s.Server().Bodies); seen < all-10 {
		t.Errorf("with sync off, %d boxes of %d are drawn", seen, all)
	}
}

func TestHoverAndStatsFollowThePlay(t *testing.T) {
	s, ada, _, box := pair(t, bare())
	ada.Player.SetMode(player.Smooth)
	ada.point(ada.sees(box).Pose.Pos())
	s.Run(2 * time.Second)
	if f := ada.frame(); f.Hover != box || !f.Stats.Resting || f.Stats.BytesPerTick > 2 || math.Abs(f.Stats.TickRate-rules.TickRate) > 12 {
		t.Errorf("at rest, hovering over %d: %+v", f.Hover, f.Stats)
	}
	ada.perform(bot.Move{For: time.Minute, To: bot.Point(aloft), Do: player.Input{Pour: true}})
	s.Run(2 * time.Second)
	if f := ada.frame(); f.Stats.Resting || f.Stats.BytesPerTick < 5 || (f.Stats.RTT-distant.RTT).Abs() > 40*ms {
		t.Errorf("while pouring: %+v", f.Stats)
	}
	ada.Path.Cut()
	s.until("the stall is marked", 300*ms, func() bool { return ada.frame().Stats.Stalled })
}

func TestARefusedSpawnGoesWithItsReason(t *testing.T) {
	s := newStageWith(t, world.Config{Settings: bare(), Limits: world.Limits{Boxes: 1}})
	a := s.join("", player.Predict, distant)
	s.begin()
	a.settledBox(300)
	a.point(aloft)
	a.in.Spawn = true
	s.until("the reason is shown", time.Second, func() bool { return a.told("full of boxes") })
	s.until("the rollback has taken the box away", 100*ms, func() bool { return len(a.frame().Bodies) == 1 })
	if a.agrees(); a.effects(player.EffectRefusal) != 1 || a.frame().Stats.GrabsRefused != 0 {
		t.Errorf("effects %v, stats %+v", a.frame().Effects, a.frame().Stats)
	}
}
