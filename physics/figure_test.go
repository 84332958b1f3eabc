package physics_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

func TestFiguresOverlapByWhatTheirShapesDo(t *testing.T) {
	figure := func(shape physics.Shape, at physics.Pose) physics.Figure {
		return physics.Figure{Parts: shape.Parts(), Rounding: shape.Radius(), Pose: at}
	}
	ball, plank := physics.Circle(10), physics.Box(100, 20)
	post := physics.Polyline(physics.Vec{}, physics.Vec{Y: 50})
	for name, c := range map[string]struct {
		moved, still physics.Shape
		at           physics.Pose
		want         physics.Vec
	}{
		"boxes":                  {plank, plank, physics.Pose{X: 30, Y: 15}, physics.Vec{Y: 5}},
		"a box on its end":       {plank, plank, physics.Pose{X: 57, Angle: math.Pi / 2}, physics.Vec{X: 3}},
		"boxes apart":            {plank, plank, physics.Pose{Y: 21}, physics.Vec{}},
		"circles":                {ball, ball, physics.Pose{X: 9, Y: 12}, physics.Vec{X: 3, Y: 4}},
		"a circle in a box":      {ball, plank, physics.Pose{X: 5, Y: -16}, physics.Vec{Y: -4}},
		"a box in a circle":      {plank, ball, physics.Pose{X: 5, Y: -16}, physics.Vec{Y: -4}},
		"a circle near a corner": {ball, plank, physics.Pose{X: 58, Y: 18}, physics.Vec{}},
		"lines end to end":       {post, post, physics.Pose{Y: 100}, physics.Vec{}},
		"a pose that is NaN":     {plank, plank, physics.Pose{X: math.NaN()}, physics.Vec{}},
	} {
		if got := figure(c.moved, c.at).Overlap(figure(c.still, physics.Pose{})); !(got.Sub(c.want).Len() < 1e-9) {
			t.Errorf("%s: the way out is %v, not %v", name, got, c.want)
		}
	}
}
