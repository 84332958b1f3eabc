//go:build !js

package window

import (
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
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
