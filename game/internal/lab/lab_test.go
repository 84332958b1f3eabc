package lab

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const frame = time.Second / 60

func start(t *testing.T, lesson int) *Lab {
	t.Helper()
	s := DefaultSettings()
	s.Modes, s.Links = lessons[lesson].Modes, lessons[lesson].Links
	l, err := New(s, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("seed %d", s.Room.Seed)
	return l
}

func run(l *Lab, d time.Duration, in player.Input) {
	for range d / frame {
		l.Update(frame, in)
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

// topCrate returns the highest crate.
func topCrate(l *Lab) (top rules.Body) {
	for _, b := range l.Server().Bodies {
		if b.Kind == rules.KindCrate && (top.ID == 0 || b.Pose.Y < top.Pose.Y) {
			top = b
		}
	}
	return top
}

func TestFirstLessonShowsDesync(t *testing.T) {
	l := start(t, 0)
	run(l, 4*time.Second, player.Input{Pour: true})
	if off, synced := l.Player(Left).Frame().MeanErrorPx, l.Player(Right).Frame().MeanErrorPx; off < 10 || synced > 2 {
		t.Errorf("the mean error is %.1f px with sync off and %.1f px with it on", off, synced)
	}
}

func TestTheCaptionPromisesDriftOnlyWhereThereIsSome(t *testing.T) {
	const ms = time.Millisecond
	for _, net := range []simnet.Conditions{{}, simnet.LAN.Conditions(), {RTT: 200 * ms}, {RTT: 30 * ms, Jitter: 8 * ms}, {RTT: 100 * ms, Loss: 0.1}} {
		s := DefaultSettings()
		s.Room, s.Links = rules.DefaultSettings(rules.Pour), Streams(net)
		l, err := New(s, nil)
		if err != nil {
			t.Fatal(err)
		}
		run(l, 4*time.Second, player.Input{})
		title, _ := l.Caption()
		if px := l.Player(Left).Frame().ErrorPx; (px > 2) != (title == lessons[0].Title) {
			t.Errorf("seed %d on %+v: the error is %.1f px, under %q", s.Room.Seed, net, px, title)
		}
	}
}

func TestTheCaptionNamesOnlyWhatTheSceneHas(t *testing.T) {
	l := start(t, 3)
	for _, props := range []bool{true, false} {
		if _, text := l.Caption(); strings.Contains(text, "crate") != props || strings.Contains(text, "ball") != props {
			t.Errorf("in %s: %s", l.Server().Room.Name(), text)
		}
		l.Update(frame, player.Input{NextScene: true})
		run(l, time.Second, player.Input{})
	}
}

// This is a newcomer's first experiment, on the kindest loopback there could be.
// The client starts from rounded poses, and the sandbox's seesaw does the rest.
func TestSyncOffInMidGameDivergesOnAPerfectNetwork(t *testing.T) {
	for seed := range uint64(2) {
		s := Settings{Room: rules.DefaultSettings(rules.Sandbox), Modes: [2]player.Mode{player.Predict, player.Predict}}
		s.Room.Seed = seed
		l, err := New(s, nil)
		if err != nil {
			t.Fatal(err)
		}
		run(l, 2*time.Second, player.Input{})
		l.Player(Left).ToggleSync()
		run(l, 4*time.Second, player.Input{Pour: true})
		if px := l.Player(Left).Frame().ErrorPx; px < rules.BoxSize {
			t.Errorf("seed %d: after four seconds of pouring the error is only %.1f px", seed, px)
		}
	}
}

func TestOneDragShowsLagOnOneSideOnly(t *testing.T) {
	l := start(t, 3)
	run(l, time.Second, player.Input{})
	crate := topCrate(l)
	in := player.Input{Pointer: crate.Pose.Pos(), Pointing: true, Grab: true}
	for range 60 {
		l.Update(frame, in)
		in.Pointer = in.Pointer.Add(rules.Vec{X: -6, Y: -3})
	}
	trail := func(side Side) float64 { return l.Player(side).Frame().Body(crate.ID).Pose.Pos().Sub(in.Pointer).Len() }
	if smooth, predict := trail(Left), trail(Right); smooth < 80 || predict > 40 {
		t.Errorf("the crate trails by %.0f px in smooth and %.0f px in predict", smooth, predict)
	}
}

func TestRaceHasOneWinner(t *testing.T) {
	l := start(t, 3)
	l.Race = true
	run(l, time.Second, player.Input{})
	run(l, time.Second, player.Input{Pointer: topCrate(l).Pose.Pos(), Pointing: true, Grab: true})
	left, right := l.Player(Left).Frame().Stats, l.Player(Right).Frame().Stats
	if granted, refused := left.GrabsGranted+right.GrabsGranted, left.GrabsRefused+right.GrabsRefused; granted != 1 || refused != 1 {
		t.Errorf("%d grabs were granted and %d refused, want one of each", granted, refused)
	}
}

func TestTimeCanBeSlowedPausedAndStepped(t *testing.T) {
	l := start(t, 0)
	ticks := func(do func()) rules.Tick {
		before := l.Server().Tick
		do()
		return l.Server().Tick - before
	}
	second := func() { run(l, time.Second+frame, player.Input{}) }
	l.Speed = 0.25
	if n := ticks(second); n != rules.TickRate/4 {
		t.Errorf("a second at a quarter speed ran %d ticks", n)
	}
	if n := ticks(l.Step); n != 1 {
		t.Errorf("a step ran %d ticks", n)
	}
	if n := ticks(second); n != 0 {
		t.Errorf("a second after a step, which pauses, ran %d ticks", n)
	}
}

func TestClickBetweenTicksMakesExactlyOneBox(t *testing.T) {
	for name, click := range map[string]player.Input{
		"spawn": {Pointer: rules.Vec{X: 300, Y: 200}, Pointing: true, Spawn: true},
		"pour":  {Pour: true},
	} {
		l := start(t, 0)
		run(l, time.Second, player.Input{})
		l.Paused = true
		l.Update(frame, click)
		run(l, time.Second, player.Input{})
		l.Paused = false
		run(l, time.Second, player.Input{})
		if n := boxes(l.Server()); n != 1 {
			t.Errorf("%s made %d boxes", name, n)
		}
	}
}

func TestSettingsFollowEveryChange(t *testing.T) {
	l := start(t, 0)
	l.Teach(2)
	l.Update(frame, player.Input{NextScene: true})
	run(l, time.Second, player.Input{})
	want := Settings{Room: rules.DefaultSettings(rules.Pour), Modes: lessons[2].Modes, Links: lessons[2].Links}
	if got := l.Settings(); got != want || l.Lesson() != 2 {
		t.Errorf("lesson %d with %+v, want 2 with %+v", l.Lesson(), got, want)
	}
	if err := l.Restart(); err != nil || l.Settings() != want {
		t.Errorf("restarted with %+v and error %v", l.Settings(), err)
	}
	if l.Player(Left).SetMode(player.Predict); l.Lesson() != -1 {
		t.Errorf("caption %d is shown for modes that it is not about", l.Lesson())
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Settings){
		"mode":  func(s *Settings) { s.Modes[Right] = 9 },
		"loss":  func(s *Settings) { s.Links[Right].Net.Loss = 2 },
		"width": func(s *Settings) { s.Room.Width = 0 },
	} {
		s := DefaultSettings()
		spoil(&s)
		if _, err := New(s, nil); err == nil {
			t.Errorf("a bad %s was accepted", name)
		}
	}
}

func TestLessonShowsDatagramsAheadOfAStream(t *testing.T) {
	l, index := start(t, 0), slices.IndexFunc(lessons, func(l Lesson) bool { return l.Links[Right].Datagram })
	l.Teach(index)
	var ahead rules.Tick
	for range 600 {
		l.Update(frame, player.Input{Pour: true})
		ahead += l.Player(Right).Frame().Tick - l.Player(Left).Frame().Tick
	}
	if mean := rules.Duration(ahead / 600); mean < 50*time.Millisecond || l.Lesson() != index || l.Err() != nil {
		t.Errorf("datagrams are %v ahead, under caption %d: %v", mean, l.Lesson(), l.Err())
	}
	links := l.Settings().Links
	links[Left].Net.Loss = 0
	if l.SetLinks(links); l.Lesson() != -1 {
		t.Errorf("caption %d is shown for clients with different losses", l.Lesson())
	}
}

func TestSkippingThroughTheLessonsDropsNobody(t *testing.T) {
	l := start(t, 0)
	for i := range 4 * len(lessons) {
		l.Teach(i)
		l.Update(frame, player.Input{Pour: true})
	}
	if run(l, 2*time.Second, player.Input{}); l.Err() != nil {
		t.Error(l.Err())
	}
}
