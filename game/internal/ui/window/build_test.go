//go:build !js

package window

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestACarIsBuiltFromThePaletteAndDriven(t *testing.T) {
	_, address := serve(t, server.Config{Settings: rules.DefaultSettings(rules.Empty)})
	u := join(t, game(address, "Alice"))
	if u.Sees("plank") || u.Sees("right") {
		t.Error("the first screen shows the palette, or the buttons that drive")
	}
	use := func(tool string, pieces, joints int, places ...rules.Vec) {
		t.Helper()
		u.Click(u.Find(tool))
		for _, at := range places {
			u.Click(inArena(at))
		}
		u.Await(tool, func() bool { _, p, j := u.room().Built(); return p == pieces && j == joints })
	}
	left, right, spare := rules.Vec{X: 320, Y: 610}, rules.Vec{X: 480, Y: 610}, rules.Vec{X: 900, Y: 400}
	u.Keys(ebiten.KeyB)
	waited := u.Screen.(*play).coach.shown
	use("motor", 0, 0, left)
	u.Reads("A motor goes on a piece")
	use("plank", 1, 0, rules.Vec{X: 400, Y: 600})
	u.Down(inArena(spare))
	u.Drag(0, inArena(spare.Add(rules.Vec{X: 100}.Rotate(0.5))))
	u.Up()
	u.Await("a drag has turned a plank", func() bool { return len(u.room().Bodies) == 2 && math.Abs(u.room().Bodies[1].Pose.Angle-0.5) < 0.01 })
	use("remove", 1, 0, spare)
	use("undo", 2, 0)
	use("wheel", 4, 0, left, right)
	use("motor", 4, 2, left, right)
	if u.Screen.(*play).coach.shown != waited {
		t.Error("a hint was running out behind the palette")
	}
	if u.Sees("right") {
		t.Error("it offers to drive a car that is held still")
	}
	use("go", 4, 2)
	u.Reads("right")
	u.Down(u.Find("right"))
	u.Await("it has driven off", func() bool { return u.room().Bodies[0].Pose.X > 500 })
}

func TestNoMapIsSavedFromPartOfARoom(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Width = 12800
	_, address := serve(t, server.Config{Settings: settings})
	u := join(t, game(address, "Alice"))
	u.Save = func(string, string, []byte) (string, error) { t.Error("it saved"); return "", nil }
	u.Keys(ebiten.KeyDigit3) // an exact prediction has the whole room
	u.Await("it has only what is in view", func() bool { return !u.room().Whole })
	u.Screen.(*play).session.SetNet(simnet.Conditions{Loss: 1})
	u.Keys(ebiten.KeyE)
	u.Reads("the whole room has not arrived")
}

func TestASavedMapHasWhatIsOutOfViewToo(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Width = 12800
	_, address := serve(t, server.Config{Settings: settings})
	u, path := join(t, game(address, "Alice")), filepath.Join(t.TempDir(), "saved.tmx")
	u.Save = func(_, _ string, data []byte) (string, error) { return "it", os.WriteFile(path, data, 0o600) }
	u.Await("the props arrive", func() bool { return u.count(rules.KindCrate) > 0 })
	u.Keys(ebiten.KeyDigit3) // an exact prediction has the whole room
	u.Down(inArena(rules.Vec{X: 100, Y: 200}))
	u.Drag(0, inArena(rules.Vec{X: 1e4, Y: 200}))
	u.Up()
	u.Await("they are out of scope", func() bool { return u.count(rules.KindCrate) == 0 })
	u.Keys(ebiten.KeyE)
	u.Reads("Saved it")
	m, _, err := tiled.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	got, want := rules.Room{Map: m}.Level(), settings.Room().Level()
	if got.Arena != want.Arena || len(got.Props) != len(want.Props) || len(got.Solids) != len(want.Solids) {
		t.Errorf("it has %d props and %d solids in %v", len(got.Props), len(got.Solids), got.Arena)
	}
}
