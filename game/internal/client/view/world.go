// Package view draws a room on a picture: its level, bodies, hands and effects,
// as a camera sees them. It needs no display.
package view

import (
	"image/color"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Painter is a pen that knows how to draw a room.
type Painter struct{ picture.Pen }

// On returns a painter for a picture and a camera.
func On(p *picture.Picture, c picture.Camera) Painter { return Painter{p.Pen(c)} }

// Home returns the camera that a player starts with. It shows all of an ordinary
// arena or of a map, and of a very large one the part around the spout. On a phone
// held upright it gives up the sides too, or boxes would be too small to touch.
func Home(area picture.Rect, level *rules.Level) picture.Camera {
	const touchZoom = 0.6
	size, most := level.Size(), rules.Vec{X: rules.DefaultWidth, Y: rules.Height}
	if level.Scene.HasMap() {
		most = most.Scale(4)
	}
	c := picture.Fit(area, rules.Vec{X: min(size.X, most.X), Y: min(size.Y, most.Y)})
	if c.Focus = level.Spout; area.H > area.W {
		c.Zoom = max(c.Zoom, min(area.H/size.Y, touchZoom))
	}
	return c.Move(area.Center(), 1, picture.Point{}, size)
}

// A Style says whose view a picture is, and how much of it is wanted.
type Style struct {
	Me       rules.PlayerID // whose hand needs no name; 0 for a spectator
	Hover    rules.ID       // the body to highlight
	Ghosts   []rules.Body   // to outline, over the bodies and under the hands
	Building bool           // show the grid that blocks stand on
	Unnamed  bool           // leave out all text, for small pictures

	// Twins says that one person moves every hand. Then none needs a name, and
	// any but Me is shown only while it holds something.
	Twins bool
	// Stranger is the name of a hand that is no twin.
	Stranger string
	// Server says that this is the server's own picture, in which Me is not "you".
	Server bool
}

// World draws a room: its level, blocks, bodies and hands. Shapes at the edge
// of the camera's area overhang it, so a painter should clip.
func (p Painter) World(s *rules.Snapshot, style Style) {
	level := s.Room.Level()
	p.level(&level, style.Building)
	seen := p.Visible()
	for _, b := range s.Blocks {
		if at := b.Cell.Centre(); seen.Grow(rules.BlockSize).Contains(at) && level.Arena.Contains(at) {
			p.block(b)
		}
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; reaches(b, seen) {
			p.Body(b)
		}
	}
	for i := range s.Joints {
		p.Joint(s, &s.Joints[i])
	}
	p.Ghosts(style.Ghosts)
	p.fixtures(&level)
	if b := s.Body(style.Hover); b != nil {
		p.Outline(b, 3, 1.5, picture.Text)
	}
	p.hands(s, style)
}

// Ghosts draws bodies as outlines: where they are on another machine.
func (p Painter) Ghosts(bodies []rules.Body) {
	seen := p.Visible()
	for i := range bodies {
		if b := &bodies[i]; reaches(b, seen) {
			p.Outline(b, 0, max(1.5*p.Zoom, 1.2), picture.Fade(picture.Ghost, 0.75))
		}
	}
}

// Color returns the vivid colour nearest to a hue.
func Color(h rules.Hue) color.NRGBA {
	return picture.Vivid[(int(h)*len(picture.Vivid)+128)/256%len(picture.Vivid)]
}
