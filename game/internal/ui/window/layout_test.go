//go:build !js

package window

import (
	"slices"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/game/internal/ui/window/splitscreen"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// screens are sizes that people really have, less a browser's own bars.
var screens = []struct {
	w, h  float64
	touch bool
}{{390, 664, true}, {360, 640, true}, {390, 844, true}, {844, 340, true}, {820, 1100, true}, {1280, 593, false}, {1200, 820, false}}

func (u *user) checkAllIsOnScreen() {
	u.T.Helper()
	for _, l := range u.Layers() {
		for _, label := range l.Labels {
			left := label.At.X - label.Width()*float64(label.Align)/2
			if label.Text != "" && (left < 0 || left+label.Width() > u.Bounds.W || label.At.Y < label.Size/2 || label.At.Y > u.Bounds.H-label.Size/2) {
				u.T.Errorf("at %v, %q is off the screen, at %v", u.Size, label.Text, label.At)
			}
		}
	}
}

func (u *user) checkItSays(words ...string) {
	u.T.Helper()
	for _, text := range words {
		if !u.Sees(text) {
			u.T.Errorf("at %v nothing says %q, among %q", u.Size, text, u.Words())
		}
	}
}

func (u *user) panes() [3]splitscreen.Pane {
	area := u.Bounds
	new(gui.Keyboard).Cut(&u.Canvas, &area)
	panes, _ := u.Screen.(*splitscreen.Screen).Layout(&u.Canvas, area)
	return panes
}

// inPane returns where a client's pane of the lab shows a place.
func (u *user) inPane(side lab.Side, at rules.Vec) picture.Point {
	s := u.Screen.(*splitscreen.Screen)
	return s.Lens.Camera(splitscreen.Letterbox(u.panes()[side].Arena), pointing.LevelOf(s.Server())).ToScreen(at)
}

func TestTheLabIsWholeOnEveryScreen(t *testing.T) {
	u := openLab(t, nil)
	s := u.Screen.(*splitscreen.Screen)
	for _, screen := range screens {
		u.Resize(screen.w, screen.h, screen.touch)
		for i := range lab.Lessons() {
			s.Teach(i)
			u.Keys(ebiten.KeyBackspace)
			_, caption := s.Caption()
			u.checkItSays(caption)
		}
		u.checkItSays("wifi", "awful", "Jitter", "restart", "instruments")
		u.checkAllIsOnScreen()

		u.Click(u.Find("instruments"))
		u.checkItSays("Left: ", "Right: ", "object")
		for _, card := range u.Floating {
			for _, p := range u.panes() {
				if a := p.Arena; card.X < a.X+a.W && a.X < card.X+card.W && card.Y < a.Y+a.H && a.Y < card.Y+card.H {
					t.Errorf("at %v the instrument at %v covers the arena at %v", u.Size, card, a)
				}
			}
		}
		u.Keys(ebiten.KeyI)
	}
	u.Resize(1280, 593, false)
	u.checkItSays("Enter", "Watch: ") // as on any other desktop
}

func TestTheGameIsWholeOnEveryScreen(t *testing.T) {
	_, address := serve(t, server.Config{})
	other, u := join(t, game(address, "Sam")), join(t, game(address, "Sam"))
	u.Await("both are there", func() bool { return len(u.room().Hands) == 2 })
	for _, screen := range screens {
		other.Step()
		u.Resize(screen.w, screen.h, screen.touch)
		u.checkItSays("Sam #1  master", "Sam #2  you", "Room main · "+address.Host)
		u.Click(u.Find("invite"))
		u.checkItSays(address.Link(), "copy link", "new room", "close")
		u.Keys(ebiten.KeyEscape, ebiten.KeyTab)
		u.checkItSays("Players: 2", "close")
		u.Keys(ebiten.KeyEscape, ebiten.KeyH)
		for _, cmd := range u.Screen.(*play).commands() {
			for i := 0; i < 9 && !u.Sees(cmd.Help) && u.Sees("more ("); i++ {
				u.Click(u.Find("more ("))
			}
			u.checkItSays(cmd.Help)
		}
		u.Keys(ebiten.KeyEscape)
	}
}

func TestAProjectorGetsLargerTextOrNone(t *testing.T) {
	_, address := serve(t, server.Config{Settings: rules.DefaultSettings(rules.Rain)})
	for name, u := range map[string]*user{"game": join(t, game(address, "Alice")), "lab": openLab(t, nil)} {
		for _, want := range []float64{1.5, 2, 1} {
			if u.Keys(ebiten.KeyU); u.Pixel != want || u.Bounds.W != u.Size.W/want {
				t.Errorf("%s: a unit is %v pixels in %v, want %v", name, u.Pixel, u.Bounds, want)
			}
		}
		u.Keys(ebiten.KeyI, ebiten.KeyZ)
		u.Reads("Z brings the controls back")
		u.Await("nothing is written but in the arena", func() bool {
			return !slices.ContainsFunc(u.Words(), func(text string) bool { return text != "owner authority" && text != "grab it to simulate it" })
		})
		u.Keys(ebiten.KeyEscape)
		u.checkItSays("help", "round trip")
	}
}

func TestALabRestartedWhilePausedShowsOnlyTheNewRun(t *testing.T) {
	u := openLab(t, nil)
	s := u.Screen.(*splitscreen.Screen)
	s.Teach(3)
	u.Keys(ebiten.KeyI)
	u.Await("some time has passed", func() bool { return s.Server().Tick > 3*rules.TickRate })
	u.Keys(ebiten.KeyW)
	u.Reads("box")
	u.Await("the box is there", func() bool { return s.Server().Tick > 4*rules.TickRate })
	u.Keys(ebiten.KeySpace, ebiten.KeyBackspace)
	for _, side := range []lab.Side{lab.Left, lab.Right} {
		if got, want := len(s.Player(side).Frame().Bodies), len(s.Server().Bodies); got != want || want == 0 {
			t.Errorf("the %v client has %d bodies, and the server %d", side, got, want)
		}
	}
	for _, r := range s.Monitor.Records {
		if r.Tick > s.Server().Tick {
			t.Errorf("on tick %d the monitor lists %+v", s.Server().Tick, r)
		}
	}
}

func TestOnlyTheOwnersPaneSaysYouSimulateIt(t *testing.T) {
	u := openLab(t, nil)
	s := u.Screen.(*splitscreen.Screen)
	u.Await("the props are there", func() bool { return s.Server().Tick > rules.TickRate })
	ball := s.Server().Bodies[slices.IndexFunc(s.Server().Bodies, func(b rules.Body) bool { return b.OwnerSimulated })]
	u.Down(u.inPane(lab.Right, ball.Pose.Pos()))
	u.Await("all three panes name the owner", func() bool { return !u.Sees("grab it") })
	if text := strings.Join(u.Words(), " "); strings.Count(text, "you simulate it") != 1 || strings.Count(text, "Right simulates it") != 2 {
		t.Errorf("the screen says %s", text)
	}
}
