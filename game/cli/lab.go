package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/web"
)

func labCommand() command {
	return command{
		name:    "lab",
		summary: "see netcode at work in one window: a server and two clients",
		about: `
Your input goes to both clients. Under each is a timeline of its packets, buffer
and rollbacks. Sliders and switches take the mechanisms apart, time can be slowed,
paused and stepped, and lessons lead from sync off to rollback and lockstep.

--export writes the lab as a web site that any file server can host. The other
flags set the experiment that it opens with, and its URL can set another.

  boxfall lab
  boxfall lab --lesson 5
  boxfall lab --sync smooth --against predict --rtt 200ms
  boxfall lab --sync smooth --against smooth --net awful --against-transport udp
  boxfall lab --export site`,
		setup: func(flags *pflag.FlagSet) action {
			f := addLabFlags(flags)
			export := flags.String("export", "", "write the lab into this `folder` as a static web site, and open no window")
			return func(ctx context.Context, call call) error {
				settings, err := f.settings()
				switch {
				case err != nil:
					return err
				case flags.Changed("export"):
					return exportLab(*export, settings, call)
				}
				return openLab(ctx, call, settings)
			}
		},
	}
}

func exportLab(dir string, settings lab.Settings, call call) error {
	if dir == "" {
		return usagef("--export needs the name of a folder")
	}
	if err := web.Export(dir, lab.EncodeWithMap(settings)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(call.stdout, "wrote the lab to %s; serve that folder over HTTP, with any file server\n", dir)
	return err
}

// labFlags are the rows of the lab's table, as flags.
type labFlags struct{ flags *pflag.FlagSet }

// A settingValue keeps its text until the table can read them all in its own order.
type settingValue struct{ text string }

func (v *settingValue) String() string        { return v.text }
func (v *settingValue) Set(text string) error { v.text = text; return nil }
func (*settingValue) Type() string            { return "setting" }

func addLabFlags(flags *pflag.FlagSet) labFlags {
	for _, row := range lab.Table(new(lab.DefaultSettings())) {
		usual := new(settingValue)
		if !row.Detail {
			usual.text = row.Get()
		}
		if row.Help != "" {
			flags.Var(usual, row.Name, row.Help)
		}
	}
	return labFlags{flags}
}

func (f labFlags) settings() (lab.Settings, error) {
	s, given := lab.DefaultSettings(), map[string]string{}
	f.flags.Visit(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*settingValue); ok {
			given[flag.Name] = v.text
		}
	})
	if name, ok := given["scene"]; ok {
		scene, custom, err := loadScene(name, f.flags.Output())
		if err != nil {
			return s, err
		}
		given["scene"], s.Room.Map = scene.String(), custom
	}
	s, problems := lab.Table.Apply(s, given)
	for _, p := range problems {
		text := "--" + p.Name + ": " + p.Err.Error()
		if strings.HasPrefix(p.Err.Error(), p.Name+" ") {
			text = "--" + p.Err.Error()
		}
		if !p.Warning {
			return s, usagef("%s", text)
		}
		fmt.Fprintln(f.flags.Output(), "boxfall: warning:", text)
	}
	warnOfWidth(f.flags, s.Room)
	return s, nil
}
