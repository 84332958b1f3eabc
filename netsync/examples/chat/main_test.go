//go:build !js

package main

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// The test binary is the program too, when this is in its environment.
const asProgram = "CHAT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// start runs the program and returns a function that reads its next line.
func start(t *testing.T, input string, args ...string) func() string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(); _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	return func() string {
		if !lines.Scan() {
			t.Fatalf("chat %v ended", args)
		}
		return lines.Text()
	}
}

func TestTwoPeopleChat(t *testing.T) {
	address := strings.TrimPrefix(start(t, "", "serve", "127.0.0.1:0")(), "listening on ")
	expect := func(next func() string, lines ...string) {
		t.Helper()
		for _, want := range lines {
			if got := next(); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
	const hello, reply = `player 1: "hello"`, `player 2: "hi there"`
	first := start(t, "hello\n", "join", address)
	expect(first, hello)
	second := start(t, "hi there\n", "join", address)
	expect(first, reply)
	// Its own line shows at once, which may be before the history has come.
	if got := second() + second(); got != hello+reply && got != reply+hello {
		t.Errorf("the latecomer saw %s", got)
	}
}

func TestItIsUnder100Lines(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if n := bytes.Count(source, []byte("\n")); err != nil || n >= 100 {
		t.Errorf("%d lines, %v", n, err)
	}
}
