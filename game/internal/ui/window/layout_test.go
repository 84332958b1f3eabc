//go:build !js

package window

import (
	"slices"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

// screens are sizes that people really have, less a browser's own bars.
var screens = []struct {
	w, h  float64
	touch bool
}{{390, 664, true}, {360, 640, true}, {390, 844, true}, {844, 340, true}, {820, 1100, true}, {1280, 593, false}, {1200, 820, false}}

func (u *user) checkAllIsOnScreen() {
	u.t.Helper()
	for _, l := range u.layers() {
		for _, label := range l.Labels {
			left := label.At.X - label.Width()*float64(label.Align)/2
			if label.Text != "" && (left < 0 || left+label.Width() > u.bounds.W || label.At.Y < label.Size/2 || label.At.Y > u.bounds.H-label.Size/2) {
				u.t.Errorf("at %v, %q is off the screen, at %v", u.size, label.Text, label.At)
			}
		}
	}
}

func (u *user) checkItSays(words ...string) {
	u.t.Helper()
	for _, text := range words {
		if !u.sees(text) {
			u.t.Errorf("at %v nothing says %q, among %q", u.size, text, u.words())
		}
	}
}

func (u *user) panes() [3]pane {
	area := u.bounds
	new(keyboard).cut(&u.canvas, &area)
	panes, _ := u.screen.(*labScreen).layout(&u.canvas, area)
	return panes
}

// inPane returns where a client's pane of the lab shows a place.
func (u *user) inPane(side lab.Side, at rules.Vec) view.Point {
	s := u.screen.(*labScreen)
	return s.lens.camera(letterbox(u.panes()[side].arena), levelOf(s.Server())).ToScreen(at)
}

func TestTheLabIsWholeOnEveryScreen(t *testing.T) {
	u := openLab(t, nil)
	s := u.screen.(*labScreen)
	for _, screen := range screens {
		u.resize(screen.w, screen.h, screen.touch)
		for i := range lab.Lessons() {
			s.Teach(i)
			u.keys(ebiten.KeyBackspace)
			_, caption := s.Caption()
			u.checkItSays(caption)
		}
		u.checkItSays("wifi", "awful", "Jitter", "restart", "instruments")
		u.checkAllIsOnScreen()

		u.click(u.find("instruments"))
		u.checkItSays("Left: ", "Right: ", "object")
		for _, card := range u.floating {
			for _, p := range u.panes() {
				if a := p.arena; card.X < a.X+a.W && a.X < card.X+card.W && card.Y < a.Y+a.H && a.Y < card.Y+card.H {
					t.Errorf("at %v the instrument at %v covers the arena at %v", u.size, card, a)
				}
			}
		}
		u.keys(ebiten.KeyI)
	}
	u.resize(1280, 593, false)
	u.checkItSays("Enter", "Watch: ") // as on any other desktop
}

func TestTheGameIsWholeOnEveryScreen(t *testing.T) {
	_, address := serve(t, server.Config{})
	other, u := join(t, game(address, "Sam")), join(t, game(address, "Sam"))
	u.await("both are there", func() bool { return len(u.room().Hands) == 2 })
	for _, screen := range screens {
		other.step()
		u.resize(screen.w, screen.h, screen.touch)
		u.checkItSays("Sam #1  master", "Sam #2  you", "Room main · "+address.Host)
		u.click(u.find("invite"))
		u.checkItSays(address.Link(), "copy link", "new room", "close")
		u.keys(ebiten.KeyEscape, ebiten.KeyH)
		for _, cmd := range u.screen.(*play).commands() {
			u.checkItSays(cmd.help)
		}
		u.keys(ebiten.KeyEscape)
	}
}

func TestAProjectorGetsLargerTextOrNone(t *testing.T) {
	_, address := serve(t, server.Config{Settings: rules.DefaultSettings(rules.Rain)})
	for name, u := range map[string]*user{"game": join(t, game(address, "Alice")), "lab": openLab(t, nil)} {
		for _, want := range []float64{1.5, 2, 1} {
			if u.keys(ebiten.KeyU); u.pixel != want || u.bounds.W != u.size.W/want {
				t.Errorf("%s: a unit is %v pixels in %v, want %v", name, u.pixel, u.bounds, want)
			}
		}
		u.keys(ebiten.KeyI, ebiten.KeyZ)
		u.reads("Z brings the controls back")
		u.await("nothing is written but in the arena", func() bool {
			return !slices.ContainsFunc(u.words(), func(text string) bool { return text != "owner authority" && text != "grab it to simulate it" })
		})
		u.keys(ebiten.KeyEscape)
		u.checkItSays("help", "round trip")
	}
}

func TestALabRestartedWhilePausedShowsOnlyTheNewRun(t *testing.T) {
	u := openLab(t, nil)
	s := u.screen.(*labScreen)
	s.Teach(3)
	u.keys(ebiten.KeyI)
	u.await("some time has passed", func() bool { return s.Server().Tick > 3*rules.TickRate })
	u.keys(ebiten.KeyW)
	u.reads("box")
	u.await("the box is there", func() bool { return s.Server().Tick > 4*rules.TickRate })
	u.keys(ebiten.KeySpace, ebiten.KeyBackspace)
	for _, side := range []lab.Side{lab.Left, lab.Right} {
		if got, want := len(s.Player(side).Frame().Bodies), len(s.Server().Bodies); got != want || want == 0 {
			t.Errorf("the %v client has %d bodies, and the server %d", side, got, want)
		}
	}
	for _, r := range s.monitor.records {
		if r.Tick > s.Server().Tick {
			t.Errorf("on tick %d the monitor lists %+v", s.Server().Tick, r)
		}
	}
}

func TestOnlyTheOwnersPaneSaysYouSimulateIt(t *testing.T) {
	u := openLab(t, nil)
	s := u.screen.(*labScreen)
	u.await("the props are there", func() bool { return s.Server().Tick > rules.TickRate })
	ball := s.Server().Bodies[slices.IndexFunc(s.Server().Bodies, func(b rules.Body) bool { return b.OwnerSimulated })]
	u.down(u.inPane(lab.Right, ball.Pose.Pos()))
	u.await("all three panes name the owner", func() bool { return !u.sees("grab it") })
	if text := strings.Join(u.words(), " "); strings.Count(text, "you simulate it") != 1 || strings.Count(text, "Right simulates it") != 2 {
		t.Errorf("the screen says %s", text)
	}
}
