//go:build !headless && !js

package cli

import (
	"bytes"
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
	"github.com/boxfall/boxfall/netsync/lab/gui"
)

// Ebitengine opens one window in a process, so play starts this program again
// for each, as "boxfall join". These variables tell such a child its part. They
// are not flags because they are of no use to a person.
const (
	tileVariable   = "BOXFALL_TILE"   // where to sit
	publicVariable = "BOXFALL_PUBLIC" // the address for its invitation
)

// checkDisplay says what can still be done where no window can open.
func checkDisplay() error {
	if err := gui.CheckDisplay(); err != nil {
		return fmt.Errorf("%w; 'boxfall serve' and 'boxfall record --out DIR' need none", err)
	}
	return nil
}

// runWindows runs a child process with each list of arguments, and returns when
// all have ended. One that is closed, or that fails, leaves the others playing.
// The first is given the host's key, and so is the master.
func runWindows(ctx context.Context, args [][]string, env []string, hostKey string, stdout io.Writer) error {
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program, to open its windows: %w", err)
	}
	var group errgroup.Group
	for i := range args {
		child := exec.CommandContext(ctx, program, args[i]...)
		child.Env = append(append(os.Environ(), env...), fmt.Sprintf("%s=%d/%d", tileVariable, i, len(args)))
		child.Stdout = stdout
		child.Env = append(child.Env, hostKeyVariable+"="+hostKey)
		hostKey = ""
		group.Go(func() error { return runWindow(ctx, child) })
	}
	return group.Wait()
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

// asChild gives the game its part if runWindows started this process, and then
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
