package experiment

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
	"github.com/boxfall/boxfall/netsync/lab/internal/pucks"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

func start(t *testing.T, query string) *Experiment[pucks.State, pucks.Data, pucks.Input] {
	t.Helper()
	s, err := Table[Settings](Rows).Decode(query, Default())
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(Game[pucks.State, pucks.Data, pucks.Input]{Rules: pucks.Game, Bot: pucks.Bot}, s)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTheFiguresDescribeWhatIsDrawn(t *testing.T) {
	e := start(t, "sync=snap&against=smooth&net=mobile&loss=0&jitter=60&autoplay")
	e.Run(time.Second)
	e.ResetFigures()
	var (
		last    [2][]meter.Place
		still   [2]bool
		freezes [2]int
	)
	for range 10 * stepRate {
		if e.step(); e.steps%2 != 0 {
			continue
		}
		for seat := range last {
			now := slices.Collect(Places(e.seats[seat].Frame.Bodies))
			same := slices.EqualFunc(now, last[seat], func(a, b meter.Place) bool { return a.Pose == b.Pose })
			if same && !still[seat] {
				freezes[seat]++
			}
			last[seat], still[seat] = now, same
		}
	}
	snap, smooth := e.Figures(Left), e.Figures(Right)
	if max(snap.Freezes-freezes[Left], freezes[Left]-snap.Freezes) > 1 || smooth.Freezes != freezes[Right] || snap.Freezes < 40 || smooth.Freezes > 2 {
		t.Errorf("the pictures froze %v times, and the figures say %d and %d", freezes, snap.Freezes, smooth.Freezes)
	}
	if snap.Buffered != 0 || smooth.Buffered < 10*time.Millisecond {
		t.Errorf("snap has a buffer of %v, and smooth of %v", snap.Buffered, smooth.Buffered)
	}
}

func TestTheBufferSettingSetsTheDelay(t *testing.T) {
	e := start(t, "sync=smooth&against=smooth&net=perfect&rtt=100&buffer=50&against-buffer=200&autoplay")
	e.Run(6 * time.Second)
	e.ResetFigures()
	e.Run(time.Second)
	if more := e.Figures(Right).Delay - e.Figures(Left).Delay; (more - 150*time.Millisecond).Abs() > 20*time.Millisecond {
		t.Errorf("150 ms more of buffer adds %v of delay", more)
	}
}

func TestTheSameSettingsGiveTheSameRun(t *testing.T) {
	a, b := start(t, "net=awful"), start(t, "net=awful")
	a.Run(3 * time.Second)
	b.Run(3 * time.Second)
	if a.Figures(Right) != b.Figures(Right) || a.Figures(Right).Rollbacks == 0 {
		t.Errorf("one run has %+v, and the other %+v", a.Figures(Right), b.Figures(Right))
	}
}

func TestTheRivalComesAndGoes(t *testing.T) {
	e := start(t, "autoplay=off")
	for _, rival := range []bool{false, true} {
		s := e.Settings()
		s.Rival = rival
		if err := e.Set(s); err != nil {
			t.Fatal(err)
		}
		e.Run(2 * time.Second)
		e.ResetFigures()
		if e.Run(2 * time.Second); (e.Figures(Right).Rollbacks > 0) != rival {
			t.Errorf("with rival %v there are %d rollbacks", rival, e.Figures(Right).Rollbacks)
		}
	}
}

func TestTimeCanBeSlowedPausedAndStepped(t *testing.T) {
	e := start(t, "")
	ticks := func(do func()) netsync.Tick {
		before := e.Server().Tick
		do()
		return e.Server().Tick - before
	}
	second := func() {
		for range 50 {
			e.Update(time.Second / 50)
		}
	}
	e.Speed = 0.25
	if slow, step, paused := ticks(second), ticks(e.Step), ticks(second); slow != 15 || step != 1 || paused != 0 {
		t.Errorf("a slow second ran %d ticks, a step %d, and a second after that %d", slow, step, paused)
	}
}

func TestOnlyAStreamStalls(t *testing.T) {
	e := start(t, "sync=smooth&against=smooth&net=awful&against-transport=udp&autoplay")
	e.Run(4 * time.Second)
	for seat, stream := range []bool{true, false} {
		var p picture.Picture
		e.seats[seat].Timeline.Draw(&p, picture.Rect{W: 900, H: 150}, instrument.Memory, "")
		says := func(text string) bool {
			return slices.ContainsFunc(p.Labels, func(l picture.Label) bool { return strings.Contains(l.Text, text) })
		}
		if !says("lost") || says("stalled") != stream || says("sent again") != stream {
			t.Errorf("with stream %v, the timeline says %v", stream, p.Labels)
		}
	}
}

func TestInAGameForTwoTheRivalIsTheLeftClient(t *testing.T) {
	s := Default()
	s.Autoplay = false
	e, err := New(Game[pucks.State, pucks.Data, pucks.Input]{Rules: pucks.ForUpTo(2), Bot: pucks.Bot}, s)
	if err != nil {
		t.Fatal(err)
	}
	e.Run(3 * time.Second)
	if err := errors.Join(e.Probe(Left).Err, e.Probe(Right).Err); err != nil || e.Figures(Right).Rollbacks == 0 {
		t.Errorf("there were %d rollbacks, and error %v", e.Figures(Right).Rollbacks, err)
	}
}
