package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/recording/replay"
)

// A command is one verb of the command line.
type command struct {
	name    string
	operand string // "ADDRESS" if required, "[ADDRESS]" if optional, "" if there is none
	summary string
	run     action // nil if this build lacks it
}

// An action runs on the main goroutine, as windows require. The context ends on
// Ctrl-C, SIGTERM or SIGHUP. Help runs it too, so it does nothing until parse has returned.
type action func(context.Context, *call) error

// commands lists every command, in the order that help shows them.
func commands() []command {
	return []command{
		{"play", "", "start a server and two windows side by side (the default)", runPlay},
		{"host", "", "start a server and one window", runHost},
		{"join", "[ADDRESS]", "open one window on a server; with no address, a Host / Join menu", runJoin},
		{"lab", "", "see netcode at work in one window: a server and two clients", runLab},
		{"replay", "FILE", "play a saved game in a window", runReplay},
		{"serve", "", "run the server with no window", runServe},
		{"copy-world", "FILE", "copy saved rooms to a database, or out of a damaged file", runCopyWorld},
		{"bot", "ADDRESS", "join a server with scripted players, and report what they saw", runBot},
		{"record", "", "compare the sync modes as pictures and a report, with no display", runRecord},
		{"bench", "[NAME]", "measure bandwidth, speed and feel", runBench},
		{"version", "", "print which build this is", runVersion},
		{"help", "[COMMAND]", "list the commands, or explain one", runHelp},
	}
}

func (c command) synopsis() string { return strings.TrimSpace(c.name + " " + c.operand) }

func findCommand(name string) (command, error) {
	for _, c := range commands() {
		if c.name == name && c.run == nil {
			return c, needsWindow(name)
		} else if c.name == name {
			return c, nil
		}
	}
	return command{}, usagef("unknown command %q", name)
}

func needsWindow(name string) error {
	return fmt.Errorf("%s needs a window, and this build has none (it was made with -tags headless); try 'boxfall serve' or 'boxfall record'", name)
}

// splitCommand takes the command's name off the arguments. With none, it is play. A file
// or a link stands for the command that opens it.
func splitCommand(args []string) (name string, rest []string) {
	if len(args) == 0 {
		return "play", nil
	}
	first, extension := args[0], strings.ToLower(filepath.Ext(args[0]))
	info, err := os.Stat(first)
	switch {
	case slices.ContainsFunc(commands(), func(c command) bool { return c.name == first }):
	case first == "-h" || first == "-help" || first == "--help":
		first = "help"
	case first == "--version":
		first = "version"
	case strings.HasPrefix(first, "-"):
		return "play", args
	case strings.Contains(first, "://"):
		return "join", args
	case extension == ".tmx" || extension == ".tmj":
		return "play", append([]string{"--scene"}, args...)
	case extension == replay.Extension || err == nil && !info.IsDir():
		return "replay", args
	}
	return first, args[1:]
}

func runHelp(ctx context.Context, c *call) error {
	if err := c.parse(""); err != nil {
		return err
	}
	if c.Arg(0) != "" {
		cmd, err := findCommand(c.Arg(0))
		if err != nil {
			return err
		}
		return cmd.run(ctx, newCall(cmd, []string{"--help"}, c.stdout, c.stderr))
	}
	fmt.Fprint(c.stdout, "Boxfall is a multiplayer falling-boxes sandbox, and a lab for networked physics.\n\n")
	fmt.Fprint(c.stdout, "Usage: boxfall [COMMAND] [flags]\n       boxfall FILE or LINK    open a replay or a map, or join a room\n\nCommands:\n")
	for _, cmd := range commands() {
		if cmd.run != nil {
			fmt.Fprintf(c.stdout, "  %-16s %s\n", cmd.synopsis(), cmd.summary)
		}
	}
	fmt.Fprint(c.stdout, "\nRun 'boxfall help COMMAND' for a command's flags.\n")
	return nil
}

func runVersion(_ context.Context, c *call) error {
	if err := c.parse(""); err != nil {
		return err
	}
	// The go command stamps a tag, or a pseudo-version that names the commit. "go run" stamps nothing.
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "boxfall %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
