package view

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// solid draws a body of the scenery. A line is drawn thick enough to see, and a
// one-way platform is faint but for the edges that bear.
func (p Painter) solid(b *rules.Body) {
	width := max(3, 1.5/p.Zoom)
	line := b.Form == rules.FormRectangle && min(b.Size.X, b.Size.Y) < 1
	switch {
	case b.OneWay:
		p.fillBody(b, picture.Fade(picture.Ground, 0.5))
	case !line:
		p.fillBody(b, picture.Ground)
		return
	}
	for i, corner := range b.Outline {
		from, to := b.Pose.ToWorld(corner), b.Pose.ToWorld(b.Outline[(i+1)%len(b.Outline)])
		switch above := from.Add(to).Scale(0.5).Sub(rules.Vec{Y: 0.1}); {
		case !b.OneWay:
			p.Line(from, to, width, picture.Steel)
		case from.X != to.X && b.Distance(above) > 0.01:
			p.Line(from, to, width, picture.Muted)
		}
	}
}

// rect returns where a rectangle of the world is drawn.
func (p Painter) rect(r rules.Rect) picture.Rect {
	a, b := p.ToScreen(r.Min), p.ToScreen(r.Max)
	return picture.Rect{X: a.X, Y: a.Y, W: b.X - a.X, H: b.Y - a.Y}
}

// level draws all that never moves.
func (p Painter) level(l *rules.Level, building bool) {
	area, arena := p.Area, p.rect(l.Arena)
	right, bottom := area.X+area.W, area.Y+area.H
	left, top := max(arena.X, area.X), max(arena.Y, area.Y)
	wall, floor := min(arena.X+arena.W, right), min(arena.Y+arena.H, bottom)

	step, ink := 2*rules.BlockSize, picture.Grid
	if building {
		step, ink = rules.BlockSize, picture.Surface
	}
	for step *= p.Zoom; step < 12; {
		step *= 2
	}
	for x := arena.X + math.Floor((left-arena.X)/step+1)*step; x < wall-1; x += step {
		p.Fill(picture.Rect{X: x, Y: top, W: 1, H: floor - top}, ink)
	}
	lowest := p.ToScreen(rules.Vec{Y: math.Ceil(l.Arena.Max.Y/rules.BlockSize) * rules.BlockSize}).Y
	for y := lowest - step; y > top; y -= step {
		if y < floor {
			p.Fill(picture.Rect{X: left, Y: y, W: wall - left, H: 1}, ink)
		}
	}

	seen := p.Visible()
	for i := range l.Solids {
		if b := &l.Solids[i]; reaches(b, seen) {
			p.solid(b)
		}
	}
	ground := min(p.ToScreen(l.Size()).Y, bottom)
	p.Fill(picture.Rect{X: left, Y: floor, W: wall - left, H: ground - floor}, picture.Ground)

	p.Fill(picture.Rect{X: area.X, Y: area.Y, W: area.W, H: top - area.Y}, picture.Surround)
	p.Fill(picture.Rect{X: area.X, Y: ground, W: area.W, H: bottom - ground}, picture.Surround)
	p.Fill(picture.Rect{X: area.X, Y: area.Y, W: left - area.X, H: area.H}, picture.Surround)
	p.Fill(picture.Rect{X: wall, Y: area.Y, W: right - wall, H: area.H}, picture.Surround)
}

// fixtures draws the spout and the pins, in front of the bodies.
func (p Painter) fixtures(l *rules.Level) {
	part := func(halfWidth, top, bottom float64) picture.Rect {
		return p.rect(rules.Rect{Min: rules.Vec{X: l.Spout.X - halfWidth, Y: top}, Max: rules.Vec{X: l.Spout.X + halfWidth, Y: bottom}})
	}
	mouth := l.Spout.Y - 14
	p.Add(
		picture.Panel(part(26, max(l.Spout.Y-rules.SpoutDepth, 0), mouth-8), 0, picture.Ground),
		picture.Panel(part(34, mouth-18, mouth), 5*p.Zoom, picture.Steel),
	)
	tip := rules.Vec{X: l.Spout.X, Y: mouth - 34}
	for _, side := range [...]float64{-10, 10} {
		p.Line(tip, tip.Add(rules.Vec{X: side, Y: -10}), 4, picture.Steel)
	}
	for _, b := range l.Props {
		if b.Pinned {
			p.Disc(b.Pose.Pos(), 4.5, picture.Ground)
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
func (p Painter) Cell(cell rules.Cell) picture.Shape {
	s := picture.Panel(p.rect(cell.Rect()), 2*p.Zoom, picture.Steel)
	s.Border = 3 * p.Zoom
	return s
}

func (p Painter) block(b rules.Block) {
	defer p.fadeIf(b.Unsaved, len(p.Shapes))
	p.Add(p.Cell(b.Cell))
	centre := b.Cell.Centre()
	punches := min(max(rules.BlockHealth-int(b.Health), 0), len(cracks))
	for _, paths := range cracks[:punches] {
		for _, path := range paths {
			for i := 1; i < len(path); i++ {
				p.Line(centre.Add(path[i-1]), centre.Add(path[i]), 2.2, picture.Surround)
			}
		}
	}
}
