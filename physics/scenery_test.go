package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

type vec = physics.Vec

// open returns a space with no scenery, whose bounds are too far away to matter.
func open(t testing.TB, rate int, gravity, maxSpeed float64) arena {
	t.Helper()
	space, err := physics.NewSpace(physics.Config{StepRate: rate, Gravity: vec{Y: gravity}, MaxSpeed: maxSpeed, Bounds: physics.Rect{}.Grow(6000)})
	ok(t, err)
	return arena{space, t}
}

func (a arena) fix(shape physics.Shape, x, y float64) *physics.Body {
	a.t.Helper()
	return a.add(physics.BodyDef{Type: physics.Fixed, Shape: shape, Pose: physics.Pose{X: x, Y: y}, Friction: 1, Bounce: 1})
}

func sharpBox(w, h float64) physics.Shape {
	return physics.Polygon(vec{X: -w / 2, Y: -h / 2}, vec{X: w / 2, Y: -h / 2}, vec{X: w / 2, Y: h / 2}, vec{X: -w / 2, Y: h / 2})
}

// floors are ways to build level ground from x = -1600 to 1600, with its top at y = 0.
var floors = map[string]func(arena){
	"slab":  func(a arena) { a.fix(physics.Box(3200, 8), 0, 4) },
	"tiles": func(a arena) { tile(a, physics.Box(32, 32), 32, 2) },
	"sharp": func(a arena) { tile(a, sharpBox(16, 16), 16, 1) },
	"overlapping": func(a arena) {
		for x := -1600.0; x <= 1600; x += 50 {
			a.fix(physics.Box(70, 20), x, 10)
		}
	},
	"polyline": func(a arena) {
		var points []vec
		for x := -1600.0; x <= 1600; x += 40 {
			points = append(points, vec{X: x, Y: 1})
		}
		a.fix(physics.Polyline(points...), 0, 0)
	},
	"outline": func(a arena) { // level above and notched below
		for x := -1600.0; x < 1600; x += 400 {
			corners := []vec{{X: 400}, {}}
			for i := range 9 {
				corners = append(corners, vec{X: 50 * float64(i), Y: 32 + 10*float64(i%2)})
			}
			a.fix(physics.Outline(corners...), x, 0)
		}
	},
}

func tile(a arena, shape physics.Shape, size float64, rows int) {
	for x := -1600 + size/2; x < 1600; x += size {
		for row := range rows {
			a.fix(shape, x, size*(float64(row)+0.5))
		}
	}
}

func TestAPlankDraggedAtALedgeStopsThere(t *testing.T) {
	for _, thickness := range []float64{3, 8, 16} {
		a := open(t, 120, 900, 2400)
		a.fix(physics.Box(2400, thickness), 0, 0)
		for i := range 50 {
			plank := a.add(physics.BodyDef{Shape: physics.Box(200, 16), Pose: physics.Pose{Y: -200 - 0.8*float64(i)}, Mass: 1, Friction: 0.7})
			a.grip(plank, vec{}, vec{Y: 300})
			a.run(1)
			about(t, "the plank's y", plank.Pose().Y, -8-thickness/2, 1.01)
			plank.Remove()
		}
	}
}

var missiles = []physics.Shape{
	physics.Circle(4), physics.Circle(0.2), physics.Circle(40), physics.Box(32, 32), physics.Box(200, 3), physics.Box(3, 3), sharpBox(30, 0.5),
	physics.Ellipse(50, 8), physics.Outline(ell...), physics.Polygon(vec{Y: 40}, vec{X: -3, Y: -20}, vec{X: 3, Y: -20}),
}

func TestNothingPassesThroughAFloor(t *testing.T) {
	for name, build := range floors {
		for seed := range *seeds {
			random := rand.New(rand.NewPCG(seed, 4))
			top := []float64{1100, 2400}[seed%2]
			a := open(t, []int{20, 60, 120}[random.IntN(3)], 900, top)
			build(a)
			for shot := range 40 {
				b := a.add(physics.BodyDef{
					Shape: missiles[shot%len(missiles)], Mass: 1, Friction: random.Float64(), Bounce: float64(random.IntN(3)) / 2,
					Pose:   physics.Pose{X: 200 * random.Float64(), Y: -110 - 40*random.Float64(), Angle: 7 * random.Float64()},
					Motion: physics.Motion{Velocity: vec{Y: top}.Rotate(2*random.Float64() - 1), Spin: 60 * float64(random.IntN(3)-1)},
				})
				if random.IntN(3) == 0 {
					a.grip(b, vec{X: random.Float64()}, vec{X: 100, Y: 500})
				}
				ticks := 1 + 3*random.IntN(2)
				for step := 0; step < 20 && math.Abs(b.Pose().X) < 1400; step++ {
					ok(t, a.StepCoarse(ticks))
					if p := b.Pose(); !(p.Y < 1) && math.Abs(p.X) < 1400 {
						t.Fatalf("%s, seed %d, shot %d, step %d: the body is at %v", name, seed, shot, step, p)
					}
				}
				b.Remove()
			}
		}
	}
}

func TestNothingLeavesARoomOfThinWalls(t *testing.T) {
	room := []vec{{X: -400, Y: -300}, {X: 400, Y: -300}, {X: 400, Y: 100}, {X: 150, Y: 60}, {X: 100, Y: 500}, {X: 40, Y: 80}, {X: -400, Y: 200}}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 5))
		top := []float64{2400, 20000, 1e6}[seed%3]
		a := open(t, []int{20, 60, 120}[random.IntN(3)], 900, top)
		a.fix(physics.Polyline(append(room, room[0])...), 0, 0)
		inside := physics.Outline(room...)
		var bodies []*physics.Body
		for i, shape := range missiles {
			bodies = append(bodies, a.add(physics.BodyDef{
				Shape: shape, Pose: physics.Pose{X: 50*float64(i) - 250, Y: -150}, Mass: 0.1 + 10*random.Float64(), Friction: 0.5, Bounce: 0.5, Brake: 9, Drag: 0.5, Bullet: i%3 == 0,
			}))
		}
		a.join(bodies[3], bodies[4], physics.JointDef{Kind: physics.Weld})
		grip := a.grip(bodies[seed%10], vec{}, vec{X: 100, Y: 900})
		for step := range 300 {
			b := bodies[step%len(bodies)]
			ok(t, b.Push(vec{X: 10 * top}.Rotate(7*random.Float64()), b.Pose().Pos().Add(vec{X: 1})))
			ok(t, a.StepCoarse(1+step/250*3))
		}
		grip.Release()
		a.run(20)
		probe := open(t, 60, 0, 1)
		probe.fix(inside, 0, 0)
		for i, b := range bodies {
			if probe.Overlapping(physics.Circle(0.01), b.Pose(), physics.AllLayers) == nil || b.Motion().Velocity.Len() > 100 {
				t.Errorf("seed %d: body %d has left or is stuck, at %v, going %v", seed, i, b.Pose(), b.Motion())
			}
		}
	}
}

// Whole numbers put corners exactly in line with sides, which Chipmunk gets wrong.
func TestABodyInLineWithASeamLandsOnIt(t *testing.T) {
	for name, build := range floors {
		a := open(t, 60, 900, 2400)
		build(a)
		for _, shape := range []physics.Shape{physics.Box(4, 4), sharpBox(2, 4), physics.Circle(2)} {
			for x := -3.0; x <= 3; x++ {
				b := a.add(physics.BodyDef{Shape: shape, Pose: physics.Pose{X: x, Y: -100}, Motion: physics.Motion{Velocity: vec{Y: 2000}}, Mass: 1, Upright: true})
				if a.run(1); !b.Asleep() || b.Pose().Pos().Sub(vec{X: x, Y: -2}).Len() > 1.1 {
					t.Errorf("%s: from x = %v it is at %v, going %v", name, x, b.Pose(), b.Motion())
				}
				b.Remove()
			}
		}
	}
}

func TestABodyIsNotCrushedThroughScenery(t *testing.T) {
	for name, build := range floors {
		for _, press := range []physics.Type{physics.Dynamic, physics.Kinematic} {
			a := open(t, 60, 900, 2400)
			build(a)
			victim := a.add(physics.BodyDef{Shape: physics.Box(20, 6), Pose: physics.Pose{Y: -3}, Mass: 0.01, Friction: 1})
			a.add(physics.BodyDef{Type: press, Shape: physics.Box(300, 300), Pose: physics.Pose{Y: -160}, Motion: physics.Motion{Velocity: vec{Y: 30}}, Mass: 1e4, Friction: 1})
			if a.run(3); victim.Pose().Y > -1.9 {
				t.Errorf("%s, type %d: the body was pressed to %v", name, press, victim.Pose())
			}
		}
	}
}

func TestABodySlidesOverSeams(t *testing.T) {
	for name, build := range floors {
		for _, rate := range []int{60, 120} {
			a := open(t, rate, 900, 2400)
			build(a)
			for i, shape := range []physics.Shape{physics.Box(20, 40), sharpBox(20, 40), physics.Circle(20)} {
				for _, speed := range []float64{60, -150, 300, 1400} {
					b := a.add(physics.BodyDef{Shape: shape, Pose: physics.Pose{X: -speed + 5, Y: -30}, Mass: 1, Upright: speed != 300})
					a.run(0.4)
					ok(t, b.Place(b.Pose(), physics.Motion{Velocity: vec{X: speed}}))
					hop := 0.0
					for range 2 * rate {
						a.Step()
						hop = max(hop, -20-b.Pose().Y)
					}
					if v, x := b.Motion().Velocity.X, b.Pose().X; math.Abs(v/speed-1) > 0.01 || math.Abs(x-speed-5) > math.Abs(speed)/50 || hop > 0.2 {
						t.Errorf("%s at %d Hz: shape %d set off at %v, is at %.1f going %.1f, and hopped %.1f", name, rate, i, speed, x, v, hop)
					}
					b.Remove()
				}
			}
		}
	}
}

func TestARealStepStillStopsABody(t *testing.T) {
	a := open(t, 60, 900, 2400)
	floors["tiles"](a)
	a.fix(physics.Box(32, 32), 208, 12) // 4 above the rest
	b := a.add(physics.BodyDef{Shape: physics.Box(20, 40), Pose: physics.Pose{Y: -20}, Motion: physics.Motion{Velocity: vec{X: 200}}, Mass: 1, Upright: true})
	a.run(2)
	about(t, "its x", b.Pose().X, 182, 1)
}

func TestABallBouncesTrueOffASeam(t *testing.T) {
	for name, build := range floors {
		a := open(t, 60, 0, 2400)
		build(a)
		for x := -2.0; x <= 2; x += 0.25 {
			b := a.add(physics.BodyDef{Shape: physics.Circle(4), Pose: physics.Pose{X: x, Y: -50}, Motion: physics.Motion{Velocity: vec{Y: 900}}, Mass: 1, Bounce: 1})
			if a.run(0.3); b.Motion().Velocity.Sub(vec{Y: -900}).Len() > 90 {
				t.Errorf("%s: from x = %v it left at %v", name, x, b.Motion().Velocity)
			}
			b.Remove()
		}
	}
}

func TestABulletHitsWhatMoves(t *testing.T) {
	for _, target := range []physics.BodyDef{
		{Mass: 1}, {Mass: 1, Motion: physics.Motion{Velocity: vec{X: -2500}}}, {Mass: 1, Motion: physics.Motion{Velocity: vec{X: 1500}}},
		{Mass: 1, Bullet: true, Motion: physics.Motion{Velocity: vec{X: -3000}}}, {Type: physics.Kinematic},
	} {
		a := open(t, 60, 0, 3000)
		for i := range 100 {
			target.Shape = physics.Box(36, 36)
			crate := a.add(target)
			shot := a.add(physics.BodyDef{Shape: physics.Circle(2), Mass: 0.1, Bullet: true,
				Pose: physics.Pose{X: -200 - float64(i), Y: float64(i%30 - 15)}, Motion: physics.Motion{Velocity: vec{X: 3000}}})
			hit := false
			for step := 0; step < 30 && !hit; step++ {
				a.Step()
				hit = len(a.Began()) == 1 && a.Began()[0].Impulse > 0 && a.Began()[0].Normal.X < -0.99
			}
			if !hit {
				t.Fatalf("shot %d missed the near side of %+v", i, target)
			}
			crate.Remove()
			shot.Remove()
		}
	}
}

func TestAOneWayPlatformIsSolidOnlyFromAbove(t *testing.T) {
	for _, speed := range []float64{520, 2400} {
		a := open(t, 60, 900, 2400)
		a.fix(physics.Box(2000, 20), 0, 110)
		for x := -320.0; x <= 320; x += 32 {
			a.add(physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(32, 8), Pose: physics.Pose{X: x, Y: 4}, OneWay: vec{Y: -1}})
		}
		hero := a.add(physics.BodyDef{Shape: physics.Box(20, 40), Pose: physics.Pose{X: 12, Y: 80}, Mass: 1, Upright: true})
		jump := func(speed float64) {
			ok(t, hero.Push(vec{Y: -speed}, hero.Pose().Pos()))
			a.run(7)
		}
		jump(400) // its feet do not clear the top
		about(t, "y after a short jump", hero.Pose().Y, 80, 0.5)
		jump(speed)
		about(t, "y after a high jump", hero.Pose().Y, -20, 0.5)
		ok(t, hero.Push(vec{X: 100}, hero.Pose().Pos()))
		a.run(2)
		about(t, "y after a walk", hero.Pose().Y, -20, 0.5)
		about(t, "x after a walk", hero.Pose().X, 212, 3)

		hero.DropThrough()
		if a.run(0.2); len(hero.Contacts()) > 0 {
			t.Errorf("on its way through, it touches %+v", hero.Contacts())
		}
		a.run(1)
		about(t, "y after a drop", hero.Pose().Y, 80, 0.5)
		if hit, _ := a.Ray(vec{Y: 50}, vec{Y: -50}, physics.AllLayers); hit.Body != nil {
			t.Error("a ray hit the platform from below")
		}
	}
}

func TestFrictionHoldsAgainstAWeakPushOrForce(t *testing.T) {
	for _, byForce := range []bool{false, true} {
		for share, want := range map[float64]float64{0.5: 0, 1.5: 0.5 * 450 * 4} {
			a := open(t, 60, 900, 2000)
			a.fix(physics.Box(9000, 100), 0, 50)
			crate := a.add(physics.BodyDef{Shape: physics.Box(60, 20), Pose: physics.Pose{Y: -10}, Mass: 1, Friction: 1})
			for range 120 {
				if byForce {
					ok(t, crate.Force(vec{X: 900 * share}, crate.Pose().Pos()))
				} else {
					ok(t, crate.Push(vec{X: 900 * share / 60}, crate.Pose().Pos()))
				}
				a.Step()
			}
			about(t, "the crate's x", crate.Pose().X, want, 0.2+want/50)
		}
	}
}
