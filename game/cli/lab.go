package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/lab/permalink"
	"github.com/boxfall/boxfall/game/internal/ui/web"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func labCommand() command {
	return command{
		name:    "lab",
		summary: "compare sync modes in one window: a server and two clients",
		about: `
Your input goes to both clients. Sliders set the network, time can be slowed,
paused and stepped, and captions lead from sync off to prediction.

--export writes the lab as a web site that any file server can host. The other
flags set the experiment that it opens with, and its URL can set another.

  boxfall lab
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
	if err := web.Export(dir, permalink.EncodeWithMap(settings)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(call.stdout, "wrote the lab to %s; serve that folder over HTTP, with any file server\n", dir)
	return err
}

// labFlags describe an experiment.
type labFlags struct {
	modes      [2]player.Mode
	scene      *sceneFlags
	network    *networkFlags
	againstNet string
	against    *networkFlags // the right client's, where it differs
}

func addLabFlags(flags *pflag.FlagSet) *labFlags {
	usual := lab.DefaultSettings()
	f := &labFlags{modes: usual.Modes}
	flags.Var(&f.modes[lab.Left], "sync", "the left client's mode: "+player.ModeNames(", "))
	flags.Var(&f.modes[lab.Right], "against", "the right client's mode")
	f.scene, f.network = addSceneFlags(flags, usual.Room.Scene), addNetworkFlags(flags, simnet.WiFi)
	f.against = &networkFlags{flags: flags, prefix: "against-"}
	flags.StringVar(&f.againstNet, "against-net", "", "the right client's own network: a `preset`, as for --net")
	flags.DurationVar(&f.against.given.RTT, "against-rtt", 0, "the right client's own round trip")
	flags.DurationVar(&f.against.given.Jitter, "against-jitter", 0, "the right client's own jitter")
	flags.Float64Var(&f.against.given.Loss, "against-loss", 0, "the right client's own `share` of packets lost")
	flags.Var(&f.against.transport, "against-transport", "the right client's own transport; auto is as for --transport")
	return f
}

func (f *labFlags) settings() (s lab.Settings, err error) {
	s.Modes = f.modes
	if s.Room, err = f.scene.settings(); err != nil {
		return s, err
	}
	left, right := &s.Links[lab.Left], &s.Links[lab.Right]
	if left.Net, err = f.network.conditions(); err != nil {
		return s, err
	}
	if right.Net = left.Net; f.againstNet != "" {
		if err := f.against.preset.Set(f.againstNet); err != nil {
			return s, usagef("--against-net: %w", err)
		}
		right.Net = f.against.preset.Conditions()
	}
	left.Datagram = f.network.transport == session.UDP
	right.Datagram = cmp.Or(f.against.transport, f.network.transport) == session.UDP
	right.Net, err = f.against.amend(right.Net)
	return s, err
}
