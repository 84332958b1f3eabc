//go:build !js

package window

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestKeysGoByWhatIsPrintedOnThem(t *testing.T) {
	for _, key := range []struct {
		layout, character string
		place, want       ebiten.Key
	}{
		{"AZERTY", "w", ebiten.KeyZ, ebiten.KeyW},
		{"AZERTY", ",", ebiten.KeyM, ebiten.KeyComma},
		{"AZERTY", "?", ebiten.KeyM, noKey},
		{"AZERTY", "M", ebiten.KeySemicolon, ebiten.KeyM},
		{"AZERTY", "é", ebiten.KeyDigit2, ebiten.KeyDigit2},
		{"AZERTY", "-", ebiten.KeyDigit6, ebiten.KeyMinus},
		{"German", "+", ebiten.KeyBracketRight, ebiten.KeyEqual},
		{"German", "-", ebiten.KeySlash, ebiten.KeyMinus},
		{"Czech", "+", ebiten.KeyDigit1, ebiten.KeyDigit1},
		{"Russian", "ц", ebiten.KeyW, ebiten.KeyW},
		{"any", "3", ebiten.KeyNumpad3, ebiten.KeyDigit3},
		{"any", "Escape", ebiten.KeyEscape, ebiten.KeyEscape},
		{"unknown", "", ebiten.KeyW, ebiten.KeyW},
	} {
		if got := asPrinted(key.place, key.character); got != key.want {
			t.Errorf("%s: %q at %v is %v, want %v", key.layout, key.character, key.place, got, key.want)
		}
	}
}

func TestInstrumentsKeepThePointerFromTheArena(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.keys(ebiten.KeyI, ebiten.KeyB)
	u.click(u.find("received"))
	u.click(u.find("object"))
	u.wheel.Y = 1
	u.step()
	clear := rules.Cell{X: 12, Y: 5}
	u.click(inArena(clear.Centre()))
	u.await("a click beside them has built", func() bool { return u.room().Block(clear) != nil })
	if len(u.room().Blocks) != 1 || u.screen.(*play).lens.zoom != 0 {
		t.Errorf("there are %d blocks, and the lens is at %+v", len(u.room().Blocks), u.screen.(*play).lens)
	}
}

func TestAFingerReachesFurtherThanAMouse(t *testing.T) {
	u := openLab(t, nil)
	s := u.screen.(*labScreen)
	for _, touch := range []bool{false, true} {
		u.resize(390, 844, touch)
		u.await("the props are there", func() bool { return s.Server().Tick > rules.TickRate })
		top := slices.MinFunc(s.Server().Bodies, func(a, b rules.Body) int { return cmp.Compare(a.Pose.Y, b.Pose.Y) })
		at := u.inPane(lab.Right, rules.Vec{X: top.Pose.X, Y: top.Pose.Y - top.Size.Y/2})
		u.down(view.Point{X: at.X, Y: at.Y - 18})
		for range 30 {
			u.step()
		}
		if held := s.Player(lab.Right).Frame().Held == top.ID; held != touch {
			t.Errorf("18 units above a %v, with touch %v: held is %v", top.Kind, touch, held)
		}
		u.up()
	}
}

func TestNumberKeysFollowThePointerOntoAClientsButtons(t *testing.T) {
	u := openLab(t, nil)
	u.pointer = u.find("Right client")
	u.keys(ebiten.KeyDigit2)
	if got := u.screen.(*labScreen).Settings().Modes; got != [2]player.Mode{player.Off, player.Snap} {
		t.Errorf("the modes are %v", got)
	}
}

func TestNComesBackToACustomNetwork(t *testing.T) {
	_, address := serve(t, server.Config{})
	g := game(address, "Alice")
	g.Session.Net = simnet.Conditions{RTT: 20 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.005}
	u := join(t, g)
	for i := range len(simnet.Presets()) + 2 {
		if custom := u.sees("net: 20 ms round trip, 5 ms jitter, 0.5% loss"); custom != (i == 0 || i > len(simnet.Presets())) {
			t.Errorf("after %d presses the screen says %q", i, u.words())
		}
		u.keys(ebiten.KeyN)
	}
}
