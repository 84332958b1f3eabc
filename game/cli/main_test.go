//go:build !js

package cli

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

// asBoxfall, set in the environment, makes the test binary the real program. So
// tests can signal and kill it, and it can start copies of itself.
const asBoxfall = "BOXFALL_TEST_AS_PROGRAM"

const patience = 60 * time.Second

func TestMain(m *testing.M) {
	if os.Getenv(asBoxfall) != "" {
		os.Exit(Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	if err := os.Setenv(asBoxfall, "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// boxfall runs a command line in this process, and fails the test if it hangs.
func boxfall(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	var out, log bytes.Buffer
	status = run(ctx, args, &out, &log, func(text string) { log.WriteString("boxfall: " + text + "\n") })
	if ctx.Err() != nil {
		t.Fatalf("%q did not end by itself", args)
	}
	return status, out.String(), log.String()
}

// A served is "boxfall serve" in a process of its own.
type served struct {
	*exec.Cmd
	addr string
	log  bytes.Buffer // read it only after Wait
}

func serveArgs(flags ...string) []string {
	return append([]string{os.Args[0], "serve", "--addr", "127.0.0.1:0", "--duration", "10m"}, flags...)
}

// startServed runs a command line that serves, and waits until it listens.
func startServed(t *testing.T, args []string) *served {
	t.Helper()
	s := &served{Cmd: exec.CommandContext(t.Context(), args[0], args[1:]...)}
	s.Stderr = &s.log
	stdout, err := s.StdoutPipe()
	must(t, err)
	must(t, s.Start())
	t.Cleanup(func() { _ = s.Wait() }) // the test's context kills it
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if s.addr = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line); s.addr == "" {
		t.Fatalf("serve printed %q, and ended with %v: %s", line, s.Wait(), &s.log)
	}
	return s
}
