package replay

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// computed waits for the frame of the mode on show.
func computed(t testing.TB, p *Playback) *player.Frame {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Millisecond) {
		if _, waiting := p.Waiting(); !waiting {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("the mode was never computed")
		}
	}
	check(t, p.Err())
	return p.Frame()
}

func TestTheControls(t *testing.T) {
	p := playback(t, play(t, bot.Drag, 2*time.Second).byServer)
	first := p.Frame().Tick
	expect := func(what string, tick rules.Tick, paused bool) {
		t.Helper()
		if got := p.Frame().Tick - first; got != tick || p.Paused() != paused {
			t.Errorf("%s: on tick %d and paused=%v, want %d and %v", what, got, p.Paused(), tick, paused)
		}
	}
	p.Advance(time.Second / 2)
	expect("playing", 60, false)
	p.SetSpeed(0.25)
	p.Advance(time.Second)
	expect("slow", 90, false)
	p.Step(1)
	p.Advance(time.Second)
	expect("a step", 91, true)
	p.Step(-2)
	expect("two back", 89, true)
	p.Seek(-time.Hour)
	expect("before the start", 0, true)
	p.SetPaused(false)
	p.Advance(time.Hour)
	expect("the end", 239, true)
	p.SetPaused(false)
	expect("again", 0, false)
}

func TestEveryModeIsComputedAndCanBeScrubbed(t *testing.T) {
	g := play(t, bot.Tour, 9*time.Second)
	for _, path := range []string{g.byServer, g.byPlayer} {
		p := playback(t, path)
		for _, mode := range player.Modes() {
			p.SetSource(Source(mode))
			p.Seek(8 * time.Second)
			end := computed(t, p)
			bodies := slices.Clone(end.Bodies)
			if diverged := end.MeanErrorPx > 5; end.Mode != mode || len(end.Ghosts) == 0 || diverged != (mode == player.Off) {
				t.Errorf("%v: drew %v, %v px out, with %d ghosts", mode, end.Mode, end.MeanErrorPx, len(end.Ghosts))
			}
			p.Seek(time.Second)
			if slices.Equal(computed(t, p).Bodies, bodies) {
				t.Errorf("%v: seeking back changed nothing", mode)
			}
			if p.Seek(8 * time.Second); !slices.Equal(computed(t, p).Bodies, bodies) {
				t.Errorf("%v: the end differs the second time", mode)
			}
		}
	}
}

// creep returns a file in which a box is at 100 px plus one for each second.
func creep(t testing.TB, seconds int) string {
	t.Helper()
	r, err := Create(t.TempDir(), "long", time.Time{})
	check(t, err)
	room := rules.Snapshot{Room: rules.Room{Scene: rules.Pour, Width: rules.DefaultWidth}}
	for s := range seconds {
		room.Tick = rules.Tick(1 + s*rules.TickRate)
		room.Bodies = []rules.Body{{ID: 1, Def: rules.KindBox.Def(), Born: 1, Pose: rules.Pose{X: float64(100 + s), Y: 100}}}
		room.Hands = []rules.Hand{{ID: 2, Player: rules.PlayerID(1 + s/100), Name: "Ann", Shown: true}}
		r.Received(time.Unix(int64(s), 0), &room)
	}
	check(t, r.Close())
	return r.Path()
}

func TestAJumpToWhatHasBeenComputedNeedsNoWait(t *testing.T) {
	path := creep(t, 200)
	for size, kept := range map[int64]bool{maxCacheSize: true, 50_000: false} {
		p := playback(t, path)
		p.cacheSize = size
		p.SetSource(Source(player.Snap))
		for i, s := range []int{183, 2, 125} {
			p.Seek(time.Duration(s)*time.Second + time.Second/2)
			if _, waiting := p.Waiting(); i == 1 && waiting == kept {
				t.Errorf("with room for %d bytes, waiting is %v", size, waiting)
			}
			if f := computed(t, p); len(f.Bodies) != 1 || f.Bodies[0].Pose.X != float64(100+s) || f.Stats.RTT == 0 || len(f.Hands) != 2 {
				t.Errorf("at %d s: got %+v", s, f)
			}
		}
	}
}

func TestTheRecordingIsShownFromAnywhereWithNoStepsBeforeIt(t *testing.T) {
	g, err := open(t, creep(t, 500)).Play(Setup{Source: Recorded}, 480*time.Second)
	check(t, err)
	next := g.Tick + 1
	if s := shotAt(t, g, next); next != 480*rules.TickRate || s.Frame.Bodies[0].Pose.X != 580 || s.Server.Bodies[0].Pose.X != 580 {
		t.Errorf("the first step is tick %d, and shows %+v", next, s.Frame.Bodies)
	}
}

func TestStatesThatWereLostAreFilledIn(t *testing.T) {
	r, err := Create(t.TempDir(), "lossy", time.Time{})
	check(t, err)
	for _, tick := range []rules.Tick{1, 2, 6, 7} {
		box := rules.Body{ID: 1, Def: rules.KindBox.Def(), Born: 1, Pose: rules.Pose{X: float64(10 * tick)}}
		r.Received(time.Unix(0, 0).Add(rules.Duration(tick)), &rules.Snapshot{Tick: tick, Bodies: []rules.Body{box}})
	}
	check(t, r.Close())
	s := newStateReader(open(t, r.Path()), 0)
	for tick := range rules.Tick(7) {
		if s.advance(tick); math.Abs(s.room.Bodies[0].Pose.X-float64(10*(tick+1))) > 1e-9 {
			t.Errorf("on tick %d the box is at %v", tick, s.room.Bodies[0].Pose.X)
		}
	}
}

func gameOf(t *testing.T, path string, mode player.Mode, network simnet.Conditions) *shot.Game {
	t.Helper()
	g, err := open(t, path).Play(Setup{Source(mode), Network{Conditions: network}, DefaultSeed}, 0)
	check(t, err)
	return g
}

func shotAt(t *testing.T, g *shot.Game, tick rules.Tick) *shot.Shot {
	t.Helper()
	s, err := g.Shot(t.Context(), tick)
	check(t, err)
	return s
}

func TestTheServerSendsTheRecordedGame(t *testing.T) {
	g := play(t, bot.Tour, 9*time.Second)
	s := gameOf(t, g.byServer, player.Off, simnet.Conditions{})
	for tick, want := range g.states {
		got := &shotAt(t, s, rules.Tick(tick)).Server
		if len(got.Bodies) != len(want.Bodies) || len(got.Grips) != len(want.Grips) || len(got.Blocks) != 1 {
			t.Fatalf("tick %d: got %+v, want %+v", tick, got, want)
		}
		for _, b := range want.Bodies {
			expectNear(t, rules.Duration(rules.Tick(tick)), got.Body(b.ID).Pose, b.Pose)
		}
	}
	// The control: with every message on time, the player's own physics is the
	// recorded server's, grabs and all.
	if score := s.Client.Score(); score.Max > 2*lengthUnit || score.Samples == 0 {
		t.Errorf("over a perfect network sync off scores %+v", score)
	}
	if !slices.ContainsFunc(s.Client.Player.Frame().Hands, func(h rules.Hand) bool { return h.Name == "<Rival>" && h.Shown }) {
		t.Errorf("the rival is not among %+v", s.Client.Player.Frame().Hands)
	}
}

func TestEveryModeHasTheRecordedMaster(t *testing.T) {
	for _, master := range []rules.PlayerID{1, 2} {
		r, err := Create(t.TempDir(), "master", time.Time{})
		check(t, err)
		room := rules.Snapshot{Master: master, Hands: []rules.Hand{{ID: 1, Player: 1, Name: "Ann"}, {ID: 2, Player: 2, Name: "Bob"}}}
		for room.Tick = 1; room.Tick < rules.TickRate; room.Tick++ {
			r.Tick(&room)
		}
		check(t, r.Close())
		for _, mode := range player.Modes() {
			s := shotAt(t, gameOf(t, r.Path(), mode, simnet.WiFi.Conditions()), rules.TickRate/2)
			for _, got := range []*rules.Snapshot{&s.Server, &s.Frame.Snapshot} {
				if hand := got.Hand(got.Master); hand == nil || hand.Name != room.Hand(master).Name {
					t.Errorf("%v: the master is %+v, and was %s", mode, hand, room.Hand(master).Name)
				}
			}
		}
	}
}

func TestThePlayerPredictsTheRecordedDragOverAnyNetwork(t *testing.T) {
	g := play(t, bot.Drag, 4*time.Second)
	for _, path := range []string{g.byServer, g.byPlayer} {
		s := gameOf(t, path, player.Predict, simnet.Conditions{RTT: 200 * time.Millisecond})
		var misses rig.Spread
		predicted := 0
		s.Client.OnSample = func(sample rig.Sample) {
			if sample.Body.ID == s.Client.Player.Frame().Held && sample.Body.At > float64(sample.Tick) {
				predicted++
				misses.Add(sample.Error)
			}
		}
		shotAt(t, s, 4*rules.TickRate-1)
		if predicted < 2*rules.TickRate || misses.Quantile(0.5) > 1 {
			t.Errorf("%s: %d frames predicted, with a median error of %v px", path, predicted, misses.Quantile(0.5))
		}
	}
}

func TestThePlayerGuessesAtTheOthersDrags(t *testing.T) {
	g := play(t, bot.Play{Name: "rival", Rival: bot.Drag.Lead}, 4*time.Second)
	s := gameOf(t, g.byPlayer, player.Predict, simnet.Conditions{RTT: 200 * time.Millisecond})
	held := 0
	for tick := range g.states {
		if f := &shotAt(t, s, rules.Tick(tick)).Frame; len(f.Grips) == 1 && f.Grips[0].Player != f.Me && f.Hand(f.Grips[0].Player).Name == "<Rival>" {
			held++
		}
	}
	if held < 2*rules.TickRate {
		t.Errorf("the rival's grip was predicted on %d ticks", held)
	}
}

func TestLockstepShowsTheFileAsLateAsALiveGame(t *testing.T) {
	network := simnet.Conditions{RTT: 200 * time.Millisecond, Jitter: 20 * time.Millisecond}
	r, err := rig.New(rig.Config{Seed: DefaultSeed, World: world.Config{Settings: rules.DefaultSettings(rules.Pour)}})
	check(t, err)
	live := r.Join(rig.ClientConfig{Player: player.Config{Mode: player.Lockstep}, Net: network})
	r.Start()
	r.Run(3500 * time.Millisecond)

	s := gameOf(t, "testdata/pour-v1"+Extension, player.Lockstep, network)
	var errors rig.Spread
	var ticks float64
	s.Client.OnSample = func(sample rig.Sample) {
		errors.Add(sample.Error)
		ticks += float64(sample.Tick) - sample.Body.At
	}
	shotAt(t, s, rules.Ticks(3500*time.Millisecond))
	delay := rules.Duration(rules.Tick(ticks) / rules.Tick(max(errors.Count(), 1)))
	if want := live.Score().Delay; errors.Quantile(1) != 0 || (delay-want).Abs() > 25*time.Millisecond {
		t.Errorf("it is up to %v px out and %v behind, and a live game is %v behind", errors.Quantile(1), delay, want)
	}
}

func TestSyncGoesOffInMidGameWithTheVelocitiesKnown(t *testing.T) {
	r, err := Create(t.TempDir(), "late", time.Time{})
	check(t, err)
	for _, state := range play(t, bot.Play{}, time.Second).states[24:] {
		r.Tick(&state)
	}
	check(t, r.Close())
	s := gameOf(t, r.Path(), player.Off, simnet.Conditions{})
	s.Rig.Run(300 * time.Millisecond) // the ball is falling
	if score := s.Client.Score(); s.Client.Player.Mode() != player.Off || score.Max > 5 {
		t.Errorf("in mode %v the score is %+v", s.Client.Player.Mode(), score)
	}
}

func TestTheWindowShowsTheGameThatAReportMeasures(t *testing.T) {
	p := playback(t, play(t, bot.Tour, 6*time.Second).byPlayer)
	for _, source := range []Source{Source(player.Off), Source(player.Smooth), Source(player.Predict), Source(player.Lockstep), Recorded} {
		p.SetSource(source)
		game, err := p.file.Play(p.Setup(), 0)
		check(t, err)
		for _, tick := range []rules.Tick{240, 380, 660} {
			at := rules.Duration(tick)
			p.Seek(at)
			got, want := computed(t, p), &shotAt(t, game, tick).Frame
			if len(got.Bodies) != len(want.Bodies) || math.Abs(got.ErrorPx-want.ErrorPx) > lengthUnit {
				t.Fatalf("%v at %v: %d bodies %v px out, want %d and %v", source, at, len(got.Bodies), got.ErrorPx, len(want.Bodies), want.ErrorPx)
			}
			for i := range want.Bodies {
				expectNear(t, at, got.Bodies[i].Pose, want.Bodies[i].Pose)
			}
		}
	}
}

func TestAPlayersRecordingKnowsItsNetwork(t *testing.T) {
	mobile, wifi := Network{Conditions: simnet.Mobile.Conditions(), Datagram: true}, Network{Conditions: simnet.WiFi.Conditions()}
	custom := Network{Conditions: simnet.Conditions{RTT: 200 * time.Millisecond, Loss: 0.03}}
	for name, c := range map[string]struct {
		simulated, want Network
		roundTrip       time.Duration
	}{
		"a preset":        {mobile, mobile, 115 * time.Millisecond},
		"a custom one":    {custom, custom, 210 * time.Millisecond},
		"loopback":        {roundTrip: 9 * time.Millisecond},
		"a real long way": {want: Network{Conditions: simnet.Conditions{RTT: 170 * time.Millisecond}}, roundTrip: 180 * time.Millisecond},
	} {
		r, err := Create(t.TempDir(), "net", time.Time{})
		check(t, err)
		r.SetNetwork(simnet.Awful.Conditions(), false) // for the first moments only
		for s := range 20 {
			if s == 3 {
				r.SetNetwork(c.simulated.Conditions, c.simulated.Datagram)
			}
			r.Played(time.Unix(int64(s), 0), player.Input{}, &player.Frame{Stats: player.Stats{RTT: c.roundTrip}})
		}
		check(t, r.Close())
		if got := playback(t, r.Path()).Network(); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	if got := open(t, "testdata/player-v1"+Extension).Network(); got != wifi {
		t.Errorf("the first release's sample was played on wifi, and gives %+v", got)
	}
}

// BenchmarkJump times a jump into a computed mode of the file named by -replay: to its
// end for the first time, and then to anywhere.
func BenchmarkJump(b *testing.B) {
	p := playback(b, *benchFile)
	p.SetSource(Source(player.Smooth))
	start := time.Now()
	p.Seek(p.file.Length())
	computed(b, p)
	first := time.Since(start)
	random := rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		p.Seek(time.Duration(random.Int64N(int64(p.file.Length()))))
		computed(b, p)
	}
	b.ReportMetric(first.Seconds(), "first-s")
}

var benchFile = flag.String("replay", "testdata/server-v1"+Extension, "the `file` for BenchmarkJump")
