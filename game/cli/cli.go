// Package cli is Boxfall's command line. Each command has a file of its own and
// a line in the table in commands.go; this file dispatches and turns
// errors into exit statuses, so that every command behaves alike.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/pflag"
)

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

// A command is one verb of the command line.
type command struct {
	name    string
	operand string // "ADDRESS" if required, "[ADDRESS]" if optional, "" if there is none
	summary string // one line, for the list of commands
	about   string // what "help NAME" adds: details and examples

	// setup declares the command's flags and returns what to run once they
	// have been parsed. Help calls it too, so it must do nothing else.
	setup func(flags *pflag.FlagSet) action
}

// An action runs a command on the main goroutine, as windows require. The
// context ends on Ctrl-C, SIGTERM or SIGHUP.
type action func(ctx context.Context, call call) error

// A call is what an action is given besides its flags.
type call struct {
	operand string    // the positional argument, if any
	stdout  io.Writer // results
	stderr  io.Writer // logs and progress
}

// A usageError blames the command line, not the run.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Main runs the command that args name, without the program's own name, and
// returns the exit status: 0, 1 for a failure or 2 for wrong usage.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop. A second one kills as usual.
	context.AfterFunc(ctx, stop)
	ctx, release := untilHangup(ctx)
	defer release()
	if alert := alerter(); alert != nil && stderr == io.Writer(os.Stderr) {
		return runWithoutConsole(ctx, args, alert)
	}
	return run(ctx, args, stdout, stderr)
}

// runWithoutConsole gives a failure's message to alert, and drops other output.
func runWithoutConsole(ctx context.Context, args []string, alert func(text string)) int {
	var message lastWrite
	status := run(ctx, args, io.Discard, &message)
	if status != exitOK {
		alert(strings.TrimSpace(strings.TrimPrefix(*message.Load(), "boxfall: ")))
	}
	return status
}

// A lastWrite keeps only the newest text written to it.
type lastWrite struct{ atomic.Pointer[string] }

func (w *lastWrite) Write(text []byte) (int, error) {
	w.Store(new(string(text)))
	return len(text), nil
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	name, rest := splitCommand(args)
	cmd, err := findCommand(name)
	if err == nil {
		err = cmd.execute(ctx, rest, stdout, stderr)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "boxfall: %v (%s)\n", err, advice(cmd.name, args))
		return exitUsage
	default:
		fmt.Fprintf(stderr, "boxfall: %v\n", err)
		return exitFailure
	}
}

// advice says where to turn after wrong usage. The name is that of the command
// that was run, if there is one.
func advice(name string, args []string) string {
	if name == "" || name == "help" {
		return "see 'boxfall help'"
	}
	for _, c := range commands() {
		if name == "play" && slices.Index(args, c.name) > 0 && args[0] != name {
			return fmt.Sprintf("the command comes before its flags: 'boxfall %s [flags]'", c.synopsis())
		}
	}
	return fmt.Sprintf("see 'boxfall help %s'", name)
}

// splitCommand takes the command's name off the arguments. With none, it is play.
func splitCommand(args []string) (name string, rest []string) {
	switch {
	case len(args) == 0:
		return "play", nil
	case args[0] == "-h" || args[0] == "-help" || args[0] == "--help":
		return "help", args[1:]
	case args[0] == "--version":
		return "version", args[1:]
	case strings.HasPrefix(args[0], "-"):
		return "play", args
	}
	isCommand := slices.ContainsFunc(commands(), func(c command) bool { return c.name == args[0] })
	if open := opener(args[0]); open != nil && !isCommand {
		args = append(open, args[1:]...)
	}
	return args[0], args[1:]
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	act := c.setup(flags)
	acceptAsTyped(flags)
	return flags, act
}

func (c command) execute(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags, act := c.flags()
	switch err := flags.Parse(tidyArgs(flags, args)); {
	case errors.Is(err, pflag.ErrHelp):
		c.printHelp(stdout)
		return nil
	case err != nil:
		return usageError{plainFlagError(err)}
	}

	warnOfValues(flags, stderr)

	allowed := 0
	if c.operand != "" {
		allowed = 1
	}
	if flags.NArg() > allowed {
		return usagef("unexpected argument %q", flags.Arg(allowed))
	}
	if flags.NArg() < allowed && !strings.HasPrefix(c.operand, "[") {
		return usagef("%s needs its %s argument", c.name, c.operand)
	}
	flags.SetOutput(stderr) // for what the flags have to remark
	return act(ctx, call{operand: flags.Arg(0), stdout: stdout, stderr: stderr})
}
