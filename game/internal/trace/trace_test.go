package trace

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestARowForEachSpawnedBox(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.csv")
	w, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	s := rules.Snapshot{Tick: 7, Bodies: []rules.Body{
		{ID: 1, Kind: rules.KindCrate},
		{ID: 2, Pose: rules.Pose{X: 1.0625, Y: 1e-7, Angle: 2*math.Pi - 0.5}},
		{ID: 3, Pending: true},
	}}
	w.Tick(&s)
	s.Tick, s.Bodies[1].Pose = 8, rules.Pose{X: 2}
	w.Tick(&s)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	const want = header + "7,2,1.0625,0.0000001,-0.5\n8,2,2,0,0\n"
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
