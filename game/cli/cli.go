// Package cli is Boxfall's command line. A command is a function, with a line in the
// table in commands.go: it declares its flags, calls parse, and gets on with its job.
// This file turns its error into an exit status, so that every command behaves alike.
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
	"syscall"

	"github.com/spf13/pflag"
)

const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
)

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
		return run(ctx, args, io.Discard, io.Discard, alert)
	}
	return run(ctx, args, stdout, stderr, func(text string) { fmt.Fprintln(stderr, "boxfall:", text) })
}

// run tells complain why the command failed, if it did.
func run(ctx context.Context, args []string, stdout, stderr io.Writer, complain func(text string)) int {
	name, rest := splitCommand(args)
	cmd, err := findCommand(name)
	if err == nil {
		err = cmd.run(ctx, newCall(cmd, rest, stdout, stderr))
	}
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return exitOK
	case errors.As(err, new(usageError)):
		complain(fmt.Sprintf("%v (%s)", err, advice(cmd.name, args)))
		return exitUsage
	}
	complain(err.Error())
	return exitFailure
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

// A call is one run of a command: its flags, its arguments and where it writes.
type call struct {
	*pflag.FlagSet
	stdout io.Writer // results
	stderr io.Writer // logs and progress

	command  command
	args     []string
	finishes []func() error
}

func newCall(cmd command, args []string, stdout, stderr io.Writer) *call {
	flags := pflag.NewFlagSet(cmd.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return &call{FlagSet: flags, stdout: stdout, stderr: stderr, command: cmd, args: args}
}

// afterParse is for a group of flags whose result depends on several of them.
func (c *call) afterParse(finish func() error) { c.finishes = append(c.finishes, finish) }

// parse reads the arguments into the flags that have been declared. If they ask for
// help, it prints that, with the details in about, and returns [pflag.ErrHelp].
func (c *call) parse(about string) error {
	err := c.Parse(tidyArgs(c.FlagSet, c.args))
	operands := len(strings.Fields(c.command.operand))
	switch {
	case errors.Is(err, pflag.ErrHelp):
		c.printHelp(about)
		return err
	case err != nil:
		return usageError{plainFlagError(err)}
	case c.NArg() > operands:
		return usagef("unexpected argument %q", c.Arg(operands))
	case c.NArg() < operands && !strings.HasPrefix(c.command.operand, "["):
		return usagef("%s needs its %s argument", c.command.name, c.command.operand)
	}
	for _, finish := range c.finishes {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) printHelp(about string) {
	const width = 100
	usage, summary := c.command.synopsis(), c.command.summary
	if c.HasFlags() {
		usage += " [flags]"
		about += "\n\nFlags:\n" + c.FlagUsagesWrapped(width)
	}
	text := fmt.Sprintf("Usage: boxfall %s\n\n%s%s.\n%s", usage, strings.ToUpper(summary[:1]), summary[1:], about)
	fmt.Fprintln(c.stdout, strings.TrimSpace(text))
}

func (c *call) warn(text string) { fmt.Fprintln(c.stderr, "boxfall: warning:", text) }
