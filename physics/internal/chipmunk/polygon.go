package chipmunk

import (
	"math"

	"github.com/jakecoffman/cp/v2"
)

// cp finds every contact by a general search for the closest points of two shapes. Nearly all
// those of a pile are small polygons that meet along a side, which separating axes find several
// times faster. A test holds this short cut to cp's answers.

// maxCorners bounds the product of two polygons' corners, beyond which the search is quicker.
const maxCorners = 64

// A polygon is one of cp's, where it is now. Side i ends at corner i.
type polygon struct {
	sides    []cp.SplittingPlane
	rounding float64
	id       cp.HashValue
}

func polygonOf(shape *cp.Shape) polygon {
	poly, ok := shape.Class.(*cp.PolyShape)
	if !ok {
		return polygon{}
	}
	return polygon{(*polySides.of(poly))[:poly.Count()], poly.Radius(), shape.HashId()}
}

func (p *polygon) corner(i int) cp.Vector { return *sideEnd.of(&p.sides[i]) }
func (p *polygon) normal(i int) cp.Vector { return *sideNormal.of(&p.sides[i]) }

func (p *polygon) before(i int) int {
	if i == 0 {
		return len(p.sides) - 1
	}
	return i - 1
}

// Follow brings a shape up to its body's pose.
func Follow(shape *cp.Shape) {
	p, pose := polygonOf(shape), *bodyTransform.of(shape.Body())
	if p.sides == nil {
		shape.CacheBB()
		return
	}
	own := p.sides[len(p.sides) : 2*len(p.sides)] // in the body's frame
	low, high := cp.Vector{X: math.MaxFloat64, Y: math.MaxFloat64}, cp.Vector{X: -math.MaxFloat64, Y: -math.MaxFloat64}
	for i := range p.sides {
		at := pose.Point(*sideEnd.of(&own[i]))
		*sideEnd.of(&p.sides[i]), *sideNormal.of(&p.sides[i]) = at, pose.Vect(*sideNormal.of(&own[i]))
		low = cp.Vector{X: lesser(low.X, at.X), Y: lesser(low.Y, at.Y)}
		high = cp.Vector{X: greater(high.X, at.X), Y: greater(high.Y, at.Y)}
	}
	shape.SetBB(cp.BB{L: low.X - p.rounding, B: low.Y - p.rounding, R: high.X + p.rounding, T: high.Y + p.rounding})
}

// A gap is how far one polygon's nearest corner is beyond a side of another.
type gap struct {
	width        float64
	side, corner int
	exact        bool // the corner faces the side, so this is the polygons' distance
}

// widestGap returns the widest, or any that is out of reach.
func (p *polygon) widestGap(other *polygon, reach float64) gap {
	widest := gap{width: -math.MaxFloat64}
	for i := range p.sides {
		out := p.normal(i)
		level, g := p.corner(i).Dot(out), gap{width: math.MaxFloat64, side: i}
		for j := 0; j < len(other.sides) && g.width > widest.width; j++ {
			if height := other.corner(j).Dot(out) - level; height < g.width {
				g.width, g.corner = height, j
			}
		}
		if g.width > reach {
			return g
		}
		if g.width > widest.width {
			widest = g
		}
	}
	from, to, at := p.corner(p.before(widest.side)), p.corner(widest.side), other.corner(widest.corner)
	widest.exact = widest.width > 0 && at.Sub(from).Dot(to.Sub(from)) >= 0 && at.Sub(to).Dot(to.Sub(from)) <= 0
	return widest
}

// touchSides fills in the contact of two shapes, if any. It reports false if it cannot tell.
func touchSides(shapeA, shapeB *cp.Shape, found *cp.CollisionInfo) bool {
	a, b := polygonOf(shapeA), polygonOf(shapeB)
	if corners := len(a.sides) * len(b.sides); corners == 0 || corners > maxCorners {
		return false
	}
	reach := a.rounding + b.rounding
	g := a.widestGap(&b, reach)
	base, other, swapped := &a, &b, false
	if g.width <= reach && !g.exact {
		if h := b.widestGap(&a, reach); h.width > g.width || h.exact {
			g, base, other, swapped = h, &b, &a, true
		}
	}
	// Where the gap is not exact, only two rounded corners can touch.
	return g.width > reach || (g.exact || g.width <= 0) && base.clip(other, g, swapped, found)
}

// clip finds the ends of the stretch over which a side faces the nearest side of the other
// polygon. Each that is within reach is a point of the contact, named as cp would name it.
func (p *polygon) clip(other *polygon, g gap, swapped bool, found *cp.CollisionInfo) bool {
	out, theirs := p.normal(g.side), g.corner
	if next := (g.corner + 1) % len(other.sides); other.normal(next).Dot(out) <= other.normal(theirs).Dot(out) {
		theirs = next
	}
	ours, ends := [2]int{p.before(g.side), g.side}, [2]int{theirs, other.before(theirs)} // they run opposite ways
	start := other.corner(ends[0])
	along := other.corner(ends[1]).Sub(start)
	length := out.Cross(along)
	if !(length > 0) {
		return false
	}
	order := [2]int{0, 1}
	if *foundNormal.of(found) = out; swapped {
		*foundNormal.of(found), order = out.Neg(), [2]int{1, 0}
	}
	for _, i := range order {
		corner := p.corner(ours[i])
		at := start.Add(along.Mult(lesser(greater(out.Cross(corner.Sub(start))/length, 0), 1)))
		height := at.Sub(corner).Dot(out)
		if height > p.rounding+other.rounding {
			continue
		}
		onA, onB := at.Add(out.Mult(p.rounding-height)), at.Sub(out.Mult(other.rounding))
		if swapped {
			onA, onB = onB, onA
		}
		found.PushContact(onA, onB, cp.HashPair(cp.HashPair(p.id, cp.HashValue(ours[i])), cp.HashPair(other.id, cp.HashValue(ends[i]))))
	}
	return true
}

// lesser and greater are min and max without their care for NaN, which makes them calls in wasm.
func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}
