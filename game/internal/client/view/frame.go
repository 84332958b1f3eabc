package view

import (
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Frame draws the room as a player sees it, with its effects. The frame says
// whose view it is.
func (p Painter) Frame(f *player.Frame, style Style) {
	style.Me = f.Me
	p.World(&f.Snapshot, style)
	for _, e := range f.Effects {
		p.effect(e)
	}
}

// effect gives each kind a form of its own, so that colour is never needed to
// tell them apart.
func (p Painter) effect(e player.Effect) {
	at, left := p.ToScreen(e.Pos), 1-min(max(e.Progress, 0), 1)
	out := 1 - left*left // quick at first, then settling
	ink := picture.Fade(Color(e.Hue), left)
	switch e.Kind {
	case player.EffectSpawn:
		p.Add(picture.Disc(at, (18+18*out)*p.Zoom, ink).Outline(max(3*left*p.Zoom, 1), ink))
	case player.EffectExpiry:
		p.crumbs(e.Pos, 4, 10+16*out, 9*left, ink)
	case player.EffectBreak:
		p.crumbs(e.Pos.Add(rules.Vec{Y: 40 * e.Progress * e.Progress}), 7, 12+38*out, 6+9*left, picture.Fade(picture.Steel, left))
	case player.EffectPunch:
		const rays = 8
		for i := range rays {
			ray := rules.Vec{X: 1}.Rotate((float64(i) + 0.5) * 2 * math.Pi / rays)
			p.Line(e.Pos.Add(ray.Scale(14+28*out)), e.Pos.Add(ray.Scale(28+16*out)), 3.5, ink)
		}
	case player.EffectRefusal:
		// A cross that shakes from side to side.
		at.X += 5 * left * math.Sin(e.Progress*6*math.Pi)
		p.Add(picture.Disc(at, 13, picture.Fade(picture.Surround, 3*left)), picture.Disc(at, 11, picture.Fade(picture.Bad, 3*left)))
		for _, d := range [...]float64{-4, 4} {
			p.Add(picture.Line(picture.Point{X: at.X - 4, Y: at.Y - d}, picture.Point{X: at.X + 4, Y: at.Y + d}, 2.5, picture.Fade(picture.Surround, 3*left)))
		}
	}
}

// crumbs draws a ring of small tumbling squares. Lengths are in world pixels.
func (p Painter) crumbs(centre rules.Vec, count int, radius, size float64, ink color.NRGBA) {
	for i := range count {
		angle := (float64(i) + 0.5) * 2 * math.Pi / float64(count)
		at := p.ToScreen(centre.Add(rules.Vec{X: radius}.Rotate(angle)))
		p.Add(picture.Shape{Center: at, W: size * p.Zoom, H: size * p.Zoom, Angle: angle + radius/16, Radius: p.Zoom, Color: ink})
	}
}
