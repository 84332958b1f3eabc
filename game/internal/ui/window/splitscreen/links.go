package splitscreen

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// tunings are the choices of whose network the lab's controls set.
var tunings = []struct {
	name  string
	sides []lab.Side
}{{"both", []lab.Side{lab.Left, lab.Right}}, {"left", []lab.Side{lab.Left}}, {"right", []lab.Side{lab.Right}}}

func (s *Screen) tunedNet() simnet.Conditions {
	return s.Settings().Links[tunings[s.tuned].sides[0]].Net
}

func (s *Screen) tune(net simnet.Conditions) {
	s.changeLinks(tunings[s.tuned].sides, func(l *lab.Link) { l.Net = net })
}

func (s *Screen) toggleDatagrams(side lab.Side) {
	s.changeLinks([]lab.Side{side}, func(l *lab.Link) { l.Datagram = !l.Datagram })
}

func (s *Screen) changeLinks(sides []lab.Side, change func(*lab.Link)) {
	links := s.Settings().Links
	for _, side := range sides {
		change(&links[side])
	}
	s.SetLinks(links)
}

func (s *Screen) teach(index int) {
	s.Teach(index)
	s.tuned = 0
}

// chooseTuned draws a button that says whose network the controls set.
func (s *Screen) chooseTuned(c *gui.Canvas, r picture.Rect) {
	r.CutRight(2 * gui.ButtonGap)
	if c.Button(r, gui.Button{Text: "for " + tunings[s.tuned].name + " ›", On: s.tuned > 0}) {
		s.tuned = (s.tuned + 1) % len(tunings)
	}
}

// linkButtons fills the right of a client's header with its transport and, if there
// is room and the other's differs, its network.
func (s *Screen) linkButtons(c *gui.Canvas, row *picture.Rect, side lab.Side) {
	links := s.Settings().Links
	if c.LastButton(row, gui.Button{Key: "D", Text: links[side].Transport().String(), On: links[side].Datagram}) {
		s.toggleDatagrams(side)
	}
	own := gui.Button{Text: hud.NetworkName(links[side].Net), On: slices.Equal(tunings[s.tuned].sides, []lab.Side{side})}
	if links[lab.Left].Net != links[lab.Right].Net && row.W > 2*c.Width(own) && c.LastButton(row, own) {
		s.tuned = 1 + int(side)
	}
}
