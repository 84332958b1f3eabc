// Package typed reads values as people type them. Flags and the lab's address
// both use it, so the same text means the same in either.
//
// An error completes a sentence that starts with the setting's name.
package typed

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// units gives the symbol that package time knows for each spelling of a unit.
var units = map[string]string{
	"ms": "ms", "msec": "ms", "millisecond": "ms", "milliseconds": "ms",
	"s": "s", "sec": "s", "secs": "s", "second": "s", "seconds": "s",
	"m": "m", "min": "m", "mins": "m", "minute": "m", "minutes": "m",
	"h": "h", "hr": "h", "hour": "h", "hours": "h",
}

var (
	word  = regexp.MustCompile(` ?\pL+ ?`)
	clock = regexp.MustCompile(`^(?:(\d+):([0-5]\d)|(\d+)):([0-5]\d(?:\.\d+)?)$`)
	// A comma is a decimal point, unless it could be setting off thousands.
	thousands = regexp.MustCompile(`[1-9]\d*,\d{3}(\D|$)`)
)

// tidy returns text in lower case, with single spaces and a decimal point.
func tidy(text string) string {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if thousands.MatchString(text) {
		return text
	}
	return strings.ReplaceAll(text, ",", ".")
}

// Continues reports whether next is the unit of a value that ends in a digit, as
// when a shell has split "5 s".
func Continues(value, next string) bool {
	return strings.TrimRight(value, "0123456789") != value && (next == "%" || units[strings.ToLower(next)] != "")
}

// Number reads a number, with a decimal point or a decimal comma.
func Number(text string) (float64, error) {
	n, err := strconv.ParseFloat(tidy(text), 64)
	if err != nil {
		return 0, fmt.Errorf("takes a number, such as 1500 or 1.5, not %q", text)
	}
	return n, nil
}

// Duration reads a length of play: 10 (seconds), 5 s, 1m30s or 1:30.
func Duration(text string) (time.Duration, error) {
	d, err := duration(tidy(text), "s")
	if err != nil {
		return 0, fmt.Errorf("takes a time, such as 10 (seconds), 500ms or 1:30, not %q", text)
	}
	return d, nil
}

// Delay reads a network's delay: 200 (milliseconds), 200 ms or 0.2s.
func Delay(text string) (time.Duration, error) {
	if n, err := Number(text); err == nil && n > 0 && n < 1 {
		return 0, fmt.Errorf("needs a unit to tell what %[1]v means: %[1]vs or %[1]vms", n)
	}
	d, err := duration(tidy(text), "ms")
	if err != nil {
		return 0, fmt.Errorf("takes a time, such as 200 (milliseconds) or 0.2s, not %q", text)
	}
	return d, nil
}

func duration(text, unit string) (time.Duration, error) {
	if parts := clock.FindStringSubmatch(text); parts != nil {
		return time.ParseDuration(fmt.Sprintf("0%sh%s%sm%ss", parts[1], parts[2], parts[3], parts[4]))
	}
	if !word.MatchString(text) {
		return time.ParseDuration(text + unit)
	}
	return time.ParseDuration(word.ReplaceAllStringFunc(text, func(spelling string) string {
		spelling = strings.TrimSpace(spelling)
		if symbol, ok := units[spelling]; ok {
			return symbol
		}
		return spelling
	}))
}

// Loss reads a share of packets, as 5% or 0.05, and returns the fraction. A bare
// 1 is valid but seldom meant, so it comes with a warning.
func Loss(text string) (fraction float64, warning string, err error) {
	number, percent := strings.CutSuffix(tidy(text), "%")
	if number = strings.TrimSpace(number); percent {
		number += "e-2" // dividing by 100 would round twice, and 0.7% would not be 0.007
	}
	fraction, err = strconv.ParseFloat(number, 64)
	switch {
	case err == nil && !percent && fraction > 1 && fraction <= 100:
		return 0, "", fmt.Errorf("is a fraction between 0 and 1, or a percentage: did you mean %v%%?", fraction)
	case err != nil || math.IsNaN(fraction) || fraction < 0 || fraction > 1:
		return 0, "", fmt.Errorf("takes a share from 0 to 100%%, such as 5%% or 0.05, not %q", text)
	case fraction == 1 && !percent:
		warning = "1 means that every packet is lost; one in a hundred is 1%"
	}
	return fraction, warning, nil
}

// Whole reads a whole number, from 0 up: 1500, 1_500 or 0x5dc. A leading 0 is not octal.
func Whole[T int | uint64](text string) (T, error) {
	digits, base := strings.TrimPrefix(tidy(text), "+"), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(strings.ReplaceAll(digits, "_", ""), base, 64)
	if err != nil || T(n) < 0 {
		return 0, fmt.Errorf("takes a whole number from 0 up, not %q", text)
	}
	return T(n), nil
}

// Switch reads on or off. Nothing at all is on, as in the address "?rival".
func Switch(text string) (bool, error) {
	switch tidy(text) {
	case "on", "true", "yes", "1", "":
		return true, nil
	case "off", "false", "no", "0":
		return false, nil
	}
	return false, fmt.Errorf("takes on or off, not %q", text)
}
