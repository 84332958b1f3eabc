package rules

import "math"

// furnishSandbox lays out the sandbox. From the left: the ball
// at the top of a ramp, dominoes at its foot, a loaded seesaw under the spout,
// and a pyramid of crates.
// A wide arena has it all in the middle; a narrow one has what fits.
func furnishSandbox(l *Level) {
	left := max(0, (l.Width-DefaultWidth)/2)
	fits := func(right float64) bool { return left+right <= l.Width }
	at := func(x, height float64) Vec { return Vec{X: left + x, Y: FloorY - height} }
	prop := func(kind Kind, hue Hue, p Vec, angle float64) {
		l.Props = append(l.Props, Body{Def: kind.Def(), Hue: hue, Pose: Pose{X: p.X, Y: p.Y, Angle: angle}})
	}

	l.Solids = append(l.Solids, Solid(Polygon(at(0, 0), at(0, 150), at(80, 150), at(260, 0)), Vec{}))
	prop(KindBall, 250, at(52, 260), 0)

	if fits(460) {
		for i := range 4 {
			prop(KindDomino, Hue(110+14*i), at(310+44*float64(i), KindDomino.Def().Size.Y/2), 0)
		}
	}

	if fits(900) {
		// The plank starts with its right end down, under a crate. Whatever
		// is poured on the left end tips it.
		const x, height = 730, 58
		plank := KindSeesaw.Def().Size
		tilt := math.Asin((height - plank.Y/2) / (plank.X / 2))
		pivot := at(x, height)
		l.Solids = append(l.Solids, Solid(Polygon(at(x-26, 0), at(x, height-plank.Y), at(x+26, 0)), Vec{}))
		prop(KindSeesaw, 24, pivot, tilt)
		seat := Vec{X: plank.X/2 - 44, Y: -(plank.Y + KindCrate.Def().Size.Y) / 2}
		prop(KindCrate, 200, pivot.Add(seat.Rotate(tilt)), tilt)
	}

	if fits(1220) {
		const rows = 4
		side := KindCrate.Def().Size.X
		for row := range rows {
			for i := range rows - row {
				x := 1090 + (float64(i)-float64(rows-row-1)/2)*(side+6)
				prop(KindCrate, Hue(10+9*row+3*i), at(x, (float64(row)+0.5)*side), 0)
			}
		}
	}
}
