//go:build !headless && !js

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"
)

// windowNames are the players of "boxfall play". There is one for each window
// that it will open.
var windowNames = [...]string{"Alice", "Bob", "Carol", "Dave", "Erin", "Frank", "Grace", "Heidi", "Ivan"}

func playCommand() command {
	return command{
		name:    "play",
		summary: "start a server and two windows side by side (the default)",
		about: `
Each window is a player of its own, joined over a real WebSocket. H in a window
shows every key. The server stops with the last window, or on Ctrl-C.

  boxfall
  boxfall play --net mobile --windows 3`,
		setup: func(flags *pflag.FlagSet) action {
			p := new(play)
			flags.IntVar(&p.windows, "windows", 2, "the `number` of windows to open")
			p.host, p.game = addHostFlags(flags), addGameFlags(flags)
			return p.run
		},
	}
}

type play struct {
	windows int
	host    *hostFlags
	game    *gameFlags
}

func (p *play) run(ctx context.Context, call call) error {
	if p.windows < 1 || p.windows > len(windowNames) {
		return usagef("--windows must be from 1 to %d, not %d", len(windowNames), p.windows)
	}
	game, err := p.game.game(call)
	if err != nil {
		return err
	}
	running, err := p.host.start(call)
	if err != nil {
		return err
	}

	player, net := game.Session.Player, game.Session.Net
	args := make([][]string, p.windows)
	for i := range args {
		name := windowNames[i]
		if i == 0 && player.Hello.Name != "" {
			name = player.Hello.Name
		}
		args[i] = []string{
			"join", running.Addr(), "--name=" + name, "--sync=" + player.Mode.String(), "--transport=" + game.Session.Transport.String(),
			fmt.Sprint("--rtt=", net.RTT), fmt.Sprint("--jitter=", net.Jitter), fmt.Sprint("--loss=", net.Loss),
		}
	}
	env := []string{passwordVariable + "=" + player.Password, publicVariable + "=" + publicHost(running)}
	err = runWindows(ctx, args, env, running.HostKey(), call.stdout)
	return errors.Join(err, running.Close())
}
