package player_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestAModeIsSetByNameOrTheChoicesAreNamed(t *testing.T) {
	var got player.Mode
	for _, mode := range player.Modes() {
		if err := got.Set(" " + strings.ToUpper(mode.String())); got != mode || err != nil {
			t.Errorf("%v came back as %v, %v", mode, got, err)
		}
	}
	if err := got.Set("lerp"); err == nil || !strings.Contains(err.Error(), "off, snap, smooth, predict") {
		t.Errorf("got %v", err)
	}
}

func TestSyncOffIsExactOnAPerfectNetwork(t *testing.T) {
	for _, scene := range []rules.Scene{rules.Pour, rules.Sandbox} {
		t.Run(scene.String(), func(t *testing.T) {
			s := newStage(t, rules.DefaultSettings(scene))
			lead, rival := s.client(rig.ClientConfig{}), s.join("Rival", player.Predict, perfect)
			s.Start()
			lead.perform(bot.Tour.Lead...)
			rival.perform(bot.Tour.Rival...)
			s.Run(bot.Tour.Length())
			s.Run(2 * time.Second)
			if score := lead.Score(); score.Max != 0 || score.Samples < 10000 {
				t.Errorf("the error reached %v px, in %d samples", score.Max, score.Samples)
			}
		})
	}
}

func TestJitterAloneDesyncsWhatSyncKeepsTogether(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	var actors []*actor
	for _, mode := range player.Modes() {
		actors = append(actors, s.join("", mode, simnet.WiFi.Conditions()))
	}
	actors[player.Off].Every = 1 // a slower frame could swallow all of the jitter
	var reported float64
	actors[player.Off].OnFrame = func(f *player.Frame) { reported = max(reported, f.ErrorPx) }
	s.Start()
	s.Run(10 * time.Second)
	for _, a := range actors {
		if p99 := a.Score().P99; a.Player.Mode() == player.Off != (p99 > rules.BoxSize) || a.Player.Mode() != player.Off && p99 > 1 {
			t.Errorf("%v: the p99 error is %.2f px", a.Player.Mode(), p99)
		}
	}
	if truth := actors[player.Off].Score().Max; math.Abs(reported-truth) > 0.05*truth {
		t.Errorf("the player reports an error of %.1f px, and it is %.1f", reported, truth)
	}
}

func TestSyncOffCarriesOnInMidFlightAtAnyFrameRate(t *testing.T) {
	s := newStage(t, bare())
	a := s.join("", player.Smooth, distant)
	s.begin()
	id := a.spawn(300, 30)
	s.Run(450 * ms)
	a.Player.ToggleSync()
	random := rand.New(rand.NewPCG(seed, 0))
	a.OnFrame = func(*player.Frame) { a.Every = 1 + random.IntN(7) }
	s.Run(250 * ms)
	a.ResetScore()
	before := a.sees(id).At
	s.Run(400 * ms)
	if score := a.Score(); score.Max > 2 || score.Samples == 0 {
		t.Errorf("a box in free fall is %.1f px out, in %d samples", score.Max, score.Samples)
	}
	if passed := a.sees(id).At - before; math.Abs(passed-48) > 7 {
		t.Errorf("%.1f ticks passed in 48", passed)
	}
}

func TestSyncOnGlidesEverythingBackInAQuarterSecond(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	a := s.join("", player.Smooth, simnet.WiFi.Conditions())
	s.begin()
	a.Player.ToggleSync()
	s.until("the boxes diverge", 5*time.Second, func() bool { return a.frame().ErrorPx > 2*rules.BoxSize })
	s.Run(time.Second)
	var before rules.Snapshot
	before.CopyFrom(&a.frame().Snapshot)
	if a.Player.ToggleSync(); a.Player.Mode() != player.Smooth {
		t.Fatalf("the toggle came back to %v", a.Player.Mode())
	}
	s.Run(16 * ms)
	for _, b := range a.frame().Bodies {
		if was := before.Body(b.ID); was != nil && apart(b.Pose, was.Pose.Pos()) > 12 {
			t.Errorf("box %d jumped from %v to %v", b.ID, was.Pose, b.Pose)
		}
	}
	s.Run(233 * ms)
	if e := a.frame().ErrorPx; e > 0.1 {
		t.Errorf("the error is still %.1f px", e)
	}
}

func TestPredictionMeetsItsTargetsAt200ms(t *testing.T) {
	t.Parallel()
	r, err := feel.Measure(t.Context(), feel.Game{Mode: player.Predict, Net: distant, Seed: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Responses) == 0 || r.Response > 17*ms || r.ExtraTrail > 2 || r.Sink > 4 || r.Overlap > 4 || r.Rejoin > 500*ms ||
		r.Slowing > 0.01 || r.Glide > 250*ms || r.Frozen.Percent() >= 1 {
		t.Errorf("seed 1: %+v", r)
	}
}

func TestTheMeterSeesWhatIsWrongWithSnap(t *testing.T) {
	t.Parallel()
	r, err := feel.Measure(t.Context(), feel.Game{Mode: player.Snap, Net: distant, Seed: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	if r.Response < 200*ms || r.ExtraTrail < 100 || r.Correction < 8 || r.Slowing < 0.9 || r.Frozen.Count == 0 {
		t.Errorf("seed 1: %+v", r)
	}
}

func TestOwnSpawnShowsAtOnceAndMergesIntoTheServers(t *testing.T) {
	s := newStage(t, bare())
	a := s.join("", player.Predict, distant)
	s.begin()
	meter := feel.Watch(s.Rig, a.Client)
	a.point(rules.Vec{X: 300, Y: 100})
	a.in.Spawn = true
	s.Run(16 * ms)
	if len(a.frame().Bodies) != 1 || a.effects(player.EffectSpawn) != 1 {
		t.Fatalf("the next frame has %d boxes and %v", len(a.frame().Bodies), a.frame().Effects)
	}
	first := a.frame().Bodies[0]
	for y := first.Pose.Y; y < 600; {
		s.Run(33 * ms)
		next := a.sees(first.ID).Pose.Y
		if next <= y || len(a.frame().Bodies) != 1 {
			t.Fatalf("it went from y = %.1f to %.1f, as one of %d", y, next, len(a.frame().Bodies))
		}
		y = next
	}
	s.Run(3 * time.Second)
	a.agrees()
	if meter.Correction > 1 || s.body(first.ID).Hue != first.Hue {
		t.Errorf("corrected by %.1f px, and the server has %+v", meter.Correction, s.body(first.ID))
	}
}
