//go:build !js

package cli

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFlagsTakeValuesAsTyped(t *testing.T) {
	for line, want := range map[string]string{
		"--loss 5%": "0.05", "--loss 5 %": "0.05", "--rtt 200": "200ms", "-jitter=20 ms": "20ms", "--duration 10": "10s",
		"--duration 5 s": "5s", "--duration 2 min": "2m0s", "--start 0:10": "10s", "--lifetime 3": "3s", "--spawn-rate 2,5": "2.5",
		"--seed 010": "10", "--seed 0xBEEF": "48879", "--width 32_000": "32000", "--fps +30": "30",
		"--size 800": "800x500", "--net WiFi,wifi,awful,": "wifi,awful",
	} {
		flags := declared(t, "record").FlagSet
		args := strings.Fields(line)
		must(t, flags.Parse(tidyArgs(flags, args)))
		name, _, _ := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		if got := flags.Lookup(name).Value.String(); got != want || flags.NArg() > 0 {
			t.Errorf("%s is read as %s with %q left over, want %s", line, got, flags.Args(), want)
		}
	}
}

func TestTheReplaysMayBeGivenAnyAmountOfSpace(t *testing.T) {
	must(t, declared(t, "serve").Set("max-record-mb", strconv.Itoa(math.MaxInt)))
}

func TestLosingEverythingGetsAWarning(t *testing.T) {
	for loss, warned := range map[string]bool{"1": true, "100%": false, "1%": false} {
		_, _, stderr := boxfall(t, "bot", "--loss", loss) // with no address, it goes no further
		if strings.Contains(stderr, "warning: --loss 1 means that every packet is lost") != warned {
			t.Errorf("--loss %s: %q", loss, stderr)
		}
	}
}

func TestAFileOrALinkStandsForItsCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"saved game", "serve"} {
		must(t, os.WriteFile(name, nil, 0o600))
	}
	for first, want := range map[string][]string{
		"saved game":          {"replay", "saved game"},
		"lost.boxfall":        {"replay", "lost.boxfall"},
		"Tower.TMX":           {"play", "--scene", "Tower.TMX"},
		"http://host:1/attic": {"join", "http://host:1/attic"},
		"serve":               {"serve"},
		"dance":               {"dance"},
	} {
		name, rest := splitCommand([]string{first, "--seed=1"})
		if got := append([]string{name}, rest...); !slices.Equal(got, append(want, "--seed=1")) {
			t.Errorf("%s runs %q, want %q", first, got, want)
		}
	}
}

func TestWithoutAConsoleOnlyAFailureRaisesAnAlert(t *testing.T) {
	var alerts []string
	alert := func(text string) { alerts = append(alerts, text) }
	missing := filepath.Join(t.TempDir(), "lost.boxfall")
	run(t.Context(), []string{"version"}, io.Discard, io.Discard, alert)
	status := run(t.Context(), []string{"record", "--out", t.TempDir(), "--from", missing}, io.Discard, io.Discard, alert)
	if status != exitFailure || len(alerts) != 1 || !strings.Contains(alerts[0], "lost.boxfall") {
		t.Errorf("status %d, and the alerts %q", status, alerts)
	}
}
