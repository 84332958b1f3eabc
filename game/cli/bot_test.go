//go:build !js

package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/trace"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server"
)

func startInProcess(t *testing.T, c server.Config) *server.Server {
	t.Helper()
	c.Addr = "127.0.0.1:0"
	s, err := server.Start(c)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// A program runs a command line, as the function boxfall does.
type program func(t *testing.T, args ...string) (status int, stdout, stderr string)

// botsUntil runs bots for longer and longer, until their report is good enough.
func botsUntil(t *testing.T, boxfall program, enough func(report map[string]float64) bool, args ...string) map[string]float64 {
	t.Helper()
	for d := 2 * time.Second; ; d *= 2 {
		status, out, log := boxfall(t, append([]string{"bot", "--json", "--duration", d.String()}, args...)...)
		var report map[string]float64
		must(t, json.Unmarshal([]byte(out), &report))
		if status == exitOK && enough(report) {
			return report
		}
		if d > patience/2 {
			t.Fatalf("%q: status %d, %s%s", args, status, out, log)
		}
	}
}

func TestEachBehaviourShowsInTheReport(t *testing.T) {
	t.Parallel()
	for behaviour, field := range map[string]string{"spawn": "boxes", "grab": "grabs_granted", "build": "blocks", "drain": "min_frames_per_s", "watch": "bytes_per_s"} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			s := startInProcess(t, server.Config{Settings: rules.DefaultSettings(rules.Sandbox), Password: "open sesame"})
			report := botsUntil(t, boxfall, func(r map[string]float64) bool { return r[field] > 0 },
				"--behave", behaviour, s.Addr()+"/Den", "--count", "2", "--seed", "1", "--password", "open sesame")
			for _, name := range strings.Fields("clients min_frames_per_s bytes_per_s boxes blocks grabs_granted grabs_refused reconnects errors") {
				if _, ok := report[name]; !ok {
					t.Errorf("the report has no %s", name)
				}
			}
			if report["clients"] != 2 || report["errors"] != 0 {
				t.Errorf("report: %v", report)
			}
			expectMessage(t, exitFailure, "wrong password", "bot", s.Addr(), "--password", "guess")
		})
	}
}

type traceRow struct {
	id   uint64
	pose rules.Pose
}

func readTrace(t *testing.T, path string) map[int][]traceRow {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	must(t, err)
	if header := strings.Join(records[0], ","); header != "tick,id,x,y,angle" {
		t.Fatalf("the header is %s", header)
	}
	ticks := map[int][]traceRow{}
	for _, record := range records[1:] {
		var tick int
		var r traceRow
		_, err := fmt.Sscan(strings.Join(record, " "), &tick, &r.id, &r.pose.X, &r.pose.Y, &r.pose.Angle)
		must(t, err)
		ticks[tick] = append(ticks[tick], r)
	}
	return ticks
}

func TestABotDecodesTheServersTraceToHalfAQuantum(t *testing.T) {
	t.Parallel()
	serverFile, botFile := filepath.Join(t.TempDir(), "server.csv"), filepath.Join(t.TempDir(), "bot.csv")
	settings := rules.DefaultSettings(rules.Rain)
	settings.Lifetime = 1500 * time.Millisecond // so that boxes land, and some expire
	s := startInProcess(t, server.Config{Settings: settings, OpenTrace: func() (server.Recorder, error) { return trace.Create(serverFile) }})
	botsUntil(t, boxfall, func(map[string]float64) bool { return len(readTrace(t, botFile)) > 200 }, s.Addr(), "--trace", botFile)
	must(t, s.Close())
	expectSameTrace(t, serverFile, botFile)
}

// expectSameTrace checks that a bot's trace is the server's to half a quantum.
func expectSameTrace(t *testing.T, serverFile, botFile string) {
	t.Helper()
	exact, rounded := readTrace(t, serverFile), false
	for tick := 1; tick <= len(exact); tick++ {
		if len(exact[tick]) == 0 {
			t.Fatalf("the server's trace lacks tick %d of %d", tick, len(exact))
		}
	}
	for tick, decoded := range readTrace(t, botFile) {
		const half = 0.5 + 1e-9
		if !slices.EqualFunc(decoded, exact[tick], func(got, want traceRow) bool {
			rounded = rounded || got != want
			return got.id == want.id &&
				max(math.Abs(got.pose.X-want.pose.X), math.Abs(got.pose.Y-want.pose.Y)) <= half*rules.Quantum &&
				math.Abs(math.Remainder(got.pose.Angle-want.pose.Angle, 2*math.Pi)) <= half*rules.AngleQuantum
		}) {
			t.Fatalf("tick %d:\nthe bot has    %v\nthe server has %v", tick, decoded, exact[tick])
		}
	}
	if !rounded {
		t.Error("the server's trace is not exact")
	}
}
