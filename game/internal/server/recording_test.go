//go:build !js

package server

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A bulkyReplay grows by 10 kB a tick, and is written when it is closed.
type bulkyReplay struct {
	path string
	size atomic.Int64
}

func (r *bulkyReplay) Tick(*rules.Snapshot) { r.size.Add(10e3) }
func (r *bulkyReplay) Path() string         { return r.path }
func (r *bulkyReplay) Size() int64          { return r.size.Load() }
func (r *bulkyReplay) Err() error           { return nil }
func (r *bulkyReplay) Close() error         { return os.WriteFile(r.path, make([]byte, r.Size()), 0o600) }

func TestRecordingStopsAtItsLimitAndDeletesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	size := func(room string) int64 {
		if info, err := os.Stat(filepath.Join(dir, room+".boxfall")); err == nil {
			return info.Size()
		}
		return 0
	}
	must(t, os.WriteFile(filepath.Join(dir, "old.boxfall"), make([]byte, 700e3), 0o600))
	s := start(t, Config{RecordDir: dir, Limits: Limits{RecordMB: 1}, CreateReplay: func(dir, room string, _ time.Time) (Replay, error) {
		return &bulkyReplay{path: filepath.Join(dir, room+".boxfall")}, nil
	}})
	logged := func(text string) func() bool { return func() bool { return strings.Contains(s.logs.String(), text) } }
	s.await("the limit", logged("the limit of 1 MB"))
	s.await("the file", func() bool { return size("main") == 300e3 })
	s.awaitTicks(s.join("den"), 10)
	s.await("den to go unrecorded", logged(`"not recording" room=den`))
	if size("old") != 700e3 {
		t.Error("the old replay was touched")
	}

	must(t, os.Remove(filepath.Join(dir, "old.boxfall")))
	s.join("attic")
	s.await("recording to resume", logged("msg=recording room=attic"))
}

// A sizedReplay is as large as the test says.
type sizedReplay struct{ bulkyReplay }

func (*sizedReplay) Tick(*rules.Snapshot) {}

func TestReplaysThatAreMovedAwayStopCountingUnlessTheyStillGrow(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	old, file := filepath.Join(dir, "old.boxfall"), &sizedReplay{bulkyReplay{path: filepath.Join(t.TempDir(), "moved.boxfall")}}
	must(t, os.WriteFile(old, make([]byte, 700e3), 0o600))
	s := start(t, Config{
		RecordDir: dir, Limits: Limits{RecordMB: 1}, timing: timing{recount: time.Nanosecond},
		CreateReplay: func(string, string, time.Time) (Replay, error) { return file, nil },
	})
	c := s.join("")
	must(t, os.Remove(old))
	s.await("the folder to be measured", func() bool { return s.replays.used() == minFileSize })
	stopped := func() bool { return strings.Contains(s.logs.String(), "stopped recording") }
	file.size.Store(900e3)
	if s.awaitTicks(c, 10); stopped() {
		t.Fatal("recording stopped under the limit")
	}
	file.size.Store(1e6)
	s.await("the limit", stopped)
}

// A stuckRecorder has a disk that does not answer until the channel is closed.
type stuckRecorder chan struct{}

func (stuckRecorder) Tick(*rules.Snapshot) {}
func (stuckRecorder) Path() string         { return "stuck.boxfall" }
func (stuckRecorder) Size() int64          { return 0 }
func (stuckRecorder) Err() error           { return nil }
func (r stuckRecorder) Close() error       { <-r; return nil }

func TestAStuckDiskDoesNotHoldUpTheShutdown(t *testing.T) {
	t.Parallel()
	stuck := make(stuckRecorder)
	defer close(stuck)
	for _, c := range []Config{
		{OpenTrace: func() (Recorder, error) { return stuck, nil }},
		{RecordDir: t.TempDir(), CreateReplay: func(string, string, time.Time) (Replay, error) { return stuck, nil }},
	} {
		logs := new(logBuffer)
		c.Addr, c.Settings, c.Logger = "127.0.0.1:0", rules.DefaultSettings(rules.Empty), slog.New(slog.NewTextHandler(logs, nil))
		c.timing.shutdown = 100 * time.Millisecond
		s, err := Start(c)
		must(t, err)
		// On a busy machine the room itself may be late.
		if err := s.Close(); !errors.Is(err, errStuckDisk) && !strings.Contains(logs.String(), "rooms that are stuck") {
			t.Errorf("Close returned %v", err)
		}
	}
}
