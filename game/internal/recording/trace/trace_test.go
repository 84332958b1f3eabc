package trace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestARestIsFilledInAndALostFrameIsNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.csv")
	w, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, frame := range []struct {
		tick rules.Tick
		x    float64
	}{{1, 5}, {2, 5}, {5, 6}, {8, 7}} {
		w.Tick(&rules.Snapshot{Tick: frame.tick, Bodies: []rules.Body{{ID: 9, Def: rules.KindBox.Def(), Pose: rules.Pose{X: frame.x}}}})
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(path)
	if want := header + "1,9,5,0,0\n2,9,5,0,0\n3,9,5,0,0\n4,9,5,0,0\n5,9,6,0,0\n8,9,7,0,0\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestOnlyATraceIsReplaced(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"friends.db", "a saved world, not a trace", "a saved world, not a trace"},
		{"world.csv", "\x00\x00", "\x00\x00"},
		{"short", "tick", "tick"},
		{"old", header + "1,9,5,0,0\n", header},
		{"empty", "", header},
		{"marks.csv", "name,mark\n", "name,mark\n"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		w, err := Create(path)
		if err == nil {
			err = w.Close()
		}
		if got, _ := os.ReadFile(path); string(got) != c.after || (err != nil) != (c.before == c.after) {
			t.Errorf("%s holds %q, with the error %v; want %q", c.name, got, err, c.after)
		}
	}
}
