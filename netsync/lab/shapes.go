package lab

import (
	"image/color"

	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// corners returns where a convex part of a shape is drawn.
func corners(camera Camera, part []physics.Vec, pose physics.Pose) []picture.Point {
	points := make([]picture.Point, len(part))
	for i, corner := range part {
		points[i] = camera.toScreen(pose.Pos().Add(corner.Rotate(pose.Angle)))
	}
	return points
}

// outline draws the edge of a shape.
func outline(p *picture.Picture, camera Camera, shape physics.Shape, pose physics.Pose, width float64, ink color.NRGBA) {
	parts := shape.Parts()
	if len(parts) == 0 {
		p.Add(picture.Disc(camera.toScreen(pose.Pos()), shape.Radius()*camera.Zoom, ink).Outline(width, ink))
	}
	for _, part := range parts {
		points := corners(camera, part, pose)
		for i, from := range points {
			p.Add(picture.Line(from, points[(i+1)%len(points)], width, ink))
		}
	}
}

// fill draws a shape, with a spoke if it is a circle, so that it can be seen to turn.
func fill(p *picture.Picture, camera Camera, shape physics.Shape, pose physics.Pose, ink color.NRGBA) {
	parts := shape.Parts()
	for _, part := range parts {
		p.Polygons = append(p.Polygons, picture.Polygon{Points: corners(camera, part, pose), Color: ink})
	}
	if len(parts) == 0 {
		spoke := corners(camera, []physics.Vec{{}, {X: shape.Radius()}}, pose)
		p.Add(picture.Disc(spoke[0], shape.Radius()*camera.Zoom, ink), picture.Line(spoke[0], spoke[1], 1.5, picture.Shade(ink)))
	}
	outline(p, camera, shape, pose, 1.5, picture.Shade(ink))
}

// drawPhysics draws the scenery, bodies and joints of a game that has no drawing of its own.
func drawPhysics[S any, B comparable](p *picture.Picture, camera Camera, f *rollback.Frame[S, B]) {
	for _, def := range f.Scenery {
		fill(p, camera, def.Shape, def.Pose, picture.Ground)
	}
	for _, b := range f.Bodies {
		ink := picture.Vivid[b.ID*5%rollback.ID(len(picture.Vivid))]
		if b.Def.Sensor {
			outline(p, camera, b.Def.Shape, b.Pose, 1.5, ink)
		} else {
			fill(p, camera, b.Def.Shape, b.Pose, ink)
		}
	}
	at := func(id rollback.ID, anchor physics.Vec) picture.Point {
		if b := f.Body(id); b != nil {
			anchor = b.Pose.Pos().Add(anchor.Rotate(b.Pose.Angle))
		}
		return camera.toScreen(anchor)
	}
	for _, j := range f.Joints {
		a, b := at(j.A, j.Def.AnchorA), at(j.B, j.Def.AnchorB)
		p.Add(picture.Line(a, b, 1.5, picture.Steel), picture.Disc(a, 2.5, picture.Text), picture.Disc(b, 2.5, picture.Text))
	}
	for _, g := range f.Grips {
		p.Add(picture.Line(at(g.Body, g.Anchor), camera.toScreen(g.Target), 1.5, picture.Text))
	}
}
