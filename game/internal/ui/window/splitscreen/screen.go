// Package splitscreen is the screen of the lab.
package splitscreen

import (
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Screen has four panes: the server and the controls above, and the two
// clients side by side below.
type Screen struct {
	*lab.Lab
	changed func(lab.Settings)
	told    lab.Settings

	keyboard gui.Keyboard
	hand     pointing.Hand
	Lens     pointing.Lens
	ghosts   hud.Ghosts
	networks hud.Networks
	side     lab.Side // whose mode the keys set: the last pointed at
	pane     int      // where the pointer last was: a side, or serverPane
	tuned    int      // the index in tunings
	toast    gui.Toast
	mapSaver saving.MapSaver
	Capture  labCapture

	instruments bool
	scopes      [2]hud.Scope
	Monitor     hud.Monitor
}

func New(settings lab.Settings, changed func(lab.Settings), recordings saving.Recordings) (s *Screen, err error) {
	s = &Screen{changed: changed, told: settings}
	s.Capture.Recordings = recordings
	if s.Lab, err = lab.New(settings, s.Monitor.Add); err == nil {
		s.Tap, s.Capture.lab = &s.Capture, s.Lab
	}
	return s, err
}

func (s *Screen) Close() { s.Capture.Close() }

func (s *Screen) Draw(c *gui.Canvas) gui.Screen {
	area := c.Bounds
	footer := s.keyboard.Cut(c, &area)
	panes, controls := s.Layout(c, area)
	s.follow(c, panes)
	commands := s.keyboard.Run(c, s.commands())
	c.Fill(area, picture.Surround)
	s.controls(c, controls)
	var arenas [len(panes)]picture.Rect
	for i, p := range panes {
		s.paneHead(c, p.head, i)
		arenas[i] = Letterbox(p.Arena)
	}

	level := pointing.LevelOf(s.Server())
	s.Lens.Steer(c, arenas[s.pane], level, s.hand.Gesture == pointing.Panning)
	before := s.Server().Tick
	s.Update(c.Elapsed, s.hand.Input(c, s.Lens.Camera(arenas[s.pane], level), s.Player(s.Leader()).Frame()))

	s.drawServer(c, s.Lens.Camera(arenas[serverPane], level), panes[serverPane].dock)
	for _, side := range []lab.Side{lab.Left, lab.Right} {
		s.scopes[side].Sample(rules.Duration(s.Server().Tick-before), s.Player(side).Frame())
		s.drawClient(c, s.Lens.Camera(arenas[side], level), panes[side].dock, side)
	}
	s.Capture.Announce(&s.toast)
	s.mapSaver.Save(c, s.Server(), &s.toast)
	s.Capture.Draw(c, arenas[s.Capture.side])
	if err := s.Err(); err != nil {
		row := c.Banner(area, "A client was disconnected", err.Error(), true)
		if c.NextButton(&row, gui.Button{Key: "Backspace", Text: "restart", On: true}) {
			s.restart()
		}
	}
	s.keyboard.Draw(c, footer, commands)

	if now := s.Settings(); now != s.told && s.changed != nil && len(c.Presses) == 0 {
		s.told = now
		s.changed(now)
	}
	return s
}

// follow notes which pane the pointer is in, buttons and all. A drag stays with
// the pane where it began.
func (s *Screen) follow(c *gui.Canvas, panes [3]Pane) {
	if len(c.PressesIn(panes[s.pane].whole)) > 0 {
		return
	}
	for i, p := range panes {
		if c.Hovers(p.whole) || c.Clicked(p.whole) {
			s.pane = i
		}
	}
	if s.pane != serverPane {
		s.side = lab.Side(s.pane)
	}
}

func (s *Screen) restart() {
	s.Capture.Stop()
	s.scopes, s.Monitor = [2]hud.Scope{}, hud.Monitor{}
	if err := s.Restart(); err != nil {
		s.toast = gui.Say(err.Error())
	}
}

func (s *Screen) commands() []gui.Command {
	chosen := s.Player(s.side)
	slow := "slow motion"
	if s.Speed < 1 {
		slow = fmt.Sprintf("1/%.0f speed", 1/s.Speed)
	}
	// One key serves both clients, so it follows the one that shows the most.
	ghosts := s.ghosts.Command(min(s.Player(lab.Left).Mode(), s.Player(lab.Right).Mode()))
	ghosts.Do = func() { s.ghosts.HiddenWhenOff, s.ghosts.ShownWhenOn = ghosts.On, !ghosts.On }
	return slices.Concat(s.hand.Basics(), []gui.Command{
		gui.Toggle(ebiten.KeySpace, "pause", "pause", &s.Paused),
		{Key: ebiten.KeyBackspace, Cap: "Bksp", Button: "restart", Help: "restart from the seed", Do: s.restart},
		gui.Toggle(ebiten.KeyI, "instruments", "graphs, and the server's monitor", &s.instruments),
		{Key: ebiten.KeyPeriod, Cap: ".", Button: "step", Help: "run one tick", Do: s.Step},
		{Key: ebiten.KeyT, Button: slow, Help: "slow motion: 1/4, 1/16, full speed", On: s.Speed < 1, Do: s.slowDown},
		{Key: ebiten.KeyEnter, Help: "next caption", Do: func() { s.teach(s.Lesson() + 1) }},
		{Key: ebiten.KeyS, Help: "sync off or on, for the client pointed at", Do: chosen.ToggleSync},
	}, hud.ModeCommands("the mode of the client pointed at", chosen.SetMode), []gui.Command{
		ghosts,
		{Key: ebiten.KeyN, Help: "next network", Do: func() { s.tune(s.networks.After(s.tunedNet())) }},
		{Key: ebiten.KeyD, Help: "datagrams or a stream, for the client pointed at", Do: func() { s.toggleDatagrams(s.side) }},
		gui.Toggle(ebiten.KeyX, "race", "both clients ask for what you grab", &s.Race),
		s.mapSaver.Command(),
	}, s.Capture.Commands("record the client pointed at, or stop", s.record), gui.WithoutButtons(s.hand.Switches()), gui.WithoutButtons(s.hand.Powers()), pointing.LensHelp)
}

func (s *Screen) record() {
	if s.Capture.Running == nil {
		s.Capture.side = s.side
	}
	s.Capture.Toggle()
}

// A labCapture records one of the clients. It keeps virtual time, so neither a
// pause nor slow motion is in the file.
type labCapture struct {
	saving.Capture
	lab  *lab.Lab
	side lab.Side
}

func (cp *labCapture) Received(side lab.Side, now time.Time, s *rules.Snapshot) {
	if side == cp.side {
		cp.Capture.Received(now, s)
	}
}

func (cp *labCapture) Played(side lab.Side, now time.Time, in player.Input, f *player.Frame) {
	if side == cp.side {
		cp.Capture.Played(now, in, f, cp.lab.Settings().Links[side])
	}
}

func (s *Screen) slowDown() {
	if s.Speed /= 4; s.Speed < 1.0/16 {
		s.Speed = 1
	}
}
