package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/web"
)

const aboutLab = `
Your input goes to both clients. Under each is a timeline of its packets, buffer
and rollbacks. Sliders and switches take the mechanisms apart, time can be slowed,
paused and stepped, and lessons lead from sync off to rollback and lockstep.

--export writes the lab as a web site that any file server can host. The other
flags set the experiment that it opens with, and its URL can set another.

  boxfall lab
  boxfall lab --lesson 5
  boxfall lab --sync smooth --against predict --rtt 200ms
  boxfall lab --sync smooth --against smooth --net awful --against-transport udp
  boxfall lab --export site`

func runLab(ctx context.Context, c *call) error {
	given := labFlags(c)
	export := c.String("export", "", "write the lab into this `folder` as a static web site, and open no window")
	if err := c.parse(aboutLab); err != nil {
		return err
	}
	settings, err := labSettings(c, given)
	switch {
	case err != nil:
		return err
	case !c.Changed("export"):
		return openLab(ctx, c, settings)
	case *export == "":
		return usagef("--export needs the name of a folder")
	}
	if err := web.Export(*export, lab.EncodeWithMap(settings)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.stdout, "wrote the lab to %s; serve that folder over HTTP, with any file server\n", *export)
	return err
}

// A labSetting stays text until the lab's table can read them all, in its own order.
type labSetting string

// labFlags are the rows of that table. It gathers those that are given, by name.
func labFlags(c *call) map[string]string {
	given := map[string]string{}
	for _, row := range lab.Table(new(lab.DefaultSettings())) {
		if row.Help == "" {
			continue
		}
		var usual labSetting
		if !row.Detail {
			usual = labSetting(row.Get())
		}
		define(c, &usual, row.Name, row.Help, func(text string) (labSetting, error) {
			given[row.Name] = text
			return labSetting(text), nil
		})
	}
	return given
}

func labSettings(c *call, given map[string]string) (lab.Settings, error) {
	s := lab.DefaultSettings()
	if name, ok := given["scene"]; ok {
		scene, custom, err := loadScene(name, c.stderr)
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
		c.warn(text)
	}
	warnOfWidth(c, s.Room)
	return s, nil
}
