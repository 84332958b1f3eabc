package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/netsync/lab/typed"
)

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
		if last := &out[len(out)-1]; takesUnit(flag) && len(args) > 0 && typed.Continues(*last, args[0]) {
			*last, args = *last+" "+args[0], args[1:]
		}
	}
	return append(out, args...)
}

// opener returns the command line that opens a file or a link, given in place of
// a command, or nil if it is neither.
func opener(arg string) []string {
	extension := strings.ToLower(filepath.Ext(arg))
	info, err := os.Stat(arg)
	switch {
	case strings.Contains(arg, "://"):
		return []string{"join", arg}
	case extension == ".tmx" || extension == ".tmj":
		return []string{"play", "--scene", arg}
	case extension == ".boxfall" || err == nil && !info.IsDir():
		return []string{"replay", arg}
	}
	return nil
}

// flagValues describes the values of pflag's own types, whose errors name the
// functions that parse them.
var flagValues = map[string]string{
	"bool":   "true or false",
	"int":    "a whole number",
	"uint64": "a whole number from 0 up",
}

// plainFlagError says what a flag takes, when it was given something else.
func plainFlagError(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	if errors.As(err, new(typedError)) {
		return fmt.Errorf("--%s %w", flag.Name, invalid.Unwrap())
	}
	if takes, ok := flagValues[flag.Value.Type()]; ok {
		return fmt.Errorf("--%s takes %s, not %q", flag.Name, takes, invalid.GetValue())
	}
	return fmt.Errorf("--%s: %w", flag.Name, invalid.Unwrap())
}
