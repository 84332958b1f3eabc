package window

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// tunings are the choices of whose network the lab's controls set.
var tunings = []struct {
	name  string
	sides []lab.Side
}{{"both", []lab.Side{lab.Left, lab.Right}}, {"left", []lab.Side{lab.Left}}, {"right", []lab.Side{lab.Right}}}

func (s *labScreen) tunedNet() simnet.Conditions {
	return s.Settings().Links[tunings[s.tuned].sides[0]].Net
}

func (s *labScreen) tune(net simnet.Conditions) {
	s.changeLinks(tunings[s.tuned].sides, func(l *lab.Link) { l.Net = net })
}

func (s *labScreen) toggleDatagrams(side lab.Side) {
	s.changeLinks([]lab.Side{side}, func(l *lab.Link) { l.Datagram = !l.Datagram })
}

func (s *labScreen) changeLinks(sides []lab.Side, change func(*lab.Link)) {
	links := s.Settings().Links
	for _, side := range sides {
		change(&links[side])
	}
	s.SetLinks(links)
}

func (s *labScreen) teach(index int) {
	s.Teach(index)
	s.tuned = 0
}

// chooseTuned draws a button that says whose network the controls set.
func (s *labScreen) chooseTuned(c *canvas, r view.Rect) {
	cutRight(&r, 2*buttonGap)
	if c.button(r, button{text: "for " + tunings[s.tuned].name + " ›", on: s.tuned > 0}) {
		s.tuned = (s.tuned + 1) % len(tunings)
	}
}

// linkButtons fills the right of a client's header with its transport and, if there
// is room and the other's differs, its network.
func (s *labScreen) linkButtons(c *canvas, row *view.Rect, side lab.Side) {
	links := s.Settings().Links
	if c.lastButton(row, button{key: "D", text: links[side].Transport().String(), on: links[side].Datagram}) {
		s.toggleDatagrams(side)
	}
	own := button{text: networkName(links[side].Net), on: slices.Equal(tunings[s.tuned].sides, []lab.Side{side})}
	if links[lab.Left].Net != links[lab.Right].Net && row.W > 2*c.width(own) && c.lastButton(row, own) {
		s.tuned = 1 + int(side)
	}
}
