package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Style says whose view a picture is, and how much of it is wanted.
type Style struct {
	Me       rules.PlayerID // whose hand needs no name; 0 for a spectator
	Hover    rules.ID       // the body to highlight
	Ghosts   []rules.Body   // to outline, over the bodies and under the hands
	Building bool           // show the grid that blocks stand on
	Unnamed  bool           // leave out all text, for small pictures

	// Twins says that one person moves every hand. Then none needs a name, and
	// any but Me is shown only while it holds something.
	Twins bool
}

// World draws a room: its level, blocks, bodies and hands. Shapes at the edge
// of the camera's area overhang it, so a painter should clip.
func (p *Picture) World(c Camera, s *rules.Snapshot, style Style) {
	level := s.Room.Level()
	p.level(c, &level, style.Building)
	near := c.Visible().Grow(rules.KindPlank.Size().X / 2)
	for _, b := range s.Blocks {
		if near.Contains(b.Cell.Centre()) {
			p.block(c, b)
		}
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; near.Contains(b.Pose.Pos()) {
			p.body(c, b, opacity(b))
		}
	}
	p.Ghosts(c, style.Ghosts)
	p.fixtures(c, &level)
	if b := s.Body(style.Hover); b != nil {
		p.Add(c.body(b).Grow(3).Outline(1.5, Text))
	}
	p.hands(c, s, style)
}

// Ghosts draws bodies as outlines: where they are on another machine.
func (p *Picture) Ghosts(c Camera, bodies []rules.Body) {
	near := c.Visible().Grow(rules.KindPlank.Size().X / 2)
	for i := range bodies {
		if b := &bodies[i]; near.Contains(b.Pose.Pos()) {
			p.Add(c.body(b).Outline(max(1.5*c.Zoom, 1.2), Fade(Ghost, 0.75)))
		}
	}
}

// Color returns the vivid colour nearest to a hue.
func Color(h rules.Hue) color.NRGBA { return Vivid[(int(h)*len(Vivid)+128)/256%len(Vivid)] }

// opacity fades a box through its last moments. It stays visible, for it is
// solid until it goes.
func opacity(b *rules.Body) float64 {
	const fadeTicks, faintest = 0.75 * rules.TickRate, 0.1
	if b.Expires == 0 {
		return 1
	}
	return faintest + (1-faintest)*unit((float64(b.Expires)-b.At)/fadeTicks)
}

// body returns a body's outline, with no colour.
func (c Camera) body(b *rules.Body) Shape {
	s := Shape{Center: c.ToScreen(b.Pose.Pos()), W: b.Size.X * c.Zoom, H: b.Size.Y * c.Zoom, Angle: b.Pose.Angle, Radius: 4 * c.Zoom}
	if b.Kind == rules.KindBall {
		s.Radius = s.W / 2
	}
	return s
}

func (p *Picture) body(c Camera, b *rules.Body, opacity float64) {
	s := c.body(b)
	s.Color, s.Border = Fade(Color(b.Hue), opacity), 3*c.Zoom
	on := func(x, y float64) Point { return c.ToScreen(b.Pose.ToWorld(rules.Vec{X: x, Y: y})) }
	switch b.Kind {
	case rules.KindBox:
		p.Add(s)
		if opacity < 1 {
			// Yellow fades through brown on a dark ground, so the rim stays bright.
			p.Add(s.Outline(s.Border*(0.3+0.7*opacity), Fade(Color(b.Hue), 2.5*(1-opacity))))
		}
	case rules.KindCrate:
		s.Color, s.Border = Wood, 6*c.Zoom
		d := b.Size.X/2 - 7
		p.Add(s, Line(on(-d, -d), on(d, d), 5*c.Zoom, Shade(Wood)), Line(on(-d, d), on(d, -d), 5*c.Zoom, Shade(Wood)))
	case rules.KindPlank:
		s.Color = Wood
		p.Add(s)
	case rules.KindDomino:
		s.Border = 2 * c.Zoom
		p.Add(s, Line(on(-5, 0), on(5, 0), 2*c.Zoom, Shade(s.Color)))
		for _, y := range [...]float64{-28, -14, 21} {
			p.Add(Disc(on(0, y), 2.8*c.Zoom, Background))
		}
	case rules.KindBall:
		// The spots are there to show its spin.
		const spots = 5
		p.Add(s, Disc(s.Center, 6*c.Zoom, Text))
		for i := range spots {
			at := rules.Vec{Y: -0.3 * b.Size.Y}.Rotate(float64(i) * 2 * math.Pi / spots)
			p.Add(Disc(on(at.X, at.Y), 4.5*c.Zoom, Text))
		}
	}
}
