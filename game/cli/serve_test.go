//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A guest is a player whom a test controls.
type guest struct {
	*session.Session
	t *testing.T
}

func joinServed(t *testing.T, addr, password string) guest {
	t.Helper()
	address, err := session.ParseAddress(addr)
	must(t, err)
	g := guest{session.New(session.Config{Address: address, Player: player.Config{Password: password, Mode: player.Snap}}), t}
	t.Cleanup(g.Close)
	g.await("an answer", func() bool { return g.Status().State != session.Connecting })
	must(t, g.Status().Err)
	return g
}

func (g guest) frame() *player.Frame { return g.Player().Frame() }

func (g guest) await(what string, done func() bool) {
	g.t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			g.t.Fatalf("gave up waiting for %s: %v", what, g.Status())
		}
		g.Update(time.Now(), player.Input{})
	}
}

func (g guest) place(x, y int) {
	cell := rules.Cell{X: int16(x), Y: int16(y)}
	g.Update(time.Now(), player.Input{Pointer: cell.Centre(), Pointing: true, Place: true})
}

func emptyArena(flags ...string) []string {
	return serveArgs(append(flags, "--scene", "rain", "--spawn-rate", "0")...)
}

func TestSIGTERMTellsThePlayersSavesAndExits0(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := append([]string{"env", passwordVariable + "=open sesame"},
		emptyArena("--world", filepath.Join(dir, "world.db"), "--record", filepath.Join(dir, "games"), "--log-format", "json")...)
	s := startServed(t, args)
	expectMessage(t, exitFailure, "needs a password", "bot", s.addr)
	expectMessage(t, exitFailure, "locked by another process", args[3:]...)
	g := joinServed(t, s.addr+"/den", "open sesame")
	g.place(3, 10)
	g.await("the block", func() bool { return len(g.frame().Blocks) == 1 })

	must(t, s.Process.Signal(syscall.SIGTERM))
	g.await("the goodbye", func() bool { return g.Status().State != session.Playing })
	if status := g.Status().String(); !strings.Contains(status, "shutting down") {
		t.Errorf("the player was told %q", status)
	}
	must(t, s.Wait())
	for line := range strings.Lines(s.log.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "sesame") {
			t.Errorf("logged %q", line)
		}
	}
	for _, room := range []string{"main", "den"} {
		if files, _ := filepath.Glob(filepath.Join(dir, "games", room+"*"+replay.Extension)); len(files) != 1 {
			t.Errorf("the replays of %s are %q", room, files)
		}
	}
	if blocks := joinServed(t, startServed(t, args).addr+"/den", "open sesame").frame().Blocks; len(blocks) != 1 {
		t.Errorf("after a restart the blocks are %v", blocks)
	}
}

func TestEveryEditThatWasSeenSurvivesKill9(t *testing.T) {
	t.Parallel()
	args := emptyArena("--world", filepath.Join(t.TempDir(), "world.db"))
	var blocks, pieces, joints int // that were seen as saved
	for round := range 5 {
		s := startServed(t, args)
		g := joinServed(t, s.addr, "")
		if b, p, j := g.frame().Built(); b < blocks || p < pieces || j < joints {
			t.Fatalf("round %d: of %d blocks, %d pieces and %d joints, %d, %d and %d are left", round, blocks, pieces, joints, b, p, j)
		}
		// The server dies in the middle of a stream of edits.
		had, x, tied := len(g.frame().Joints), 0, len(g.frame().Bodies)
		g.await("new joints", func() bool {
			in := player.Input{}
			if bodies := g.frame().Bodies; tied < len(bodies) {
				in.Edit = rules.Edit{Action: rules.Join, A: bodies[tied].ID, Joint: rules.Joint{Kind: rules.Rope, Length: 1500}}
				tied++
			} else if x++; x < 16 {
				g.place(x, 11+round)
				in.Edit = rules.Edit{Action: rules.PlacePiece, Kind: rules.KindCrate, Pose: rules.Pose{X: float64(60 * x), Y: float64(150 + 60*round)}}
			}
			g.Update(time.Now(), in)
			_, _, saved := g.frame().Built()
			return saved > had+round
		})
		must(t, s.Process.Kill())
		g.await("the loss", func() bool {
			blocks, pieces, joints = g.frame().Built()
			return g.Status().State != session.Playing
		})
		_ = s.Wait()
	}
}

func TestOnAFullDiskEditsAreRefusedAndPlayGoesOn(t *testing.T) {
	t.Parallel()
	world := filepath.Join(t.TempDir(), "world.db")
	args := emptyArena("--world", world)
	s := startServed(t, args)
	g := joinServed(t, s.addr, "")
	g.place(3, 10)
	g.await("the block", func() bool { return len(g.frame().Blocks) == 1 })
	must(t, s.Process.Signal(syscall.SIGTERM))
	must(t, s.Wait())
	before, err := os.ReadFile(world)
	must(t, err)

	// With no room for any file, every write fails as it does on a full disk.
	s = startServed(t, append([]string{"sh", "-c", `ulimit -f 0 && exec "$@"`, "sh"}, args...))
	g = joinServed(t, s.addr, "")
	g.place(5, 10)
	g.await("the refusal", func() bool {
		return slices.ContainsFunc(g.frame().Notices, func(n player.Notice) bool { return strings.Contains(n.Text, "disk is full") })
	})
	g.Update(time.Now(), player.Input{Pointer: rules.Vec{X: 600, Y: 100}, Pointing: true, Spawn: true})
	g.await("a box to fall", func() bool { return len(g.frame().Bodies) == 1 && g.frame().Bodies[0].Pose.Y > 200 })
	if after, _ := os.ReadFile(world); len(g.frame().Blocks) != 1 || !slices.Equal(before, after) {
		t.Errorf("the room has %d blocks, or the file has changed", len(g.frame().Blocks))
	}
}

func TestAClosedLogIsOutlivedAndAHangupStopsCleanly(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("SIGHUP is ignored here, as under nohup")
	}
	// The log is a pipe whose reader has gone.
	s := startServed(t, append([]string{"bash", "-c", `exec 2> >(:); wait $!; exec "$@"`, "bash"}, emptyArena()...))
	g := joinServed(t, s.addr, "")
	until := g.frame().Tick + 30
	g.await("play to go on", func() bool { return g.frame().Tick > until || g.Status().State != session.Playing })
	must(t, s.Process.Signal(syscall.SIGHUP))
	g.await("the goodbye", func() bool { return g.Status().State != session.Playing })
	if status := g.Status().String(); !strings.Contains(status, "shutting down") {
		t.Errorf("the player was told %q", status)
	}
	must(t, s.Wait())
}

func TestThePrintedHostLinkMakesItsHolderTheMaster(t *testing.T) {
	t.Parallel()
	key := "env " + hostKeyVariable + "=a-key-of-some-length"
	s := startServed(t, append(strings.Fields(key), emptyArena()...))
	first, host := joinServed(t, s.addr+"/den", ""), joinServed(t, s.addr+"/den#host=a-key-of-some-length", "")
	first.await("a new master", func() bool { host.Update(time.Now(), player.Input{}); return first.frame().Master == host.frame().Me })

	_, out, _ := boxfall(t, serveArgs("--duration", "1ms")[1:]...)
	words := strings.Fields(out)
	if link, err := session.ParseAddress(words[len(words)-1]); err != nil || len(link.HostKey) < 16 || !strings.Contains(out, "no password") {
		t.Errorf("serve printed %q: %v", out, err)
	}
}

func TestServeStopsAfterItsDuration(t *testing.T) {
	t.Parallel()
	status, out, log := boxfall(t, serveArgs("--duration", "100ms")[1:]...)
	if status != exitOK || !strings.Contains(out, "http://127.0.0.1:") || !strings.Contains(out, "Only this machine") {
		t.Errorf("status %d: %s%s", status, out, log)
	}
}

func TestAWorldThatCouldNotBeCreatedLeavesNoStub(t *testing.T) {
	t.Parallel()
	// In blocks of 512 bytes: the write fails in bbolt's header, and then in the first commit.
	for _, blocks := range []string{"9", "40"} {
		world := filepath.Join(t.TempDir(), "world.db")
		args := emptyArena("--world", world)
		limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", "ulimit -f " + blocks + ` && exec "$@" --duration 1ms`, "sh"}, args...)...)
		if out, err := limited.CombinedOutput(); err == nil || !strings.Contains(string(out), "cannot use the world file") {
			t.Errorf("with %s blocks: %v: %s", blocks, err, out)
		}
		if _, err := os.Stat(world); err == nil {
			t.Errorf("with %s blocks a file is left", blocks)
		}
		startServed(t, args)
	}
}
