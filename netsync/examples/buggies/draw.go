package main

import (
	"bytes"
	"fmt"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/font/gofont/gobold"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

var (
	names       = [...]string{"Orange", "Blue", "Green", "Pink"}
	paints      = [...]color.RGBA{{255, 150, 60, 255}, {90, 170, 255, 255}, {90, 220, 140, 255}, {255, 120, 200, 255}}
	stone, iron = color.RGBA{70, 80, 112, 255}, color.RGBA{160, 170, 196, 255}
	font, _     = text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
)

func draw(screen *ebiten.Image, f *Frame) {
	screen.Fill(color.RGBA{18, 22, 40, 255})
	for _, def := range f.Scenery {
		shape(screen, def.Shape, def.Pose, stone)
	}
	for _, j := range f.Joints {
		if j.Def.Kind == physics.Rope {
			line(screen, j.Def.AnchorA, f.Body(j.B).Pose.Pos(), 3, stone)
		}
	}
	for _, b := range f.Bodies {
		seat, at := f.State.Seats[b.Data.Seat], b.Pose.Pos()
		if b.Data.Kind == Chassis {
			line(screen, at, at.Add(Vec{X: 32}.Rotate(seat.Aim)), 7, iron)
			circle(screen, b.Pose.ToWorld(Vec{Y: -6}), 12, paints[b.Data.Seat])
			write(screen, at.Add(Vec{Y: -48}), 15, paints[b.Data.Seat], fmt.Sprint(map[bool]string{true: "you "}[seat.Player == f.Me], seat.Damage, "%"))
		}
		shape(screen, b.Def.Shape, b.Pose, [...]color.RGBA{iron, paints[b.Data.Seat], iron, paints[b.Data.Seat]}[b.Data.Kind])
	}
	for at, age := range blasts.Recent(f) {
		spent := min(4*age.Seconds(), 1)
		circle(screen, at, 25+65*spent, color.NRGBA{255, 225, 150, uint8(220 * (1 - spent))})
	}
	for i, seat := range f.State.Seats {
		if seat.Player != netsync.Nobody {
			write(screen, Vec{X: 150 + 220*float64(i), Y: 12}, 24, paints[i], fmt.Sprint(names[i], " ", seat.Score))
		}
	}
	if f.State.Cheer > 0 {
		write(screen, Vec{X: width / 2, Y: 130}, 64, paints[f.State.Winner], names[f.State.Winner]+" wins!")
	}
	write(screen, Vec{X: width / 2, Y: height - 56}, 16, iron, "A and D drive, W jumps, the mouse aims and fires. Knock five buggies off to win.")
}

func shape(screen *ebiten.Image, s physics.Shape, pose physics.Pose, c color.Color) {
	if parts := s.Parts(); len(parts) > 0 { // a box, which is a thick line
		corner := parts[0][0]
		half := Vec{X: max(corner.X, -corner.X) + s.Radius()}
		line(screen, pose.ToWorld(half), pose.ToWorld(half.Scale(-1)), 2*(max(corner.Y, -corner.Y)+s.Radius()), c)
		return
	}
	circle(screen, pose.Pos(), s.Radius(), c)
	circle(screen, pose.ToWorld(Vec{X: s.Radius() / 2}), s.Radius()/4, stone)
}

func line(screen *ebiten.Image, a, b Vec, thick float64, c color.Color) {
	vector.StrokeLine(screen, float32(a.X), float32(a.Y), float32(b.X), float32(b.Y), float32(thick), c, true)
}

func circle(screen *ebiten.Image, at Vec, radius float64, c color.Color) {
	vector.FillCircle(screen, float32(at.X), float32(at.Y), float32(radius), c, true)
}

func write(screen *ebiten.Image, at Vec, size float64, c color.Color, s string) {
	options := &text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: text.AlignCenter}}
	options.GeoM.Translate(at.X, at.Y)
	options.ColorScale.ScaleWithColor(c)
	text.Draw(screen, s, &text.GoTextFace{Source: font, Size: size}, options)
}
