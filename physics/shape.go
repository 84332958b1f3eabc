package physics

import (
	"errors"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A Shape is the outline of a body. Make one with Box, Circle or Polygon.
type Shape struct {
	corners []Vec
	radius  float64 // of a circle, or of the rounding around the corners
}

// bevel rounds the corners of boxes, so that they slide over the seam between
// two others and do not catch on it.
const bevel = 1

// Box returns a rectangle around the body's position. Its sides must be
// longer than 2.
func Box(width, height float64) Shape {
	x, y := max(width/2-bevel, 0), max(height/2-bevel, 0)
	return Shape{corners: []Vec{{x, -y}, {x, y}, {-x, y}, {-x, -y}}, radius: bevel}
}

// Circle returns a circle around the body's position.
func Circle(radius float64) Shape { return Shape{radius: radius} }

// Polygon returns the convex hull of the corners, which are relative to the
// body's position.
func Polygon(corners ...Vec) Shape { return Shape{corners: slices.Clone(corners)} }

var errShape = errors.New("physics: a shape needs a finite size and an area")

// build returns Chipmunk's shape, and its moment of inertia for a mass of 1.
func (s Shape) build(body *cp.Body) (*cp.Shape, float64, error) {
	if !sane(s.radius) {
		return nil, 0, errShape
	}
	if len(s.corners) == 0 {
		if s.radius*s.radius < minSize || s.radius < 0 {
			return nil, 0, errShape
		}
		return cp.NewCircle(body, s.radius, cp.Vector{}), cp.MomentForCircle(1, 0, s.radius, cp.Vector{}), nil
	}
	hull := make([]cp.Vector, len(s.corners))
	for i, c := range s.corners {
		if !sane(c.X, c.Y) {
			return nil, 0, errShape
		}
		hull[i] = cp.Vector(c)
	}
	n := cp.ConvexHull(len(hull), hull, nil, 0)
	if n < 3 || cp.AreaForPoly(n, hull, 0) < minSize {
		return nil, 0, errShape
	}
	return cp.NewPolyShapeRaw(body, n, hull, s.radius), cp.MomentForPoly(1, n, hull, cp.Vector{}, s.radius), nil
}

// minSize is the least mass and area of a body. Chipmunk divides by both.
const minSize = 1e-6
