package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// Joint draws one of a room's joints. A motor has its driver's colour.
func (p *Picture) Joint(c Camera, s *rules.Snapshot, j *rules.BodyJoint) {
	a, b, shown := s.Ends(j)
	if !shown || !c.Visible().Grow(a.Sub(b).Len()+j.Length/2+20).Contains(a) {
		return
	}
	from, ink := len(p.Shapes), Warn
	if driver := s.Hand(j.Driver); j.Driver != 0 && driver != nil {
		ink = Color(driver.Hue)
	}
	if j.B == 0 {
		p.Add(Shape{Center: c.ToScreen(b), W: 22 * c.Zoom, H: 22 * c.Zoom, Angle: math.Pi / 4, Radius: 4 * c.Zoom, Border: 2 * c.Zoom, Color: Steel})
	}
	p.joint(c, j.Joint, a, b, s.Body(j.A).Pose.Angle, ink)
	p.fadeIf(j.Unsaved, from)
}

// joint draws a joint between two points of the arena. The angle is that of its
// first body, and the ink is for a motor.
func (p *Picture) joint(c Camera, j rules.Joint, a, b rules.Vec, angle float64, ink color.NRGBA) {
	at := c.ToScreen(a)
	pin := func(at rules.Vec, radius float64) {
		disc := Disc(c.ToScreen(at), radius*c.Zoom, Text)
		p.Add(disc, Disc(disc.Center, radius*c.Zoom/2, Ground))
	}
	switch j.Kind {
	case rules.Hinge:
		pin(a, 6)
	case rules.Weld:
		p.Add(Shape{Center: at, W: 13 * c.Zoom, H: 13 * c.Zoom, Angle: angle, Radius: 2 * c.Zoom, Color: Text})
		for _, turn := range [...]float64{1, -1} {
			arm := rules.Vec{X: 4}.Rotate(angle + turn*math.Pi/4)
			p.Add(Line(c.ToScreen(a.Sub(arm)), c.ToScreen(a.Add(arm)), 2*c.Zoom, Ground))
		}
	case rules.Motor:
		for tooth := range 4 {
			p.Add(Shape{Center: at, W: 26 * c.Zoom, H: 6 * c.Zoom, Angle: angle + float64(tooth)*math.Pi/4, Radius: c.Zoom, Color: ink})
		}
		p.Add(Disc(at, 10*c.Zoom, ink), Disc(at, 4*c.Zoom, Surround))
	case rules.Rope:
		// A parabola of about the rope's length.
		const links = 10
		span := b.Sub(a).Len()
		slack := max(j.Length-span, 0)
		sag := math.Sqrt(3*span*slack/8 + slack*slack/4)
		p.path(c, a, b, links, 3, Shade(Wood), func(i int) rules.Vec { return rules.Vec{Y: 4 * sag * float64(i*(links-i)) / (links * links)} })
		pin(a, 4)
		pin(b, 4)
	case rules.Spring, rules.Suspension:
		const turns = 14
		way := b.Sub(a)
		across := rules.Vec{X: -way.Y, Y: way.X}.Scale(7 / max(way.Len(), 1))
		p.path(c, a, b, turns, 2.5, Good, func(i int) rules.Vec {
			if i < 2 || i > turns-2 {
				return rules.Vec{}
			}
			return across.Scale(float64(i%2*2 - 1))
		})
		pin(a, 4)
		pin(b, 4)
	case rules.Slider:
		p.Add(Line(at, c.ToScreen(b), 3*c.Zoom, Muted))
		pin(a, 5)
	}
}

// path draws a line in equal parts, with each corner moved aside.
func (p *Picture) path(c Camera, a, b rules.Vec, parts int, width float64, ink color.NRGBA, aside func(corner int) rules.Vec) {
	from := c.ToScreen(a)
	for i := 1; i <= parts; i++ {
		to := c.ToScreen(a.Add(b.Sub(a).Scale(float64(i) / float64(parts))).Add(aside(i)))
		p.Add(Line(from, to, max(width*c.Zoom, 1), ink))
		from = to
	}
}
