//go:build !js

package cli

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// declared returns a call of a command that has declared its flags.
func declared(t *testing.T, name string) *call {
	t.Helper()
	cmd, err := findCommand(name)
	must(t, err)
	c := newCall(cmd, []string{"--help"}, io.Discard, io.Discard)
	if err := cmd.run(t.Context(), c); !errors.Is(err, pflag.ErrHelp) {
		t.Fatalf("%s --help ended with %v", name, err)
	}
	return c
}

func TestHelpCoversEveryCommandAndFlag(t *testing.T) {
	t.Setenv(passwordVariable, "open sesame")
	_, overview, _ := boxfall(t, "--help")
	for _, c := range commands() {
		if c.run == nil {
			expectMessage(t, exitFailure, "needs a window", c.name)
			continue
		}
		status, text, _ := boxfall(t, "help", c.name)
		_, again, _ := boxfall(t, c.name, "-h")
		if status != exitOK || text != again || !strings.Contains(overview, c.synopsis()) || strings.Contains(text, "sesame") {
			t.Errorf("help %s: status %d\n%s", c.name, status, text)
		}
		declared(t, c.name).VisitAll(func(f *pflag.Flag) {
			if f.Usage == "" || !strings.Contains(text, "--"+f.Name) {
				t.Errorf("help %s does not explain --%s", c.name, f.Name)
			}
		})
	}
}

func TestVersion(t *testing.T) {
	if status, out, _ := boxfall(t, "version"); status != exitOK || !strings.HasPrefix(out, "boxfall ") || !strings.Contains(out, runtime.Version()) {
		t.Errorf("status %d: %q", status, out)
	}
}

func TestOneDashIsAsGoodAsTwo(t *testing.T) {
	got := tidyArgs(declared(t, "bot").FlagSet, []string{"-json", "-count=2", "-name", "-seed", "-x", "--", "-json"})
	if want := []string{"--json", "--count=2", "--name", "-seed", "-x", "--", "-json"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// expectMessage checks that a command line fails with one line that names the cause.
func expectMessage(t *testing.T, wantStatus int, words string, args ...string) {
	t.Helper()
	status, _, stderr := boxfall(t, args...)
	if status != wantStatus || !strings.Contains(stderr, words) || strings.Count(stderr, "\n") != 1 {
		t.Errorf("%q: status %d and %q; want %d and one line with %q", args, status, stderr, wantStatus, words)
	}
}

func TestWrongUsageGetsOneLineAndStatus2(t *testing.T) {
	for line, words := range map[string]string{
		"dance":                                  `unknown command "dance"`,
		"help dance":                             `unknown command "dance"`,
		"serve --colour red":                     "--colour",
		"serve -host x":                          "unknown flag: --host",
		"serve --width wide":                     `--width takes a whole number from 0 up, not "wide"`,
		"record --out x --sync snap --modes off": "not both",
		"serve extra":                            `unexpected argument "extra"`,
		"serve --addr 7420":                      "HOST:PORT",
		"serve --addr :99999":                    "65535",
		"serve --scene snow":                     "sandbox, pour, rain",
		"serve --spawn-rate NaN":                 "spawn rate",
		"serve --width 1":                        "width",
		"serve --lifetime -1s":                   "lifetime",
		"serve --duration soon":                  "--duration",
		"serve --duration -5s":                   "--duration",
		"serve --max-kbps -1":                    "--max-kbps",
		"serve --max-rooms 0":                    "--max-rooms",
		"serve --tls-cert cert.pem":              "--tls-key",
		"serve --allow-origin example.com":       "scheme",
		"serve --trusted-proxy nginx":            "IP address",
		"serve --log-format xml":                 "text, json",
		"serve --log-level loud":                 "debug, info",
		"bot":                                    "ADDRESS",
		"bot ftp://localhost":                    "scheme",
		"bot :1 --count 0":                       "--count",
		"bot --behave dance :1":                  "drain",
		"bot :1 --behave drain --trace t":        "decodes",
		"bot :1 --net dialup":                    "wifi",
		"bot :1 --loss 5":                        "did you mean 5%?",
		"bot :1 --sync maybe":                    "predict",
		"bot :1 --name " + longName:              "limit is 24",
	} {
		expectMessage(t, exitUsage, words, strings.Fields(line)...)
	}
}

func TestFlagsBeforeTheCommandAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"--seed 3 record": "the command comes before its flags: 'boxfall record [flags]'",
		"--windows 0":     "see 'boxfall help play'",
		"play --name bot": "see 'boxfall help play'",
	} {
		if got := advice("play", strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

const longName = "Abcdefghijklmnopqrstuvwxyz"

func TestFailuresGetOneLineAndStatus1(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte("not a world"), 0o600))
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	taken := other.Listener.Addr().String()

	serve := func(flags ...string) []string { return serveArgs(flags...)[1:] }
	expectMessage(t, exitFailure, "already in use", serve("--addr", taken)...)
	expectMessage(t, exitFailure, "not a Boxfall world", serve("--world", notes)...)
	expectMessage(t, exitFailure, "cannot write the trace", serve("--trace", filepath.Join(notes, "trace.csv"))...)
	expectMessage(t, exitFailure, "cannot record in", serve("--record", notes)...)
	expectMessage(t, exitFailure, "certificate", serve("--tls-cert", notes, "--tls-key", notes)...)
	expectMessage(t, exitFailure, "HTTP 404", "bot", taken)

	gone, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, gone.Close())
	expectMessage(t, exitFailure, "is the server running?", "bot", gone.Addr().String(), "--count", "20")
}
