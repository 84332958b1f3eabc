package instrument

import (
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

func TestAnEventOnEveryTickTakesOneRow(t *testing.T) {
	var m Monitor
	m.Add(netsync.Record{Kind: netsync.RecordSpawn, Name: "box", Object: 7})
	for range 500 {
		m.Add(netsync.Record{Kind: netsync.RecordEvent, Name: "inputs"})
	}
	var p picture.Picture
	m.Draw(&p, picture.Rect{W: 400, H: 300}, nil)
	for _, want := range []string{"box 7", "500× inputs"} {
		if !slices.ContainsFunc(p.Labels, func(l picture.Label) bool { return l.Text == want }) {
			t.Errorf("nothing says %q among %v", want, p.Labels)
		}
	}
}
