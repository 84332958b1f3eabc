//go:build !headless && !js

package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/game/internal/ui/window"
)

func replayCommand() command {
	return command{
		name:    "replay",
		operand: "FILE",
		summary: "play a saved game in a window",
		about: `
R in a window makes such a file, and so does 'boxfall serve --record DIR'. Drag the
timeline to scrub; keys 1 to 5 show the same game in each sync mode.`,
		setup: func(*pflag.FlagSet) action { return showReplay },
	}
}

func showReplay(ctx context.Context, call call) error {
	file, err := openReplay(call.operand, call.stderr)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkDisplay(); err != nil {
		return err
	}
	return window.Replay(ctx, file, filepath.Base(call.operand))
}
