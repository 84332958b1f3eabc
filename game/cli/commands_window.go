//go:build !headless && !js

package cli

import (
	"context"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

// windowCommands lists the commands that open a window. Their files carry the
// same build constraint as this one, but for the lab, which can also be exported.
func windowCommands() []command {
	return []command{playCommand(), hostCommand(), joinCommand(), labCommand(), replayCommand()}
}

func openLab(ctx context.Context, call call, settings lab.Settings) error {
	if err := checkDisplay(); err != nil {
		return err
	}
	return window.Lab(ctx, settings, nil, recordings(call))
}

func unknownCommand(name string) error {
	return usagef("unknown command %q", name)
}
