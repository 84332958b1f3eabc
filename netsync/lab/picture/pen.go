package picture

import (
	"image/color"

	"github.com/boxfall/boxfall/physics"
)

// A Pen draws on a picture in the units of a game's world, as a camera sees it.
type Pen struct {
	*Picture
	Camera
}

// Line draws a stroke with round ends. It stays visible however far the camera zooms out.
func (p Pen) Line(a, b physics.Vec, width float64, ink color.NRGBA) {
	p.Add(Line(p.ToScreen(a), p.ToScreen(b), max(width*p.Zoom, 1), ink))
}

// Disc draws a solid circle.
func (p Pen) Disc(centre physics.Vec, radius float64, ink color.NRGBA) {
	p.Add(Disc(p.ToScreen(centre), radius*p.Zoom, ink))
}

// Text writes a line in bold, centred on a place.
func (p Pen) Text(centre physics.Vec, size float64, ink color.NRGBA, text string) {
	p.Write(Label{Text: text, At: p.ToScreen(centre), Size: size * p.Zoom, Align: Center, Bold: true, Color: ink})
}

// Shape draws a body's shape. A circle has a spoke, so that it can be seen to turn.
func (p Pen) Shape(shape physics.Shape, pose physics.Pose, ink color.NRGBA) {
	parts := shape.Parts()
	for _, part := range parts {
		p.Polygons = append(p.Polygons, Polygon{Points: p.Points(pose, part), Color: ink})
	}
	if len(parts) == 0 {
		p.Disc(pose.Pos(), shape.Radius(), ink)
		p.Line(pose.Pos(), pose.ToWorld(physics.Vec{X: shape.Radius() - 1}), 2, Shade(ink))
	}
	p.Edge(shape, pose, max(2*p.Zoom, 1), Shade(ink))
}

// Edge draws the outline of a body's shape. Its width is in screen units.
func (p Pen) Edge(shape physics.Shape, pose physics.Pose, width float64, ink color.NRGBA) {
	parts := shape.Parts()
	for _, part := range parts {
		p.Loop(p.Points(pose, part), width, ink)
	}
	if len(parts) == 0 {
		p.Add(Disc(p.ToScreen(pose.Pos()), shape.Radius()*p.Zoom, ink).Outline(width, ink))
	}
}

// Points returns where places that are fixed to a pose are drawn.
func (c Camera) Points(pose physics.Pose, local []physics.Vec) []Point {
	points := make([]Point, len(local))
	for i, v := range local {
		points[i] = c.ToScreen(pose.ToWorld(v))
	}
	return points
}
