//go:build headless || js

package cli

import (
	"context"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/lab"
)

// The headless tag leaves out every command that opens a window, and with them
// Ebitengine and its need for a dynamic linker. The lab stays, for --export.
func windowCommands() []command { return []command{labCommand()} }

func openLab(context.Context, call, lab.Settings) error { return needsWindow("lab") }

func unknownCommand(name string) error {
	switch name {
	case "play", "host", "join", "replay":
		return needsWindow(name)
	}
	return usagef("unknown command %q", name)
}

func needsWindow(name string) error {
	return fmt.Errorf("%s needs a window, and this build has none (it was made with -tags headless); try 'boxfall serve' or 'boxfall record'", name)
}
