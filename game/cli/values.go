package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/netsync/lab/typed"
)

// A value is a flag that is read by a function of ours. pflag's own take only Go's
// notation, and their errors name the functions that parse them.
type value[T any] struct {
	target *T
	parse  func(text string) (T, error)
}

// define declares a flag, whose default is what target holds. An error of parse
// completes a sentence that starts with the flag's name, as those of package typed do.
func define[T any](c *call, target *T, name, usage string, parse func(text string) (T, error)) {
	if flag := c.VarPF(value[T]{target, parse}, name, "", usage); flag.DefValue == "0s" {
		flag.DefValue = "0" // which help leaves out
	}
}

// A valueError is one of a value's.
type valueError struct{ error }

func (v value[T]) Set(text string) (err error) {
	if *v.target, err = v.parse(text); err != nil {
		return valueError{err}
	}
	return nil
}

func (v value[T]) String() string { return fmt.Sprint(*v.target) }
func (value[T]) Type() string     { return "value" }

// plainFlagError says what a flag takes, when it was given something else.
func plainFlagError(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	switch {
	case !ok:
		return err
	case errors.As(err, new(valueError)):
		return fmt.Errorf("--%s %w", invalid.GetFlag().Name, invalid.Unwrap())
	case invalid.GetFlag().Value.Type() == "bool":
		return fmt.Errorf("--%s takes true or false, not %q", invalid.GetFlag().Name, invalid.GetValue())
	}
	return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
}

// parseLength reads a time that cannot be negative.
func parseLength(text string) (time.Duration, error) {
	d, err := typed.Duration(text)
	if d < 0 {
		return 0, fmt.Errorf("must not be negative, and is %v", d)
	}
	return d, err
}

// countUpTo reads a whole number from 1.
func countUpTo(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := typed.Whole[int](text)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("takes a whole number from 1 to %d, not %q", most, text)
		}
		return n, nil
	}
}

// oneOf reads one of some words, in any letter case.
func oneOf(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		word := strings.ToLower(strings.TrimSpace(text))
		if !slices.Contains(words, word) {
			return "", fmt.Errorf("takes one of %s, not %q", strings.Join(words, ", "), text)
		}
		return word, nil
	}
}

// A list is a flag that takes names between commas, and leaves out repeats.
type list[T comparable] struct {
	target *[]T
	set    func(item *T, name string) error
}

func (l list[T]) Set(text string) error {
	*l.target = nil
	for name := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		var item T
		if err := l.set(&item, name); err != nil {
			return err
		}
		if !slices.Contains(*l.target, item) {
			*l.target = append(*l.target, item)
		}
	}
	return nil
}

func (l list[T]) String() string {
	var names []string
	for _, item := range *l.target {
		names = append(names, fmt.Sprint(item))
	}
	return strings.Join(names, ",")
}

func (list[T]) Type() string { return "list" }

// tidyArgs rewrites -seed as --seed, because Go programmers type both, and makes
// one value of "--duration 5 s", which the shell has split.
func tidyArgs(flags *pflag.FlagSet, args []string) (out []string) {
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		out, args = append(out, arg), args[1:]
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if len(name) > 1 { // an unknown one too, or -host would be taken for -h
			out[len(out)-1] = "--" + strings.TrimLeft(arg, "-")
		}
		flag := flags.Lookup(name)
		if flag == nil {
			continue
		}
		if !hasValue && flag.NoOptDefVal == "" && len(args) > 0 {
			out, args = append(out, args[0]), args[1:]
		}
		switch flag.Value.(type) {
		case value[time.Duration], value[float64], value[labSetting]:
			if last := &out[len(out)-1]; len(args) > 0 && typed.Continues(*last, args[0]) {
				*last, args = *last+" "+args[0], args[1:]
			}
		}
	}
	return append(out, args...)
}
