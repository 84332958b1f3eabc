package lab

import (
	"flag"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	frame       = time.Second / 60
	left, right = experiment.Left, experiment.Right
)

func start(t *testing.T, s Settings) *Lab {
	t.Helper()
	l, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(Table.Encode(s))
	return l
}

// byHand starts the lesson with that index, with nobody playing by itself.
func byHand(t *testing.T, lesson int) *Lab {
	s := DefaultSettings()
	s.Clients, s.Autoplay = Lessons[lesson].Clients, false
	return start(t, s)
}

func run(l *Lab, d time.Duration, in player.Input) {
	for range d / frame {
		l.Do(in)
		l.Update(frame)
	}
}

// claims are what the lessons say, in their order.
var claims = []func(l, r figures) bool{
	func(l, r figures) bool { return l.MaxError > rules.BoxSize && l.MeanError > 2*r.MeanError },
	func(_, r figures) bool { return r.MaxError < 1 && r.Freezes >= 5 },
	func(l, r figures) bool {
		return l.Freezes > 2*r.Freezes+2 && l.Buffered == 0 && r.Buffered > 0 && r.Delay > l.Delay
	},
	func(l, r figures) bool { return l.Delay > 0 && r.Delay < 0 },
	func(l, r figures) bool { return l.Rollbacks == 0 && r.Rollbacks >= 5 && r.MaxError > 10 },
	func(l, r figures) bool { return l.Rollbacks == 0 && l.BodyError > 1.2*r.BodyError },
	func(l, r figures) bool { return l.MaxJump > r.MaxJump },
	func(l, r figures) bool { return l.MeanError > r.MeanError },
	func(l, r figures) bool { return r.MeanDepth < l.MeanDepth && r.MeanError < l.MeanError },
	func(l, r figures) bool {
		return r.MeanError < 1 && l.MeanError > 2 && r.Rollbacks == 0 && r.Delay > 0
	},
	func(l, r figures) bool { return l.Lost > 0 && r.Lost > 0 && l.Delay > r.Delay+20*ms },
}

var seeds = flag.Uint64("seeds", 1, "how many seeds each lesson is held to its claim on")

func TestEachLessonShowsItsClaimWithinFiveSeconds(t *testing.T) {
	for i, lesson := range Lessons {
		// A lesson keeps its caption on any network that it says will do.
		networks := []simnet.Conditions{lesson.Clients[left].Net}
		for _, preset := range simnet.Presets() {
			if net := preset.Conditions(); *seeds > 1 && lesson.Shows(net) && net != networks[0] {
				networks = append(networks, net)
			}
		}
		for _, net := range networks {
			for seed := range *seeds {
				s := DefaultSettings()
				s.Settings = lesson.Apply(s.Settings)
				s.Seed, s.Clients[left].Net, s.Clients[right].Net = seed+1, net, net
				l, err := New(s)
				if err != nil {
					t.Fatal(err)
				}
				l.Run(5 * time.Second)
				a, b := l.Figures(left), l.Figures(right)
				if t.Logf("%d: %s", i+1, lesson.Result(a, b)); !claims[i](a, b) {
					t.Errorf("lesson %d, at ?%s\n left %+v\nright %+v", i+1, Table.Encode(s), a, b)
				}
			}
		}
	}
}

func TestAClientThatDoesNotReconcileStillGetsTheScene(t *testing.T) {
	for seed := range 6 {
		s, err := Table.Decode(fmt.Sprint("lesson=6&net=mobile&seed=", seed), DefaultSettings())
		if l := start(t, s); err != nil || len(l.Probe(left).Frame.Bodies) == 0 || !l.Probe(left).Client.Tuning.NoReconcile {
			t.Errorf("seed %d: it has %d bodies, with error %v", seed, len(l.Probe(left).Frame.Bodies), err)
		}
	}
}

func TestDriftIsPromisedOnlyWhereThereIsSome(t *testing.T) {
	for _, net := range []simnet.Conditions{{}, simnet.LAN.Conditions(), {RTT: 200 * ms}, {RTT: 30 * ms, Jitter: 8 * ms}, {RTT: 100 * ms, Loss: 0.1}} {
		l := start(t, Settings{experiment.Settings{Seed: 1, Clients: pair(net, off, snap)}, rules.DefaultSettings(rules.Pour)})
		if l.Run(4 * time.Second); (l.Figures(left).MaxError > 2) != Lessons[0].Shows(net) {
			t.Errorf("on %+v the error reaches %.1f px", net, l.Figures(left).MaxError)
		}
	}
}

func TestTheLabAndAPlayerMeasureTheSameError(t *testing.T) {
	l := start(t, DefaultSettings())
	l.Run(4 * time.Second)
	got, _ := l.Probe(left).Error()
	if own := l.Player(left).Frame().ErrorPx; got < rules.BoxSize || math.Abs(got-own) > got/5 {
		t.Errorf("the lab measures %.1f px, and the player %.1f", got, own)
	}
}

func TestARestartKeepsTheSceneThatIsPlaying(t *testing.T) {
	l := byHand(t, 2)
	run(l, frame, player.Input{NextScene: true})
	run(l, time.Second, player.Input{})
	want := Settings{l.Settings(), rules.DefaultSettings(rules.Pour)}
	if err := l.Restart(); err != nil || l.Setup() != want {
		t.Errorf("restarted with %+v and error %v", l.Setup(), err)
	}
}

func TestABoxDoesNotExpireInTheHand(t *testing.T) {
	l := byHand(t, 3)
	in := player.Input{Pointer: rules.Vec{X: 200, Y: 500}, Pointing: true, Spawn: true}
	run(l, frame, in)
	run(l, 2*time.Second, player.Input{})
	box := l.Truth().Bodies[len(l.Truth().Bodies)-1]
	run(l, 5*time.Second, player.Input{Pointer: box.Pose.Pos(), Pointing: true, Grab: true})
	if box.Kind != rules.KindBox || l.Truth().Body(box.ID) == nil {
		t.Errorf("the %v has gone", box.Kind)
	}
}

func boxes(s *rules.Snapshot) (n int) {
	for _, b := range s.Bodies {
		if b.Kind == rules.KindBox {
			n++
		}
	}
	return n
}

func topCrate(l *Lab) (top rules.Body) {
	for _, b := range l.Truth().Bodies {
		if b.Kind == rules.KindCrate && (top.ID == 0 || b.Pose.Y < top.Pose.Y) {
			top = b
		}
	}
	return top
}

func TestOneDragShowsLagOnOneSideOnly(t *testing.T) {
	l := byHand(t, 3)
	run(l, time.Second, player.Input{})
	crate := topCrate(l)
	in := player.Input{Pointer: crate.Pose.Pos(), Pointing: true, Grab: true}
	for range 60 {
		run(l, frame, in)
		in.Pointer = in.Pointer.Add(rules.Vec{X: -6, Y: -3})
	}
	trail := func(side experiment.Seat) float64 {
		return l.Player(side).Frame().Body(crate.ID).Pose.Pos().Sub(in.Pointer).Len()
	}
	if smooth, predict := trail(left), trail(right); smooth < 80 || predict > 40 {
		t.Errorf("the crate trails by %.0f px in smooth and %.0f px in predict", smooth, predict)
	}
}

func TestRaceHasOneWinner(t *testing.T) {
	l := byHand(t, 3)
	l.Race = true
	run(l, time.Second, player.Input{})
	run(l, time.Second, player.Input{Pointer: topCrate(l).Pose.Pos(), Pointing: true, Grab: true})
	a, b := l.Player(left).Frame().Stats, l.Player(right).Frame().Stats
	if granted, refused := a.GrabsGranted+b.GrabsGranted, a.GrabsRefused+b.GrabsRefused; granted != 1 || refused != 1 {
		t.Errorf("%d grabs were granted and %d refused, want one of each", granted, refused)
	}
}

func TestClickBetweenTicksMakesExactlyOneBox(t *testing.T) {
	for name, click := range map[string]player.Input{
		"spawn": {Pointer: rules.Vec{X: 300, Y: 200}, Pointing: true, Spawn: true},
		"pour":  {Pour: true},
	} {
		l := byHand(t, 0)
		run(l, time.Second, player.Input{})
		l.Paused = true
		run(l, frame, click)
		run(l, time.Second, player.Input{})
		l.Paused = false
		run(l, time.Second, player.Input{})
		if n := boxes(l.Truth()); n != 1 {
			t.Errorf("%s made %d boxes", name, n)
		}
	}
}
