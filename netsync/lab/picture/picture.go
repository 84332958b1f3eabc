// Package picture says what is on a screen, as plain data. It needs no display.
//
// A [Picture] is three lists: polygons, shapes and labels, already in screen
// units and in painting order. A window paints one with the GPU and a
// recorder can with a software rasteriser, so a GIF looks like the game, and
// everything about the look can be tested with no display.
//
// There is only one kind of [Shape], a rounded rectangle, because a disc, a
// ring and a line are all special cases of it. That keeps each painter to a
// page, and lets the window draw a whole frame in one batch.
package picture

import (
	"image/color"
	"math"
)

// A Picture is painted over [Background]: polygons, then shapes, then labels.
// The zero value is empty and ready to use.
type Picture struct {
	Polygons []Polygon
	Shapes   []Shape
	Labels   []Label
}

// Pen returns the means to draw on the picture in a camera's units.
func (p *Picture) Pen(c Camera) Pen { return Pen{p, c} }

// Reset empties the picture and keeps its memory for the next frame.
func (p *Picture) Reset() {
	p.Polygons, p.Shapes, p.Labels = p.Polygons[:0], p.Shapes[:0], p.Labels[:0]
}

// Add appends shapes.
func (p *Picture) Add(shapes ...Shape) { p.Shapes = append(p.Shapes, shapes...) }

// Write appends a label.
func (p *Picture) Write(l Label) { p.Labels = append(p.Labels, l) }

// Fill appends an upright rectangle, as a polygon on whole screen units.
func (p *Picture) Fill(r Rect, c color.NRGBA) {
	x0, y0, x1, y1 := math.Round(r.X), math.Round(r.Y), math.Round(r.X+r.W), math.Round(r.Y+r.H)
	if x1 > x0 && y1 > y0 {
		p.Polygons = append(p.Polygons, Polygon{Points: []Point{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}, Color: c})
	}
}

// Loop appends a line through the points, and back to the first.
func (p *Picture) Loop(points []Point, width float64, c color.NRGBA) {
	for i, from := range points {
		p.Add(Line(from, points[(i+1)%len(points)], width, c))
	}
}

// A Polygon is opaque.
type Polygon struct {
	Points []Point
	// Parts are convex polygons that make it up, for a painter that needs them.
	// If there are none, it is convex itself.
	Parts [][]Point
	Color color.NRGBA
}

// A Shape is a rounded rectangle, turned about its centre.
type Shape struct {
	Center Point
	W, H   float64
	Angle  float64 // radians, clockwise
	Radius float64 // of the corners; at most half the shorter side
	Color  color.NRGBA

	// Border is the width of a band just inside the outline. A hollow shape is
	// that band alone, in Color. A solid one has it in Shade(Color).
	Border float64
	Hollow bool
}

// Panel returns a solid, upright shape that fills r.
func Panel(r Rect, radius float64, c color.NRGBA) Shape {
	return Shape{Center: r.Center(), W: r.W, H: r.H, Radius: min(radius, r.W/2, r.H/2), Color: c}
}

// Disc returns a solid circle.
func Disc(center Point, radius float64, c color.NRGBA) Shape {
	return Shape{Center: center, W: 2 * radius, H: 2 * radius, Radius: radius, Color: c}
}

// Line returns a stroke from a to b with round ends.
func Line(a, b Point, width float64, c color.NRGBA) Shape {
	dx, dy := b.X-a.X, b.Y-a.Y
	return Shape{
		Center: Point{a.X + dx/2, a.Y + dy/2},
		W:      math.Hypot(dx, dy) + width, H: width,
		Angle: math.Atan2(dy, dx), Radius: width / 2, Color: c,
	}
}

// Outline returns the hollow form of s.
func (s Shape) Outline(width float64, c color.NRGBA) Shape {
	s.Hollow, s.Border, s.Color = true, width, c
	return s
}

// Grow returns s with its outline moved out by d all round.
func (s Shape) Grow(d float64) Shape {
	s.W, s.H, s.Radius = max(s.W+2*d, 0), max(s.H+2*d, 0), max(s.Radius+d, 0)
	return s
}
