package view

import (
	"image/color"

	"github.com/boxfall/boxfall/game/internal/rules"
)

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
func (p *Picture) World(c Camera, s *rules.Snapshot, style Style) {
	level := s.Room.Level()
	p.level(c, &level, style.Building)
	seen := c.Visible()
	for _, b := range s.Blocks {
		if at := b.Cell.Centre(); seen.Grow(rules.BlockSize).Contains(at) && level.Arena.Contains(at) {
			p.block(c, b)
		}
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; reaches(b, seen) {
			p.Body(c, b)
		}
	}
	for i := range s.Joints {
		p.Joint(c, s, &s.Joints[i])
	}
	p.Ghosts(c, style.Ghosts)
	p.fixtures(c, &level)
	if b := s.Body(style.Hover); b != nil {
		p.Outline(c, b, 3, 1.5, Text)
	}
	p.hands(c, s, style)
}

// Ghosts draws bodies as outlines: where they are on another machine.
func (p *Picture) Ghosts(c Camera, bodies []rules.Body) {
	seen := c.Visible()
	for i := range bodies {
		if b := &bodies[i]; reaches(b, seen) {
			p.Outline(c, b, 0, max(1.5*c.Zoom, 1.2), Fade(Ghost, 0.75))
		}
	}
}

// Color returns the vivid colour nearest to a hue.
func Color(h rules.Hue) color.NRGBA { return Vivid[(int(h)*len(Vivid)+128)/256%len(Vivid)] }
