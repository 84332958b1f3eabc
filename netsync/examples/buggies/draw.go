package main

import (
	"fmt"
	"image/color"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/physics"
)

var (
	names  = [...]string{"Orange", "Blue", "Green", "Pink"}
	paints = [...]color.NRGBA{picture.Vivid[1], picture.Vivid[7], picture.Vivid[5], picture.Vivid[11]}
)

func draw(pen picture.Pen, f *Frame) {
	for _, def := range f.Scenery {
		pen.Shape(def.Shape, def.Pose, picture.Ground)
	}
	for _, j := range f.Joints {
		if j.Def.Kind == physics.Rope {
			pen.Line(j.Def.AnchorA, f.Body(j.B).Pose.Pos(), 3, picture.Steel)
		}
	}
	for _, b := range f.Bodies {
		seat, paint, at := f.State.Seats[b.Data.Seat], paints[b.Data.Seat], b.Pose.Pos()
		if b.Data.Kind == Chassis {
			label := fmt.Sprint(seat.Damage, "%")
			if seat.Player == f.Me {
				label = "you " + label
			}
			turret := b.Pose.ToWorld(Vec{Y: -10})
			pen.Line(turret, turret.Add(Vec{X: 32}.Rotate(seat.Aim)), 6, picture.Text)
			pen.Disc(turret, 12, paint)
			pen.Text(at.Add(Vec{Y: -44}), 15, paint, label)
		} else if b.Data.Kind != Shell {
			paint = picture.Muted
		}
		pen.Shape(b.Def.Shape, b.Pose, paint)
	}
	for at, age := range blasts.Recent(f) {
		spent := min(4*age.Seconds(), 1)
		pen.Disc(at, 25+65*spent, picture.Fade(picture.Warn, 1-spent))
	}
	for i, seat := range f.State.Seats {
		if seat.Player != netsync.Nobody {
			pen.Text(Vec{X: 150 + 220*float64(i), Y: 26}, 24, paints[i], fmt.Sprint(names[i], " ", seat.Score))
		}
	}
	if f.State.Cheer > 0 {
		pen.Text(Vec{X: width / 2, Y: 160}, 64, paints[f.State.Winner], names[f.State.Winner]+" wins!")
	}
	pen.Text(Vec{X: width / 2, Y: height - 40}, 16, picture.Muted, "A and D drive, W jumps, the mouse aims and fires. Knock five buggies off to win.")
}
