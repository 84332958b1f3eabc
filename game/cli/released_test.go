//go:build !js

package cli

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

var released = flag.String("released", "", "the `binary` of an earlier release, whose bots are to play on this server")

func releasedBoxfall(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), *released, args...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), log.String()
}

func TestAReleasedBotJoinsGrabsAndDecodesExactly(t *testing.T) {
	if *released == "" {
		t.Skip("it needs -released, which .ci/compat builds and gives")
	}
	for _, scene := range []string{"sandbox", "pour", "rain"} {
		t.Run(scene, func(t *testing.T) {
			t.Parallel()
			serverFile, botFile := filepath.Join(t.TempDir(), "server.csv"), filepath.Join(t.TempDir(), "bot.csv")
			s := startServed(t, serveArgs("--scene", scene, "--spawn-rate", "8", "--lifetime", "3s", "--trace", serverFile))
			// One of today's players shares the room, so all that is new is there too.
			today := exec.CommandContext(t.Context(), s.Path, "bot", s.addr, "--behave", "spawn", "--duration", "10m")
			must(t, today.Start())
			t.Cleanup(func() { _ = today.Wait() }) // the test's context kills it

			botsUntil(t, releasedBoxfall, func(report map[string]float64) bool {
				return report["grabs_granted"] > 0 && report["reconnects"] == 0 && len(readTrace(t, botFile)) > 200
			}, s.addr, "--behave", "grab", "--seed", "1", "--trace", botFile)
			must(t, s.Process.Signal(syscall.SIGTERM))
			must(t, s.Wait())
			expectSameTrace(t, serverFile, botFile)
		})
	}
}
