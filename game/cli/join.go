//go:build !headless && !js

package cli

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/server"
	"github.com/boxfall/boxfall/game/internal/ui/window"
	"github.com/boxfall/boxfall/game/internal/ui/window/saving"
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

const aboutJoin = `
ADDRESS is a host, host:port, :port or a URL, with an optional /ROOM.

  boxfall join :7420
  boxfall join https://example.com/attic --name Bob --net mobile`

func runJoin(ctx context.Context, c *call) error {
	var address session.Address
	c.afterParse(func() (err error) {
		if c.Arg(0) != "" {
			address, err = session.ParseAddress(c.Arg(0))
		}
		return asUsage(err)
	})
	game := gameFlags(c)
	if err := c.parse(aboutJoin); err != nil {
		return err
	}
	game.Session.Address = address
	if ctx = asChild(ctx, game); c.Arg(0) != "" {
		return window.Play(ctx, *game)
	}
	host := menuHost{call: c}
	err := window.Choose(ctx, window.Menu{Game: *game, Address: server.DefaultAddr, Host: host.start})
	return errors.Join(err, host.stop())
}

// gameFlags are those of a window onto a room, and fill in all of its game but the
// address. With them, parse fails where no window can open.
func gameFlags(c *call) *window.Game {
	g := &window.Game{Recordings: recordings(c)}
	g.Session.Player.Mode = player.Predict
	g.Session.Player.Seed = rand.Uint64() // or every player would pour the same colours
	sessionFlags(c, &g.Session)
	c.afterParse(checkDisplay)
	return g
}

// checkDisplay says what can still be done where no window can open.
func checkDisplay() error {
	if err := gui.CheckDisplay(); err != nil {
		return fmt.Errorf("%w; 'boxfall serve' and 'boxfall record --out DIR' need none", err)
	}
	return nil
}

// recordings go to the current folder.
func recordings(c *call) (r saving.Recordings) {
	r.Record = func() (saving.Recorder, error) {
		dir, err := filepath.Abs(".")
		if err != nil {
			return nil, err
		}
		return replay.Create(dir, "boxfall", time.Now())
	}
	r.Saved = func(path string, err error) {
		if err != nil {
			fmt.Fprintf(c.stdout, "The recording is incomplete: %v\n", err)
		}
		fmt.Fprintf(c.stdout, "Recorded %s\n", path)
	}
	return r
}

func openLab(ctx context.Context, c *call, settings lab.Settings) error {
	if err := checkDisplay(); err != nil {
		return err
	}
	return window.Lab(ctx, settings, nil, recordings(c))
}
