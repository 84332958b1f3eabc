package splitscreen

import (
	"fmt"
	"math"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Pane is the part of the lab's window for a client or the server.
type Pane struct {
	whole, head, Arena picture.Rect
	dock               picture.Rect // for its instruments, if they are on; never over an arena
}

const (
	serverPane = 2 // after the two sides

	paneHead       = 34  // the height of a head with no explanation
	sideHead       = 92  // the width of a head beside its arena
	explainedArena = 200 // the least height of an arena that has an explanation above it
	dockingPane    = 400 // the least width of a pane that has its instruments beside its arena
)

// Layout returns the panes of the clients and the server, and the place of the
// controls: in a square, or in a column on a phone. Where the panes are too
// narrow for the clients' graphs, those take the controls' place.
func (s *Screen) Layout(c *gui.Canvas, area picture.Rect) (panes [3]Pane, controls picture.Rect) {
	upright, head := area.H > area.W, [3]float64{paneHead, paneHead, paneHead}
	switch {
	case upright:
		if !c.Bare {
			controls = area.CutTop(min(max(area.H*0.3, 200), 300))
		}
		each := math.Floor(area.H / 3)
		panes[serverPane].whole, panes[lab.Left].whole = area.CutTop(each), area.CutTop(each)
	case area.H < 400 && area.W >= 600 && !c.Bare: // a phone on its side
		controls = area.CutRight(max(area.W*0.4, 280))
		panes[serverPane].whole = area.CutTop(math.Floor(area.H / 2))
		panes[lab.Left].whole = area.CutLeft(math.Floor(area.W / 2))
	default:
		half := math.Floor(area.W / 2)
		if explained := hud.HeaderHeightFor(half - 4); area.H >= 2*explainedArena+paneHead+explained && !c.Bare {
			head[lab.Left], head[lab.Right] = explained, explained
		}
		// The three arenas are the same size, whichever head the clients' panes have.
		controls = area.CutTop(math.Floor((area.H + paneHead - head[lab.Left]) / 2))
		if c.Bare {
			controls.CutLeft(math.Floor(half / 2))
		}
		panes[serverPane].whole, panes[lab.Left].whole = controls.CutLeft(half), area.CutLeft(half)
	}
	panes[lab.Right].whole = area

	for i := range panes {
		p := &panes[i]
		p.Arena = p.whole.Pad(2, 0)
		switch {
		case c.Bare:
			p.Arena = p.Arena.Pad(0, 2)
			continue
		case upright && p.Arena.W-sideHead > (p.Arena.H-paneHead)*hud.Aspect:
			p.Arena = p.Arena.Pad(0, 2)
			p.head = p.Arena.CutLeft(sideHead)
		default:
			p.head = p.Arena.CutTop(head[i])
		}
		switch {
		case !s.instruments:
		case p.whole.W >= dockingPane && p.Arena.W >= dockingPane*0.9:
			p.dock = p.Arena.CutLeft(min(max(p.Arena.W*0.34, 170), 260))
		case i == serverPane && p.head.W == sideHead:
			p.Arena, p.head = p.whole.Pad(2, 2), picture.Rect{}
			p.dock = p.Arena.CutLeft(p.Arena.W / 2)
		case i == serverPane:
			p.dock = p.Arena.CutLeft(p.Arena.W * 0.58)
		default:
			p.dock = controls.CutLeft(controls.W / float64(2-i))
		}
	}
	if c.Bare {
		controls = picture.Rect{}
	}
	return panes, controls
}

// paneHead draws a pane's title, and the buttons for a client's mode.
func (s *Screen) paneHead(c *gui.Canvas, head picture.Rect, index int) {
	c.Layer(head)
	title, row := picture.NewLabel("Server", head.X+gui.Margin, head.Y+paneHead/2, picture.Text).Strong(), head.Pad(gui.Margin, 4)
	beside := head.W <= sideHead
	switch {
	case beside:
		row = picture.Rect{X: head.X + gui.Margin - 2, Y: head.Y + paneHead, W: head.W - gui.Margin, H: min((head.H-paneHead)/2-gui.ButtonGap, 32)}
	case head.H > paneHead:
		row = hud.CutHeader(c, &head, hud.Explain(s.Player(lab.Side(index)).Mode(), lab.Trouble(s.Settings().Links[index].Net)))
		title.At.Y = row.Center().Y
	}
	if index == serverPane {
		tick := picture.NewLabel(fmt.Sprintf("tick %d", s.Server().Tick), title.At.X, row.Center().Y, picture.Muted)
		if !beside {
			tick.Align, tick.At.X = picture.Right, row.X+row.W
		}
		c.Write(title)
		c.Write(tick)
		return
	}
	side := lab.Side(index)
	if title.Text = side.String() + " client"; side == s.side && !c.Touch {
		title.Color = picture.Accent // the number keys are this one's
	}
	if c.Write(title); beside {
		below := picture.Rect{X: row.X, Y: row.Y + row.H + gui.ButtonGap, W: row.W, H: row.H}
		below.W = min(c.Width(gui.Button{Key: "D", Text: "udp"}), below.W)
		s.linkButtons(c, &below, side)
	} else {
		row.CutLeft(82)
		s.linkButtons(c, &row, side)
	}
	hud.ModeButtons(c, &row, s.Player(side).Mode(), s.Player(side).SetMode)
}

// Letterbox returns the part of an area that an ordinary arena fills.
func Letterbox(area picture.Rect) picture.Rect {
	return area.Pad(math.Floor(max(area.W-area.H*hud.Aspect, 0)/2), 0)
}

func (s *Screen) drawServer(c *gui.Canvas, camera view.Camera, dock picture.Rect) {
	c.Layer(camera.Area)
	c.Fill(camera.Area, picture.Background)
	style := labStyle(camera)
	style.Me, style.Server = s.Player(s.Leader()).Frame().Me, true
	view.On(c.Picture).World(camera, s.Server(), style)
	c.Layer(camera.Area)
	pointing.ScrollBar(c, camera, pointing.LevelOf(s.Server()))
	c.Messages(camera.Area, &s.toast, nil)
	if dock.W > 0 {
		c.Layer(dock)
		s.Monitor.Draw(c, dock.Inset(2), s.Server())
	}
}

func (s *Screen) drawClient(c *gui.Canvas, camera view.Camera, dock picture.Rect, side lab.Side) {
	f := s.Player(side).Frame()
	c.Layer(camera.Area)
	c.Fill(camera.Area, picture.Background)
	style := labStyle(camera)
	style.Ghosts = s.ghosts.Of(f)
	s.hand.Draw(c, camera, f, style)
	if f.Mode == player.Off {
		hud.FrameInWarning(c, camera.Area)
	}
	c.Layer(camera.Area)
	hud.ErrorReadout(c, camera.Area, f)
	c.Messages(camera.Area, &gui.Toast{}, hud.Notices(f.Notices))
	if dock.W > 0 {
		c.Layer(dock)
		s.scopes[side].Draw(c, dock.Inset(2), f, side.String())
	}
}

func labStyle(camera view.Camera) view.Style {
	return view.Style{Twins: true, Unnamed: camera.Zoom < 0.3}
}
