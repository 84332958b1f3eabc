package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
)

// A Stage is how a game looks and is played in the lab's panes. [Run] has one of its
// own, so only a game with a camera and controls of its own needs to write one.
type Stage[S any, B comparable] interface {
	// Camera returns the view of the room in an area.
	Camera(area picture.Rect) picture.Camera
	// Play reads the input, once a frame. The arena is the one last pointed at. It
	// reports whether a person is playing, which ends autoplay.
	Play(c *gui.Canvas, arena picture.Rect) bool
	// Draw draws a pane.
	Draw(c *gui.Canvas, pane Pane[S, B])
	// Commands lists the game's own. The seat is that of the client last pointed at.
	Commands(experiment.Seat) []gui.Command
}

// A Pane is one view of the room.
type Pane[S any, B comparable] struct {
	Camera picture.Camera
	Frame  *rollback.Frame[S, B]
	Seat   experiment.Seat // unless it is the server's
	Server bool
	Past   bool // it shows a rollback, and not the client's newest frame
}

// A Screen is the lab as a [gui.Screen]. Set its fields before it is first drawn.
type Screen[S any, B, I comparable] struct {
	*experiment.Experiment[S, B, I]
	Stage   Stage[S, B]
	Aspect  float64 // an arena's width over its height
	Lessons []experiment.Lesson
	// GameHasKeys leaves the keyboard to the game, except while it is paused.
	GameHasKeys bool
	// OnFrame, if set, is called after each frame in which nothing is being dragged.
	OnFrame func()
	// Toast is a message for the user, which fades by itself.
	Toast gui.Toast

	keyboard gui.Keyboard
	networks experiment.Networks
	pointed  int             // the pane where the pointer last was
	seat     experiment.Seat // the client last pointed at
	synced   [2]rollback.Mode
	taught   int  // the last lesson that was in force
	tuned    int  // the index in tunings
	ghosts   bool // outlines are shown where they usually are not, and the reverse
	panel    panel
	inspect  *inspection[S, B] // nil unless a rollback is on show
}

// Close does nothing, since an experiment holds only memory.
func (*Screen[S, B, I]) Close() {}

// Draw runs the lab for a frame.
func (s *Screen[S, B, I]) Draw(c *gui.Canvas) gui.Screen {
	if s.inspect != nil && !s.keyboard.Helping && c.Take(ebiten.KeyEscape) {
		s.resume()
	}
	if s.GameHasKeys && !s.keyboard.Helping && !c.Bare && c.Take(ebiten.KeyEscape) {
		s.togglePause()
	}
	if c.NoKeys = s.GameHasKeys && !s.Paused; c.NoKeys {
		c.Hit = nil
	}
	area := c.Bounds
	footer := s.keyboard.Cut(c, &area)
	shown := s.panel
	if shown == timelines && s.inspect != nil {
		shown = explained
	}
	l := arrange(area, s.Aspect, shown, c.Touch, c.Bare)
	s.follow(c, &l)
	commands := s.keyboard.Run(c, s.commands(&l))
	c.Fill(area, picture.Surround)

	if s.inspect == nil && s.Stage.Play(c, l.panes[s.pointed].arena) {
		s.change(func(to *experiment.Settings) { to.Autoplay = false })
	}
	s.Update(c.Elapsed)

	if s.inspect != nil {
		s.explain(c, l.caption)
	} else {
		s.caption(c, l.caption)
	}
	s.controls(c, l.controls)
	s.drawServer(c, &l)
	for _, seat := range sides {
		s.head(c, l.panes[seat].head, seat)
		s.drawClient(c, l.panes[seat].arena, seat)
		s.drawInstrument(c, l.panes[seat].instrument, seat)
	}
	c.Layer(area)
	c.Messages(area, &s.Toast, nil)
	s.keyboard.Draw(c, footer, commands)
	if s.OnFrame != nil && len(c.Presses) == 0 {
		s.OnFrame()
	}
	return s
}

var sides = [...]experiment.Seat{experiment.Left, experiment.Right}

// follow notes which pane the pointer is in, buttons and all. A drag stays with the
// pane where it began.
func (s *Screen[S, B, I]) follow(c *gui.Canvas, l *layout) {
	if l.panes[s.pointed].arena.W <= 0 {
		s.pointed = int(s.seat)
	}
	if slices.ContainsFunc(c.Presses, func(p gui.Press) bool { return !p.Fresh }) {
		return
	}
	for i, p := range l.panes {
		for _, r := range [...]picture.Rect{p.head, p.arena, p.instrument} {
			if c.Hovers(r) || c.Clicked(r) {
				s.pointed = i
			}
		}
	}
	if s.pointed != serverPane {
		s.seat = experiment.Seat(s.pointed)
	}
}

// change applies a change of settings.
func (s *Screen[S, B, I]) change(how func(*experiment.Settings)) {
	settings := s.Settings()
	how(&settings)
	s.report(s.Set(settings))
}

func (s *Screen[S, B, I]) report(err error) {
	if err != nil {
		s.Toast = gui.Say(gui.Sentence(strings.ReplaceAll(err.Error(), "\n", "; ")))
	}
}

func (s *Screen[S, B, I]) restart() {
	s.closeInspection()
	s.report(s.Restart())
}

func (s *Screen[S, B, I]) togglePause() {
	s.closeInspection()
	s.Paused = !s.Paused
}

func (s *Screen[S, B, I]) setMode(seat experiment.Seat, mode rollback.Mode) {
	s.change(func(to *experiment.Settings) { to.Clients[seat].Mode = mode })
}

func (s *Screen[S, B, I]) toggleSync() {
	if mode := s.Settings().Clients[s.seat].Mode; mode == rollback.Off {
		s.setMode(s.seat, s.synced[s.seat])
	} else {
		s.synced[s.seat] = mode
		s.setMode(s.seat, rollback.Off)
	}
}

func (s *Screen[S, B, I]) toggleDatagrams(seat experiment.Seat) {
	s.change(func(to *experiment.Settings) { to.Clients[seat].Datagram = !to.Clients[seat].Datagram })
}

func (s *Screen[S, B, I]) commands(l *layout) []gui.Command {
	show := func(key ebiten.Key, button, help string, p panel) gui.Command {
		return gui.Command{Key: key, Button: button, Help: help, On: s.panel == p, Do: func() {
			if s.panel == p {
				p = timelines
			}
			s.panel = p
		}}
	}
	slow := "slow"
	if s.Speed < 1 {
		slow = fmt.Sprintf("1/%.0f", 1/s.Speed)
	}
	pause := gui.Command{Key: ebiten.KeySpace, Button: "pause", Help: "pause, or play", On: s.Paused, Do: s.togglePause}
	if s.GameHasKeys {
		pause.Key, pause.Cap, pause.Help = ebiten.KeyEscape, "Esc", "pause; until then, the other keys are the game's"
	}
	var commands []gui.Command
	if l.compact {
		commands = append(commands, show(ebiten.KeyL, "settings", "the sliders and switches", sliders), show(ebiten.KeyY, "server", "the server, and its monitor", server))
	}
	commands = append(commands,
		gui.Command{Key: ebiten.KeyJ, Button: "rollback", Help: "pause on a rollback, and step through it", On: s.inspect != nil, Do: s.toggleInspection},
		pause,
		gui.Command{Key: ebiten.KeyT, Button: slow, Help: "slow motion: 1/4, 1/16, full speed", On: s.Speed < 1, Do: func() {
			if s.Speed /= 4; s.Speed < 1.0/16 {
				s.Speed = 1
			}
		}},
		gui.Command{Key: ebiten.KeyPeriod, Cap: ".", Button: "step", Help: "run one tick", Do: s.stepOn},
		gui.Command{Key: ebiten.KeyBackspace, Cap: "Bksp", Button: "restart", Help: "restart from the seed", Do: s.restart},
		show(ebiten.KeyI, "graphs", "graphs and the monitor, or the timelines", graphs),
		gui.Toggle(ebiten.KeyG, "", "outline where the server has things, or stop", &s.ghosts),
		gui.Command{Key: ebiten.KeyN, Help: "next network", Do: s.nextNetwork},
		gui.Command{Key: ebiten.KeyD, Help: "datagrams or a stream, for the client pointed at", Do: func() { s.toggleDatagrams(s.seat) }},
		gui.Command{Key: ebiten.KeyS, Help: "sync off or on, for the client pointed at", Do: s.toggleSync},
		gui.Command{Cap: "1 to 5", Help: "the mode of the client pointed at"},
	)
	for i, mode := range experiment.Modes {
		commands = append(commands, gui.Command{Key: ebiten.KeyDigit1 + ebiten.Key(i), Do: func() { s.setMode(s.seat, mode) }})
	}
	if len(s.Lessons) > 0 || s.inspect != nil {
		commands = append(commands, gui.Command{Key: ebiten.KeyEnter, Help: "next lesson, or next part of a rollback", Do: s.next})
	}
	for _, cmd := range s.Stage.Commands(s.seat) {
		taken := func(own gui.Command) bool { return own.Do != nil && cmd.Do != nil && own.Key == cmd.Key }
		if !slices.ContainsFunc(commands, taken) {
			commands = append(commands, cmd)
		}
	}
	return commands
}
