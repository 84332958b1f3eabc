//go:build !js

package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server"
)

func TestPropsArePlacedRemovedAndReset(t *testing.T) {
	_, address := serve(t, server.Config{Settings: rules.DefaultSettings(rules.Empty)})
	u := join(t, game(address, "Alice"))
	cell := func(x int16) rules.Vec { return rules.Cell{X: x, Y: 16}.Centre() }
	u.Keys(ebiten.KeyV)
	u.Click(inArena(cell(3)))
	u.Await("a click has placed a crate", func() bool { return u.count(rules.KindCrate) == 1 })
	u.Keys(ebiten.KeyV)
	u.Keys(ebiten.KeyV)
	u.Down(inArena(cell(10)))
	for x := range int16(4) {
		u.Drag(0, inArena(cell(11+x).Sub(rules.Vec{Y: 50})))
	}
	u.Up()
	u.Await("a wandering stroke has placed a row of dominoes", func() bool { return u.count(rules.KindDomino) == 5 })
	u.Click(inArena(cell(3)))
	u.Await("a click has removed the crate", func() bool { return u.count(rules.KindCrate) == 0 })
	round := u.room().Room.Round
	u.Keys(ebiten.KeyBackspace)
	u.Await("the scene has begun again, with the dominoes", func() bool { return u.room().Room.Round > round && u.count(rules.KindDomino) == 5 })
}

func TestASavedMapHasWhatIsOutOfViewToo(t *testing.T) {
	settings := rules.DefaultSettings(rules.Sandbox)
	settings.Width = 12800
	_, address := serve(t, server.Config{Settings: settings})
	u, path := join(t, game(address, "Alice")), filepath.Join(t.TempDir(), "saved.tmx")
	u.Save = func(_, _ string, data []byte) (string, error) { return "it", os.WriteFile(path, data, 0o600) }
	u.Await("the props arrive", func() bool { return u.count(rules.KindCrate) > 0 })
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
