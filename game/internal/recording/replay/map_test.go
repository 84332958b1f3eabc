package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/tiled"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// recordMaps has a server play a custom map, reset it at 1 s, and change to
// the sandbox at 2 s.
func recordMaps(t *testing.T) string {
	t.Helper()
	settings := rules.DefaultSettings(rules.Custom)
	var err error
	settings.Map, _, err = tiled.Load("../../rules/tiled/testdata/yard.tmx")
	check(t, err)
	r, err := rig.New(rig.Config{World: world.Config{Settings: settings}})
	check(t, err)
	recorder, err := Create(t.TempDir(), "maps", time.Time{})
	check(t, err)
	var tick int
	r.Join(rig.ClientConfig{Input: func(time.Time, *player.Frame) player.Input {
		return player.Input{Reset: tick == rules.TickRate, NextScene: tick == 2*rules.TickRate}
	}})
	r.Start()
	for tick = range 3 * rules.TickRate {
		r.Step()
		recorder.Tick(r.Server())
	}
	check(t, recorder.Close())
	if *keep != "" {
		check(t, os.CopyFS(*keep, os.DirFS(filepath.Dir(recorder.Path()))))
	}
	return recorder.Path()
}

// The sample stands for a file that somebody has kept. Leave it as it is.
func TestAReplayCarriesItsMapIntoEveryMode(t *testing.T) {
	for _, path := range []string{recordMaps(t), "testdata/map-v1" + Extension} {
		p := playback(t, path)
		for _, source := range []Source{Recorded, Source(player.Off), Source(player.Predict)} {
			for at, want := range map[time.Duration]string{
				1500 * time.Millisecond: "yard: 3 solids, 7 bodies, the last a plank of {100 20}",
				2900 * time.Millisecond: "sandbox: 2 solids, 17 bodies, the last a crate of {52 52}",
			} {
				p.Seek(at)
				p.SetSource(source)
				f := computed(t, p)
				last := f.Bodies[len(f.Bodies)-1]
				got := fmt.Sprintf("%s: %d solids, %d bodies, the last a %v of %v", f.Room.Name(), len(f.Room.Level().Solids), len(f.Bodies), last.Kind, last.Size)
				if got != want {
					t.Errorf("%s, %v at %v: got %s, want %s", path, source, at, got, want)
				}
			}
		}
	}
}
