package physics

import (
	"errors"
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A Shape is the outline of a body. Make one with Box, Circle, Ellipse, Polygon,
// Outline or Polyline. The body turns about the shape's origin.
type Shape struct {
	parts  [][]Vec // each stands for its convex hull, or a line of two; none for a circle
	radius float64 // of a circle, or of the rounding around the corners
	err    error   // why it could not be made
}

// bevel rounds the corners of boxes, so that they slide over one another.
const bevel = 1

// Box returns a rectangle around the body's position. Its sides must be
// longer than 2.
func Box(width, height float64) Shape {
	x, y := max(width/2-bevel, 0), max(height/2-bevel, 0)
	return Shape{parts: [][]Vec{{{x, -y}, {x, y}, {-x, y}, {-x, -y}}}, radius: bevel}
}

// Circle returns a circle around the body's position.
func Circle(radius float64) Shape { return Shape{radius: radius} }

// Ellipse returns an ellipse around the body's position: a circle if it is one,
// and otherwise a polygon of 24 corners.
func Ellipse(width, height float64) Shape {
	if width == height || width <= 0 || height <= 0 {
		return Circle(min(width, height) / 2)
	}
	corners := make([]Vec, 24)
	for i := range corners {
		sin, cos := sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = Vec{cos * width / 2, sin * height / 2}
	}
	return Polygon(corners...)
}

// Polygon returns the convex hull of the corners, which are relative to the
// body's position.
func Polygon(corners ...Vec) Shape { return Shape{parts: [][]Vec{slices.Clone(corners)}} }

// Polyline returns an open line through the points, 2 thick. It has no inside, so
// it cannot be the shape of a dynamic body.
func Polyline(points ...Vec) Shape {
	s := Shape{radius: bevel}
	for i := 1; i < len(points); i++ {
		if a, b := points[i-1], points[i]; !(b.Sub(a).Len() < minLine) {
			s.parts = append(s.parts, []Vec{a, b})
		}
	}
	if len(s.parts) == 0 {
		return Shape{err: errors.New("physics: a polyline needs two different points")}
	}
	return s
}

// minLine is the length of the shortest piece of a polyline.
const minLine = 1e-3

func (s Shape) hasLine() bool {
	return slices.ContainsFunc(s.parts, func(part []Vec) bool { return len(part) == 2 })
}

// Radius returns the radius of a circle, or how far any other shape reaches
// beyond its Parts.
func (s Shape) Radius() float64 { return s.radius }

// Check returns the error for which [Space.Add] would refuse the shape, or nil.
func (s Shape) Check() error {
	_, err := s.hulls()
	return err
}

// Parts returns the convex polygons that make the shape: none for a circle, or
// for a shape that fails Check. A box's is 1 inside its sides, before rounding.
// A polyline's have two corners each.
func (s Shape) Parts() [][]Vec {
	hulls, _ := s.hulls()
	var parts [][]Vec
	for _, hull := range hulls {
		part := make([]Vec, len(hull))
		for i, corner := range hull {
			part[i] = Vec(corner)
		}
		parts = append(parts, part)
	}
	return parts
}

// Area returns the shape's area, or 0 if it is a polyline or fails Check.
func (s Shape) Area() float64 { return s.measure().area }

// Centroid returns the point on which the shape would balance. A free body moves
// naturally only if that is its origin.
func (s Shape) Centroid() Vec { return s.measure().centroid }

var errShape = errors.New("physics: a shape needs a finite size and an area")

// minSize is the least mass and area of a body. Chipmunk divides by both.
const minSize = 1e-6

func (s Shape) hulls() ([][]cp.Vector, error) {
	switch {
	case s.err != nil:
		return nil, s.err
	case !sane(s.radius) || s.radius < 0 || len(s.parts) == 0 && s.radius*s.radius < minSize:
		return nil, errShape
	}
	hulls := make([][]cp.Vector, len(s.parts))
	for i, part := range s.parts {
		line := len(part) == 2 && s.radius == bevel && part[1].Sub(part[0]).Len() >= minLine
		if len(part) < 3 && !line {
			return nil, errShape
		}
		hull := make([]cp.Vector, len(part))
		for j, c := range part {
			if !sane(c.X, c.Y) {
				return nil, errShape
			}
			hull[j] = cp.Vector(c)
		}
		if line {
			hulls[i] = hull
			continue
		}
		n := cp.ConvexHull(len(hull), hull, nil, 0)
		if n < 3 || cp.AreaForPoly(n, hull, 0) < minSize {
			return nil, errShape
		}
		hulls[i] = hull[:n]
	}
	return hulls, nil
}

type measures struct {
	area     float64
	centroid Vec
	moment   float64 // of inertia about the origin, for a mass of 1
	outer    float64 // the furthest that a turn of one radian moves its outline
	inner    float64 // half the thickness of its thinnest part
}

func (s Shape) measure() measures {
	hulls, err := s.hulls()
	switch {
	case err != nil || s.hasLine():
		return measures{}
	case len(hulls) == 0:
		return measures{area: cp.AreaForCircle(0, s.radius), moment: cp.MomentForCircle(1, 0, s.radius, cp.Vector{}), inner: s.radius}
	}
	var m measures
	for _, hull := range hulls {
		m.area += cp.AreaForPoly(len(hull), hull, s.radius)
	}
	for _, hull := range hulls {
		share := cp.AreaForPoly(len(hull), hull, s.radius) / m.area
		m.centroid = m.centroid.Add(Vec(cp.CentroidForPoly(len(hull), hull)).Scale(share))
		m.moment += share * cp.MomentForPoly(1, len(hull), hull, cp.Vector{}, s.radius)
	}
	thinnest, thickest := math.Inf(1), 0.0
	for _, hull := range hulls {
		half := thickness(hull)/2 + s.radius
		thinnest, thickest = min(thinnest, half), max(thickest, half)
		for _, corner := range hull {
			m.outer = max(m.outer, corner.Length())
		}
	}
	m.inner = max(thinnest, thickest/8) // a sliver is held by the parts beside it
	return m
}

// thickness returns the width of the narrowest slot that a hull fits through.
func thickness(hull []cp.Vector) float64 {
	least, far := math.Inf(1), 1
	for i, corner := range hull {
		edge := hull[(i+1)%len(hull)].Sub(corner).Normalize()
		height := func(j int) float64 { return math.Abs(edge.Cross(hull[j%len(hull)].Sub(corner))) }
		for far = max(far, i+2); height(far+1) > height(far); {
			far++
		}
		least = min(least, height(far))
	}
	return least
}

// build returns Chipmunk's shapes, which are all convex.
func (s Shape) build(body *cp.Body) ([]*cp.Shape, error) {
	hulls, err := s.hulls()
	switch {
	case err != nil:
		return nil, err
	case len(hulls) == 0:
		return []*cp.Shape{cp.NewCircle(body, s.radius, cp.Vector{})}, nil
	}
	shapes := make([]*cp.Shape, len(hulls))
	for i, hull := range hulls {
		if len(hull) == 2 {
			shapes[i] = cp.NewSegment(body, hull[0], hull[1], s.radius)
		} else {
			shapes[i] = cp.NewPolyShapeRaw(body, len(hull), hull, s.radius)
		}
	}
	return shapes, nil
}
