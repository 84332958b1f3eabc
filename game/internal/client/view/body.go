package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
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
	return faintest + (1-faintest)*min(max(float64(b.Expires)-b.At, 0)/fadeTicks, 1)
}

// shape returns a rectangular or round body's Shape, with no colour.
func (p Painter) shape(b *rules.Body) picture.Shape {
	s := picture.Shape{Center: p.ToScreen(b.Pose.Pos()), W: b.Size.X * p.Zoom, H: b.Size.Y * p.Zoom, Angle: b.Pose.Angle, Radius: 4 * p.Zoom}
	if b.Form == rules.FormCircle {
		s.Radius = s.W / 2
	}
	return s
}

// Outline draws a line around a body, a margin away. A polygon's is on its edge.
func (p Painter) Outline(b *rules.Body, margin, width float64, ink color.NRGBA) {
	if b.Form == rules.FormPolygon {
		p.Loop(p.Points(b.Pose, b.Outline), width, ink)
	} else {
		p.Add(p.shape(b).Grow(margin).Outline(width, ink))
	}
}

// fillBody fills a body with polygons, which are painted under all shapes.
func (p Painter) fillBody(b *rules.Body, ink color.NRGBA) {
	switch {
	case b.Form == rules.FormCircle:
		rim := make([]rules.Vec, 12+int(5*math.Sqrt(b.Radius*p.Zoom))) // within a fifth of a screen unit of the circle
		for i := range rim {
			rim[i] = rules.Vec{X: b.Radius}.Rotate(float64(i) * 2 * math.Pi / float64(len(rim)))
		}
		p.Polygons = append(p.Polygons, picture.Polygon{Points: p.Points(b.Pose, rim), Color: ink})
	case b.Form == rules.FormRectangle && math.Abs(math.Sin(2*b.Pose.Angle)) < 1e-6:
		r := p.rect(b.Bounds())
		r.W, r.H = max(r.W, 1), max(r.H, 1)
		p.Fill(r, ink) // on whole units, so that neighbours leave no seam
	default:
		whole := picture.Polygon{Points: p.Points(b.Pose, b.Outline), Color: ink}
		for _, part := range b.Parts {
			whole.Parts = append(whole.Parts, p.Points(b.Pose, part))
		}
		p.Polygons = append(p.Polygons, whole)
	}
}

// Body draws a body, and the marks of one that is held still or not yet saved.
func (p Painter) Body(b *rules.Body) {
	from := len(p.Shapes)
	p.body(b)
	if b.Still {
		p.Outline(b, 1, max(2*p.Zoom, 1.5), picture.Accent)
	}
	p.fadeIf(b.Unsaved, from)
}

// fadeIf makes faint the shapes from an index on.
func (p Painter) fadeIf(faint bool, from int) {
	for i := from; faint && i < len(p.Shapes); i++ {
		p.Shapes[i].Color = picture.Fade(p.Shapes[i].Color, 0.5)
	}
}

// body draws a body's shape in its hue, and then whatever marks its kind has.
func (p Painter) body(b *rules.Body) {
	s, opacity := p.shape(b), opacity(b)
	s.Color, s.Border = picture.Fade(Color(b.Hue), opacity), 3*p.Zoom
	if b.Form == rules.FormPolygon {
		p.fillBody(b, s.Color)
		p.Outline(b, 0, max(2*p.Zoom, 1), picture.Shade(s.Color))
		return
	}
	centre := b.Pose.Pos()
	on := func(x, y float64) rules.Vec { return b.Pose.ToWorld(rules.Vec{X: x, Y: y}) }
	fifth := func(i int, radius float64) rules.Vec { // of a turn
		return b.Pose.ToWorld(rules.Vec{Y: -radius}.Rotate(float64(i) * 2 * math.Pi / 5))
	}
	switch b.Kind {
	case rules.KindCrate:
		s.Color, s.Border = picture.Wood, 6*p.Zoom
		x, y := max(b.Size.X/2-7, 0), max(b.Size.Y/2-7, 0)
		p.Add(s)
		p.Line(on(-x, -y), on(x, y), 5, picture.Shade(s.Color))
		p.Line(on(-x, y), on(x, -y), 5, picture.Shade(s.Color))
	case rules.KindSeesaw, rules.KindPlank:
		s.Color = picture.Wood
		p.Add(s)
	case rules.KindDomino:
		s.Border = 2 * p.Zoom
		p.Add(s)
		p.Line(on(3-b.Size.X/2, 0), on(b.Size.X/2-3, 0), 2, picture.Shade(s.Color))
		for _, y := range [...]float64{-b.Size.Y / 3, -b.Size.Y / 6, b.Size.Y / 4} {
			p.Disc(on(0, y), 2.8, picture.Background)
		}
	case rules.KindWheel:
		// Only a tyre and spokes, so that what it is joined to shows through.
		for i := range 5 {
			p.Line(centre, fifth(i, 0.8*b.Radius), b.Radius/8, picture.Muted)
		}
		p.Add(s.Outline(b.Radius/4*p.Zoom, picture.Steel), s.Grow(-b.Radius/4*p.Zoom).Outline(b.Radius/10*p.Zoom, s.Color))
	case rules.KindBall:
		p.Add(s)
		p.Disc(centre, 6, picture.Text)
		for i := range 5 { // spots, to show its spin
			p.Disc(fifth(i, 0.3*b.Size.Y), 4.5, picture.Text)
		}
	default:
		p.Add(s)
		if b.Form == rules.FormCircle {
			p.Line(centre, on(0.7*b.Radius, 0), 3, picture.Shade(s.Color)) // to show its spin
		}
		if opacity < 1 {
			// Yellow fades through brown on a dark ground, so the rim stays bright.
			p.Add(s.Outline(s.Border*(0.3+0.7*opacity), picture.Fade(Color(b.Hue), 2.5*(1-opacity))))
		}
	}
}
