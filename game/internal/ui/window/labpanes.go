package window

import (
	"fmt"
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
)

// A pane is the part of the lab's window for a client or the server.
type pane struct {
	whole, head, arena view.Rect
	dock               view.Rect // for its instruments, if they are on; never over an arena
}

const (
	serverPane = 2 // after the two sides

	paneHead       = 34  // the height of a head with no explanation
	sideHead       = 92  // the width of a head beside its arena
	explainedArena = 200 // the least height of an arena that has an explanation above it
	dockingPane    = 400 // the least width of a pane that has its instruments beside its arena
)

// layout returns the panes of the clients and the server, and the place of the
// controls: in a square, or in a column on a phone. Where the panes are too
// narrow for the clients' graphs, those take the controls' place.
func (s *labScreen) layout(c *canvas, area view.Rect) (panes [3]pane, controls view.Rect) {
	upright, head := area.H > area.W, [3]float64{paneHead, paneHead, paneHead}
	switch {
	case upright:
		if !c.bare {
			controls = cutTop(&area, min(max(area.H*0.3, 200), 300))
		}
		each := math.Floor(area.H / 3)
		panes[serverPane].whole, panes[lab.Left].whole = cutTop(&area, each), cutTop(&area, each)
	case area.H < 400 && area.W >= 600 && !c.bare: // a phone on its side
		controls = cutRight(&area, max(area.W*0.4, 280))
		panes[serverPane].whole = cutTop(&area, math.Floor(area.H/2))
		panes[lab.Left].whole = cutLeft(&area, math.Floor(area.W/2))
	default:
		half := math.Floor(area.W / 2)
		if explained := headerHeightFor(half - 4); area.H >= 2*explainedArena+paneHead+explained && !c.bare {
			head[lab.Left], head[lab.Right] = explained, explained
		}
		// The three arenas are the same size, whichever head the clients' panes have.
		controls = cutTop(&area, math.Floor((area.H+paneHead-head[lab.Left])/2))
		if c.bare {
			cutLeft(&controls, math.Floor(half/2))
		}
		panes[serverPane].whole, panes[lab.Left].whole = cutLeft(&controls, half), cutLeft(&area, half)
	}
	panes[lab.Right].whole = area

	for i := range panes {
		p := &panes[i]
		p.arena = padded(p.whole, 2, 0)
		switch {
		case c.bare:
			p.arena = padded(p.arena, 0, 2)
			continue
		case upright && p.arena.W-sideHead > (p.arena.H-paneHead)*aspect:
			p.arena = padded(p.arena, 0, 2)
			p.head = cutLeft(&p.arena, sideHead)
		default:
			p.head = cutTop(&p.arena, head[i])
		}
		switch {
		case !s.instruments:
		case p.whole.W >= dockingPane && p.arena.W >= dockingPane*0.9:
			p.dock = cutLeft(&p.arena, min(max(p.arena.W*0.34, 170), 260))
		case i == serverPane && p.head.W == sideHead:
			p.arena, p.head = padded(p.whole, 2, 2), view.Rect{}
			p.dock = cutLeft(&p.arena, p.arena.W/2)
		case i == serverPane:
			p.dock = cutLeft(&p.arena, p.arena.W*0.58)
		default:
			p.dock = cutLeft(&controls, controls.W/float64(2-i))
		}
	}
	if c.bare {
		controls = view.Rect{}
	}
	return panes, controls
}

// paneHead draws a pane's title, and the buttons for a client's mode.
func (s *labScreen) paneHead(c *canvas, head view.Rect, index int) {
	c.layer(head)
	title, row := bold(label("Server", head.X+margin, head.Y+paneHead/2, view.Text)), padded(head, margin, 4)
	beside := head.W <= sideHead
	switch {
	case beside:
		row = view.Rect{X: head.X + margin - 2, Y: head.Y + paneHead, W: head.W - margin, H: min((head.H-paneHead)/2-buttonGap, 32)}
	case head.H > paneHead:
		row = c.cutHeader(&head, explain(s.Player(lab.Side(index)).Mode(), lab.Trouble(s.Settings().Links[index].Net)))
		title.At.Y = row.Center().Y
	}
	if index == serverPane {
		tick := label(fmt.Sprintf("tick %d", s.Server().Tick), title.At.X, row.Center().Y, view.Muted)
		if !beside {
			tick.Align, tick.At.X = view.Right, row.X+row.W
		}
		c.Write(title)
		c.Write(tick)
		return
	}
	side := lab.Side(index)
	if title.Text = side.String() + " client"; side == s.side && !c.touch {
		title.Color = view.Accent // the number keys are this one's
	}
	if c.Write(title); beside {
		below := view.Rect{X: row.X, Y: row.Y + row.H + buttonGap, W: row.W, H: row.H}
		below.W = min(c.width(button{key: "D", text: "udp"}), below.W)
		s.linkButtons(c, &below, side)
	} else {
		cutLeft(&row, 82)
		s.linkButtons(c, &row, side)
	}
	c.modeButtons(&row, s.Player(side).Mode(), s.Player(side).SetMode)
}

// letterbox returns the part of an area that an ordinary arena fills.
func letterbox(area view.Rect) view.Rect {
	return padded(area, math.Floor(max(area.W-area.H*aspect, 0)/2), 0)
}

func (s *labScreen) drawServer(c *canvas, camera view.Camera, dock view.Rect) {
	c.layer(camera.Area)
	c.Fill(camera.Area, view.Background)
	style := labStyle(camera)
	style.Me, style.Server = s.Player(s.Leader()).Frame().Me, true
	c.World(camera, s.Server(), style)
	c.layer(camera.Area)
	c.scrollBar(camera, levelOf(s.Server()))
	c.messages(camera.Area, &s.toast, nil)
	if dock.W > 0 {
		c.layer(dock)
		s.monitor.draw(c, dock.Inset(2), s.Server())
	}
}

func (s *labScreen) drawClient(c *canvas, camera view.Camera, dock view.Rect, side lab.Side) {
	f := s.Player(side).Frame()
	c.layer(camera.Area)
	c.Fill(camera.Area, view.Background)
	style := labStyle(camera)
	style.Ghosts = s.ghosts.of(f)
	s.hand.draw(c, camera, f, style)
	if f.Mode == player.Off {
		c.frameInWarning(camera.Area)
	}
	c.layer(camera.Area)
	c.errorReadout(camera.Area, f)
	c.messages(camera.Area, &toast{}, f.Notices)
	if dock.W > 0 {
		c.layer(dock)
		s.scopes[side].draw(c, dock.Inset(2), f, side.String())
	}
}

func labStyle(camera view.Camera) view.Style {
	return view.Style{Twins: true, Unnamed: camera.Zoom < 0.3}
}
