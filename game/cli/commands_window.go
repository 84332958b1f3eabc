//go:build !headless

package cli

// windowCommands lists the commands that open a window. Their files carry the
// same build constraint as this one.
func windowCommands() []command {
	return []command{playCommand(), hostCommand(), joinCommand(), labCommand(), replayCommand()}
}

func unknownCommand(name string) error {
	return usagef("unknown command %q", name)
}
