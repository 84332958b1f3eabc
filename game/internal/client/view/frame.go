package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Frame draws the room as a player sees it, with its effects. The frame says
// whose view it is.
func (p *Picture) Frame(c Camera, f *player.Frame, style Style) {
	style.Me = f.Me
	p.World(c, &f.Snapshot, style)
	for _, e := range f.Effects {
		p.effect(c, e)
	}
}

// effect gives each kind a form of its own, so that colour is never needed to
// tell them apart.
func (p *Picture) effect(c Camera, e player.Effect) {
	at, left := c.ToScreen(e.Pos), 1-unit(e.Progress)
	out := 1 - left*left // quick at first, then settling
	ink := Fade(Color(e.Hue), left)
	switch e.Kind {
	case player.EffectSpawn:
		p.Add(Disc(at, (18+18*out)*c.Zoom, ink).Outline(max(3*left*c.Zoom, 1), ink))
	case player.EffectExpiry:
		p.crumbs(c, e.Pos, 4, 10+16*out, 9*left, ink)
	case player.EffectBreak:
		p.crumbs(c, e.Pos.Add(rules.Vec{Y: 40 * e.Progress * e.Progress}), 7, 12+38*out, 6+9*left, Fade(Steel, left))
	case player.EffectPunch:
		const rays = 8
		for i := range rays {
			ray := rules.Vec{X: 1}.Rotate((float64(i) + 0.5) * 2 * math.Pi / rays)
			p.Add(Line(c.ToScreen(e.Pos.Add(ray.Scale(14+28*out))), c.ToScreen(e.Pos.Add(ray.Scale(28+16*out))), max(3.5*c.Zoom, 1.5), ink))
		}
	case player.EffectRefusal:
		// A cross that shakes from side to side.
		at.X += 5 * left * math.Sin(e.Progress*6*math.Pi)
		p.Add(Disc(at, 13, Fade(Surround, 3*left)), Disc(at, 11, Fade(Bad, 3*left)))
		for _, d := range [...]float64{-4, 4} {
			p.Add(Line(Point{X: at.X - 4, Y: at.Y - d}, Point{X: at.X + 4, Y: at.Y + d}, 2.5, Fade(Surround, 3*left)))
		}
	}
}

// crumbs draws a ring of small tumbling squares. Lengths are in world pixels.
func (p *Picture) crumbs(c Camera, centre rules.Vec, count int, radius, size float64, ink color.NRGBA) {
	for i := range count {
		angle := (float64(i) + 0.5) * 2 * math.Pi / float64(count)
		at := c.ToScreen(centre.Add(rules.Vec{X: radius}.Rotate(angle)))
		p.Add(Shape{Center: at, W: size * c.Zoom, H: size * c.Zoom, Angle: angle + radius/16, Radius: c.Zoom, Color: ink})
	}
}
