package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// describe spells out a frame in terms that do not depend on the game's structs.
func describe(f *player.Frame, in player.Input) string {
	var text strings.Builder
	fmt.Fprintf(&text, "tick %d of %v, %d wide, in mode %v; player %d holds %d, pointing at %.2f,%.2f, grab %v\n",
		f.Tick, f.Room.Scene, f.Room.Width, f.Mode, f.Me, f.Held, in.Pointer.X, in.Pointer.Y, in.Grab)
	// A file has only the scene's name, so its solids must never change.
	var solids [][]rules.Vec
	for _, b := range f.Room.Level().Solids {
		solids = append(solids, b.Outline)
	}
	fmt.Fprintf(&text, "solids %v\n", solids)
	for _, b := range f.Bodies {
		fmt.Fprintf(&text, "%v %d: %gx%g at %.2f,%.2f turned %.3f, hue %d, born %d, expires %d, owner %d\n",
			b.Kind, b.ID, b.Size.X, b.Size.Y, b.Pose.X, b.Pose.Y, b.Pose.Angle, b.Hue, b.Born, b.Expires, b.Owner)
	}
	for _, h := range f.Hands {
		fmt.Fprintf(&text, "hand of %d, %q, at %.2f,%.2f\n", h.Player, h.Name, h.Pos.X, h.Pos.Y)
	}
	for _, g := range f.Grips {
		fmt.Fprintf(&text, "grip of %d on %d at %.2f,%.2f\n", g.Player, g.Body, g.Anchor.X, g.Anchor.Y)
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "block at %d,%d with health %d\n", b.Cell.X, b.Cell.Y, b.Health)
	}
	fmt.Fprintf(&text, "%d ghosts, %d effects, %d notices\n", len(f.Ghosts), len(f.Effects), len(f.Notices))
	return text.String()
}

// The samples and their descriptions stand for files that people have kept.
// If this fails, mend the code, and leave them as they are.
func TestFilesOfVersion1StillPlayTheSame(t *testing.T) {
	for _, name := range []string{"testdata/server-v1", "testdata/player-v1"} {
		p := playback(t, name+Extension)
		p.Seek(5900 * time.Millisecond)
		want, err := os.ReadFile(name + ".txt")
		check(t, err)
		if got := describe(p.Frame(), recordedInput(p)); got != strings.ReplaceAll(string(want), "\r", "") {
			t.Errorf("%s shows\n%s\nand should show\n%s", name, got, want)
		}
		p.SetSource(Source(player.Smooth))
		if f := computed(t, p); len(f.Bodies) < 10 {
			t.Errorf("%s has %d bodies in a computed mode", name, len(f.Bodies))
		}
	}
}

// The samples' builds had other physics, or will have had. A pile soon shows the
// least difference, so a mode that went by its own would end far from the file.
func TestEverySyncedModeShowsTheGameThatWasRecorded(t *testing.T) {
	paths, err := filepath.Glob("testdata/*" + Extension)
	check(t, err)
	for _, path := range paths {
		file := open(t, path)
		for _, mode := range player.Modes() {
			last := rules.Ticks(file.Length()) - rules.TickRate/2
			s := shotAt(t, gameOf(t, path, mode, simnet.WiFi.Conditions()), last)

			recorded := newStateReader(file, 0)
			recorded.advance(last)
			for _, want := range recorded.room.Bodies {
				there := func(b rules.Body) bool { return b.Kind == want.Kind && b.Pose.Pos().Sub(want.Pose.Pos()).Len() < 0.1 }
				if !slices.ContainsFunc(s.Server.Bodies, there) {
					t.Errorf("%s, %v: the server has no %v at %v", path, mode, want.Kind, want.Pose)
				}
			}
			f := &s.Frame
			if want := len(recorded.room.Joints); len(f.Joints) < want-1 || want == 0 && strings.Contains(path, "machines") {
				t.Errorf("%s, %v: %d of %d joints are drawn", path, mode, len(f.Joints), want)
			}
			if f.Mode != mode || len(f.Ghosts) < len(recorded.room.Bodies)-2 || f.ErrorUnknown || mode != player.Off && f.MeanErrorPx > 2 {
				t.Errorf("%s, %v: in %v, %d of %d bodies are a mean of %v px out", path, mode, f.Mode, len(f.Ghosts), len(recorded.room.Bodies), f.MeanErrorPx)
			}
		}
	}
}
