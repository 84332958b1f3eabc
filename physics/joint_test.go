package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

func (a arena) join(x, y *physics.Body, def physics.JointDef) *physics.Joint {
	a.t.Helper()
	j, err := a.Join(x, y, def)
	ok(a.t, err)
	return j
}

func (a arena) plank(x, length, mass float64) *physics.Body {
	a.t.Helper()
	return a.add(physics.BodyDef{Shape: physics.Box(length, 6), Pose: physics.Pose{X: x}, Mass: mass, Friction: 0.8})
}

// chain joins links in a row from the origin of the space, and returns them.
func (a arena) chain(def physics.JointDef, links int, length, mass float64) []*physics.Body {
	var all []*physics.Body
	var last *physics.Body
	step := length / float64(links)
	for i := range links {
		link := a.add(physics.BodyDef{Shape: physics.Box(step, 6), Pose: physics.Pose{X: step * (float64(i) + 0.5)}, Mass: mass / float64(links), Layer: 2, Ignores: 2, Friction: 1})
		a.join(last, link, def.At(last, link, vec{X: step * float64(i)}))
		all, last = append(all, link), link
	}
	return all
}

func TestASwingingChainKeepsItsLength(t *testing.T) {
	for _, c := range []struct {
		rate, links  int
		length, load float64
	}{{60, 10, 130, 5}, {120, 10, 130, 5}, {30, 10, 130, 5}, {60, 40, 400, 20}, {120, 10, 130, 100}, {60, 30, 300, 0.01}} {
		a := open(t, c.rate, 900, 2000)
		links := a.chain(physics.JointDef{}, c.links, c.length, 1)
		load := a.add(physics.BodyDef{Shape: physics.Box(30, 30), Pose: physics.Pose{X: c.length}, Mass: c.load, Layer: 2, Ignores: 2})
		ok(t, load.Hinge(vec{}, links[c.links-1], vec{X: c.length / float64(c.links) / 2}))
		longest, left, highest := 0.0, 0.0, 0.0
		for range 5 * c.rate {
			a.Step()
			p := load.Pose()
			longest, left, highest = max(longest, p.Pos().Len()/c.length), max(left, -p.X/c.length), max(highest, -p.Y/c.length)
		}
		t.Logf("%+v: %.3f of its length, swung to %.2f, rose %.2f", c, longest, left, highest)
		if longest > 1.03 || left < 0.7 || c.load > 1 && highest > 0.05 {
			t.Errorf("%+v: it reached %.2f of its length, swung to %.2f, and rose %.2f", c, longest, left, highest)
		}
	}
}

func TestABridgeCarriesALoadAndComesToRest(t *testing.T) {
	a := open(t, 60, 900, 2000)
	links := a.chain(physics.JointDef{}, 20, 600, 4)
	a.join(links[19], nil, physics.JointDef{}.At(links[19], nil, vec{X: 600}))
	crate := a.add(physics.BodyDef{Shape: physics.Box(50, 50), Pose: physics.Pose{X: 290, Y: -200}, Mass: 10, Friction: 1})
	a.run(15)
	if y := crate.Pose().Y; y > 30 || !crate.Asleep() {
		t.Errorf("the crate is at y = %.1f, going %v", y, crate.Motion())
	}
}

func TestWeldedPlanksAreOneBeam(t *testing.T) {
	a := open(t, 60, 900, 2000)
	links := a.chain(physics.JointDef{Kind: physics.Weld}, 10, 600, 10)
	a.run(3)
	if tip := links[9]; math.Abs(tip.Pose().Y) > 3 || !tip.Asleep() {
		t.Errorf("its tip is at %v, going %v", tip.Pose(), tip.Motion())
	}
}

// truss returns the bars of six triangles in a row, with a joint wherever they meet.
func (a arena) truss(kind physics.JointKind) (bars []*physics.Body) {
	ends := map[vec]*physics.Body{}
	bar := func(p, q vec) {
		middle, along := p.Add(q).Scale(0.5), q.Sub(p)
		pose := physics.Pose{X: middle.X, Y: middle.Y, Angle: physics.Atan2(along.Y, along.X)}
		b := a.add(physics.BodyDef{Shape: physics.Box(along.Len(), 12), Pose: pose, Mass: 1, Friction: 0.8, Group: 1})
		for _, end := range []vec{p, q} {
			if other := ends[end]; other != nil {
				a.join(other, b, physics.JointDef{Kind: kind}.At(other, b, end))
			} else {
				ends[end] = b
			}
		}
		bars = append(bars, b)
	}
	for x := 0.0; x < 600; x += 100 {
		bar(vec{X: x}, vec{X: x + 100})
		bar(vec{X: x}, vec{X: x + 50, Y: -80})
		bar(vec{X: x + 50, Y: -80}, vec{X: x + 100})
		if x > 0 {
			bar(vec{X: x - 50, Y: -80}, vec{X: x + 50, Y: -80})
		}
	}
	return bars
}

func TestATrussIsCarriedWholeByOneBar(t *testing.T) {
	for _, kind := range []physics.JointKind{physics.Hinge, physics.Weld} {
		a := open(t, 120, 900, 2400)
		bars, target := a.truss(kind), vec{X: 200, Y: -300}
		a.grip(bars[0], vec{}, target)
		a.run(2)
		about(t, "the held bar's distance", bars[0].Pose().Pos().Sub(target).Len(), 0, 1)
		for j := range a.Joints() {
			x, y := j.Bodies()
			about(t, "a joint's gap", x.Pose().ToWorld(j.Def().AnchorA).Sub(y.Pose().ToWorld(j.Def().AnchorB)).Len(), 0, 1.5) // those of loops give
		}
	}
}

func TestJointsThatDoNotQuiteAgreeLeaveAMachineFreeToSpin(t *testing.T) {
	a := open(t, 120, 0, 2400)
	def := physics.BodyDef{Shape: physics.Box(200, 16), Mass: 1, Motion: physics.Motion{Spin: 3}}
	x, y := a.add(def), a.add(def)
	a.join(x, y, physics.JointDef{AnchorA: vec{X: -90}, AnchorB: vec{X: -90}})
	a.join(x, y, physics.JointDef{AnchorA: vec{X: 90}, AnchorB: vec{X: 91}})
	a.run(10)
	about(t, "the spin", x.Motion().Spin, 3, 0.05)
}

func TestATangleOfJointsStillHolds(t *testing.T) {
	a := open(t, 60, 900, 2400)
	var balls []*physics.Body
	for i := range 24 {
		at := vec{X: 100}.Rotate(float64(i))
		b := a.add(physics.BodyDef{Shape: physics.Circle(3), Pose: physics.Pose{X: at.X, Y: at.Y}, Mass: 1})
		for _, other := range balls {
			length := other.Pose().Pos().Sub(at).Len()
			a.join(other, b, physics.JointDef{Kind: physics.Spring, Limited: true, Min: length, Max: length})
		}
		balls = append(balls, b)
	}
	a.join(nil, balls[0], physics.JointDef{}.At(nil, balls[0], vec{X: 100}))
	a.run(1)
	about(t, "its width", balls[22].Pose().Pos().Sub(balls[3].Pose().Pos()).Len(), vec{X: 100}.Rotate(19).Sub(vec{X: 100}).Len(), 1)
	about(t, "its distance from the nail", balls[3].Pose().Pos().Sub(vec{X: 100}).Len(), 199.5, 2)
}

func TestARopeIsSlackUntilTautAndCanBeWoundIn(t *testing.T) {
	a := open(t, 60, 900, 2000)
	load := a.add(physics.BodyDef{Shape: physics.Circle(10), Pose: physics.Pose{X: 30}, Mass: 20, Drag: 1})
	def := physics.JointDef{Kind: physics.Rope, Length: 130}
	rope := a.join(nil, load, def)
	if a.run(0.2); rope.Force() != 0 || load.Pose().X != 30 {
		t.Errorf("a slack rope pulls with %v", rope.Force())
	}
	for range 900 {
		if a.Step(); load.Pose().Pos().Len() > 131 {
			t.Fatalf("the rope is %v long", load.Pose().Pos().Len())
		}
	}
	about(t, "its force", rope.Force(), 20*900, 100)
	def.Length = 50
	ok(t, rope.Tune(def))
	a.run(12)
	about(t, "the load's y", load.Pose().Y, 50, 0.5)
}

func TestASpringSagsByWeightOverStiffnessAtAnyRate(t *testing.T) {
	for _, rate := range []int{20, 60, 240} {
		for _, stiffness := range []float64{40, 1e9} {
			a := open(t, rate, 900, 2000)
			load := a.add(physics.BodyDef{Shape: physics.Circle(10), Pose: physics.Pose{Y: 100}, Mass: 2})
			a.join(nil, load, physics.JointDef{Kind: physics.Spring, Length: 100, Stiffness: stiffness, Damping: 12})
			a.run(5)
			about(t, "the load's y", load.Pose().Y, 100+1800/stiffness, 1)
		}
	}
}

func TestAMotorGivesNoMoreThanItsStrength(t *testing.T) {
	for _, kind := range []physics.JointKind{physics.Motor, physics.Hinge} {
		a := open(t, 60, 0, 2000)
		disc := a.add(physics.BodyDef{Shape: physics.Circle(10), Mass: 2}) // its moment is 100
		a.join(nil, disc, physics.JointDef{Kind: kind, Speed: 3, Strength: 200})
		a.run(1)
		about(t, "the spin after a second", disc.Motion().Spin, 2, 0.01)
		a.run(1)
		about(t, "the spin after two", disc.Motion().Spin, 3, 0.01)
	}
}

func TestAHingeStopsAtItsLimits(t *testing.T) {
	a := open(t, 60, 900, 2000)
	arm := a.plank(50, 100, 1)
	def := physics.JointDef{Kind: physics.Hinge, Limited: true, Min: -1, Max: 0.5}.At(nil, arm, vec{})
	hinge := a.join(nil, arm, def)
	a.run(2)
	about(t, "the angle under its weight", arm.Pose().Angle, 0.5, 0.01)
	def.Speed, def.Strength = -0.02, 1e6 // too slow to keep it awake by its speed
	ok(t, hinge.Tune(def))
	a.run(10)
	about(t, "the angle after a slow lift", arm.Pose().Angle, 0.3, 0.01)
	def.Speed = -20
	ok(t, hinge.Tune(def))
	for range 60 {
		if a.Step(); arm.Pose().Angle < -1.02 {
			t.Fatalf("it went on to %v", arm.Pose().Angle)
		}
	}
	about(t, "the angle when driven", arm.Pose().Angle, -1, 0.01)
}

func TestASliderKeepsToItsLine(t *testing.T) {
	a := open(t, 60, 900, 2000)
	lift := a.plank(0, 100, 1)
	def := physics.JointDef{Kind: physics.Slider, Axis: vec{X: 3, Y: 4}, Limited: true, Min: -50, Max: 100}.At(nil, lift, vec{X: -50})
	slider := a.join(nil, lift, def)
	for _, want := range []vec{{X: 60, Y: 80}, {X: -30, Y: -40}} {
		if a.run(2); lift.Pose().Pos().Sub(want).Len() > 0.2 || math.Abs(lift.Pose().Angle) > 0.001 {
			t.Errorf("it is at %v, want %v", lift.Pose(), want)
		}
		def.Speed, def.Strength = -100, 2000
		ok(t, slider.Tune(def))
	}
}

// car returns a chassis on two driven wheels, on ground at y = 0.
func (a arena) car(speed float64) *physics.Body {
	chassis := a.add(physics.BodyDef{Shape: physics.Box(120, 20), Pose: physics.Pose{Y: -40}, Mass: 10})
	for _, x := range []float64{-45, 45} {
		wheel := a.add(physics.BodyDef{Shape: physics.Circle(15), Pose: physics.Pose{X: x, Y: -15}, Mass: 0.5, Friction: 1})
		def := physics.JointDef{Kind: physics.Wheel, Axis: vec{Y: 1}, Stiffness: 900, Damping: 80, Limited: true, Min: -12, Max: 5, Speed: speed, Strength: 4e4}
		a.join(chassis, wheel, def.At(chassis, wheel, wheel.Pose().Pos()))
	}
	return chassis
}

func TestACarRidesOnItsSuspension(t *testing.T) {
	for name, build := range floors {
		a := open(t, 60, 900, 2000)
		build(a)
		chassis := a.car(20)
		a.run(4)
		about(t, name+": its speed", chassis.Motion().Velocity.X, 20*15, 6)
		about(t, name+": its height", chassis.Pose().Y, -40+5, 0.7)
		about(t, name+": its tilt", chassis.Pose().Angle, 0, 0.01)
	}
}

func TestAJointBreaksAboveItsForce(t *testing.T) {
	a := open(t, 60, 900, 2000)
	load := a.add(physics.BodyDef{Shape: physics.Circle(10), Mass: 1})
	weld := a.join(nil, load, physics.JointDef{Kind: physics.Weld, Break: 1000, Tag: 7})
	if a.run(1); weld.Removed() {
		t.Fatal("it broke under 900")
	}
	ok(t, load.Force(vec{Y: 200}, vec{}))
	if a.Step(); !slices.Equal(a.Broken(), []*physics.Joint{weld}) || !weld.Removed() || len(slices.Collect(a.Joints())) > 0 {
		t.Fatalf("under %v, %d joints broke", weld.Force(), len(a.Broken()))
	}
	load.Remove()
	copied, err := physics.DecodeSpace(a.Encode())
	ok(t, err)
	if _, b := copied.Broken()[0].Bodies(); copied.Broken()[0].Tag() != 7 || !b.Removed() {
		t.Error("a copy reports another joint")
	}
	if a.Step(); len(a.Broken()) > 0 || weld.Tune(physics.JointDef{Kind: physics.Weld}) == nil {
		t.Error("it is reported again, or can still be tuned")
	}
}

func TestJoinedBodiesCollideOnlyIfAsked(t *testing.T) {
	for collide, want := range map[bool]float64{true: floor - 1.5*side, false: floor - side/2} {
		a := newArena(t)
		low, top := a.add(boxAt(100, floor-side/2)), a.add(boxAt(100, floor-2*side))
		a.join(low, top, physics.JointDef{Kind: physics.Rope, Length: 100, Collide: collide})
		a.run(1)
		about(t, "the top box's y", top.Pose().Y, want, 1)
	}
}

func TestAJointFollowsAKinematicBody(t *testing.T) {
	a := open(t, 60, 900, 2000)
	crane := a.add(physics.BodyDef{Type: physics.Kinematic, Shape: physics.Circle(5), Motion: physics.Motion{Velocity: vec{X: 100}}})
	load := a.plank(0, 40, 1)
	a.join(crane, load, physics.JointDef{Kind: physics.Weld})
	a.run(2)
	about(t, "the load's x", load.Pose().X, 200, 0.01)
}

func TestImpossibleJointsStayFinite(t *testing.T) {
	for _, mass := range []float64{1e-6, 1, 1e12} {
		a := open(t, 60, 900, 2000)
		x, y := a.plank(0, 40, mass), a.plank(50, 40, 1)
		for kind := range physics.Motor + 1 {
			def := physics.JointDef{Kind: kind, AnchorA: vec{X: 1e3 * float64(kind)}, Axis: vec{X: 1}, Limited: true, Stiffness: 1e12, Speed: 1e12, Strength: 1e12}
			a.join(x, y, def)
			a.join(nil, y, def)
		}
		a.run(5)
		if _, err := physics.DecodeSpace(a.Encode()); err != nil {
			t.Errorf("mass %v: %v; it is at %v, going %v", mass, err, x.Pose(), x.Motion())
		}
	}
}

func TestBadJointsAreRefused(t *testing.T) {
	a := newArena(t)
	b, wall := a.add(boxAt(0, 0)), a.fix(physics.Circle(5), 0, 0)
	hinge := a.join(b, wall, physics.JointDef{})
	for _, def := range []physics.JointDef{
		{Kind: 99}, {Length: -1}, {Speed: math.NaN()}, {Limited: true, Min: 1}, {Kind: physics.Wheel}, {Break: math.Inf(1)},
	} {
		if _, err := a.Join(b, nil, def); err == nil || hinge.Tune(def) == nil {
			t.Errorf("%+v was accepted", def)
		}
	}
	for i, bodies := range [][2]*physics.Body{{nil, nil}, {b, b}, {b, newArena(t).add(boxAt(0, 0))}} {
		if _, err := a.Join(bodies[0], bodies[1], physics.JointDef{}); err == nil {
			t.Errorf("pair %d was joined", i)
		}
	}
	if hinge.Tune(physics.JointDef{Kind: physics.Weld}) == nil || hinge.Def() != (physics.JointDef{}) {
		t.Error("a refused change was made")
	}
}
