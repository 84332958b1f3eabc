package chipmunk

import (
	"math"

	"github.com/jakecoffman/cp/v2"
)

// Distance returns how far a point is outside a shape, and the way out of it.
func (s *Space) Distance(shape *cp.Shape, p cp.Vector) (float64, cp.Vector) {
	shape.Class.PointQuery(p, &s.nearest)
	return s.nearest.Distance, s.nearest.Gradient
}

// Gap returns the distance between two shapes, which is negative if they overlap,
// the direction from a to b in which it is measured, and the point of a from which.
func (s *Space) Gap(a, b *cp.Shape) (gap float64, normal, onA cp.Vector) {
	if circle, ok := a.Class.(*cp.Circle); ok {
		distance, out := s.Distance(b, circle.TransformC())
		return distance - circle.Radius(), out.Neg(), circle.TransformC().Sub(out.Mult(circle.Radius()))
	}
	if circle, ok := b.Class.(*cp.Circle); ok {
		distance, out := s.Distance(a, circle.TransformC())
		return distance - circle.Radius(), out, circle.TransformC().Sub(out.Mult(distance))
	}
	var search cp.SupportContext
	var radiusA, radiusB float64
	*searchA.of(&search), *searchB.of(&search) = a, b
	*supportA.of(&search), radiusA = support(a)
	*supportB.of(&search), radiusB = support(b)
	closest := cp.GJK(search, new(uint32))
	gap, normal, onA = *closestDistance.of(&closest), *closestNormal.of(&closest), *closestOnA.of(&closest)
	if apart := closestOnB.of(&closest).Sub(onA); askew(apart, normal) {
		gap, normal = apart.Length(), apart.Normalize()
	}
	return gap - radiusA - radiusB, normal, onA.Add(normal.Mult(radiusA))
}

func support(shape *cp.Shape) (find cp.SupportPointFunc, radius float64) {
	switch class := shape.Class.(type) {
	case *cp.Segment:
		return cp.SegmentSupportPoint, class.Radius()
	case *cp.PolyShape:
		return cp.PolySupportPoint, class.Radius()
	}
	panic("chipmunk: a shape of unknown class")
}

// askew reports whether two points that should face each other do not.
func askew(apart, normal cp.Vector) bool { return math.Abs(apart.Cross(normal)) > 1e-3 }

// mend mends two faults in cp's contacts, and reports whether the shapes do touch.
// It takes a corner that is exactly in line with a side to be on that side, however
// far beyond its end. And against a circle it puts a rounded polygon's point on the
// inner side of the rounding, so that a ball sinks in.
func (s *Space) mend(a, b *cp.Shape, set *cp.ContactPointSet) bool {
	gap, normal, onA := s.Gap(a, b)
	set.Normal = normal
	for i := range set.Count {
		p := &set.Points[i]
		p.PointA, p.PointB, p.Distance = onA, onA.Add(normal.Mult(gap)), gap
	}
	return gap <= 0
}

func suspect(a, b *cp.Shape, apart, normal cp.Vector) bool {
	_, roundA := a.Class.(*cp.Circle)
	_, roundB := b.Class.(*cp.Circle)
	return roundA != roundB || askew(apart, normal)
}

// mendArbiter is mend for a contact that a step has found.
func (s *Space) mendArbiter(arb *cp.Arbiter) bool {
	a, b := arb.Shapes()
	p := &(*arbiterPoints.of(arb))[0]
	apart := Position(b.Body()).Add(*pointOnB.of(p)).Sub(Position(a.Body()).Add(*pointOnA.of(p)))
	if !suspect(a, b, apart, *arbiterNormal.of(arb)) {
		return true
	}
	set := arb.ContactPointSet()
	touching := s.mend(a, b, &set)
	arb.SetContactPointSet(&set)
	return touching
}

// Collide returns the contact of two shapes as a step would find it, if they touch.
func (s *Space) Collide(a, b *cp.Shape) (cp.ContactPointSet, bool) {
	set := cp.ShapesCollide(a, b)
	apart := set.Points[0].PointB.Sub(set.Points[0].PointA)
	touching := set.Count > 0 && (!suspect(a, b, apart, set.Normal) || s.mend(a, b, &set))
	return set, touching
}
