package physics_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

// log steps for so long, and lists the touches that begin and end by their tags.
func (a arena) log(seconds float64) (events []string) {
	for range int(seconds * rate) {
		a.Step()
		for _, t := range a.Began() {
			events = append(events, fmt.Sprint(t.A.Tag(), "+", t.B.Tag()))
		}
		for _, t := range a.Ended() {
			events = append(events, fmt.Sprint(t.A.Tag(), "-", t.B.Tag()))
		}
	}
	return events
}

func TestEachTouchBeginsAndEndsOnce(t *testing.T) {
	a := newArena(t)
	want := func(when string, events ...string) {
		t.Helper()
		if got := a.log(2); !slices.Equal(got, events) {
			t.Errorf("%s: got %v, want %v", when, got, events)
		}
	}
	sensor := physics.BodyDef{Type: physics.Fixed, Sensor: true, Shape: physics.Outline(ell...), Pose: physics.Pose{X: 100, Y: 300}, Tag: 1}
	a.add(sensor)
	low := a.add(with(boxAt(100, 100), func(d *physics.BodyDef) { d.Tag = 2 }))
	want("a fall through a sensor of two parts", "1+2", "1-2", "0+2")
	top := a.add(with(boxAt(100, floor-2*side), func(d *physics.BodyDef) { d.Tag = 3 }))
	want("a landing on a sleeper", "2+3")
	if want("sleep"); !top.Asleep() {
		t.Error("the stack is awake")
	}
	sensor.Shape, sensor.Pose.Y, sensor.Tag = physics.Box(10, 10), floor-10, 4
	a.add(sensor)
	want("a sensor put over a sleeper", "2+4")
	low.Remove()
	want("a removal", "0-2", "2-3", "2-4", "3+4", "0+3")
}

func TestATouchSaysWhereAndHowHard(t *testing.T) {
	a := open(t, 120, 0, 2400)
	wall := a.fix(physics.Box(20, 200), 110, 0)
	ball := a.add(physics.BodyDef{Shape: physics.Circle(10), Pose: physics.Pose{X: 0.5, Y: 30}, Motion: physics.Motion{Velocity: vec{X: 600}}, Mass: 2, Bounce: 0.5})
	for range 18 {
		a.Step()
	}
	if len(a.Began()) != 1 {
		t.Fatalf("%d touches began, with the ball at %v", len(a.Began()), ball.Pose())
	}
	touch := a.Began()[0]
	if touch.A != wall || touch.Other(wall) != ball || touch.Other(ball) != wall || touch.Other(nil) != nil {
		t.Errorf("the touch is of %+v", touch)
	}
	about(t, "the point's error", touch.Point.Sub(vec{X: 100, Y: 30}).Len(), 0, 0.6)
	about(t, "the normal's x", touch.Normal.X, -1, 1e-9)
	about(t, "the depth", touch.Depth, 0.5, 1e-6)
	about(t, "the impulse", touch.Impulse, 2*900, 1e-6)
}

func TestAGroupPassesThroughItself(t *testing.T) {
	a := newArena(t)
	in := func(group uint64, y float64) *physics.Body {
		return a.add(with(boxAt(100, y), func(d *physics.BodyDef) { d.Group = group }))
	}
	low, fellow, stranger := in(1<<40, 600), in(1<<40, 550), in(2<<40, 500)
	a.run(3)
	restsOnFloor(t, low)
	restsOnFloor(t, fellow)
	about(t, "the stranger's y", stranger.Pose().Y, floor-1.5*side, 1)
}

func TestForcesLastOneStep(t *testing.T) {
	a := open(t, 100, 0, 2400)
	disc := a.add(physics.BodyDef{Shape: physics.Circle(10), Mass: 2}) // its moment is 100
	a.run(1)
	if ok(t, disc.Force(vec{}, vec{})); !disc.Asleep() {
		t.Error("a force of nothing woke it")
	}
	ok(t, disc.Force(vec{X: 600}, vec{}))
	ok(t, disc.Force(vec{X: 400}, vec{Y: -5}))
	ok(t, disc.Torque(1000))
	a.run(0.1)
	about(t, "the speed", disc.Motion().Velocity.X, 1000.0/2/100, 1e-9)
	about(t, "the spin", disc.Motion().Spin, (2000.0+1000)/100/100, 1e-9)
}

func TestACorrectionWakesOnlyWithNews(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, floor-side/2))
	for range rate { // as a server's rounded poses would
		ok(t, b.Correct(physics.Pose{X: 100.1, Y: floor - side/2 + 0.1}, physics.Motion{}))
		a.Step()
	}
	restsOnFloor(t, b)
	if ok(t, b.Correct(physics.Pose{X: 103, Y: 600}, physics.Motion{})); b.Asleep() || b.Pose().X != 103 {
		t.Errorf("it is at %v, asleep %v", b.Pose(), b.Asleep())
	}
}

func TestListsAreOldestFirstWhateverTheLoopDoes(t *testing.T) {
	a := open(t, 60, 0, 100)
	var bodies []*physics.Body
	for tag := range uint64(6) {
		bodies = append(bodies, a.add(physics.BodyDef{Shape: physics.Circle(1), Pose: physics.Pose{X: 9 * float64(tag)}, Mass: 1, Tag: tag}))
		a.join(nil, bodies[tag], physics.JointDef{Kind: physics.Motor})
		a.grip(bodies[tag], vec{}, bodies[tag].Pose().Pos())
		a.run(0.3) // so that some sleep
	}
	count := 0
	allocations := testing.AllocsPerRun(1, func() {
		count = 0
		for range a.Bodies() {
			count++
		}
		for range a.Joints() {
			count++
		}
		for range a.Grips() {
			count++
		}
	})
	if allocations > 0 || count != 18 {
		t.Errorf("%d were listed, with %v allocations", count, allocations)
	}
	var tags []uint64
	for b := range a.Bodies() {
		tags = append(tags, b.Tag())
		if b.Tag() == 2 {
			bodies[0].Remove()
			bodies[3].Remove()
			b.Remove()
			a.add(boxAt(0, 0))
		}
	}
	if !slices.Equal(tags, []uint64{0, 1, 2, 4, 5}) {
		t.Errorf("the loop saw %v", tags)
	}
}
