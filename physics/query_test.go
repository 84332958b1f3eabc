package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

func with(def physics.BodyDef, change func(*physics.BodyDef)) physics.BodyDef {
	change(&def)
	return def
}

func about(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestARayFindsTheFirstSolidBodyOfItsLayers(t *testing.T) {
	a := newArena(t)
	a.add(boxAt(100, 100)) // the shooter
	a.add(with(boxAt(200, 100), func(d *physics.BodyDef) { d.Sensor = true }))
	far := a.add(with(boxAt(400, 100), func(d *physics.BodyDef) { d.Layer = 2 }))
	first := a.add(boxAt(300, 100))
	from, to := physics.Vec{X: 100, Y: 100}, physics.Vec{X: 500, Y: 100}

	want := physics.Hit{Body: first, Point: physics.Vec{X: 284, Y: 100}, Normal: physics.Vec{X: -1}, Fraction: 0.46}
	if hit, _ := a.Ray(from, to, physics.AllLayers); hit != want {
		t.Errorf("got %+v, want %+v", hit, want)
	}
	if hit, _ := a.Ray(from, to, 2); hit.Body != far {
		t.Errorf("a ray in layer 2 hit %+v", hit)
	}
	for _, end := range []physics.Vec{{X: 280, Y: 100}, from, {X: math.NaN()}} {
		if hit, found := a.Ray(from, end, physics.AllLayers); found {
			t.Errorf("a ray to %v hit %+v", end, hit)
		}
	}
}

func TestAnAreaQueryGoesByOutlines(t *testing.T) {
	a := newArena(t)
	b := a.add(physics.BodyDef{Shape: physics.Outline(ell...), Pose: physics.Pose{X: 300, Y: 300}, Mass: 1})
	if got := a.Overlapping(physics.Circle(5), physics.Pose{X: 312, Y: 288}, physics.AllLayers); got != nil {
		t.Errorf("found %d bodies in the hollow of the L", len(got))
	}
	if got := a.Overlapping(physics.Box(200, 4), physics.Pose{X: 290, Y: 220, Angle: math.Pi / 2}, 1); !slices.Equal(got, []*physics.Body{b}) {
		t.Errorf("found %d bodies along the L, want it once", len(got))
	}
	if got := a.Overlapping(physics.Circle(100), b.Pose(), 2); got != nil {
		t.Errorf("found %d bodies in an empty layer", len(got))
	}
}

func TestContactsSayWhatRestsOnWhatAndHowHard(t *testing.T) {
	a := newArena(t)
	low := a.add(boxAt(300, floor-side/2))
	top := a.add(with(boxAt(300, floor-side*1.5), func(d *physics.BodyDef) { d.Mass = 2 }))
	a.run(2)
	contacts := top.Contacts()
	if !top.Asleep() || len(contacts) != 1 || contacts[0].Other != low || len(low.Contacts()) != 2 {
		t.Fatalf("the top box touches %+v, and the low one %+v", contacts, low.Contacts())
	}
	about(t, "the normal's y", contacts[0].Normal.Y, 1, 0.001)
	about(t, "the point's x", contacts[0].Point.X, 300, 1)
	about(t, "the impulse", contacts[0].Impulse, 2*900.0/rate, 0.1) // its weight, for a step
	if low.Remove(); top.Contacts() != nil || low.Contacts() != nil {
		t.Error("a removed body is still in contact")
	}
}

func TestSensorsNoticeAndLayersIgnore(t *testing.T) {
	a := newArena(t)
	slab := physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(400, 60), Pose: physics.Pose{X: 300, Y: 300}}
	a.add(with(slab, func(d *physics.BodyDef) { d.Layer = 2 }))
	goal := a.add(with(slab, func(d *physics.BodyDef) { d.Sensor, d.Pose.Y = true, floor }))
	solid := a.add(boxAt(200, 100))
	ghost := a.add(with(boxAt(400, 100), func(d *physics.BodyDef) { d.Ignores = 2 }))
	a.grip(ghost, physics.Vec{}, ghost.Pose().Pos()).Release() // a handled body is lifted out of scenery
	a.run(3)
	about(t, "the solid box's y", solid.Pose().Y, 270-side/2, 1)
	restsOnFloor(t, ghost)
	if !slices.ContainsFunc(goal.Contacts(), func(c physics.Contact) bool { return c.Other == ghost && c.Impulse == 0 }) {
		t.Errorf("the sensor missed a sleeper inside it: %+v", goal.Contacts())
	}
}

func TestAPushMovesAndSpinsAllButUprightBodies(t *testing.T) {
	for _, upright := range []bool{false, true} {
		a := newArena(t)
		b := a.add(with(boxAt(300, floor-side/2), func(d *physics.BodyDef) { d.Mass, d.Density, d.Upright, d.Brake = 0, 2.0/1024, upright, 1 }))
		a.run(1)
		ok(t, b.Push(physics.Vec{Y: -800}, b.Pose().ToWorld(physics.Vec{X: 10})))
		about(t, "the speed", b.Motion().Velocity.Y, -400, 1)
		a.grip(b, physics.Vec{X: 16}, physics.Vec{X: 400, Y: 300})
		if a.run(1); upright != (b.Pose().Angle == 0) {
			t.Errorf("upright %v: the angle is %v", upright, b.Pose().Angle)
		}
		ok(t, b.Push(physics.Vec{X: 1e9}, b.Pose().Pos()))
		about(t, "the top speed", b.Motion().Velocity.Len(), config.MaxSpeed, 0.001)
		if b.Push(physics.Vec{X: math.Inf(1)}, physics.Vec{}) == nil {
			t.Error("an infinite push was accepted")
		}
	}
}

func TestDragSlowsABody(t *testing.T) {
	a := newArena(t)
	b := a.add(with(boxAt(100, 50), func(d *physics.BodyDef) { d.Drag, d.Motion.Velocity.X = 2, 100 }))
	a.run(0.5)
	about(t, "the speed", b.Motion().Velocity.X, 100/math.E, 0.5)
}

func TestAChainOfHingesHangsUntilALinkGoes(t *testing.T) {
	a := newArena(t)
	var links []*physics.Body
	var above *physics.Body
	end := physics.Vec{X: 300, Y: 100}
	for i := range 3 {
		link := a.add(with(boxAt(310+20*float64(i), 100), func(d *physics.BodyDef) { d.Drag = 4 }))
		ok(t, link.Hinge(physics.Vec{X: -10}, above, end))
		links, above, end = append(links, link), link, physics.Vec{X: 10}
	}
	a.run(5)
	about(t, "the middle link's y", links[1].Pose().Y, 130, 3) // it overlaps both its neighbours
	links[1].Remove()
	a.run(6)
	restsOnFloor(t, links[2])
	for _, other := range []*physics.Body{links[0], links[1], newArena(t).add(boxAt(0, 0))} {
		if links[0].Hinge(physics.Vec{}, other, physics.Vec{}) == nil {
			t.Error("a body was hinged to itself, a removed body or another space")
		}
	}
}
