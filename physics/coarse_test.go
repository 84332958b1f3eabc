package physics_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

// A scene returns the body to watch, and what to do before each tick.
type scene func(arena) (*physics.Body, func(tick int))

// drift plays a scene in single steps, and in coarse ones of the sizes in turn.
// It returns the furthest that the two bodies were ever apart.
func drift(t *testing.T, play scene, ticks int, sizes ...int) float64 {
	fine, coarse := open(t, 120, 900, 2400), open(t, 120, 900, 2400)
	want, actFine := play(fine)
	got, actCoarse := play(coarse)
	worst := 0.0
	for tick, step := 0, 0; tick < ticks; step++ {
		size := sizes[step%len(sizes)]
		for range size {
			actFine(tick)
			fine.Step()
			actCoarse(tick)
			tick++
		}
		ok(t, coarse.StepCoarse(size))
		worst = max(worst, got.Pose().ToWorld(vec{X: 10}).Sub(want.Pose().ToWorld(vec{X: 10})).Len())
	}
	return worst
}

func dragged(path func(seconds float64) vec) scene {
	return func(a arena) (*physics.Body, func(int)) {
		b := a.add(boxAt(0, 0))
		g := a.grip(b, vec{}, vec{})
		return b, func(tick int) { ok(a.t, g.Aim(path(float64(tick)/120))) }
	}
}

// A body that is held or rubbed may be off by what it travels in about two ticks.
func TestCoarseStepsFollowSingleOnes(t *testing.T) {
	idle := func(int) {}
	for _, c := range []struct {
		name   string
		within float64
		play   scene
	}{
		{"free flight", 1e-9, func(a arena) (*physics.Body, func(int)) {
			b := a.add(physics.BodyDef{Shape: physics.Circle(10), Mass: 2, Drag: 0.5, Motion: physics.Motion{Velocity: vec{X: 300, Y: -700}, Spin: 20}})
			return b, func(int) { ok(t, b.Force(vec{X: -400, Y: 100}, b.Pose().Pos())) }
		}},
		{"stack", 3, func(a arena) (top *physics.Body, act func(int)) {
			floors["slab"](a)
			for i := range 10 {
				top = a.add(boxAt(0, -side/2-float64(i*side)))
			}
			a.run(3)
			return top, func(int) { ok(t, top.Force(vec{Y: 1}, top.Pose().Pos())) }
		}},
		{"slide", 10, func(a arena) (*physics.Body, func(int)) {
			floors["tiles"](a)
			return a.add(with(boxAt(0, -side/2), func(d *physics.BodyDef) { d.Motion.Velocity.X = 600 })), idle
		}},
		{"landing", 1, func(a arena) (*physics.Body, func(int)) {
			floors["slab"](a)
			return a.add(boxAt(0, -300)), idle
		}},
		{"jump", 1, func(a arena) (*physics.Body, func(int)) {
			floors["slab"](a)
			b := a.add(boxAt(0, -side/2))
			return b, func(tick int) {
				if tick == 36 {
					ok(t, b.Push(vec{Y: -500}, b.Pose().Pos()))
				}
			}
		}},
		{"steady drag", 10, dragged(func(s float64) vec { return vec{X: 600 * s} })},
		{"circling drag", 12.5, dragged(func(s float64) vec { return vec{X: 150}.Rotate(5 * s).Sub(vec{X: 150}) })},
		{"drag and stop", 16, dragged(func(s float64) vec { return vec{X: 1000 * math.Min(s, 0.3)} })},
		{"pendulum", 10, func(a arena) (*physics.Body, func(int)) {
			return a.chain(physics.JointDef{}, 1, 200, 1)[0], idle
		}},
		{"car", 6, func(a arena) (*physics.Body, func(int)) {
			floors["slab"](a)
			return a.car(20), idle
		}},
	} {
		ticks := 120
		if c.name == "stack" {
			ticks = 36 // a long prediction; it would not stand for ever
		}
		for _, sizes := range [][]int{{4}, {2}, {1, 4, 3, 1, 1, 2}} {
			if got := drift(t, c.play, ticks, sizes...); !(got <= c.within) {
				t.Errorf("%s in steps of %v is %.3g off, want at most %v", c.name, sizes, got, c.within)
			}
		}
	}
}

func TestACoarseStepOfNothingOnlyForgetsEvents(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, floor-side/2))
	if a.Step(); len(a.Began()) != 1 {
		t.Fatalf("%d touches began", len(a.Began()))
	}
	was := b.Def()
	ok(t, a.StepCoarse(0))
	if len(a.Began()) > 0 || b.Pose() != was.Pose || b.Motion() != was.Motion {
		t.Errorf("%d touches are left, and the body is at %v", len(a.Began()), b.Pose())
	}
	if a.StepCoarse(-1) == nil || a.StepCoarse(physics.MaxCoarse+1) == nil {
		t.Error("a bad count of ticks was accepted")
	}
}
