package cli

// commands lists every command, in the order that help shows them.
func commands() []command {
	return append(windowCommands(),
		serveCommand(),
		copyWorldCommand(),
		botCommand(),
		recordCommand(),
		benchCommand(),
		versionCommand(),
		helpCommand(),
	)
}

func findCommand(name string) (command, error) {
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
	}
	return command{}, unknownCommand(name)
}
