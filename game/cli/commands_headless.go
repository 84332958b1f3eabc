//go:build headless

package cli

import "fmt"

// The headless tag leaves out every command that opens a window, and with them
// Ebitengine and its need for a dynamic linker.
func windowCommands() []command { return nil }

func unknownCommand(name string) error {
	switch name {
	case "play", "host", "join", "lab", "replay":
		return fmt.Errorf("%s needs a window, and this build has none (it was made with -tags headless); try 'boxfall serve' or 'boxfall record'", name)
	}
	return usagef("unknown command %q", name)
}
