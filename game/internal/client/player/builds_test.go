//go:build linux && amd64 && !amd64.v3

package player_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// remoteFrame is how many ticks a remote player's frame takes.
const remoteFrame = 4

// remote builds testdata/remote with a setting of the go command, and joins it to
// the stage. The result runs the room for a frame, and returns the remote's.
func (s *stage) remote(emulator, setting string, flags ...string) func() player.Frame {
	t := s.t
	if os.Getenv("CI") != "true" {
		t.Skipf("needs CI=true and %s: the first build for another processor takes a minute", emulator)
	}
	binary := filepath.Join(t.TempDir(), "remote")
	build := exec.Command("go", append(append([]string{"build", "-o", binary}, flags...), "./testdata/remote")...)
	build.Env = append(os.Environ(), setting, "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	child := exec.CommandContext(t.Context(), emulator, "-cpu", "max", binary)
	child.Stderr = os.Stderr
	in, _ := child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Wait() })

	path := s.Network.Stream(perfect)
	s.World.Accept(path.Server())
	link, ask, answers := path.Client(), json.NewEncoder(in), json.NewDecoder(out)
	return func() player.Frame {
		s.Run(rules.Duration(remoteFrame))
		update := struct {
			Now     time.Time
			Packets [][]byte
			Frame   player.Frame
		}{Now: s.Now()}
		for packet, _ := link.Receive(); packet != nil; packet, _ = link.Receive() {
			update.Packets = append(update.Packets, append([]byte(nil), packet...))
		}
		err := ask.Encode(update)
		if update.Packets = nil; err != nil || answers.Decode(&update) != nil {
			t.Fatal("the remote player has stopped")
		}
		for _, packet := range update.Packets {
			_ = link.Send(packet, true)
		}
		return update.Frame
	}
}

func TestABuildThatFusesFindsOutOnMeetingTheServerAndPlaysOn(t *testing.T) {
	for _, build := range []struct{ emulator, setting, name string }{
		{"qemu-x86_64-static", "GOAMD64=v3", "linux/amd64"},
		{"qemu-aarch64-static", "GOARCH=arm64", "linux/arm64"},
	} {
		t.Run(build.setting, func(t *testing.T) {
			s := newStage(t, rules.DefaultSettings(rules.Pour))
			frame := s.remote(build.emulator, build.setting)
			s.World.Start()
			var f player.Frame
			for s.Server().Tick < 2*rules.TickRate {
				f = frame()
			}
			if f.Stats.Desyncs > 0 || f.Stats.Frames < rules.TickRate || !strings.Contains(f.Status, build.name+") round differently") {
				t.Errorf("after %d frames and %d desyncs the status is %q", f.Stats.Frames, f.Stats.Desyncs, f.Status)
			}
		})
	}
}

func TestArm64AgreesWhenBuiltAsTheReleaseIs(t *testing.T) {
	script, err := os.ReadFile("../../../../.ci/release")
	flag := regexp.MustCompile(`-gcflags=\S+`).Find(script)
	if flag == nil {
		t.Fatalf("the release script has no -gcflags (%v)", err)
	}
	s := newStage(t, rules.DefaultSettings(rules.Sandbox))
	frame := s.remote("qemu-aarch64-static", "GOARCH=arm64", string(flag))
	ann := s.join("Ann", player.Smooth, perfect)
	s.Start()
	feel.Perform(s.Rig, ann.Client, bot.Unscripted(seed))
	var f player.Frame
	for range 10 * rules.TickRate / remoteFrame {
		f = frame()
	}
	if f.Mode != player.Lockstep || f.Stats.Desyncs > 0 || f.Stats.Steps < 9*rules.TickRate || ann.frame().Stats.GrabsGranted == 0 {
		t.Errorf("after %d steps and %d desyncs the mode is %v: %s", f.Stats.Steps, f.Stats.Desyncs, f.Mode, f.Status)
	}
}
