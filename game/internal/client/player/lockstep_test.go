package player_test

import (
	"fmt"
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
	"github.com/boxfall/boxfall/netsync/simnet"
)

// fetch waits until the actor has the server's simulation, and starts their score.
func (a *actor) fetch() {
	a.stage.t.Helper()
	a.stage.until("the simulation has come", 10*time.Second, func() bool { return a.Player.Client().Stats().Exact })
	a.stage.Run(250 * ms) // bodies glide from where their poses had them
	a.ResetScore()
}

// exact fails unless the actor has drawn in lockstep with no error since its score began.
func (a *actor) exact() {
	t := a.stage.t
	t.Helper()
	f, score := a.frame(), a.Score()
	if a.Err != nil || f.Mode != player.Lockstep || score.Samples < 100 || score.Max != 0 || f.Stats.Desyncs > 0 || f.ErrorUnknown {
		t.Errorf("mode %v, %d desyncs, score %+v, status %q, error %v", f.Mode, f.Stats.Desyncs, score, f.Status, a.Err)
	}
}

func TestLockstepIsExactOnEveryNetworkBesideOtherModes(t *testing.T) {
	for _, scene := range []rules.Scene{rules.Sandbox, rules.Bridge} {
		t.Run(scene.String(), func(t *testing.T) {
			s := newStage(t, rules.DefaultSettings(scene))
			var watchers []*actor
			for _, preset := range simnet.Presets() {
				for _, datagram := range []bool{false, true} {
					config := rig.ClientConfig{Player: player.Config{Mode: player.Lockstep}, Net: preset.Conditions(), Datagram: datagram, Every: 2}
					watchers = append(watchers, s.client(config))
				}
			}
			other := s.join("Ann", player.Smooth, mobile)
			s.Start()
			for _, a := range watchers {
				a.fetch()
			}
			feel.Perform(s.Rig, other.Client, bot.Unscripted(1))
			feel.Perform(s.Rig, watchers[4].Client, bot.Unscripted(2))
			s.Run(4 * time.Second)
			for _, a := range watchers {
				a.exact()
			}
			if watchers[4].frame().Stats.GrabsGranted == 0 || other.frame().Stats.GrabsGranted == 0 {
				t.Error("a player has grabbed nothing")
			}
		})
	}
}

func TestLockstepCostsAFortiethOfPoses(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Rain))
	poses, inputs := s.join("Ann", player.Snap, perfect), s.join("Bob", player.Lockstep, perfect)
	s.Start()
	s.Run(5 * time.Second)
	poses.ResetScore()
	inputs.ResetScore()
	s.Run(2 * time.Second)
	if inputs.exact(); inputs.Score().DownKbps > poses.Score().DownKbps/40 {
		t.Errorf("lockstep takes %.1f kbit/s, and poses %.1f", inputs.Score().DownKbps, poses.Score().DownKbps)
	}
}

// The twin room has the same game and no joiners.
func TestNobodyNoticesLateJoins(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Tower))
	twin, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Tower)}, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	for _, room := range []*stage{s, {twin, t}} {
		ann := room.join("Ann", player.Smooth, perfect)
		room.Start()
		ann.lift(ann.settledBox(100), rules.Vec{X: 100, Y: 200})
	}
	same := func(a, b rules.Body) bool { return a.Pose == b.Pose && a.Motion == b.Motion && a.Owner == b.Owner }
	for i := range 8 {
		late := s.join(fmt.Sprint("Late ", i), player.Lockstep, perfect)
		late.fetch()
		s.Run(200 * ms)
		twin.Run(rules.Duration(s.Server().Tick - twin.Server().Tick))
		late.exact()
		late.Player.Close()
		if got, want := s.Server(), twin.Server(); !slices.EqualFunc(got.Bodies, want.Bodies, same) || len(got.Grips) != 1 {
			t.Fatalf("after %d joins the room has\n%+v, and without them\n%+v", i+1, got, want)
		}
	}
}

func TestLockstepCanBeEnteredAndLeftInMidAirWithNoGap(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	ann := s.join("Ann", player.Predict, distant)
	s.begin()
	ann.OnFrame = func(f *player.Frame) {
		if have := len(s.Server().Bodies); len(f.Bodies) < have-3 {
			t.Fatalf("in %v, %d of %d bodies are drawn", f.Mode, len(f.Bodies), have)
		}
	}
	for _, other := range []player.Mode{player.Predict, player.Off, player.Smooth} {
		ann.Player.SetMode(player.Lockstep)
		s.Run(1200 * ms)
		ann.ResetScore()
		s.Run(800 * ms)
		ann.exact()
		ann.Player.SetMode(other)
		s.Run(time.Second)
	}
}

func TestALockstepPlayerGrabsInOneRoundTripAndCanBeRefused(t *testing.T) {
	s := newStage(t, bare())
	ann, bob := s.join("Ann", player.Lockstep, distant), s.join("Bob", player.Lockstep, distant)
	s.begin()
	id := ann.settledBox(300)
	ann.fetch()
	ann.press(id)
	s.until("Ann holds it", distant.RTT, func() bool { return s.Server().Grip(id) != nil })
	ann.in.Grab = false
	s.Run(150 * ms) // she takes it again while her release is on its way
	ann.lift(id, rules.Vec{X: 300, Y: 300})

	bob.press(id)
	s.until("Bob is refused", time.Second, func() bool { return bob.told("Ann is holding") })
	ann.in.HandOver, bob.in.Grab = true, false
	s.Run(300 * ms)
	bob.lift(id, rules.Vec{X: 500, Y: 300})
	bob.in.Grab = false
	s.until("it is free", time.Second, func() bool { return s.body(id).Owner == 0 })
	ann.exact()
}

func TestALatePacketStopsTheWorldAndTheBufferFollowsTheJitter(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	steady := simnet.Conditions{RTT: 100 * ms}
	ann := s.join("Ann", player.Lockstep, steady)
	s.begin()
	ann.fetch()
	stalls := 0
	ann.OnFrame = func(f *player.Frame) {
		if f.Stats.Stalled {
			stalls++
		}
	}
	delayOn := func(net simnet.Conditions) time.Duration {
		ann.Path.Set(net)
		s.Run(6 * time.Second)
		return ann.frame().Stats.Delay
	}
	calm := delayOn(steady)
	if stalls > 0 || calm > 110*ms {
		t.Errorf("with no jitter: %d stalls, at a delay of %v", stalls, calm)
	}
	if rough := delayOn(simnet.Conditions{RTT: 100 * ms, Jitter: 80 * ms}); stalls == 0 || stalls > 36 || rough < calm+20*ms {
		t.Errorf("with jitter: %d stalls, at a delay of %v", stalls, rough)
	}
	if again := delayOn(steady); again > calm+10*ms {
		t.Errorf("the delay was %v, and has come back only to %v", calm, again)
	}
	ann.exact()
}

// A machine is a stopwatch on which all that is timed takes the same while.
type machine struct {
	now  time.Time
	step time.Duration
}

func (m *machine) read() time.Time {
	m.now = m.now.Add(m.step)
	return m.now
}

func TestOnlyASlowMachineSaysThatItCannotKeepUp(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	m := &machine{step: rules.Duration(1) / 50}
	ann := s.client(rig.ClientConfig{Player: player.Config{Mode: player.Lockstep, Stopwatch: m.read}, Net: mobile, Every: 2})
	s.begin()
	ann.OnFrame = func(f *player.Frame) {
		if strings.Contains(f.Status, "keep up") {
			t.Fatalf("at 2%% of a core the status is %q", f.Status)
		}
	}
	for _, paused := range []*bool{&s.Paused, &ann.Paused, &s.Paused} {
		*paused = true
		s.Run(3 * time.Second)
		*paused = false
		s.Run(4 * time.Second)
		ann.fetch()
		s.Run(time.Second)
		if ann.exact(); ann.frame().Stats.Delay > 400*ms {
			t.Errorf("after a pause the delay is still %v", ann.frame().Stats.Delay)
		}
	}
	ann.OnFrame, m.step = nil, 2*rules.Duration(1)
	s.until("she says so", 10*time.Second, func() bool { return strings.Contains(ann.frame().Status, "cannot keep up") })
}

func TestLockstepShowsEveryTickThatItComputes(t *testing.T) {
	s := newStage(t, rules.DefaultSettings(rules.Pour))
	s.begin()
	var last rules.Tick
	var ann *actor
	onSnapshot := func(snap *rules.Snapshot) {
		if !ann.Player.Client().Stats().Exact {
			return // poses stand in until the simulation has come
		}
		if last != 0 && snap.Tick != last+1 {
			t.Fatalf("tick %d follows %d", snap.Tick, last)
		}
		last = snap.Tick
		for _, b := range snap.Bodies {
			if truth, _ := s.Truth(b.ID, float64(snap.Tick)); truth != b.Pose {
				t.Fatalf("on tick %d a box is at %v, and the server's at %v", snap.Tick, b.Pose, truth)
			}
		}
	}
	ann = s.client(rig.ClientConfig{Player: player.Config{Mode: player.Lockstep, OnSnapshot: onSnapshot}, Net: mobile, Every: 2})
	if s.Run(2 * time.Second); last < s.Server().Tick-60 {
		t.Errorf("the last tick shown is %d, of %d", last, s.Server().Tick)
	}
}
