package lab

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// A plainStage shows the whole of a game that a Config describes.
type plainStage[S any, B, I comparable] struct {
	Config[S, B, I]
	experiment *experiment.Experiment[S, B, I]
	bounds     physics.Rect
	pointer    Pointer
	input      I
	image      *ebiten.Image // that Config.Draw draws on
}

// measure sets the bounds of the picture, given those of the physics.
func (s *plainStage[S, B, I]) measure(world physics.Rect) {
	if s.bounds = world; s.Size.X > 0 && s.Size.Y > 0 {
		s.bounds = physics.Rect{Max: s.Size}
	}
	if size := s.size(); !(size.X > 0 && size.Y > 0) {
		s.bounds = physics.Rect{Max: physics.Vec{X: 960, Y: 540}}
	}
}

func (s *plainStage[S, B, I]) size() physics.Vec { return s.bounds.Max.Sub(s.bounds.Min) }

func (*plainStage[S, B, I]) Commands(experiment.Seat) []gui.Command { return nil }

func (s *plainStage[S, B, I]) Camera(area picture.Rect) picture.Camera {
	camera := picture.Fit(area, s.size())
	camera.Focus = camera.Focus.Add(s.bounds.Min)
	return camera
}

func (s *plainStage[S, B, I]) Play(c *gui.Canvas, arena picture.Rect) bool {
	if s.experiment.Paused {
		return false // the keys are the lab's
	}
	before := s.input
	s.read(c, arena, s.experiment.Probe(experiment.Right).Frame)
	for _, seat := range sides {
		s.send(s.experiment.Probe(seat).Client, s.experiment.Probe(seat).Frame)
	}
	return s.input != before && (s.pointer.Down || len(c.Held) > 0 && !c.IsHeld(ebiten.KeyEscape))
}

// read sets the pointer and the input.
func (s *plainStage[S, B, I]) read(c *gui.Canvas, arena picture.Rect, f *rollback.Frame[S, B]) {
	if s.pointer.Down = len(c.PressesOn(arena)) > 0; s.pointer.Down || c.PointsAt(arena) {
		s.pointer.At = s.Camera(arena).ToWorld(c.Pointer)
	}
	if s.Input != nil {
		s.input = s.Input(f, s.pointer)
	}
}

func (s *plainStage[S, B, I]) send(client *rollback.Client[S, B, I], f *rollback.Frame[S, B]) {
	if s.Send != nil && f.Joined {
		s.Send(client, f, s.pointer)
	}
}

func (s *plainStage[S, B, I]) Draw(c *gui.Canvas, pane Pane[S, B]) {
	if s.Config.Draw != nil {
		s.paint(c, pane)
	}
	if s.Sketch != nil {
		s.Sketch(c.Pen(pane.Camera), pane.Frame)
	} else if s.Config.Draw == nil {
		drawPhysics(c.Pen(pane.Camera), pane.Frame)
	}
}

// paint has Config.Draw fill an image, and scales that to a pane.
func (s *plainStage[S, B, I]) paint(c *gui.Canvas, pane Pane[S, B]) {
	corner, size := pane.Camera.ToScreen(physics.Vec{}), s.bounds.Max
	c.Paint(func(screen *ebiten.Image) {
		if s.image == nil {
			s.image = ebiten.NewImage(int(min(max(size.X, 1), 4096)), int(min(max(size.Y, 1), 4096)))
		}
		s.image.Clear()
		s.Config.Draw(s.image, pane.Frame)
		options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
		options.GeoM.Scale(pane.Camera.Zoom, pane.Camera.Zoom)
		options.GeoM.Translate(corner.X, corner.Y)
		options.GeoM.Scale(c.Pixel, c.Pixel)
		screen.DrawImage(s.image, &options)
	})
}

// drawPhysics draws the scenery, bodies and joints of a game that has no drawing of its own.
func drawPhysics[S any, B comparable](pen picture.Pen, f *rollback.Frame[S, B]) {
	for _, def := range f.Scenery {
		pen.Shape(def.Shape, def.Pose, picture.Ground)
	}
	for _, b := range f.Bodies {
		ink := picture.Vivid[b.ID%11*5%11] // a prime, so that IDs which differ in one bit differ in colour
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
