//go:build !headless && !js

package cli

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func joinCommand() command {
	return command{
		name:    "join",
		operand: "[ADDRESS]",
		summary: "open one window on a server; with no address, a Host / Join menu",
		about: `
ADDRESS is a host, host:port, :port or a URL, with an optional /ROOM.

  boxfall join :7420
  boxfall join https://example.com/attic --name Bob --net mobile`,
		setup: func(flags *pflag.FlagSet) action { return addGameFlags(flags).join },
	}
}

// gameFlags are the flags of a window onto a room.
type gameFlags struct {
	player  *playerFlags
	network *networkFlags
}

func addGameFlags(flags *pflag.FlagSet) *gameFlags {
	return &gameFlags{addPlayerFlags(flags, player.Predict), addNetworkFlags(flags, simnet.Perfect)}
}

// game returns a window's game, but for its address.
func (f *gameFlags) game(call call) (g window.Game, err error) {
	if g.Session.Player, err = f.player.config(); err != nil {
		return g, err
	}
	g.Session.Player.Seed = rand.Uint64() // or every player would pour the same colours
	g.Session.Transport = f.network.transport
	g.Session.Net, err = f.network.conditions()
	g.Recordings = recordings(call)
	return g, err
}

// recordings go to the current folder.
func recordings(call call) (r saving.Recordings) {
	r.Record = func() (saving.Recorder, error) {
		dir, err := filepath.Abs(".")
		if err != nil {
			return nil, err
		}
		return replay.Create(dir, "boxfall", time.Now())
	}
	r.Saved = func(path string, err error) {
		if err != nil {
			fmt.Fprintf(call.stdout, "The recording is incomplete: %v\n", err)
		}
		fmt.Fprintf(call.stdout, "Recorded %s\n", path)
	}
	return r
}

func (f *gameFlags) join(ctx context.Context, call call) error {
	game, err := f.game(call)
	if err != nil {
		return err
	}
	if call.operand != "" {
		if game.Session.Address, err = session.ParseAddress(call.operand); err != nil {
			return usageError{err}
		}
	}
	if err := checkDisplay(); err != nil {
		return err
	}
	ctx = asChild(ctx, &game)
	if call.operand != "" {
		return window.Play(ctx, game)
	}
	host := menuHost{call: call}
	err = window.Choose(ctx, window.Menu{Game: game, Address: server.DefaultAddr, Host: host.start})
	return errors.Join(err, host.stop())
}

// A menuHost is the server behind the menu's Host button.
type menuHost struct {
	call           call
	running        *server.Server
	addr, password string // as asked for
}

// start keeps the running server, and so its rooms and players, if it will do.
func (h *menuHost) start(g *window.Game, typed string, open bool) (err error) {
	addr, password := server.DefaultAddr, g.Session.Player.Password
	if typed != "" {
		if addr, err = listenAddr(typed); err != nil {
			return errors.New("to host, leave the address empty or give HOST:PORT, such as 0.0.0.0:7420")
		}
	} else if open {
		addr = addr[strings.LastIndex(addr, ":"):]
	}
	if h.running == nil || addr != h.addr || password != h.password {
		if err := h.stop(); err != nil {
			return err
		}
		config := equip(server.Config{Addr: addr, Settings: rules.DefaultSettings(rules.Sandbox)}, password, h.call.stderr)
		if h.running, err = startOnAnyPort(config, typed != ""); err != nil {
			return err
		}
		h.addr, h.password = addr, password
		announce(h.call.stdout, h.running)
	}
	return hostIn(g, h.running)
}

func (h *menuHost) stop() error {
	running := h.running
	if h.running = nil; running == nil {
		return nil
	}
	return running.Close()
}
