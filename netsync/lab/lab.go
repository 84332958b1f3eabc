// Package lab shows a game's netcode at work. It runs the server and two clients of any
// game on package rollback in one window, over simulated networks. Under each client is
// a timeline of its packets, buffer and rollbacks, and sliders and switches take the
// mechanisms apart. It is one call:
//
//	err := lab.Run(game, lab.Config[State, Data, Input]{Input: readKeys, Args: os.Args[1:]})
//
// The flags in Args set the experiment up, and -export writes the lab as a static web
// site, whose address takes the same settings. Package experiment gives the same run with
// no display, for a test.
//
// A game with lessons, a camera or controls of its own fills in a [Screen] instead.
// Packages gui, picture, instrument and meter are the parts that a Screen is made of.
package lab

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// Config describes a game to its lab. Every field is optional.
type Config[S any, B, I comparable] struct {
	Title string
	State S // to start from
	// Size is that of the picture, in the game's own units from the top left. The
	// default is the bounds of its physics, or else 960 by 540.
	Size physics.Vec
	// Input returns what you are doing, given the right-hand client's frame. It may read the keys
	// from Ebitengine, since the lab uses only Esc until that has paused it.
	Input func(*rollback.Frame[S, B], Pointer) I
	// Send is called once a frame for each of the two clients, to send any commands.
	Send func(*rollback.Client[S, B, I], *rollback.Frame[S, B], Pointer)
	// Bot plays the rival, and your part until you take over. Each has its own source of chance.
	Bot func(*rollback.Frame[S, B], *rand.Rand) I
	// Draw draws a frame on an empty image of that Size. The default draws the physics.
	Draw func(*ebiten.Image, *rollback.Frame[S, B])
	// Lessons are offered in order, in place of the caption.
	Lessons []experiment.Lesson
	// Args are the lab's flags, which must be the last of the program's arguments.
	Args []string
}

// A Pointer is the mouse or a finger, in whichever pane it is. It may serve as a game's input.
type Pointer struct {
	At   physics.Vec `net:"step=0.0625,lerp"` // in the game's own units
	Down bool
}

// Run opens the lab, and returns when its window is closed. It must be called from the
// main goroutine. With the flag -export it writes a site instead, and with -help lists the flags.
func Run[S any, B, I comparable](game *rollback.Game[S, B, I], config Config[S, B, I]) error {
	config.Title = cmp.Or(config.Title, "Netcode") + " lab"
	table := config.table()
	settings, export, err := parseFlags(table, config.start(), config.Args, os.Stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case export != "":
		return exportSite(export, config.Title, os.Args[:max(len(os.Args)-len(config.Args), 1)], table.Encode(settings))
	}
	exported, query := address()
	settings, _ = table.Decode(exported, settings) // Encode wrote it
	settings, doubt := table.Decode(query, settings)
	s, err := config.screen(game, settings)
	if err != nil {
		return err
	}
	s.report(doubt)
	s.OnFrame = func() {
		if now := s.Settings(); now != settings {
			settings = now
			setAddress(table.Encode(settings))
		}
	}
	setAddress(table.Encode(settings))
	return gui.Window{Title: config.Title, Class: "Lab", Place: gui.Centred(1280, 820)}.Run(context.Background(), s)
}

func (config Config[S, B, I]) table() experiment.Table[experiment.Settings] {
	return func(s *experiment.Settings) []experiment.Setting {
		if len(config.Lessons) == 0 {
			return experiment.Rows(s)
		}
		return slices.Insert(experiment.Rows(s), 0, experiment.LessonRow(s, config.Lessons))
	}
}

func (config Config[S, B, I]) start() experiment.Settings {
	s := experiment.Default()
	if len(config.Lessons) > 0 {
		s = config.Lessons[0].Apply(s)
	}
	s.Rival, s.Autoplay = s.Rival && config.Bot != nil, s.Autoplay && config.Bot != nil
	return s
}

// parseFlags returns the settings that the flags give, and the folder to export to, if any.
func parseFlags(table experiment.Table[experiment.Settings], s experiment.Settings, args []string, out io.Writer) (_ experiment.Settings, export string, err error) {
	flags, given := flag.NewFlagSet("lab", flag.ContinueOnError), map[string]string{}
	flags.SetOutput(out)
	flags.StringVar(&export, "export", "", "write the lab into this `folder` as a static web site, and open no window")
	for _, row := range table(&s) {
		flags.Func(row.Name, row.Help, func(text string) error { given[row.Name] = text; return nil })
	}
	if err := flags.Parse(args); err != nil {
		return s, "", err
	}
	if flags.NArg() > 0 {
		return s, "", fmt.Errorf("the lab takes only flags, not %q", flags.Arg(0))
	}
	s, problems := table.Apply(s, given)
	for _, p := range problems {
		if !p.Warning {
			return s, "", p.Err
		}
		fmt.Fprintln(out, "warning:", p.Err)
	}
	return s, export, nil
}

func (config Config[S, B, I]) screen(game *rollback.Game[S, B, I], settings experiment.Settings) (*Screen[S, B, I], error) {
	stage := &plainStage[S, B, I]{Config: config}
	e, err := experiment.New(experiment.Game[S, B, I]{Rules: game, State: config.State, Bot: config.Bot, Input: func() I { return stage.input }}, settings)
	if err != nil {
		return nil, err
	}
	stage.experiment = e
	if stage.bounds = e.Server().Bounds; config.Size.X > 0 && config.Size.Y > 0 {
		stage.bounds = physics.Rect{Max: config.Size}
	}
	if size := stage.size(); !(size.X > 0 && size.Y > 0) {
		stage.bounds = physics.Rect{Max: physics.Vec{X: 960, Y: 540}}
	}
	aspect := min(max(stage.size().X/stage.size().Y, 1), 2.5)
	return &Screen[S, B, I]{Experiment: e, Stage: stage, Aspect: aspect, Lessons: config.Lessons, GameHasKeys: true}, nil
}

// A plainStage shows the whole of a game that a Config describes.
type plainStage[S any, B, I comparable] struct {
	Config[S, B, I]
	experiment *experiment.Experiment[S, B, I]
	bounds     physics.Rect
	pointer    Pointer
	input      I
	image      *ebiten.Image // that Config.Draw draws on
}

func (s *plainStage[S, B, I]) size() physics.Vec { return s.bounds.Max.Sub(s.bounds.Min) }

func (*plainStage[S, B, I]) Commands(experiment.Seat) []gui.Command { return nil }

func (s *plainStage[S, B, I]) Camera(area picture.Rect) picture.Camera {
	camera := picture.Fit(area, s.size())
	camera.Focus = camera.Focus.Add(s.bounds.Min)
	return camera
}

func (s *plainStage[S, B, I]) Play(c *gui.Canvas, arena picture.Rect) bool {
	frame := s.experiment.Probe(experiment.Right).Frame
	if s.experiment.Paused {
		return false // the keys are the lab's
	}
	if s.pointer.Down = len(c.PressesOn(arena)) > 0; s.pointer.Down || c.PointsAt(arena) {
		s.pointer.At = s.Camera(arena).ToWorld(c.Pointer)
	}
	for _, seat := range sides {
		if p := s.experiment.Probe(seat); s.Send != nil && p.Frame.Joined {
			s.Send(p.Client, p.Frame, s.pointer)
		}
	}
	if s.Input == nil {
		return false
	}
	before := s.input
	s.input = s.Input(frame, s.pointer)
	return s.input != before && (s.pointer.Down || len(c.Held) > 0 && !c.IsHeld(ebiten.KeyEscape))
}

func (s *plainStage[S, B, I]) Draw(c *gui.Canvas, pane Pane[S, B]) {
	if s.Config.Draw == nil {
		drawPhysics(c.Pen(pane.Camera), pane.Frame)
		return
	}
	corner, size := pane.Camera.ToScreen(physics.Vec{}), s.bounds.Max
	c.Paint(func(screen *ebiten.Image) {
		if s.image == nil {
			s.image = ebiten.NewImage(int(min(max(size.X, 1), 4096)), int(min(max(size.Y, 1), 4096)))
		}
		s.image.Clear()
		s.Config.Draw(s.image, pane.Frame)
		options := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
		options.GeoM.Scale(pane.Camera.Zoom, pane.Camera.Zoom)
		options.GeoM.Translate(corner.X, corner.Y)
		options.GeoM.Scale(c.Pixel, c.Pixel)
		screen.DrawImage(s.image, &options)
	})
}
