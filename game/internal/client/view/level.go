package view

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// solid draws a body of the scenery. A line is drawn thick enough to see, and a
// one-way platform is faint but for the edges that bear.
func (p *Picture) solid(c Camera, b *rules.Body) {
	const lineWidth = 3
	line := b.Form == rules.FormRectangle && min(b.Size.X, b.Size.Y) < 1
	switch {
	case b.OneWay:
		p.fillBody(c, b, Fade(Ground, 0.5))
	case !line:
		p.fillBody(c, b, Ground)
		return
	}
	for i, corner := range b.Outline {
		from, to := b.Pose.ToWorld(corner), b.Pose.ToWorld(b.Outline[(i+1)%len(b.Outline)])
		a, z, width := c.ToScreen(from), c.ToScreen(to), max(lineWidth*c.Zoom, 1.5)
		switch above := from.Add(to).Scale(0.5).Sub(rules.Vec{Y: 0.1}); {
		case !b.OneWay:
			p.Add(Line(a, z, width, Steel))
		case from.X != to.X && b.Distance(above) > 0.01:
			p.Add(Line(a, z, width, Muted))
		}
	}
}

// level draws all that never moves.
func (p *Picture) level(c Camera, l *rules.Level, building bool) {
	area, arena := c.Area, c.rect(l.Arena)
	right, bottom := area.X+area.W, area.Y+area.H
	left, top := max(arena.X, area.X), max(arena.Y, area.Y)
	wall, floor := min(arena.X+arena.W, right), min(arena.Y+arena.H, bottom)

	step, ink := 2*rules.BlockSize, Grid
	if building {
		step, ink = rules.BlockSize, Surface
	}
	for step *= c.Zoom; step < 12; {
		step *= 2
	}
	for x := arena.X + math.Floor((left-arena.X)/step+1)*step; x < wall-1; x += step {
		p.Fill(Rect{X: x, Y: top, W: 1, H: floor - top}, ink)
	}
	lowest := c.ToScreen(rules.Vec{Y: math.Ceil(l.Arena.Max.Y/rules.BlockSize) * rules.BlockSize}).Y
	for y := lowest - step; y > top; y -= step {
		if y < floor {
			p.Fill(Rect{X: left, Y: y, W: wall - left, H: 1}, ink)
		}
	}

	seen := c.Visible()
	for i := range l.Solids {
		if b := &l.Solids[i]; reaches(b, seen) {
			p.solid(c, b)
		}
	}
	ground := min(c.ToScreen(l.Size()).Y, bottom)
	p.Fill(Rect{X: left, Y: floor, W: wall - left, H: ground - floor}, Ground)

	p.Fill(Rect{X: area.X, Y: area.Y, W: area.W, H: top - area.Y}, Surround)
	p.Fill(Rect{X: area.X, Y: ground, W: area.W, H: bottom - ground}, Surround)
	p.Fill(Rect{X: area.X, Y: area.Y, W: left - area.X, H: area.H}, Surround)
	p.Fill(Rect{X: wall, Y: area.Y, W: right - wall, H: area.H}, Surround)
}

// fixtures draws the spout and the pins, in front of the bodies.
func (p *Picture) fixtures(c Camera, l *rules.Level) {
	part := func(halfWidth, top, bottom float64) Rect {
		return c.rect(rules.Rect{Min: rules.Vec{X: l.Spout.X - halfWidth, Y: top}, Max: rules.Vec{X: l.Spout.X + halfWidth, Y: bottom}})
	}
	mouth := l.Spout.Y - 14
	p.Add(
		Panel(part(26, max(l.Spout.Y-rules.SpoutDepth, 0), mouth-8), 0, Ground),
		Panel(part(34, mouth-18, mouth), 5*c.Zoom, Steel),
	)
	tip := rules.Vec{X: l.Spout.X, Y: mouth - 34}
	for _, side := range [...]float64{-10, 10} {
		p.Add(Line(c.ToScreen(tip), c.ToScreen(tip.Add(rules.Vec{X: side, Y: -10})), 4*c.Zoom, Steel))
	}
	for _, b := range l.Props {
		if b.Pinned {
			p.Add(Disc(c.ToScreen(b.Pose.Pos()), 4.5*c.Zoom, Ground))
		}
	}
}

// cracks are what each punch adds to a block: paths across it, in world pixels
// from its middle.
var cracks = [rules.BlockHealth - 1][][]rules.Vec{
	{{{X: -5, Y: -18}, {X: 1, Y: -9}, {X: -4, Y: -2}, {X: 3, Y: 5}}, {{X: 1, Y: -9}, {X: 9, Y: -8}}},
	{{{X: 3, Y: 5}, {X: -1, Y: 11}, {X: 5, Y: 18}}, {{X: -4, Y: -2}, {X: -11, Y: 4}, {X: -18, Y: 2}}, {{X: 3, Y: 5}, {X: 11, Y: 2}, {X: 18, Y: 7}}},
}

// Cell returns the shape of a block in that cell.
func (c Camera) Cell(cell rules.Cell) Shape {
	s := Panel(c.rect(cell.Rect()), 2*c.Zoom, Steel)
	s.Border = 3 * c.Zoom
	return s
}

func (p *Picture) block(c Camera, b rules.Block) {
	defer p.fadeIf(b.Unsaved, len(p.Shapes))
	p.Add(c.Cell(b.Cell))
	centre := b.Cell.Centre()
	punches := min(max(rules.BlockHealth-int(b.Health), 0), len(cracks))
	for _, paths := range cracks[:punches] {
		for _, path := range paths {
			for i := 1; i < len(path); i++ {
				p.Add(Line(c.ToScreen(centre.Add(path[i-1])), c.ToScreen(centre.Add(path[i])), max(2.2*c.Zoom, 1), Surround))
			}
		}
	}
}
