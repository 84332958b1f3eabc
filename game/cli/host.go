//go:build !headless && !js

package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

const aboutHost = `
Others join with 'boxfall join ADDRESS' or a browser. The server stops when the
window closes.

  boxfall host --addr :7420 --name Alice`

func runHost(ctx context.Context, c *call) error {
	config, game := serverFlags(c), gameFlags(c)
	if err := c.parse(aboutHost); err != nil {
		return err
	}
	running, err := startHost(c, *config, c.Changed("addr"))
	if err != nil {
		return suggestAddr(err)
	}
	if err = hostIn(game, running); err == nil {
		err = window.Play(ctx, *game)
	}
	return errors.Join(err, running.Close())
}

// startHost starts a server that has a window to go with it, and so logs only what goes
// wrong. It moves to a free port if its own is taken, unless somebody chose that one.
func startHost(c *call, config server.Config, chosen bool) (*server.Server, error) {
	config.Logger = slog.New(slog.NewTextHandler(c.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := startServer(c, config)
	if chosen || !errors.Is(err, server.ErrPortInUse) {
		return running, err
	}
	host, _, _ := net.SplitHostPort(config.Addr) // it was good enough to listen on
	config.Addr = net.JoinHostPort(host, "0")
	return startServer(c, config)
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

// A menuHost is the server behind the menu's Host button.
type menuHost struct {
	call           *call
	running        *server.Server
	addr, password string // as asked for
}

// start keeps the running server, and so its rooms and players, if it will do.
func (h *menuHost) start(g *window.Game, typed string, open bool) (err error) {
	addr, password := server.DefaultAddr, g.Session.Player.Password
	if typed != "" {
		if addr, err = parseListenAddr(typed); err != nil {
			return errors.New("to host, leave the address empty or give HOST:PORT, such as 0.0.0.0:7420")
		}
	} else if open {
		addr = addr[strings.LastIndex(addr, ":"):]
	}
	if h.running == nil || addr != h.addr || password != h.password {
		if err := h.stop(); err != nil {
			return err
		}
		config := server.Config{Addr: addr, Password: password, Settings: rules.DefaultSettings(rules.Sandbox)}
		if h.running, err = startHost(h.call, config, typed != ""); err != nil {
			return err
		}
		h.addr, h.password = addr, password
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
