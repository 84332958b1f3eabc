package player_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// play has an actor play unscripted, and returns the flaws of what they draw.
func (a *actor) play(length time.Duration) feel.Flaws {
	var picture feel.Picture
	feel.Perform(a.stage.Rig, a.Client, bot.Unscripted(seed))
	a.OnFrame = picture.Watch
	a.ResetScore()
	a.stage.Run(length)
	return picture.Flaws
}

func TestAloneThePredictionIsExactAndNeverRollsBack(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Sandbox))
	a := s.join("", player.Predict, distant)
	s.begin()
	before := a.frame().Stats
	const length = 10 * time.Second
	flaws := a.play(length)
	if score := a.Score(); score.Max != 0 || score.Delay > -100*ms || flaws.Jolts.Count > 0 || flaws.HeldThrough.Of == 0 {
		t.Errorf("the score is %+v, with %+v", score, flaws)
	}
	// Each frame takes its two ticks, and one step that it undoes.
	if steps, ticks := a.frame().Stats.Steps-before.Steps, int64(rules.Ticks(length)); steps > ticks*3/2+10 {
		t.Errorf("%d steps for %d ticks", steps, ticks)
	}
}

func TestTwoPlayersSeeOneSolidRoom(t *testing.T) {
	t.Parallel()
	var tally feel.Tally
	if err := (feel.Game{Mode: player.Predict, Net: distant, Players: 2, Seed: seed}).Play(t.Context(), 8*time.Second, &tally); err != nil {
		t.Fatal(err)
	}
	if tally.Overlap.Percent() > 5 || tally.Jolts.Percent() > 5 || tally.Errors.Quantile(0.5) > 0.1 || tally.Errors.Quantile(1) < 10 {
		t.Errorf("seed %d: %+v, and the median error is %v", seed, tally.Flaws, tally.Errors.Quantile(0.5))
	}
}

func TestALateJoinerIsExactToo(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Sandbox))
	early := s.join("", player.Smooth, distant)
	s.begin()
	early.in.Pour = true
	s.Run(2 * time.Second)
	early.in.Pour = false
	a := s.join("", player.Predict, distant)
	s.Run(3 * time.Second)
	if flaws := a.play(4 * time.Second); a.Score().Max != 0 || flaws.HeldThrough.Of == 0 {
		t.Errorf("the score is %+v, with %+v", a.Score(), flaws)
	}
}

func TestPredictionHoldsWhereItCannotBeExact(t *testing.T) {
	for name, c := range map[string]struct {
		kbps int
		ball bool
	}{"with the ball": {ball: true}, "under a cap": {kbps: 16}} {
		t.Run(name, func(t *testing.T) {
			s := newStageWith(t, world.Config{Settings: rules.DefaultSettings(rules.Sandbox), MaxKbps: c.kbps})
			a := s.join("", player.Predict, distant)
			if s.begin(); c.ball {
				a.lift(s.find(rules.KindBall), rules.Vec{X: 1100, Y: 200})
			}
			flaws := a.play(8 * time.Second)
			if score := a.Score(); score.Median > 0.5 || score.P99 > 2*rules.BoxSize || flaws.Overlap.Percent() > 1 || flaws.Jolts.Percent() > 3 {
				t.Errorf("the score is %+v, with %+v", score, flaws)
			}
		})
	}
}

func TestALargeRoomIsPredictedAroundTheHandWithinABudget(t *testing.T) {
	settings := rules.DefaultSettings(rules.Rain)
	settings.Width, settings.SpawnRate, settings.Lifetime = 4000, 300, 0
	s := newStageWith(t, world.Config{Settings: settings, Limits: world.Limits{Boxes: 300}})
	a := s.join("", player.Predict, distant)
	a.point(aloft)
	s.begin()
	box := a.frame().BodyAt(rules.Vec{X: 3000, Y: 400}, 1000).ID
	a.point(a.sees(box).Pose.Pos())
	s.Run(500 * ms)
	meter := feel.Watch(s.Rig, a.Client)
	a.lift(box, rules.Vec{X: 2900, Y: 200})
	predicted := 0
	for _, shown := range a.frame().Shown {
		if shown.Predicted {
			predicted++
		}
	}
	if f := a.frame(); len(f.Bodies) != 300 || predicted > 230 || !a.shown(box).Predicted || !strings.Contains(f.Status, "too large") {
		t.Errorf("%d of %d bodies are predicted, and the status is %q", predicted, len(f.Bodies), f.Status)
	}
	if len(meter.Responses) != 1 || meter.Response > 17*ms {
		t.Errorf("the box answered after %v", meter.Responses)
	}
	a.in.Clear = true
	s.until("the status goes with the boxes", time.Second, func() bool { return a.frame().Status == "" })
}

func TestTheErrorIsTrueOrUnknown(t *testing.T) {
	t.Run("after a freeze", func(t *testing.T) {
		settings := rules.DefaultSettings(rules.Pour)
		settings.Lifetime = 0
		s := newStageWith(t, world.Config{Settings: settings, Limits: world.Limits{Boxes: 20}})
		a := s.join("", player.Off, distant)
		s.begin()
		a.Paused = true
		s.Run(time.Second)
		a.Paused = false
		s.Run(8 * time.Second)
		var truth float64
		for _, b := range s.Server().Bodies {
			truth = max(truth, apart(a.sees(b.ID).Pose, b.Pose.Pos()))
		}
		if f := a.frame(); f.ErrorUnknown || truth < rules.BoxSize || f.ErrorPx < truth-1 || f.ErrorPx > truth+1 {
			t.Errorf("the figure is %.1f px (unknown: %v), and the truth %.1f", f.ErrorPx, f.ErrorUnknown, truth)
		}
	})
	t.Run("in stalls", func(t *testing.T) {
		s := newStage(t, rules.DefaultSettings(rules.Pour))
		a := s.join("", player.Off, mobile)
		s.begin()
		s.Run(2 * time.Second)
		// It may fall when the worst box expires, but never comes straight back.
		var history []float64
		a.OnFrame = func(f *player.Frame) {
			history = append(history, f.ErrorPx)
			if n := len(history); n > 12 && history[n-7] < min(history[n-13], f.ErrorPx)/4 {
				t.Fatalf("the figure went %.1f", history[n-13:])
			}
		}
		s.Run(8 * time.Second)
		a.OnFrame = nil
		a.Path.Cut()
		s.until("it is unknown", 3*time.Second, func() bool { return a.frame().ErrorUnknown })
	})
}

// BenchmarkFrame times the updates of two players who pour all the time and play
// unscripted, at 200 ms. What predict takes beyond smooth is the prediction.
func BenchmarkFrame(b *testing.B) {
	for _, mode := range []player.Mode{player.Smooth, player.Predict} {
		b.Run(mode.String(), func(b *testing.B) {
			r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}, Seed: seed})
			if err != nil {
				b.Fatal(err)
			}
			var began time.Time
			var frames []time.Duration
			for i := range uint64(2) {
				hand, start := bot.Unscripted(seed+i), r.Now()
				r.Join(rig.ClientConfig{
					Player: player.Config{Mode: mode}, Net: distant, Every: 2,
					Input: func(now time.Time, f *player.Frame) player.Input {
						in := hand.Next(now.Sub(start), f)
						in.Pour, began = true, time.Now()
						return in
					},
					OnFrame: func(*player.Frame) { frames = append(frames, time.Since(began)) },
				})
			}
			r.Start()
			r.Run(5 * time.Second) // until boxes expire as fast as they come
			frames = nil
			for b.Loop() {
				r.Run(10 * time.Second)
			}
			var total time.Duration
			for _, frame := range frames {
				total += frame
			}
			slices.Sort(frames)
			b.ReportMetric(total.Seconds()*1000/float64(len(frames)), "mean-ms/frame")
			b.ReportMetric(frames[len(frames)/2].Seconds()*1000, "median-ms/frame")
			b.ReportMetric(frames[len(frames)*99/100].Seconds()*1000, "p99-ms/frame")
			b.ReportMetric(float64(len(r.Server().Bodies)), "bodies")
		})
	}
}
