package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/boxfall/boxfall/netsync/lab/typed"
)

// A typedValue puts package typed in front of one of pflag's own values, which
// take only Go's notation.
type typedValue struct {
	pflag.Value
	translate func(text string) (string, error)
	warning   string // about a value that was accepted
}

// A typedError completes a sentence that starts with the flag's name.
type typedError struct{ error }

func (v *typedValue) Set(text string) error {
	text, err := v.translate(text)
	if err != nil {
		return typedError{err}
	}
	return v.Value.Set(text)
}

func inGoNotation[T any](parse func(string) (T, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		value, err := parse(text)
		return fmt.Sprint(value), err
	}
}

// acceptAsTyped makes every time and number in flags take what people type. A
// name that ends in rtt, jitter or loss is a network's, as in the lab's address.
func acceptAsTyped(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		v := &typedValue{Value: flag.Value}
		is := func(name string) bool { return strings.HasSuffix(flag.Name, name) }
		switch kind := flag.Value.Type(); {
		case kind == "duration" && (is("rtt") || is("jitter")):
			v.translate = inGoNotation(typed.Delay)
		case kind == "duration":
			v.translate = inGoNotation(typed.Duration)
		case kind == "float64" && is("loss"):
			v.translate = inGoNotation(func(text string) (loss float64, err error) {
				loss, v.warning, err = typed.Loss(text)
				return loss, err
			})
		case kind == "float64":
			v.translate = inGoNotation(typed.Number)
		default:
			return
		}
		flag.Value = v
		if flag.DefValue == "0s" {
			flag.DefValue = "0" // which help leaves out, whatever the type
		}
	})
}

func takesUnit(flag *pflag.Flag) bool {
	switch flag.Value.(type) {
	case *typedValue, *settingValue:
		return true
	}
	return false
}

func warnOfValues(flags *pflag.FlagSet, stderr io.Writer) {
	flags.Visit(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*typedValue); ok && v.warning != "" {
			fmt.Fprintf(stderr, "boxfall: warning: --%s %s\n", flag.Name, v.warning)
		}
	})
}
