package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/physics"
)

func corners(xy ...float64) (vs []physics.Vec) {
	for p := range slices.Chunk(xy, 2) {
		vs = append(vs, physics.Vec{X: p[0], Y: p[1]})
	}
	return vs
}

var ell = corners(-20, -20, 0, -20, 0, 0, 20, 0, 20, 20, -20, 20)

func TestAnOutlinesPartsCoverItExactly(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		star := make([]physics.Vec, 4+random.IntN(20))
		for i := range star {
			p := physics.Vec{X: 30 + 70*random.Float64()}.Rotate(2 * math.Pi * float64(i) / float64(len(star)))
			star[i] = physics.Vec{X: math.Round(p.X / 3), Y: math.Round(p.Y / 3)} // so that corners line up
		}
		area := 0.0
		for i, a := range star {
			b := star[(i+1)%len(star)]
			area += (a.X*b.Y - a.Y*b.X) / 2
		}
		if seed%2 == 0 {
			slices.Reverse(star)
		}
		about(t, fmt.Sprintf("seed %d: the area", seed), physics.Outline(star...).Area(), area, 1e-6)
	}
}

func TestOutlinesAsPeopleDrawThem(t *testing.T) {
	closed := physics.Outline(corners(-20, -20, 0, -20, 0, -20, 0, 0, 10, 0, 20, 0, 20, 20, -20, 20, -20, -20)...)
	if closed.Area() != 1200 || len(closed.Parts()) != 2 {
		t.Errorf("an L with repeated corners has an area of %v, in parts %v", closed.Area(), closed.Parts())
	}
	about(t, "the centroid's x", closed.Centroid().X, -10.0/3, 1e-9)
	comb := physics.Outline(corners(0, 0, 1, 0, 1, 2, 2, 2, 2, 0, 3, 0, 3, 2, 4, 2, 4, 0, 5, 0, 5, 3, 0, 3)...)
	about(t, "a comb's area", comb.Area(), 11, 1e-9)
	about(t, "an ellipse's area", physics.Ellipse(40, 20).Area(), 200*math.Pi, 8)

	for want, shape := range map[string]physics.Shape{
		"crosses":      physics.Outline(corners(0, 0, 10, 10, 10, 0, 0, 10)...),
		"an area":      physics.Outline(corners(0, 0, 5, 5, 10, 10)...),
		"finite size":  physics.Outline(corners(0, 0, 5, 0, 0, 5, 0, 0, 5, 0, 0, math.NaN())...),
		"needs":        physics.Outline(corners(0, 0, 5, 0, 0, 0, 0, 5)...), // two lines
		"limit is 256": physics.Outline(make([]physics.Vec, 257)...),
	} {
		if _, err := newArena(t).Add(physics.BodyDef{Shape: shape, Mass: 1}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestACupHoldsABox(t *testing.T) {
	a := newArena(t)
	cup := physics.Outline(corners(-40, -30, -30, -30, -30, 20, 30, 20, 30, -30, 40, -30, 40, 30, -40, 30)...)
	a.add(physics.BodyDef{Shape: cup, Pose: physics.Pose{X: 300, Y: floor - 30}, Density: 1e-3, Friction: 1})
	b := a.add(boxAt(300, 550))
	a.run(3)
	about(t, "the box's y", b.Pose().Y, floor-10-side/2, 1)
}
