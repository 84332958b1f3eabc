//go:build !js

package splitscreen

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	netlab "github.com/boxfall/boxfall/netsync/lab"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/gui/guitest"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// A user knows where the right client's pane shows a place.
type user struct {
	*guitest.User
	netlab.Stage[rules.State, rules.Data]
	s      *Screen
	camera picture.Camera
	told   lab.Settings
}

func (u *user) Draw(c *gui.Canvas, pane netlab.Pane[rules.State, rules.Data]) {
	if u.Stage.Draw(c, pane); pane.Seat == experiment.Right {
		u.camera = pane.Camera
	}
}

func open(t *testing.T, query string) *user {
	t.Helper()
	u := new(user)
	settings, err := lab.Table.Decode(query, lab.DefaultSettings())
	if err == nil {
		u.s, err = New(settings, func(s lab.Settings) { u.told = s }, saving.Recordings{})
	}
	if err != nil {
		t.Fatal(err)
	}
	u.Stage, u.s.Stage = u.s.Stage, u
	u.User = guitest.New(t, u.s, false)
	return u
}

func TestEveryCaptionIsWholeOnEveryScreen(t *testing.T) {
	u := open(t, "")
	for i, lesson := range lab.Lessons {
		u.s.Teach(i)
		for _, size := range guitest.Screens {
			if u.Resize(size.W, size.H, size.Touch); !u.Sees(lesson.Text) || !u.Sees(lesson.Title) {
				t.Errorf("at %v, lesson %d says %q", size, i+1, u.Words())
			}
		}
	}
}

func TestEnterGoesOnToTheNextLessonAndTellsThePage(t *testing.T) {
	u := open(t, "")
	u.Keys(ebiten.KeyEnter)
	if second := lab.Lessons[1]; !u.Sees(second.Title) || u.told.Clients != second.Clients {
		t.Errorf("the settings are %+v, and the screen says %q", u.told, u.Words())
	}
	u.Pointer = u.Find("Right")
	if u.Keys(ebiten.KeyDigit3); u.told.Clients[experiment.Right].Mode != rollback.Smooth || !u.Sees("Your own experiment") {
		t.Errorf("the settings are %+v, and the screen says %q", u.told, u.Words())
	}
}

func TestACaptionClaimsNothingOfANetworkThatCannotShowIt(t *testing.T) {
	for _, query := range []string{"lesson=1&net=perfect", "lesson=11&net=wifi&against-transport=udp"} {
		if u := open(t, query); !u.Sees("cannot be relied on") {
			t.Errorf("at ?%s the screen says %q", query, u.Words())
		}
	}
}

func TestAFingerReachesFurtherThanAMouseAndEndsAutoplay(t *testing.T) {
	for _, touch := range []bool{false, true} {
		u := open(t, "lesson=4&autoplay=off")
		u.Resize(390, 844, touch)
		top := slices.MinFunc(u.s.Lab.Truth().Bodies, func(a, b rules.Body) int { return cmp.Compare(a.Pose.Y, b.Pose.Y) })
		at := u.camera.ToScreen(rules.Vec{X: top.Pose.X, Y: top.Pose.Y - top.Size.Y/2})
		u.Down(picture.Point{X: at.X, Y: at.Y - 18})
		for range 30 {
			u.Step()
		}
		if held := u.s.Lab.Player(experiment.Right).Frame().Held == top.ID; held != touch {
			t.Errorf("18 units above a %v, with touch %v: held is %v", top.Kind, touch, held)
		}
	}
	u := open(t, "lesson=4")
	if u.Keys(ebiten.KeyW); u.s.Settings().Autoplay {
		t.Error("autoplay goes on after a key")
	}
}

func TestARestartWhilePausedShowsTheNewRun(t *testing.T) {
	u := open(t, "lesson=4")
	u.s.Run(time.Second)
	u.Keys(ebiten.KeySpace, ebiten.KeyBackspace)
	for _, seat := range []experiment.Seat{experiment.Left, experiment.Right} {
		if got, want := len(u.s.Lab.Player(seat).Frame().Bodies), len(u.s.Lab.Truth().Bodies); got != want || want == 0 {
			t.Errorf("the %v client has %d bodies, and the server %d", seat, got, want)
		}
	}
}

func TestOnlyTheOwnersPaneSaysYouSimulateIt(t *testing.T) {
	u := open(t, "sync=smooth")
	u.Resize(1920, 1080, false)
	u.s.Run(time.Second)
	bodies := u.s.Lab.Truth().Bodies
	u.Down(u.camera.ToScreen(bodies[slices.IndexFunc(bodies, func(b rules.Body) bool { return b.OwnerSimulated })].Pose.Pos()))
	u.Await("every pane names the owner", func() bool { return !u.Sees("grab it") })
	if text := strings.Join(u.Words(), " "); strings.Count(text, "you simulate it") != 1 || !strings.Contains(text, "Right simulates it") {
		t.Errorf("the screen says %s", text)
	}
}

func TestTheClientPointedAtIsRecordedWithItsNetwork(t *testing.T) {
	u, saved := open(t, ""), make(chan string, 1)
	u.s.Capture.Record = func() (saving.Recorder, error) { return replay.Create(t.TempDir(), "test", time.Now()) }
	u.s.Capture.Saved = func(path string, _ error) { saved <- path }
	u.Pointer = u.camera.Area.Center()
	u.Keys(ebiten.KeyDigit2, ebiten.KeyD, ebiten.KeyR)
	u.Reads("REC 0:01")
	u.Keys(ebiten.KeyBackspace) // a restart is another game
	file, err := replay.Open(<-saved)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	p := replay.NewPlayback(file)
	defer p.Close()
	if want := u.s.Settings().Clients[experiment.Right]; p.Frame().Mode != player.Snap || file.Network() != (replay.Network{Conditions: want.Net, Datagram: true}) {
		t.Errorf("it has %v over %+v, want snap over %+v", p.Frame().Mode, file.Network(), want)
	}
}

func TestTheKeyThatDrivesDoesNotSwitchDatagrams(t *testing.T) {
	u := open(t, "scene=machines&sync=smooth&against=predict")
	u.s.Run(time.Second)
	wheel := func() rules.Vec {
		bodies := u.s.Lab.Truth().Bodies
		return bodies[slices.IndexFunc(bodies, func(b rules.Body) bool { return b.Kind == rules.KindWheel })].Pose.Pos()
	}
	start, before := wheel(), u.s.Settings()
	u.Click(u.camera.ToScreen(start))
	u.Reads("Click another to drive that")
	u.Hit = []ebiten.Key{ebiten.KeyD}
	u.Await("the car has driven off", func() bool {
		u.Held = []ebiten.Key{ebiten.KeyD}
		return wheel().X > start.X+100
	})
	if u.s.Settings() != before {
		t.Errorf("the settings are now %+v", u.s.Settings())
	}
}

func TestThePaletteEndsAutoplayAndIsNotWrittenOver(t *testing.T) {
	u := open(t, "lesson=4")
	if u.Keys(ebiten.KeyB); u.s.Settings().Autoplay || !u.Sees("plank") || slices.Contains(u.Words(), "Right") {
		t.Errorf("autoplay is %v, and the screen says %q", u.s.Settings().Autoplay, u.Words())
	}
}
