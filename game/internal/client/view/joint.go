package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Joint draws one of a room's joints. A motor has its driver's colour.
func (p Painter) Joint(s *rules.Snapshot, j *rules.BodyJoint) {
	a, b, shown := s.Ends(j)
	if !shown || !p.Visible().Grow(a.Sub(b).Len()+j.Length/2+20).Contains(a) {
		return
	}
	from, ink := len(p.Shapes), picture.Warn
	if driver := s.Hand(j.Driver); j.Driver != 0 && driver != nil {
		ink = Color(driver.Hue)
	}
	if j.B == 0 {
		p.Add(picture.Shape{Center: p.ToScreen(b), W: 22 * p.Zoom, H: 22 * p.Zoom, Angle: math.Pi / 4, Radius: 4 * p.Zoom, Border: 2 * p.Zoom, Color: picture.Steel})
	}
	p.joint(j.Joint, a, b, s.Body(j.A).Pose.Angle, ink)
	p.fadeIf(j.Unsaved, from)
}

// joint draws a joint between two points of the arena. The angle is that of its
// first body, and the ink is for a motor.
func (p Painter) joint(j rules.Joint, a, b rules.Vec, angle float64, ink color.NRGBA) {
	at := p.ToScreen(a)
	pin := func(at rules.Vec, radius float64) {
		p.Disc(at, radius, picture.Text)
		p.Disc(at, radius/2, picture.Ground)
	}
	switch j.Kind {
	case rules.Hinge:
		pin(a, 6)
	case rules.Weld:
		p.Add(picture.Shape{Center: at, W: 13 * p.Zoom, H: 13 * p.Zoom, Angle: angle, Radius: 2 * p.Zoom, Color: picture.Text})
		for _, turn := range [...]float64{1, -1} {
			arm := rules.Vec{X: 4}.Rotate(angle + turn*math.Pi/4)
			p.Line(a.Sub(arm), a.Add(arm), 2, picture.Ground)
		}
	case rules.Motor:
		for tooth := range 4 {
			p.Add(picture.Shape{Center: at, W: 26 * p.Zoom, H: 6 * p.Zoom, Angle: angle + float64(tooth)*math.Pi/4, Radius: p.Zoom, Color: ink})
		}
		p.Disc(a, 10, ink)
		p.Disc(a, 4, picture.Surround)
	case rules.Rope:
		// A parabola of about the rope's length.
		const links = 10
		span := b.Sub(a).Len()
		slack := max(j.Length-span, 0)
		sag := math.Sqrt(3*span*slack/8 + slack*slack/4)
		p.path(a, b, links, 3, picture.Shade(picture.Wood), func(i int) rules.Vec { return rules.Vec{Y: 4 * sag * float64(i*(links-i)) / (links * links)} })
		pin(a, 4)
		pin(b, 4)
	case rules.Spring, rules.Suspension:
		const turns = 14
		way := b.Sub(a)
		across := rules.Vec{X: -way.Y, Y: way.X}.Scale(7 / max(way.Len(), 1))
		p.path(a, b, turns, 2.5, picture.Good, func(i int) rules.Vec {
			if i < 2 || i > turns-2 {
				return rules.Vec{}
			}
			return across.Scale(float64(i%2*2 - 1))
		})
		pin(a, 4)
		pin(b, 4)
	case rules.Slider:
		p.Line(a, b, 3, picture.Muted)
		pin(a, 5)
	}
}

// path draws a line in equal parts, with each corner moved aside.
func (p Painter) path(a, b rules.Vec, parts int, width float64, ink color.NRGBA, aside func(corner int) rules.Vec) {
	from := a
	for i := 1; i <= parts; i++ {
		to := a.Add(b.Sub(a).Scale(float64(i) / float64(parts))).Add(aside(i))
		p.Line(from, to, width, ink)
		from = to
	}
}
