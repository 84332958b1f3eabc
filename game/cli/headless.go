//go:build headless || js

package cli

import (
	"context"

	"github.com/boxfall/boxfall/game/internal/lab"
)

// The headless tag leaves out every command that opens a window, and with them
// Ebitengine and its need for a dynamic linker. The lab stays, for --export.
var runPlay, runHost, runJoin, runReplay action

func openLab(context.Context, *call, lab.Settings) error { return needsWindow("lab") }
