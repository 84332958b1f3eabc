package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// reaches reports whether any of a body may be in an area of the world.
func reaches(b *rules.Body, area rules.Rect) bool {
	const margin = 8 // for outlines
	return area.Grow(b.Radius + margin).Contains(b.Pose.Pos())
}

// opacity fades a box as it nears its expiry. It never reaches 0, since the
// box is solid until it goes.
func opacity(b *rules.Body) float64 {
	const fadeTicks, faintest = 0.75 * rules.TickRate, 0.1
	if b.Expires == 0 {
		return 1
	}
	return faintest + (1-faintest)*unit((float64(b.Expires)-b.At)/fadeTicks)
}

// shape returns a rectangular or round body's Shape, with no colour.
func (c Camera) shape(b *rules.Body) Shape {
	s := Shape{Center: c.ToScreen(b.Pose.Pos()), W: b.Size.X * c.Zoom, H: b.Size.Y * c.Zoom, Angle: b.Pose.Angle, Radius: 4 * c.Zoom}
	if b.Form == rules.FormCircle {
		s.Radius = s.W / 2
	}
	return s
}

// corners returns where points that are fixed to a body are drawn.
func (c Camera) corners(b *rules.Body, local []rules.Vec) []Point {
	points := make([]Point, len(local))
	for i, v := range local {
		points[i] = c.ToScreen(b.Pose.ToWorld(v))
	}
	return points
}

// Outline draws a line around a body, a margin away. A polygon's is on its edge.
func (p *Picture) Outline(c Camera, b *rules.Body, margin, width float64, ink color.NRGBA) {
	if b.Form != rules.FormPolygon {
		p.Add(c.shape(b).Grow(margin).Outline(width, ink))
		return
	}
	points := c.corners(b, b.Outline)
	for i, from := range points {
		p.Add(Line(from, points[(i+1)%len(points)], width, ink))
	}
}

// fillBody fills a body with polygons, which are painted under all shapes.
func (p *Picture) fillBody(c Camera, b *rules.Body, ink color.NRGBA) {
	switch {
	case b.Form == rules.FormCircle:
		rim := make([]rules.Vec, 12+int(5*math.Sqrt(b.Radius*c.Zoom))) // within a fifth of a screen unit of the circle
		for i := range rim {
			rim[i] = rules.Vec{X: b.Radius}.Rotate(float64(i) * 2 * math.Pi / float64(len(rim)))
		}
		p.Polygons = append(p.Polygons, Polygon{Points: c.corners(b, rim), Color: ink})
	case b.Form == rules.FormRectangle && math.Abs(math.Sin(2*b.Pose.Angle)) < 1e-6:
		r := c.rect(b.Bounds())
		r.W, r.H = max(r.W, 1), max(r.H, 1)
		p.Fill(r, ink) // on whole units, so that neighbours leave no seam
	default:
		whole := Polygon{Points: c.corners(b, b.Outline), Color: ink}
		for _, part := range b.Parts {
			whole.Parts = append(whole.Parts, c.corners(b, part))
		}
		p.Polygons = append(p.Polygons, whole)
	}
}

// Body draws a body, and the marks of one that is held still or not yet saved.
func (p *Picture) Body(c Camera, b *rules.Body) {
	from := len(p.Shapes)
	p.body(c, b)
	if b.Still {
		p.Outline(c, b, 1, max(2*c.Zoom, 1.5), Accent)
	}
	p.fadeIf(b.Unsaved, from)
}

// fadeIf makes faint the shapes from an index on.
func (p *Picture) fadeIf(faint bool, from int) {
	for i := from; faint && i < len(p.Shapes); i++ {
		p.Shapes[i].Color = Fade(p.Shapes[i].Color, 0.5)
	}
}

// body draws a body's shape in its hue, and then whatever marks its kind has.
func (p *Picture) body(c Camera, b *rules.Body) {
	s, opacity := c.shape(b), opacity(b)
	s.Color, s.Border = Fade(Color(b.Hue), opacity), 3*c.Zoom
	if b.Form == rules.FormPolygon {
		p.fillBody(c, b, s.Color)
		p.Outline(c, b, 0, max(2*c.Zoom, 1), Shade(s.Color))
		return
	}
	on := func(x, y float64) Point { return c.ToScreen(b.Pose.ToWorld(rules.Vec{X: x, Y: y})) }
	switch b.Kind {
	case rules.KindCrate:
		s.Color, s.Border = Wood, 6*c.Zoom
		x, y := max(b.Size.X/2-7, 0), max(b.Size.Y/2-7, 0)
		p.Add(s, Line(on(-x, -y), on(x, y), 5*c.Zoom, Shade(Wood)), Line(on(-x, y), on(x, -y), 5*c.Zoom, Shade(Wood)))
	case rules.KindSeesaw, rules.KindPlank:
		s.Color = Wood
		p.Add(s)
	case rules.KindDomino:
		s.Border = 2 * c.Zoom
		p.Add(s, Line(on(3-b.Size.X/2, 0), on(b.Size.X/2-3, 0), 2*c.Zoom, Shade(s.Color)))
		for _, y := range [...]float64{-b.Size.Y / 3, -b.Size.Y / 6, b.Size.Y / 4} {
			p.Add(Disc(on(0, y), 2.8*c.Zoom, Background))
		}
	case rules.KindWheel:
		// Only a tyre and spokes, so that what it is joined to shows through.
		const spokes = 5
		for i := range spokes {
			at := rules.Vec{Y: -0.8 * b.Radius}.Rotate(float64(i) * 2 * math.Pi / spokes)
			p.Add(Line(s.Center, on(at.X, at.Y), b.Radius/8*c.Zoom, Muted))
		}
		p.Add(s.Outline(b.Radius/4*c.Zoom, Steel), s.Grow(-b.Radius/4*c.Zoom).Outline(b.Radius/10*c.Zoom, s.Color))
	case rules.KindBall:
		const spots = 5 // to show its spin
		p.Add(s, Disc(s.Center, 6*c.Zoom, Text))
		for i := range spots {
			at := rules.Vec{Y: -0.3 * b.Size.Y}.Rotate(float64(i) * 2 * math.Pi / spots)
			p.Add(Disc(on(at.X, at.Y), 4.5*c.Zoom, Text))
		}
	default:
		p.Add(s)
		if b.Form == rules.FormCircle {
			p.Add(Line(s.Center, on(0.7*b.Radius, 0), s.Border, Shade(s.Color))) // to show its spin
		}
		if opacity < 1 {
			// Yellow fades through brown on a dark ground, so the rim stays bright.
			p.Add(s.Outline(s.Border*(0.3+0.7*opacity), Fade(Color(b.Hue), 2.5*(1-opacity))))
		}
	}
}
