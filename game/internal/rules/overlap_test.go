package rules

import (
	"math"
	"testing"
)

func TestOverlapIsTheShortestWayOut(t *testing.T) {
	level := NewLevel(Pour, DefaultWidth)
	blocks := []Block{{Cell: Cell{X: 10, Y: 10}}} // from 400 to 440 each way
	for _, c := range []struct {
		name string
		kind Kind
		pose Pose
		want Vec
	}{
		{"in the open", KindBox, Pose{X: 100, Y: 100}, Vec{}},
		{"in the floor", KindBox, Pose{X: 100, Y: FloorY - 11}, Vec{Y: -5}},
		{"a corner in the wall", KindBox, Pose{X: 16, Y: 100, Angle: math.Pi / 4}, Vec{X: 16*math.Sqrt2 - 16}},
		{"in the side of a block", KindBox, Pose{X: 453, Y: 425}, Vec{X: 3}},
		{"the ball on a block's corner", KindBall, Pose{X: 388, Y: 384}, Vec{X: -4.8, Y: -6.4}},
		{"the ball past a block's corner", KindBall, Pose{X: 378, Y: 378}, Vec{}},
	} {
		got := level.Overlap(&Body{Def: c.kind.Def(), Pose: c.pose}, blocks)
		if got.Sub(c.want).Len() > 1e-9 {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
