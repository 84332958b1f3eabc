package rules

import (
	"math"

	"github.com/boxfall/boxfall/physics"
)

// A Form is one of the three sorts of shape.
type Form uint8

// The forms.
const (
	FormRectangle Form = iota
	FormCircle
	FormPolygon
)

// A Shape is the outline of a body, relative to its pose. The physics, picking,
// overlap and drawing all go by it. Make one with Rectangle, Circle or Polygon.
type Shape struct {
	Form Form
	// Size is that of the least rectangle that is centred on the pose and holds
	// the shape, and Radius that of the least such circle.
	Size   Vec
	Radius float64
	// Outline is the corners in order, and Parts are convex polygons that make
	// it up. A circle has one corner, at its centre.
	Outline []Vec
	Parts   [][]Vec

	rounding float64 // how far the shape extends beyond Outline
	collider physics.Shape
}

// Rectangle returns a rectangle centred on the pose.
func Rectangle(width, height float64) Shape {
	x, y := width/2, height/2
	corners := []Vec{{X: x, Y: y}, {X: -x, Y: y}, {X: -x, Y: -y}, {X: x, Y: -y}}
	s := Shape{
		Form: FormRectangle, Size: Vec{X: width, Y: height}, Radius: corners[0].Len(),
		Outline: corners, Parts: [][]Vec{corners}, collider: physics.Box(width, height),
	}
	if thinnest := min(width, height); thinnest > 0 && thinnest <= 4 { // too thin for a box's bevel
		s.collider = physics.Polygon(corners...)
	}
	return s
}

// Circle returns a circle centred on the pose.
func Circle(diameter float64) Shape {
	r, centre := diameter/2, []Vec{{}}
	return Shape{
		Form: FormCircle, Size: Vec{X: diameter, Y: diameter}, Radius: r,
		Outline: centre, Parts: [][]Vec{centre}, rounding: r, collider: physics.Circle(r),
	}
}

// Polygon returns a polygon, which may be concave. One that the physics refuses
// has no Parts.
func Polygon(corners ...Vec) Shape {
	s := Shape{Form: FormPolygon, Outline: corners, collider: physics.Outline(corners...)}
	s.Parts = s.collider.Parts()
	for _, c := range corners {
		s.Size = Vec{X: max(s.Size.X, 2*math.Abs(c.X)), Y: max(s.Size.Y, 2*math.Abs(c.Y))}
		s.Radius = max(s.Radius, c.Len())
	}
	return s
}

// Area returns the shape's area.
func (s *Shape) Area() float64 {
	if s.Form == FormRectangle {
		return s.Size.X * s.Size.Y
	}
	return s.collider.Area()
}

// Distance returns how far a point is from the body's outline, and a negative
// number inside it.
func (b *Body) Distance(p Vec) float64 {
	p = b.Pose.ToLocal(p)
	least, sign := math.Inf(1), 1.0
	for i, from := range b.Outline {
		edge, off := b.Outline[(i+1)%len(b.Outline)].Sub(from), p.Sub(from)
		if (off.Y < 0) != (off.Y < edge.Y) && off.X < edge.X*off.Y/edge.Y {
			sign = -sign // a ray from inside crosses an odd number of edges
		}
		if along := off.Dot(edge); along > 0 {
			off = off.Sub(edge.Scale(min(along/edge.Dot(edge), 1)))
		}
		least = min(least, off.Dot(off))
	}
	return sign*math.Sqrt(least) - b.rounding
}

// Bounds returns the least upright rectangle that holds the body.
func (b *Body) Bounds() Rect { return b.bounds(b.Outline) }

func (b *Body) bounds(corners []Vec) Rect {
	x, y := Vec{X: 1}.Rotate(-b.Pose.Angle), Vec{Y: 1}.Rotate(-b.Pose.Angle)
	low, high := Vec{X: math.Inf(1), Y: math.Inf(1)}, Vec{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, c := range corners {
		low = Vec{X: min(low.X, c.Dot(x)), Y: min(low.Y, c.Dot(y))}
		high = Vec{X: max(high.X, c.Dot(x)), Y: max(high.Y, c.Dot(y))}
	}
	return Rect{Min: b.Pose.Pos().Add(low), Max: b.Pose.Pos().Add(high)}.Grow(b.rounding)
}
