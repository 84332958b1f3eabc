package physics_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

const (
	rate  = 120
	floor = 680
	side  = 32
)

var config = physics.Config{
	StepRate: rate,
	Gravity:  physics.Vec{Y: 900},
	Bounds:   physics.Rect{Max: physics.Vec{X: 1280, Y: floor}},
	MaxSpeed: 2400,
}

// An arena is a space with a floor and no walls.
type arena struct {
	*physics.Space
	t testing.TB
}

func newArena(t testing.TB) arena {
	t.Helper()
	space, err := physics.NewSpace(config)
	ok(t, err)
	a := arena{space, t}
	a.add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(2000, 200), Pose: physics.Pose{X: 640, Y: floor + 100}, Friction: 1})
	return a
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func boxAt(x, y float64) physics.BodyDef {
	return physics.BodyDef{Shape: physics.Box(side, side), Pose: physics.Pose{X: x, Y: y}, Mass: 1, Friction: 0.7}
}

func (a arena) add(def physics.BodyDef) *physics.Body {
	a.t.Helper()
	b, err := a.Add(def)
	ok(a.t, err)
	return b
}

func (a arena) grip(b *physics.Body, anchor, target physics.Vec) *physics.Grip {
	a.t.Helper()
	g, err := b.Grip(anchor)
	ok(a.t, err)
	ok(a.t, g.Aim(target))
	return g
}

func (a arena) run(seconds float64) {
	for range int(seconds * float64(a.Config().StepRate)) {
		a.Step()
	}
}

func restsOnFloor(t *testing.T, b *physics.Body) {
	t.Helper()
	if y := b.Pose().Y; !b.Asleep() || !(math.Abs(y-(floor-side/2)) < 1) {
		t.Errorf("the box is at y = %v, asleep %v; want it asleep on the floor", y, b.Asleep())
	}
}

func TestStackOfTenStands(t *testing.T) {
	for _, awake := range []bool{false, true} {
		a := newArena(t)
		var stack []*physics.Body
		for i := range 10 {
			stack = append(stack, a.add(boxAt(640+float64(i%3-1), floor-side/2-float64(i*side))))
		}
		worst, sway := 0.0, 0.0
		for step := range 60 * rate {
			if awake { // so that the solver holds it up, and not sleep
				ok(t, stack[0].Place(stack[0].Pose(), stack[0].Motion()))
			}
			a.Step()
			below := float64(floor + side/2)
			for i, b := range stack {
				p := b.Pose()
				if sway = max(sway, math.Abs(p.X-640)); sway > side/4 {
					t.Fatalf("awake %v, step %d: box %d has slid to x = %.1f", awake, step, i, p.X)
				}
				worst, below = max(worst, side-(below-p.Y)), p.Y
			}
		}
		t.Logf("awake %v: worst overlap %.2f px, sway %.1f px", awake, worst, sway)
		if worst >= 1 || stack[9].Asleep() == awake {
			t.Errorf("awake %v: worst overlap %.2f px, asleep %v", awake, worst, stack[9].Asleep())
		}
	}
}

func TestBadNumbersAreRefusedAndHarmNothing(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, 600))
	g := a.grip(b, physics.Vec{}, physics.Vec{X: 100, Y: 600})
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300} {
		_, gripErr := b.Grip(physics.Vec{Y: bad})
		_, poseErr := a.Add(boxAt(bad, 0))
		_, sizeErr := a.Add(physics.BodyDef{Shape: physics.Box(bad, 10), Mass: 1})
		_, massErr := a.Add(physics.BodyDef{Shape: physics.Circle(5), Mass: bad})
		errs := []error{
			gripErr, poseErr, sizeErr, massErr,
			g.Aim(physics.Vec{X: bad}),
			b.Place(physics.Pose{Angle: bad}, physics.Motion{}),
			b.Place(physics.Pose{}, physics.Motion{Spin: bad}),
		}
		if i := slices.Index(errs, nil); i >= 0 {
			t.Errorf("call %d accepted %v", i, bad)
		}
		a.Step()
	}
	g.Release()
	a.run(2)
	restsOnFloor(t, b)
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	a := newArena(t)
	circle := physics.Circle(5)
	for name, def := range map[string]physics.BodyDef{
		"no shape":        {Mass: 1},
		"no mass":         {Shape: circle},
		"negative radius": {Shape: physics.Circle(-5), Mass: 1},
		"flat box":        {Shape: physics.Box(10, 0), Mass: 1},
		"line":            {Shape: physics.Polygon(physics.Vec{}, physics.Vec{X: 1}, physics.Vec{X: 2}), Mass: 1},
		"point":           {Shape: physics.Polygon(physics.Vec{}), Mass: 1},
		"gains energy":    {Shape: circle, Mass: 1, Bounce: 2},
		"unknown type":    {Shape: circle, Type: 9},
	} {
		if _, err := a.Add(def); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	for i, spoil := range []func(*physics.Config){
		func(c *physics.Config) { c.StepRate = 0 },
		func(c *physics.Config) { c.Gravity.X = math.NaN() },
		func(c *physics.Config) { c.Bounds = physics.Rect{} },
		func(c *physics.Config) { c.MaxSpeed = 0 },
	} {
		c := config
		spoil(&c)
		if _, err := physics.NewSpace(c); err == nil {
			t.Errorf("bad config %d: accepted", i)
		}
	}
}

func TestRemovalInAnyOrderIsHarmless(t *testing.T) {
	a := newArena(t)
	def := boxAt(100, 300)
	def.Brake, def.Pinned = 1, true
	b, witness := a.add(def), a.add(boxAt(100, 200))
	first, second := a.grip(b, physics.Vec{}, def.Pose.Pos()), a.grip(b, physics.Vec{X: 5}, physics.Vec{X: 105, Y: 300})
	a.run(3)
	first.Release()
	first.Release()
	b.Remove()
	b.Remove()
	if _, err := b.Grip(physics.Vec{}); err == nil || second.Aim(physics.Vec{}) == nil || b.Place(physics.Pose{}, physics.Motion{}) == nil {
		t.Error("a removed body can still be moved")
	}
	second.Release()
	a.run(3)
	restsOnFloor(t, witness)
}

func TestSleepersWakeWhenTheirSupportGoes(t *testing.T) {
	for _, kind := range []physics.Type{physics.Dynamic, physics.Kinematic, physics.Fixed} {
		a := newArena(t)
		def := boxAt(100, floor-side/2)
		def.Type = kind
		support, top := a.add(def), a.add(boxAt(100, floor-1.5*side))
		a.run(2)
		support.Remove()
		a.run(2)
		restsOnFloor(t, top)
	}
}

func TestSleepersAreLiftedByNewScenery(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, floor-side/2))
	a.run(2)
	a.add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(200, 20), Pose: physics.Pose{X: 100, Y: floor}})
	a.run(2)
	if y := b.Pose().Y; math.Abs(y-(floor-10-side/2)) > 1 {
		t.Errorf("the box is at y = %.1f, inside the step", y)
	}
}

func TestOnlyDynamicBodiesAreGripped(t *testing.T) {
	a := newArena(t)
	for _, kind := range []physics.Type{physics.Kinematic, physics.Fixed} {
		if _, err := a.add(physics.BodyDef{Type: kind, Shape: physics.Circle(5)}).Grip(physics.Vec{}); err == nil {
			t.Errorf("gripped a body of type %d", kind)
		}
	}
}

func TestQueriesSeeAPlacedBodyAtOnce(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, 100))
	ok(t, b.Place(physics.Pose{X: 500, Y: 100, Angle: math.Pi / 4}, physics.Motion{}))
	around := func(x, y float64) physics.Rect {
		return physics.Rect{Min: physics.Vec{X: x, Y: y}, Max: physics.Vec{X: x, Y: y}}.Grow(2)
	}
	if a.Occupied(around(100, 100)) || !a.Occupied(around(500, 100)) {
		t.Error("the body is found in its old place")
	}
	if a.Occupied(around(520, 120)) || a.Occupied(around(640, floor+20)) {
		t.Error("the corner of a bounding box, or the floor, counts as a body")
	}
}

func TestNothingTunnelsOrEscapes(t *testing.T) {
	a := newArena(t)
	a.add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(40, 2000), Pose: physics.Pose{X: 640}})
	for x := 100.0; x < 120; x++ {
		for _, speed := range []float64{1e9, -1e9} { // at the wall, and away, where there is none
			def := boxAt(x, 300)
			def.Motion = physics.Motion{Velocity: physics.Vec{X: speed}, Spin: 1e6}
			b := a.add(def)
			for range rate {
				a.Step()
				if p := b.Pose().Pos(); p.X > 640 || !config.Bounds.Contains(p) {
					t.Fatalf("from x = %v at %v px/s, the box reached %v", x, speed, p)
				}
			}
			b.Remove()
		}
	}
}

func TestABodySlammedIntoSceneryNeitherSinksNorShakes(t *testing.T) {
	a := newArena(t)
	a.add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(40, 2000), Pose: physics.Pose{X: 640}, Friction: 1})
	b := a.add(boxAt(107, 300))
	a.grip(b, physics.Vec{}, physics.Vec{X: 1200, Y: 300})
	for step := range 2 * rate {
		before := b.Pose().Pos()
		a.Step()
		if sunk := b.Pose().X + side/2 - 620; sunk > 1.5 {
			t.Fatalf("step %d: %.1f px into the wall", step, sunk)
		}
		if moved := b.Pose().Pos().Sub(before).Len(); step > rate && moved > 0.05 {
			t.Fatalf("step %d: it shakes by %.2f px", step, moved)
		}
	}
	if x := b.Pose().X; x < 600 {
		t.Errorf("it stopped short, at x = %.1f", x)
	}
}

func TestAReleasedBodyKeepsTheHandsSpeed(t *testing.T) {
	a := newArena(t)
	b := a.add(boxAt(100, 300))
	g := a.grip(b, physics.Vec{}, b.Pose().Pos())
	for step := range 40 {
		ok(t, g.Aim(physics.Vec{X: 100 + 5*float64(step), Y: 300}))
		a.Step()
	}
	g.Release()
	a.run(0.2)
	if v := b.Motion().Velocity.X; math.Abs(v-5*rate) > 6 {
		t.Errorf("it flies at %.0f px/s, want %d", v, 5*rate)
	}
}

func TestABodyHeldStillByACornerSleepsUntilMoved(t *testing.T) {
	a := newArena(t)
	b, corner := a.add(boxAt(100, 300)), physics.Vec{X: 14, Y: 14}
	g := a.grip(b, corner, physics.Vec{X: 300, Y: 200})
	a.run(6)
	if !b.Asleep() {
		t.Error("it still swings")
	}
	target := physics.Vec{X: 600, Y: 100}
	ok(t, g.Aim(target))
	a.run(1)
	if gap := b.Pose().ToWorld(corner).Sub(target).Len(); gap > 1 {
		t.Errorf("the corner is %.1f px from the target", gap)
	}
}

func TestSpacesInParallelAgreeBitForBit(t *testing.T) {
	const seed = 7
	var results [3][]physics.Pose
	var group sync.WaitGroup
	for i := range results {
		a := newArena(t)
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			var bodies []*physics.Body
			for step := range 6 * rate {
				if step%10 == 0 {
					b, _ := a.Add(boxAt(600+80*random.Float64(), 400))
					bodies = append(bodies, b)
				}
				if len(bodies) > 40 {
					bodies[0].Remove()
					bodies = bodies[1:]
				}
				a.Step()
				results[i] = append(results[i], bodies[0].Pose())
			}
		})
	}
	group.Wait()
	if !slices.Equal(results[0], results[1]) || !slices.Equal(results[0], results[2]) {
		t.Errorf("seed %d: the same calls gave different poses", seed)
	}
}
