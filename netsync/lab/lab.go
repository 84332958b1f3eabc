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
// The same call puts the game on a real network, for friends in windows and browsers: see [Run].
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
	"strings"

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
	// Draw draws a frame on an empty image of that Size, and Sketch with a pen, which is
	// sharp at any size and goes on top. With neither, the lab draws the physics.
	Draw   func(*ebiten.Image, *rollback.Frame[S, B])
	Sketch func(picture.Pen, *rollback.Frame[S, B])
	// Lessons are offered in order, in place of the caption.
	Lessons []experiment.Lesson
	// Args are as for [Run], and must be the last of the program's arguments.
	Args []string
}

// A Pointer is the mouse or a finger, in whichever pane it is. It may serve as a game's input.
type Pointer struct {
	At   physics.Vec `net:"step=0.0625,lerp"` // in the game's own units
	Down bool
}

// Run does what the config's Args say, and returns when its window is closed. It must be
// called from the main goroutine.
//
//	[FLAGS]              opens the lab; -help lists the flags, and -export writes a site
//	serve HOST:PORT      hosts the game, with no window; browsers open http://HOST:PORT/ROOM
//	join HOST:PORT/ROOM  plays there
//
// Both -export and serve compile the program for browsers, so they need Go and its source.
func Run[S any, B, I comparable](game *rollback.Game[S, B, I], config Config[S, B, I]) error {
	config.Title = cmp.Or(config.Title, "Netcode")
	switch args := config.Args; {
	case len(args) == 2 && args[0] == "serve":
		return config.serve(game, args[1])
	case len(args) == 2 && args[0] == "join":
		window := gui.Window{Title: config.Title + ": " + args[1], Class: "Lab", Place: gui.Centred(1120, 630)}
		return window.Run(context.Background(), config.join(game, args[1]))
	}
	return config.lab(game)
}

// ownArgs returns the program's arguments that come before the lab's.
func (config Config[S, B, I]) ownArgs() []string {
	return slices.Clip(os.Args[1:max(len(os.Args)-len(config.Args), 1)])
}

func (config Config[S, B, I]) lab(game *rollback.Game[S, B, I]) error {
	config.Title += " lab"
	table := config.table()
	settings, export, err := parseFlags(table, config.start(), config.Args, os.Stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case export != "":
		return exportSite(export, config.Title, config.ownArgs(), table.Encode(settings))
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
		return s, "", fmt.Errorf("expected flags, serve HOST:PORT or join HOST:PORT/ROOM, not %q", strings.Join(flags.Args(), " "))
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
	stage.measure(e.Server().Bounds)
	aspect := min(max(stage.size().X/stage.size().Y, 1), 2.5)
	return &Screen[S, B, I]{Experiment: e, Stage: stage, Aspect: aspect, Lessons: config.Lessons, GameHasKeys: true}, nil
}
