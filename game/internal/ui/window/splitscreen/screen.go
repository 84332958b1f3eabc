// Package splitscreen puts Boxfall on the stage of netsync's lab: its drawing, its hand
// and its camera.
package splitscreen

import (
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/game/internal/ui/window/pointing"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	netlab "github.com/boxfall/boxfall/netsync/lab"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Screen is the lab with Boxfall in it.
type Screen struct {
	*netlab.Screen[rules.State, rules.Data, rules.Input]
	Lab     *lab.Lab
	Capture saving.Capture
}

// New starts the lab. Changed, if not nil, is given the settings whenever they change.
func New(settings lab.Settings, changed func(lab.Settings), recordings saving.Recordings) (*Screen, error) {
	l, err := lab.New(settings)
	if err != nil {
		return nil, err
	}
	s := &Screen{Lab: l, Capture: saving.Capture{Recordings: recordings}}
	own := &stage{Screen: s}
	l.Tap = own
	s.Screen = &netlab.Screen[rules.State, rules.Data, rules.Input]{Experiment: l.Experiment, Stage: own, Aspect: hud.Aspect, Lessons: lab.Lessons}
	s.OnFrame = func() {
		if now := l.Setup(); now != settings && changed != nil {
			settings = now
			changed(now)
		}
	}
	return s, nil
}

// Draw runs the lab for a frame.
func (s *Screen) Draw(c *gui.Canvas) gui.Screen {
	if pointing.Driven(s.Lab.Player(s.Lab.Leader()).Frame()) != nil {
		c.Take(ebiten.KeyD) // it drives, and so must not switch datagrams too
	}
	s.Screen.Draw(c)
	return s
}

// Close finishes any recording.
func (s *Screen) Close() { s.Capture.Close() }

type stage struct {
	*Screen
	hand     pointing.Hand
	lens     pointing.Lens
	mapSaver saving.MapSaver
	skipped  hud.Skipped
	seat     experiment.Seat // that is being recorded
	past     rules.Snapshot  // of a rollback that is on show
}

func (s *stage) Camera(area picture.Rect) picture.Camera {
	return s.lens.Camera(area, pointing.LevelOf(s.Lab.Truth()))
}

func (s *stage) Play(c *gui.Canvas, arena picture.Rect) bool {
	room := s.Lab.Truth()
	leader := s.Lab.Player(s.Lab.Leader()).Frame()
	s.hand.Lead(&s.lens, leader)
	s.lens.Steer(c, arena, pointing.LevelOf(room), s.hand.Gesture == pointing.Panning)
	in := s.hand.Input(c, s.Camera(arena), leader)
	s.Lab.Do(in)
	s.Capture.Announce(&s.Toast)
	s.skipped.Update(room.Room, &s.Toast)
	s.mapSaver.Save(c, room, &s.Toast)
	looking := player.Input{Pointer: in.Pointer, Pointing: in.Pointing, Keep: in.Keep, HandOver: in.HandOver, Clear: in.Clear, NextScene: in.NextScene}
	return in != looking || s.hand.Building()
}

func (s *stage) Draw(c *gui.Canvas, pane netlab.Pane[rules.State, rules.Data]) {
	camera := pane.Camera
	style := view.Style{Twins: true, Stranger: experiment.Rival.String(), Unnamed: camera.Zoom < 0.3}
	switch {
	case pane.Server:
		style.Me, style.Server = s.Lab.Player(s.Lab.Leader()).Frame().Me, true
		view.On(c.Picture, camera).World(s.Lab.Truth(), style)
		pointing.ScrollBar(c, camera, pointing.LevelOf(s.Lab.Truth()))
	case pane.Past:
		s.past.Fill(pane.Frame)
		s.past.Grips, style.Unnamed = nil, true
		view.On(c.Picture, camera).World(&s.past, style)
	default:
		f := s.Lab.Player(pane.Seat).Frame()
		s.hand.Draw(c, camera, f, style)
		if f.Mode == player.Off {
			hud.FrameInWarning(c, camera.Area)
		}
		c.Layer(camera.Area)
		c.Messages(camera.Area, &gui.Toast{}, hud.Notices(f.Notices))
		if pane.Seat == s.Lab.Leader() {
			s.hand.Controls(c, camera.Area, f)
		}
		if pane.Seat == s.seat {
			s.Capture.Draw(c, camera.Area)
		}
	}
}

func (s *stage) Commands(seat experiment.Seat) []gui.Command {
	record := func() {
		if s.Capture.Running == nil {
			s.seat = seat
		}
		s.Capture.Toggle()
	}
	return slices.Concat(
		s.hand.Basics(),
		[]gui.Command{gui.Toggle(ebiten.KeyX, "", "both clients ask for what you grab, and race", &s.Lab.Race), s.mapSaver.Command()},
		s.Capture.Commands("record the client pointed at, or stop", record),
		gui.WithoutButtons(s.hand.Switches()), gui.WithoutButtons(s.hand.Powers()), pointing.LensHelp,
	)
}

// A recording keeps virtual time, so neither a pause nor slow motion is in the file.

// Received implements [lab.Tap].
func (s *stage) Received(seat experiment.Seat, now time.Time, room *rules.Snapshot) {
	if seat == s.seat {
		s.Capture.Received(now, room)
	}
}

// Played implements [lab.Tap].
func (s *stage) Played(seat experiment.Seat, now time.Time, in player.Input, f *player.Frame) {
	if seat == s.seat {
		client := s.Lab.Settings().Clients[seat]
		s.Capture.Played(now, in, f, client.Net, client.Datagram)
	}
}

// Restarted ends the recording, since what follows is another game.
func (s *stage) Restarted() { s.Capture.Stop() }
