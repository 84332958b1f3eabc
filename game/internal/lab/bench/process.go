package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/lab/crowd"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// boxfall prepares another run of this program.
func boxfall(ctx context.Context, args ...string) (*exec.Cmd, *bytes.Buffer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	cmd, stderr := exec.CommandContext(ctx, self, args...), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(os.Environ(), "BOXFALL_PASSWORD="), stderr
	return cmd, stderr, nil
}

type serveProcess struct {
	site string // its URL
	stop func()
}

var servedSite = regexp.MustCompile(`https?://127\.0\.0\.1:\d+`)

func startServe(ctx context.Context, s rules.Settings, flags ...string) (serveProcess, error) {
	most := strconv.Itoa(2 * largerCrowds[len(largerCrowds)-1])
	cmd, stderr, err := boxfall(ctx, append([]string{"serve", "--addr", "127.0.0.1:0", "--log-level", "error",
		"--duration", "1h", // in case this process is killed
		"--scene", s.Scene.String(), "--seed", fmt.Sprint(s.Seed), "--spawn-rate", fmt.Sprint(s.SpawnRate),
		"--lifetime", s.Lifetime.String(), "--width", strconv.Itoa(s.Width),
		"--max-players", most, "--max-connections", most}, flags...)...)
	if err != nil {
		return serveProcess{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return serveProcess{}, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	p := serveProcess{site: servedSite.FindString(line), stop: sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})}
	if p.site == "" {
		p.stop()
		return p, fmt.Errorf("the server did not start: %s", strings.TrimSpace(stderr.String()))
	}
	return p, nil
}

func runDrainBots(ctx context.Context, site string, count int, d time.Duration) (report crowd.Report, err error) {
	cmd, stderr, err := boxfall(ctx, "bot", site, "--behave", crowd.Drain, "--count", strconv.Itoa(count), "--duration", d.String(), "--json")
	if err != nil {
		return report, err
	}
	// Bots that fail are a result, and the report counts them.
	if out, err := cmd.Output(); json.Unmarshal(out, &report) != nil {
		return report, fmt.Errorf("the bots gave no report (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	return report, nil
}

// A usage is what a process has used, by its own /metrics.
type usage struct {
	at     time.Time
	cpu    float64 // seconds, user and system
	memory float64 // bytes resident

	ticks, tickSeconds, frames float64
}

func (u usage) cores(before usage) float64 {
	return round((u.cpu - before.cpu) / u.at.Sub(before.at).Seconds())
}

func (u usage) megabytes(before usage) float64 { return round(max(u.memory, before.memory) / 1e6) }

func scrapeAfter(ctx context.Context, site string, wait time.Duration) (usage, error) {
	if err := pause(ctx, wait); err != nil {
		return usage{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, site+"/metrics", nil)
	if err != nil {
		return usage{}, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return usage{}, err
	}
	defer response.Body.Close()

	now, values := time.Now(), map[string]float64{}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		name, text, _ := strings.Cut(lines.Text(), " ")
		values[name], _ = strconv.ParseFloat(text, 64)
	}
	cpu, ok := values["process_cpu_seconds_total"]
	if !ok {
		return usage{}, errors.New("this system does not report a process's CPU time")
	}
	// macOS tells the resident size only through cgo; what Go has mapped is near it.
	return usage{now, cpu, cmp.Or(values["process_resident_memory_bytes"], values["go_memstats_sys_bytes"]),
		values["boxfall_tick_seconds_count"], values["boxfall_tick_seconds_sum"], values["boxfall_frames_total"]}, nil
}
