package layout_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

type sample struct {
	Small  int8
	X      float32 `net:"step=0.25,lerp"`
	Turn   float64 `net:"angle=8,lerp"`
	Path   []struct{ A, B uint16 }
	Secret string `net:"to=owner"`
}

func capture(t *testing.T, l *layout.Layout, near layout.Row, s sample) layout.Row {
	t.Helper()
	r := l.NewRows(1)
	if err := l.Capture(r, near, layout.RefTo(&s), new([]byte)); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAStructSurvivesARowAndTheWire(t *testing.T) {
	l, err := layout.New(reflect.TypeFor[sample]())
	if err != nil {
		t.Fatal(err)
	}
	zero, want := l.NewRows(1), sample{Small: -3, X: 1.25, Path: []struct{ A, B uint16 }{{1, 65535}}, Secret: "x"}
	sent, received := capture(t, l, zero, want), l.NewRows(1)
	if !slices.Equal(sent.Words[:l.Moving], []int64{5, 0}) {
		t.Errorf("the row starts with %v, want the moving fields in steps", sent.Words)
	}
	r := wire.NewReader(sent.Append(nil))
	received.Read(&r)
	l.Hide(received, 1) // as for the creator
	want.Secret = ""
	var got sample
	if err := l.LoadChanges(layout.RefTo(&got), zero, received); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}

	r2 := zero
	for eighth := range int64(20) {
		r2 = capture(t, l, r2, sample{Turn: math.Remainder(float64(eighth)*math.Pi/4, 2*math.Pi)})
		if r2.Words[1] != eighth {
			t.Fatalf("after %d eighths of a turn the word is %d: angles must not wrap", eighth, r2.Words[1])
		}
	}
}

func TestAFieldThatCannotSyncIsNamed(t *testing.T) {
	_, err := layout.New(reflect.TypeFor[struct{ Bag struct{ Items map[int]int } }]())
	if err == nil || !strings.Contains(err.Error(), "Bag.Items") {
		t.Errorf("got %v", err)
	}
}
