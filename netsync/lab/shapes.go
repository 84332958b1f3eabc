package lab

import (
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// drawPhysics draws the scenery, bodies and joints of a game that has no drawing of its own.
func drawPhysics[S any, B comparable](pen picture.Pen, f *rollback.Frame[S, B]) {
	for _, def := range f.Scenery {
		pen.Shape(def.Shape, def.Pose, picture.Ground)
	}
	for _, b := range f.Bodies {
		ink := picture.Vivid[b.ID*5%rollback.ID(len(picture.Vivid))]
		if b.Def.Sensor {
			pen.Edge(b.Def.Shape, b.Pose, 1.5, ink)
		} else {
			pen.Shape(b.Def.Shape, b.Pose, ink)
		}
	}
	at := func(id rollback.ID, anchor physics.Vec) physics.Vec {
		if b := f.Body(id); b != nil {
			return b.Pose.ToWorld(anchor)
		}
		return anchor
	}
	for _, j := range f.Joints {
		a, b := at(j.A, j.Def.AnchorA), at(j.B, j.Def.AnchorB)
		pen.Line(a, b, 2, picture.Steel)
		pen.Disc(a, 3, picture.Text)
		pen.Disc(b, 3, picture.Text)
	}
	for _, g := range f.Grips {
		pen.Line(at(g.Body, g.Anchor), g.Target, 2, picture.Text)
	}
}
