//go:build !headless

package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/player"
	"github.com/boxfall/boxfall/game/internal/window"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func labCommand() command {
	return command{
		name:    "lab",
		summary: "compare sync modes in one window: a server and two clients",
		about: `
Your input goes to both clients. Sliders set the network, time can be slowed,
paused and stepped, and captions lead from sync off to prediction.

  boxfall lab
  boxfall lab --sync smooth --against predict --rtt 200ms`,
		setup: func(flags *pflag.FlagSet) action {
			f := addLabFlags(flags)
			return func(ctx context.Context, _ call) error {
				settings, err := f.settings()
				if err != nil {
					return err
				}
				if err := checkDisplay(); err != nil {
					return err
				}
				return window.Lab(ctx, settings, nil)
			}
		},
	}
}

// labFlags describe an experiment.
type labFlags struct {
	modes   [2]player.Mode
	scene   *sceneFlags
	network *networkFlags
}

func addLabFlags(flags *pflag.FlagSet) *labFlags {
	usual := lab.DefaultSettings()
	f := &labFlags{modes: usual.Modes}
	flags.Var(&f.modes[lab.Left], "sync", "the left client's mode: off, snap, smooth or predict")
	flags.Var(&f.modes[lab.Right], "against", "the right client's mode")
	f.scene, f.network = addSceneFlags(flags, usual.Room.Scene), addNetworkFlags(flags, simnet.WiFi)
	return f
}

func (f *labFlags) settings() (s lab.Settings, err error) {
	s.Modes = f.modes
	if s.Room, err = f.scene.settings(); err != nil {
		return s, err
	}
	s.Net, err = f.network.conditions()
	return s, err
}
