//go:build !headless && !js

package cli

import (
	"context"
	"errors"
	"net"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

func hostCommand() command {
	return command{
		name:    "host",
		summary: "start a server and one window",
		about: `
Others join with 'boxfall join ADDRESS' or a browser. The server stops when the
window closes.

  boxfall host --addr :7420 --name Alice`,
		setup: func(flags *pflag.FlagSet) action {
			host, player := addHostFlags(flags), addGameFlags(flags)
			return func(ctx context.Context, call call) error {
				game, err := player.game(call)
				if err != nil {
					return err
				}
				running, err := host.start(call)
				if err != nil {
					return err
				}
				if err = hostIn(&game, running); err == nil {
					err = window.Play(ctx, game)
				}
				return errors.Join(err, running.Close())
			}
		},
	}
}

// hostFlags are the flags of a server that has a window to go with it.
type hostFlags struct {
	flags  *pflag.FlagSet
	server *serverFlags
}

func addHostFlags(flags *pflag.FlagSet) *hostFlags {
	return &hostFlags{flags, addServerFlags(flags)}
}

// start starts the server, unless no window could open.
func (f *hostFlags) start(call call) (*server.Server, error) {
	config, err := f.server.config(call.stderr)
	if err != nil {
		return nil, err
	}
	if err := checkDisplay(); err != nil {
		return nil, err
	}
	running, err := startOnAnyPort(config, f.flags.Changed("addr"))
	if err != nil {
		return nil, suggestAddr(err)
	}
	announce(call.stdout, running)
	return running, nil
}

// startOnAnyPort moves to a free port if the server's is taken, unless somebody
// chose that one.
func startOnAnyPort(config server.Config, chosen bool) (*server.Server, error) {
	running, err := server.Start(config)
	if chosen || !errors.Is(err, server.ErrPortInUse) {
		return running, err
	}
	host, _, _ := net.SplitHostPort(config.Addr) // it was good enough to listen on
	config.Addr = net.JoinHostPort(host, "0")
	return server.Start(config)
}

// hostIn makes a game that of the server's host, who is always its master.
func hostIn(g *window.Game, s *server.Server) (err error) {
	g.Public = publicHost(s)
	g.Welcome = "You are hosting. L shows the invitation"
	if s.LocalOnly() {
		g.Welcome = "You are hosting, for this machine only"
	}
	g.Session.Address, err = session.ParseAddress(s.Addr())
	g.Session.Address.HostKey = s.HostKey()
	return err
}

// publicHost returns the host and port to give to other people.
func publicHost(s *server.Server) string {
	_, host, _ := strings.Cut(publicURL(s), "://")
	return host
}
