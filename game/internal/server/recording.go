package server

import (
	"fmt"
	"os"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/rules/roomname"
)

// A Recorder keeps a room's ticks. Tick copies what it needs and never waits for
// the disk; Close may.
type Recorder interface {
	Tick(*rules.Snapshot)
	Close() error
}

// A Replay is a Recorder of one file, which the server closes once Err is not nil.
type Replay interface {
	Recorder
	Path() string
	Err() error
}

// checkRecordDir finds out at start-up, and not when a room opens, that replays
// cannot be kept.
func checkRecordDir(dir string) error {
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(dir, ".probe"); err == nil {
			_ = probe.Close()
			err = os.Remove(probe.Name())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot record in %s: %w", dir, err)
	}
	return nil
}

// startRecording gives a sitting its replay. A room plays with or without one.
func (g *sitting) startRecording(dir string) {
	recorder, err := g.server.config.CreateReplay(dir, g.name, time.Now())
	if err != nil {
		g.log.Error("not recording", "error", err)
		return
	}
	g.recorder = recorder
	g.log.Info("recording", "file", g.recorder.Path())
}

// record passes a tick to the trace and the replay, which copy it and return.
func (g *sitting) record(snapshot *rules.Snapshot) {
	if g.traced() {
		g.server.trace.Tick(snapshot)
	}
	if g.recorder != nil {
		g.recorder.Tick(snapshot)
		if g.recorder.Err() != nil {
			g.stopRecording()
		}
	}
}

func (g *sitting) traced() bool { return g.name == roomname.Main && g.server.trace != nil }

// stopRecording leaves the wait for the disk to another goroutine.
func (g *sitting) stopRecording() {
	recorder := g.recorder
	g.recorder = nil
	g.server.workers.Go(func() {
		if err := recorder.Close(); err != nil {
			g.log.Error("the recording is incomplete", "error", err)
		}
	})
}
