package window

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Lab opens a window on the lab, and returns when it is closed or ctx ends.
// Changed, if not nil, is given the settings whenever they change.
func Lab(ctx context.Context, settings lab.Settings, changed func(lab.Settings)) error {
	s, err := newLabScreen(settings, changed)
	if err != nil {
		return err
	}
	return run(ctx, s, "Boxfall lab", centred(1200, 820))
}

// A labScreen has four panes: the server and the controls above, and the two
// clients side by side below.
type labScreen struct {
	*lab.Lab
	changed func(lab.Settings)
	told    lab.Settings

	keyboard keyboard
	hand     hand
	lens     lens
	ghosts   ghosts
	side     lab.Side // whose mode the keys set: the last pointed at
	pane     int      // where the pointer last was: a side, or serverPane
	tuned    int      // the index in tunings
	toast    toast

	instruments bool
	scopes      [2]scope
	monitor     monitor
}

const (
	serverPane    = 2
	paneHead      = 34  // the height of a pane's head with no explanation
	explainedPane = 260 // the least height of a pane that has room for one
)

func newLabScreen(settings lab.Settings, changed func(lab.Settings)) (s *labScreen, err error) {
	s = &labScreen{changed: changed, told: settings}
	s.Lab, err = lab.New(settings, s.monitor.add)
	return s, err
}

func (*labScreen) close() {}

func (s *labScreen) frame(c *canvas) screen {
	area := c.bounds
	footer := s.keyboard.cut(c, &area)
	commands := s.keyboard.run(c, s.commands())
	panes, controls := labLayout(area)
	s.controls(c, controls)
	for i := range panes {
		panes[i] = s.paneHeader(c, panes[i], i)
		dragging := len(c.pressesIn(panes[s.pane])) > 0
		if !dragging && (c.hovers(panes[i]) || c.clicked(panes[i])) {
			s.pane = i
		}
	}
	if s.pane != serverPane {
		s.side = lab.Side(s.pane)
	}

	size := arenaSize(s.Server())
	s.lens.steer(c, panes[s.pane], size, s.hand.gesture == panning)
	before := s.Server().Tick
	s.Update(c.elapsed, s.hand.input(c, s.lens.camera(panes[s.pane], size), &s.Player(s.Leader()).Frame().Snapshot))

	s.drawServer(c, s.lens.camera(panes[serverPane], size))
	for _, side := range []lab.Side{lab.Left, lab.Right} {
		s.scopes[side].sample(rules.Duration(s.Server().Tick-before), s.Player(side).Frame())
		s.drawClient(c, s.lens.camera(panes[side], size), side)
	}
	if err := s.Err(); err != nil {
		row := c.banner(area, "A client was disconnected", err.Error(), true)
		if c.nextButton(&row, button{key: "R", text: "restart", on: true}) {
			s.restart()
		}
	}
	s.keyboard.draw(c, footer, commands)

	if now := s.Settings(); now != s.told && s.changed != nil && len(c.presses) == 0 {
		s.told = now
		s.changed(now)
	}
	return s
}

// labLayout returns the panes of the clients and the server, and the place of
// the controls: in a square, or in a column on a phone.
func labLayout(area view.Rect) (panes [3]view.Rect, controls view.Rect) {
	if area.H > area.W {
		controls = cutTop(&area, 170)
		each := area.H / 3
		panes[serverPane], panes[lab.Left], panes[lab.Right] = cutTop(&area, each), cutTop(&area, each), area
		return panes, controls
	}
	// The three arenas are the same size, whichever head the clients' panes have.
	top := cutTop(&area, math.Floor(area.H/2))
	if area.H >= explainedPane+(headerHeight-paneHead)/2 {
		top.H -= (headerHeight - paneHead) / 2
		area.Y, area.H = top.Y+top.H, area.H+(headerHeight-paneHead)/2
	}
	half := math.Floor(area.W / 2)
	panes[serverPane], panes[lab.Left] = cutLeft(&top, half), cutLeft(&area, half)
	panes[lab.Right] = area
	return panes, top
}

// paneHeader draws the head of a pane, and returns what is left for its arena.
func (s *labScreen) paneHeader(c *canvas, pane view.Rect, index int) view.Rect {
	c.layer(pane)
	c.Fill(cutLeft(&pane, 2), view.Surround)
	c.Fill(cutRight(&pane, 2), view.Surround)
	var row view.Rect
	if index != serverPane && pane.H >= explainedPane+headerHeight-paneHead {
		row = c.cutHeader(&pane, explain(s.Player(lab.Side(index)).Mode()))
	} else {
		row = cutTop(&pane, paneHead)
		c.Fill(row, view.Surround)
		row = padded(row, margin, 4)
	}
	bars := math.Floor(max(pane.W-pane.H*aspect, 0) / 2)
	c.layer(c.bounds)
	c.Fill(cutLeft(&pane, bars), view.Surround)
	c.Fill(cutRight(&pane, bars), view.Surround)

	title := bold(label("Server", row.X, row.Center().Y, view.Text))
	if index == serverPane {
		c.Write(title)
		c.Write(aligned(view.Right, label(fmt.Sprintf("tick %d", s.Server().Tick), row.X+row.W, row.Center().Y, view.Muted)))
		return pane
	}
	side := lab.Side(index)
	title.Text = side.String() + " client"
	c.Write(title)
	cutLeft(&row, 82)
	s.linkButtons(c, &row, side)
	c.modeButtons(&row, s.Player(side).Mode(), s.Player(side).SetMode)
	return pane
}

func (s *labScreen) drawServer(c *canvas, camera view.Camera) {
	c.layer(camera.Area)
	style := labStyle(camera)
	style.Me = s.Player(s.Leader()).Frame().Me
	c.World(camera, s.Server(), style)
	c.layer(camera.Area)
	c.scrollBar(camera, arenaSize(s.Server()))
	if s.instruments {
		s.monitor.draw(c, camera.Area, s.Server())
	}
	c.messages(camera.Area, &s.toast, nil)
}

func (s *labScreen) drawClient(c *canvas, camera view.Camera, side lab.Side) {
	f := s.Player(side).Frame()
	c.layer(camera.Area)
	style := labStyle(camera)
	style.Ghosts = s.ghosts.of(f)
	s.hand.draw(c, camera, f, style)
	if f.Mode == player.Off {
		c.frameInWarning(camera.Area)
	}
	c.layer(camera.Area)
	c.errorReadout(camera.Area, f.ErrorPx)
	if s.instruments {
		s.scopes[side].draw(c, camera.Area, f)
	}
	c.layer(camera.Area)
	c.messages(camera.Area, &toast{}, f.Notices)
}

func labStyle(camera view.Camera) view.Style {
	return view.Style{Twins: true, Unnamed: camera.Zoom < 0.3}
}

func (s *labScreen) restart() {
	if err := s.Restart(); err != nil {
		s.toast = say(err.Error())
	}
	s.scopes = [2]scope{}
}

func (s *labScreen) commands() []command {
	chosen := s.Player(s.side)
	slow := "slow motion"
	if s.Speed < 1 {
		slow = fmt.Sprintf("1/%.0f speed", 1/s.Speed)
	}
	// One key serves both clients, so it follows the one that shows the most.
	ghosts := s.ghosts.command(min(s.Player(lab.Left).Mode(), s.Player(lab.Right).Mode()))
	ghosts.do = func() { s.ghosts.hiddenWhenOff, s.ghosts.shownWhenOn = ghosts.on, !ghosts.on }
	return slices.Concat(s.hand.basics(), []command{
		toggle(ebiten.KeySpace, "pause", "pause", &s.Paused),
		{key: ebiten.KeyPeriod, cap: ".", button: "step", help: "run one tick", do: s.Step},
		{key: ebiten.KeyT, button: slow, help: "slow motion: 1/4, 1/16, full speed", on: s.Speed < 1, do: s.slowDown},
		{key: ebiten.KeyEnter, help: "next caption", do: func() { s.teach(s.Lesson() + 1) }},
		{key: ebiten.KeyS, help: "sync off or on, for the client pointed at", do: chosen.ToggleSync},
	}, modeCommands("the mode of the client pointed at", chosen.SetMode), []command{
		ghosts,
		{key: ebiten.KeyN, help: "next network", do: func() { s.tune(nextNetwork(s.tunedNet())) }},
		{key: ebiten.KeyD, help: "datagrams or a stream, for the client pointed at", do: func() { s.toggleDatagrams(s.side) }},
		toggle(ebiten.KeyI, "instruments", "graphs, and the server's monitor", &s.instruments),
		toggle(ebiten.KeyX, "race", "both clients ask for what you grab", &s.Race),
		{key: ebiten.KeyR, button: "restart", help: "restart from the seed", do: s.restart},
	}, withoutButtons(s.hand.switches()), withoutButtons(s.hand.powers()), lensHelp)
}

func (s *labScreen) slowDown() {
	if s.Speed /= 4; s.Speed < 1.0/16 {
		s.Speed = 1
	}
}
