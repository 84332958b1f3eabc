//go:build !js

package window

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window/splitscreen"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestInstrumentsKeepThePointerFromTheArena(t *testing.T) {
	_, address := serve(t, server.Config{})
	u := join(t, game(address, "Alice"))
	u.Keys(ebiten.KeyI, ebiten.KeyB)
	u.Click(u.Find("received"))
	u.Click(u.Find("object"))
	u.Wheel.Y = 1
	u.Step()
	clear := rules.Cell{X: 12, Y: 5}
	u.Click(inArena(clear.Centre()))
	u.Await("a click beside them has built", func() bool { return u.room().Block(clear) != nil })
	if len(u.room().Blocks) != 1 || u.Screen.(*play).lens.Zoom != 0 {
		t.Errorf("there are %d blocks, and the lens is at %+v", len(u.room().Blocks), u.Screen.(*play).lens)
	}
}

func TestAFingerReachesFurtherThanAMouse(t *testing.T) {
	u := openLab(t, nil)
	s := u.Screen.(*splitscreen.Screen)
	for _, touch := range []bool{false, true} {
		u.Resize(390, 844, touch)
		u.Await("the props are there", func() bool { return s.Server().Tick > rules.TickRate })
		top := slices.MinFunc(s.Server().Bodies, func(a, b rules.Body) int { return cmp.Compare(a.Pose.Y, b.Pose.Y) })
		at := u.inPane(lab.Right, rules.Vec{X: top.Pose.X, Y: top.Pose.Y - top.Size.Y/2})
		u.Down(picture.Point{X: at.X, Y: at.Y - 18})
		for range 30 {
			u.Step()
		}
		if held := s.Player(lab.Right).Frame().Held == top.ID; held != touch {
			t.Errorf("18 units above a %v, with touch %v: held is %v", top.Kind, touch, held)
		}
		u.Up()
	}
}

func TestNumberKeysFollowThePointerOntoAClientsButtons(t *testing.T) {
	u := openLab(t, nil)
	u.Pointer = u.Find("Right client")
	u.Keys(ebiten.KeyDigit2)
	if got := u.Screen.(*splitscreen.Screen).Settings().Modes; got != [2]player.Mode{player.Off, player.Snap} {
		t.Errorf("the modes are %v", got)
	}
}

func TestNComesBackToACustomNetwork(t *testing.T) {
	_, address := serve(t, server.Config{})
	g := game(address, "Alice")
	g.Session.Net = simnet.Conditions{RTT: 20 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.005}
	u := join(t, g)
	for i := range len(simnet.Presets()) + 2 {
		if custom := u.Sees("net: 20 ms round trip, 5 ms jitter, 0.5% loss"); custom != (i == 0 || i > len(simnet.Presets())) {
			t.Errorf("after %d presses the screen says %q", i, u.Words())
		}
		u.Keys(ebiten.KeyN)
	}
}
