//go:build !headless && !js

package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/ui/window"
)

const aboutPlay = `
Each window is a player of its own, joined over a real WebSocket. H in a window
shows every key. The server stops with the last window, or on Ctrl-C.

  boxfall
  boxfall play --net mobile --windows 3`

// Ebitengine opens one window in a process, so play starts this program again
// for each, as "boxfall join". These variables tell such a child its part. They
// are not flags because they are of no use to a person.
const (
	tileVariable   = "BOXFALL_TILE"   // where to sit
	publicVariable = "BOXFALL_PUBLIC" // the address for its invitation
)

func runPlay(ctx context.Context, c *call) error {
	names, windows := []string{"Alice", "Bob", "Carol", "Dave", "Erin", "Frank", "Grace", "Heidi", "Ivan"}, 2
	define(c, &windows, "windows", "the `number` of windows to open", countUpTo(len(names)))
	config, s := serverFlags(c), &gameFlags(c).Session
	if err := c.parse(aboutPlay); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program, to open its windows: %w", err)
	}
	running, err := startHost(c, *config, c.Changed("addr"))
	if err != nil {
		return suggestAddr(err)
	}

	// A window that is closed, or that fails, leaves the others playing.
	var group errgroup.Group
	names[0] = cmp.Or(s.Player.Hello.Name, names[0])
	hostKey := running.HostKey() // for the first alone, which is then the master
	for i, name := range names[:windows] {
		child := exec.CommandContext(ctx, program,
			"join", running.Addr(), "--name="+name, "--sync="+s.Player.Mode.String(), "--transport="+s.Transport.String(),
			"--net="+c.Lookup("net").Value.String(), fmt.Sprint("--rtt=", s.Net.RTT), fmt.Sprint("--jitter=", s.Net.Jitter), fmt.Sprint("--loss=", s.Net.Loss))
		child.Env = append(os.Environ(),
			passwordVariable+"="+s.Player.Password, hostKeyVariable+"="+hostKey,
			publicVariable+"="+publicHost(running), fmt.Sprintf("%s=%d/%d", tileVariable, i, windows))
		child.Stdout, hostKey = c.stdout, ""
		group.Go(func() error { return runWindow(ctx, child) })
	}
	return errors.Join(group.Wait(), running.Close())
}

// runWindow holds a pipe to the child's input, and the child ends when it closes.
// That works on every system, and even if this process is killed outright.
func runWindow(ctx context.Context, child *exec.Cmd) error {
	leash, err := child.StdinPipe()
	if err != nil {
		return fmt.Errorf("open a window: %w", err)
	}
	var complaint bytes.Buffer
	child.Stderr = &complaint
	child.Cancel = leash.Close
	child.WaitDelay = 5 * time.Second
	err = child.Run()
	if err == nil || ctx.Err() != nil {
		return nil //nolint:nilerr // a child that was told to stop has not failed, however it went
	}
	if text := strings.TrimSpace(complaint.String()); text != "" {
		return errors.New(strings.TrimPrefix(text, "boxfall: "))
	}
	return fmt.Errorf("a window ended: %w", err)
}

// asChild gives the game its part if play started this process, and then
// returns a context that also ends when the parent lets go.
func asChild(ctx context.Context, g *window.Game) context.Context {
	var tile window.Tile
	if _, err := fmt.Sscanf(os.Getenv(tileVariable), "%d/%d", &tile.Index, &tile.Count); err != nil {
		return ctx
	}
	g.Tile, g.Public, g.Session.Address.HostKey = tile, os.Getenv(publicVariable), os.Getenv(hostKeyVariable)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin) // an error, like the end, means that the parent has gone
	}()
	return ctx
}
