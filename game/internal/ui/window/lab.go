package window

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Lab opens a window on the lab, and returns when it is closed or ctx ends.
// Changed, if not nil, is given the settings whenever they change.
func Lab(ctx context.Context, settings lab.Settings, changed func(lab.Settings), recordings Recordings) error {
	s, err := newLabScreen(settings, changed)
	if err != nil {
		return err
	}
	s.capture.Recordings = recordings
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
	networks networks
	side     lab.Side // whose mode the keys set: the last pointed at
	pane     int      // where the pointer last was: a side, or serverPane
	tuned    int      // the index in tunings
	toast    toast
	mapSaver mapSaver
	capture  labCapture

	instruments bool
	scopes      [2]scope
	monitor     monitor
}

func newLabScreen(settings lab.Settings, changed func(lab.Settings)) (s *labScreen, err error) {
	s = &labScreen{changed: changed, told: settings}
	if s.Lab, err = lab.New(settings, s.monitor.add); err == nil {
		s.Tap, s.capture.lab = &s.capture, s.Lab
	}
	return s, err
}

func (s *labScreen) close() { s.capture.close() }

func (s *labScreen) frame(c *canvas) screen {
	area := c.bounds
	footer := s.keyboard.cut(c, &area)
	panes, controls := s.layout(c, area)
	s.follow(c, panes)
	commands := s.keyboard.run(c, s.commands())
	c.Fill(area, view.Surround)
	s.controls(c, controls)
	var arenas [len(panes)]view.Rect
	for i, p := range panes {
		s.paneHead(c, p.head, i)
		arenas[i] = letterbox(p.arena)
	}

	level := levelOf(s.Server())
	s.lens.steer(c, arenas[s.pane], level, s.hand.gesture == panning)
	before := s.Server().Tick
	s.Update(c.elapsed, s.hand.input(c, s.lens.camera(arenas[s.pane], level), &s.Player(s.Leader()).Frame().Snapshot))

	s.drawServer(c, s.lens.camera(arenas[serverPane], level), panes[serverPane].dock)
	for _, side := range []lab.Side{lab.Left, lab.Right} {
		s.scopes[side].sample(rules.Duration(s.Server().Tick-before), s.Player(side).Frame())
		s.drawClient(c, s.lens.camera(arenas[side], level), panes[side].dock, side)
	}
	s.capture.announce(&s.toast)
	s.mapSaver.update(c, s.Server(), 0, &s.toast)
	s.capture.draw(c, arenas[s.capture.side])
	if err := s.Err(); err != nil {
		row := c.banner(area, "A client was disconnected", err.Error(), true)
		if c.nextButton(&row, button{key: "Backspace", text: "restart", on: true}) {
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

// follow notes which pane the pointer is in, buttons and all. A drag stays with
// the pane where it began.
func (s *labScreen) follow(c *canvas, panes [3]pane) {
	if len(c.pressesIn(panes[s.pane].whole)) > 0 {
		return
	}
	for i, p := range panes {
		if c.hovers(p.whole) || c.clicked(p.whole) {
			s.pane = i
		}
	}
	if s.pane != serverPane {
		s.side = lab.Side(s.pane)
	}
}

func (s *labScreen) restart() {
	s.capture.stop()
	s.scopes, s.monitor = [2]scope{}, monitor{}
	if err := s.Restart(); err != nil {
		s.toast = say(err.Error())
	}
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
		{key: ebiten.KeyBackspace, cap: "Bksp", button: "restart", help: "restart from the seed", do: s.restart},
		toggle(ebiten.KeyI, "instruments", "graphs, and the server's monitor", &s.instruments),
		{key: ebiten.KeyPeriod, cap: ".", button: "step", help: "run one tick", do: s.Step},
		{key: ebiten.KeyT, button: slow, help: "slow motion: 1/4, 1/16, full speed", on: s.Speed < 1, do: s.slowDown},
		{key: ebiten.KeyEnter, help: "next caption", do: func() { s.teach(s.Lesson() + 1) }},
		{key: ebiten.KeyS, help: "sync off or on, for the client pointed at", do: chosen.ToggleSync},
	}, modeCommands("the mode of the client pointed at", chosen.SetMode), []command{
		ghosts,
		{key: ebiten.KeyN, help: "next network", do: func() { s.tune(s.networks.after(s.tunedNet())) }},
		{key: ebiten.KeyD, help: "datagrams or a stream, for the client pointed at", do: func() { s.toggleDatagrams(s.side) }},
		toggle(ebiten.KeyX, "race", "both clients ask for what you grab", &s.Race),
		s.mapSaver.command(),
	}, s.capture.commands("record the client pointed at, or stop", s.record), withoutButtons(s.hand.switches()), withoutButtons(s.hand.powers()), lensHelp)
}

func (s *labScreen) record() {
	if s.capture.running == nil {
		s.capture.side = s.side
	}
	s.capture.toggle()
}

// A labCapture records one of the clients. It keeps virtual time, so neither a
// pause nor slow motion is in the file.
type labCapture struct {
	capture
	lab  *lab.Lab
	side lab.Side
}

func (cp *labCapture) Received(side lab.Side, now time.Time, s *rules.Snapshot) {
	if side == cp.side {
		cp.received(now, s)
	}
}

func (cp *labCapture) Played(side lab.Side, now time.Time, in player.Input, f *player.Frame) {
	if side == cp.side {
		cp.played(now, in, f, cp.lab.Settings().Links[side])
	}
}

func (s *labScreen) slowDown() {
	if s.Speed /= 4; s.Speed < 1.0/16 {
		s.Speed = 1
	}
}
