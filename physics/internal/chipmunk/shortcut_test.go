package chipmunk

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/jakecoffman/cp/v2"
)

func randomPolygon(random *rand.Rand, at cp.Vector, id cp.HashValue) *cp.Shape {
	body := cp.NewBody(1, 170)
	shape := cp.NewBox(body, 2+60*random.Float64(), 2+60*random.Float64(), 1)
	if random.IntN(2) == 0 {
		corners := make([]cp.Vector, 3+random.IntN(6))
		for i := range corners {
			corners[i] = cp.ForAngle(2 * math.Pi * (float64(i) + 0.8*random.Float64()) / float64(len(corners))).Mult(25)
		}
		shape = cp.NewPolyShapeRaw(body, len(corners), corners, float64(random.IntN(2)))
	}
	shape.SetHashId(id)
	SetPose(body, at, 7*random.Float64())
	return shape
}

func TestTheShortCutForPolygonsFindsWhatChipmunkDoes(t *testing.T) {
	const seed, pairs = 1, 20000
	random, touching := rand.New(rand.NewPCG(seed, 0)), 0
	for i := range pairs {
		a, b := randomPolygon(random, cp.Vector{}, 1), randomPolygon(random, cp.ForAngle(float64(i)).Mult(25+30*random.Float64()), 2)
		for _, shape := range []*cp.Shape{a, b} {
			if Follow(shape); shape.BB() != shape.CacheBB() {
				t.Fatalf("seed %d, pair %d: the box is not %v", seed, i, shape.BB())
			}
		}
		var got cp.CollisionInfo
		if *foundPoints.of(&got) = make([]cp.Contact, 2); !touchSides(a, b, &got) {
			continue
		}
		want := cp.Collide(a, b, 0, make([]cp.Contact, 2))
		count := *foundCount.of(&want)
		same := *foundCount.of(&got) == count && (count == 0 || foundNormal.of(&got).Near(*foundNormal.of(&want), 1e-9))
		for j := range count {
			p, q := &(*foundPoints.of(&got))[j], &(*foundPoints.of(&want))[j]
			same = same && *pointFeature.of(p) == *pointFeature.of(q) && pointOnA.of(p).Near(*pointOnA.of(q), 1e-6) && pointOnB.of(p).Near(*pointOnB.of(q), 1e-6)
		}
		if touching += min(count, 1); !same {
			t.Fatalf("seed %d, pair %d: found %+v, and cp %+v", seed, i, got, want)
		}
	}
	if touching < pairs/4 {
		t.Errorf("seed %d: the short cut found only %d contacts", seed, touching)
	}
}

func TestThePassesGiveWhatChipmunksDo(t *testing.T) {
	const seed = 1
	heap := func(ours bool) (bodies []*cp.Body) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, err := NewSpace(func(*cp.Arbiter) bool { return true }, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 36 {
			shape := randomPolygon(random, cp.Vector{X: float64(i % 6 * 35), Y: float64(i / 6 * 35)}, 0)
			shape.SetFriction(random.Float64())
			shape.SetElasticity(random.Float64())
			SetMotion(shape.Body(), cp.ForAngle(float64(i)), 0.1*random.Float64())
			bodies = append(bodies, s.AddBody(shape.Body()))
			s.AddShape(shape)
		}
		for range 3 {
			if ours {
				s.Step(0.9)
				s.Solve(8, func() {})
			} else {
				s.Iterations = 8
				s.Step(0.9)
			}
		}
		if contacts := len(*spaceArbiters.of(s.Space)); contacts < 20 {
			t.Fatalf("seed %d: there are only %d contacts", seed, contacts)
		}
		return bodies
	}
	want := heap(false)
	for i, b := range heap(true) {
		if !b.Position().Near(want[i].Position(), 1e-6) || !b.Velocity().Near(want[i].Velocity(), 1e-6) || math.Abs(b.AngularVelocity()-want[i].AngularVelocity()) > 1e-6 {
			t.Errorf("seed %d: body %d is at %v, going %v, and cp has %v, going %v", seed, i, b.Position(), b.Velocity(), want[i].Position(), want[i].Velocity())
		}
	}
}
