package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

const helpWidth = 100

func helpCommand() command {
	return command{
		name:    "help",
		operand: "[COMMAND]",
		summary: "list the commands, or explain one",
		setup:   func(*pflag.FlagSet) action { return help },
	}
}

func help(_ context.Context, call call) error {
	if call.operand == "" {
		printOverview(call.stdout)
		return nil
	}
	c, err := findCommand(call.operand)
	if err != nil {
		return err
	}
	c.printHelp(call.stdout)
	return nil
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "Boxfall is a multiplayer falling-boxes sandbox, and a lab for networked physics.\n\n")
	fmt.Fprint(w, "Usage: boxfall [COMMAND] [flags]\n       boxfall FILE or LINK    open a replay or a map, or join a room\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-16s %s\n", c.synopsis(), c.summary)
	}
	fmt.Fprint(w, "\nRun 'boxfall help COMMAND' for a command's flags.\n")
}

func (c command) synopsis() string {
	return strings.TrimSpace(c.name + " " + c.operand)
}

func (c command) printHelp(w io.Writer) {
	flags, _ := c.flags()
	usage := "boxfall " + c.synopsis()
	if flags.HasAvailableFlags() {
		usage += " [flags]"
	}
	fmt.Fprintf(w, "Usage: %s\n\n%s%s.\n", usage, strings.ToUpper(c.summary[:1]), c.summary[1:])
	if c.about != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(c.about))
	}
	if flags.HasAvailableFlags() {
		fmt.Fprintf(w, "\nFlags:\n%s", flags.FlagUsagesWrapped(helpWidth))
	}
}
