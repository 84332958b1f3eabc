//go:build !headless && !js

package cli

import (
	"context"
	"path/filepath"

	"github.com/boxfall/boxfall/game/internal/ui/window"
)

const aboutReplay = `
R in a window makes such a file, and so does 'boxfall serve --record DIR'. Drag the
timeline to scrub; keys 1 to 5 show the same game in each sync mode.`

func runReplay(ctx context.Context, c *call) error {
	if err := c.parse(aboutReplay); err != nil {
		return err
	}
	file, err := openReplay(c, c.Arg(0))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkDisplay(); err != nil {
		return err
	}
	return window.Replay(ctx, file, filepath.Base(c.Arg(0)))
}
