//go:build !js

package window

import (
	"slices"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/lab/gui/guitest"
)

func (u *user) checkItSays(words ...string) {
	u.T.Helper()
	for _, text := range words {
		if !u.Sees(text) {
			u.T.Errorf("at %v nothing says %q, among %q", u.Size, text, u.Words())
		}
	}
}

func TestTheGameIsWholeOnEveryScreen(t *testing.T) {
	_, address := serve(t, server.Config{})
	other, u := join(t, game(address, "Sam")), join(t, game(address, "Sam"))
	u.Await("both are there", func() bool { return len(u.room().Hands) == 2 })
	for _, screen := range guitest.Screens {
		other.Step()
		u.Resize(screen.W, screen.H, screen.Touch)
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
	for name, u := range map[string]*user{"game": join(t, game(address, "Alice")), "lab": openLab(t)} {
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
