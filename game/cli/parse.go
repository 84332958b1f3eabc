package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// acceptSingleDash rewrites -seed as --seed, because Go programmers type both.
func acceptSingleDash(flags *pflag.FlagSet, args []string) []string {
	out := make([]string, len(args))
	literal, isValue := false, false
	for i, arg := range args {
		out[i] = arg
		literal = literal || arg == "--"
		if literal || isValue || !strings.HasPrefix(arg, "-") {
			isValue = false
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if len(name) > 1 { // an unknown one too, or -host would be taken for -h
			out[i] = "--" + strings.TrimLeft(arg, "-")
		}
		flag := flags.Lookup(name)
		isValue = flag != nil && !hasValue && flag.NoOptDefVal == ""
	}
	return out
}

// flagValues describes the values of pflag's own types, whose errors name the
// functions that parse them.
var flagValues = map[string]string{
	"bool":     "true or false",
	"duration": "a time with its unit, such as 10s or 200ms",
	"float64":  "a number",
	"int":      "a whole number",
	"uint64":   "a whole number from 0 up",
}

// plainFlagError says what a flag takes, when it was given something else.
func plainFlagError(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	if takes, ok := flagValues[flag.Value.Type()]; ok {
		return fmt.Errorf("--%s takes %s, not %q", flag.Name, takes, invalid.GetValue())
	}
	return fmt.Errorf("--%s: %w", flag.Name, invalid.Unwrap())
}
