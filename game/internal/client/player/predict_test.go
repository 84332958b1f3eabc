package player_test

import (
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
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
	// Each tick is run once, as a prediction that then proves right.
	if steps, ticks := a.frame().Stats.Steps-before.Steps, int64(rules.Ticks(length)); steps > ticks+10 {
		t.Errorf("%d steps for %d ticks", steps, ticks)
	}
}

func TestTwoPlayersSeeOneSolidRoom(t *testing.T) {
	t.Parallel()
	var tally feel.Tally
	if err := (feel.Game{Mode: player.Predict, Net: distant, Players: 2, Seed: seed}).Play(t.Context(), 8*time.Second, &tally); err != nil {
		t.Fatal(err)
	}
	// A hand that starts slowly moves its first pixel a frame before the body that trails it.
	if slices.Max(tally.Responses) > 34*ms {
		t.Errorf("seed %d: the responses are %v", seed, tally.Responses)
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

func TestOwnBlocksAndPiecesShowInTheNextFrameAndTheScenesBoxesFromBirth(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	a := s.join("", player.Predict, distant)
	s.begin()
	a.point(rules.Vec{X: 200, Y: 400})
	a.in.Place, a.in.Edit = true, rules.Edit{Action: rules.PlacePiece, Kind: rules.KindPlank, Pose: rules.Pose{X: 1000, Y: 300}}
	s.Run(16 * ms)
	a.in.Edit = rules.Edit{}
	if build := a.frame().Build(); len(build.Blocks) != 1 || len(build.Pieces) != 1 || len(s.Server().Blocks) != 0 {
		t.Errorf("the next frame has %+v", build)
	}
	var last rules.Snapshot
	last.CopyFrom(&a.frame().Snapshot)
	born := 0
	a.OnFrame = func(f *player.Frame) {
		for _, b := range f.Bodies {
			if last.Body(b.ID) != nil {
				continue
			}
			if born++; b.At-float64(b.Born) > 3.5 {
				t.Errorf("a box is first drawn %.1f ticks old", b.At-float64(b.Born))
			}
		}
		last.CopyFrom(&f.Snapshot)
	}
	a.ResetScore()
	if s.Run(2 * time.Second); born < 7 || a.Score().Max != 0 {
		t.Errorf("%d boxes were born, and the score is %+v", born, a.Score())
	}
}

func TestPredictionHoldsWithTheBallAndUnderACap(t *testing.T) {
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

func TestALargeRoomStillAnswersTheHandAtOnce(t *testing.T) {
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
	if len(meter.Responses) != 1 || meter.Response > 17*ms {
		t.Errorf("the box answered after %v", meter.Responses)
	}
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
