package window_test

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/cli"
	"github.com/boxfall/boxfall/game/internal/ui/window"
)

// roleVariable has the test binary act as a program with a window, which needs
// a process of its own.
const roleVariable = "BOXFALL_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "boxfall":
		os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
	case "frames":
		if err := window.CompareFrames(os.Args[1], os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	default:
		m.Run()
	}
}

// A desktop is an X server of the test's own.
type desktop struct {
	tb      testing.TB
	display string
	dir     string
}

func newDesktop(tb testing.TB, width, height int, tools ...string) *desktop {
	tb.Helper()
	for _, tool := range append(tools, "Xvfb", "xdotool") {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "true" {
			tb.Fatal(err)
		} else if err != nil {
			tb.Skipf("real windows need %s: %v", tool, err)
		}
	}
	d := &desktop{tb: tb, dir: tb.TempDir()}
	// It picks a free display and prints the number, and keeps its pixels in a file.
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-noreset", "-nocursor", "-nolisten", "tcp", "-fbdir", d.dir, "-screen", "0", fmt.Sprintf("%dx%dx24", width, height))
	xvfb.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	out, err := xvfb.StdoutPipe()
	if err == nil {
		err = xvfb.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = xvfb.Process.Signal(syscall.SIGTERM)
		_ = xvfb.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		tb.Fatalf("Xvfb did not start: %v", err)
	}
	d.display = ":" + strings.TrimSpace(number)
	return d
}

// command returns the test binary, in a role, on this desktop.
func (d *desktop) command(role string, args ...string) *exec.Cmd {
	program, err := os.Executable()
	if err != nil {
		d.tb.Fatal(err)
	}
	cmd := exec.CommandContext(d.tb.Context(), program, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "DISPLAY="+d.display)
	return cmd
}

// do runs xdotool and returns its output.
func (d *desktop) do(format string, args ...any) string {
	cmd := exec.Command("xdotool", strings.Fields(fmt.Sprintf(format, args...))...)
	cmd.Env = append(os.Environ(), "DISPLAY="+d.display)
	out, _ := cmd.Output() // a search fails until there is something to find; callers wait for results
	return strings.TrimSpace(string(out))
}

// screen reads the pixels, which are in the format of xwd.
func (d *desktop) screen() *image.NRGBA {
	data, err := os.ReadFile(filepath.Join(d.dir, "Xvfb_screen0"))
	if err != nil {
		d.tb.Fatal(err)
	}
	field := func(i int) int { return int(binary.BigEndian.Uint32(data[4*i:])) }
	pixels, stride := data[field(0)+12*field(19):], field(12)
	shot := image.NewNRGBA(image.Rect(0, 0, field(4), field(5)))
	for y := range shot.Rect.Dy() {
		for x := range shot.Rect.Dx() {
			p := pixels[y*stride+4*x:]
			shot.SetNRGBA(x, y, color.NRGBA{p[2], p[1], p[0], 0xff})
		}
	}
	return shot
}

func (d *desktop) await(what string, done func() bool) {
	d.tb.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// BenchmarkFrame compares a whole frame of the game, with 1,000 boxes in view
// and all its text, with a bare loop of 1,000 DrawImage calls. The two take
// turns in one window.
func BenchmarkFrame(b *testing.B) {
	out, err := newDesktop(b, 1440, 1000).command("frames", fmt.Sprint(b.N)).CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	var gameCPU, bareCPU, gameWall, bareWall float64
	if _, err := fmt.Sscan(string(out), &gameCPU, &bareCPU, &gameWall, &bareWall); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.ReportMetric(gameWall/float64(b.N), "ns/op")
	b.ReportMetric(gameCPU/float64(b.N)/1e6, "cpu-ms/frame")
	b.ReportMetric(gameCPU/bareCPU, "cpu/bare")
	b.ReportMetric(gameWall/bareWall, "wall/bare")
}
