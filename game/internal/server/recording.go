//go:build !js

package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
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
	Size() int64 // bytes written so far
	Err() error
}

// minFileSize is what the smallest file takes on a disk. Counting it bounds the
// number of replays too.
const minFileSize = 4096

// A replayDir is the folder of replays, and how full it is.
type replayDir struct {
	path  string
	limit int64

	// An open replay counts wherever it has been moved to, since it goes on growing there.
	closed, growing atomic.Int64 // bytes
	measuredAt      atomic.Pointer[time.Time]

	mu   sync.Mutex      // held while the disk is used, so never during a tick
	open map[string]bool // by file name
}

// check finds out at start-up, and not when a room opens, that replays cannot be kept.
func (d *replayDir) check() error {
	err := os.MkdirAll(d.path, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(d.path, ".probe"); err == nil {
			_ = probe.Close()
			err = os.Remove(probe.Name())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot record in %s: %w", d.path, err)
	}
	d.measure()
	return nil
}

// measure counts the closed replays that are there, those of earlier runs included.
func (d *replayDir) measure() {
	d.mu.Lock()
	defer d.mu.Unlock()
	var used int64
	entries, _ := os.ReadDir(d.path) // creating a replay will tell what is wrong
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".boxfall") && !d.open[entry.Name()] {
			used += max(info.Size(), minFileSize)
		}
	}
	now := time.Now()
	d.closed.Store(used)
	d.measuredAt.Store(&now)
}

// stale reports, to one caller, that the last measurement is older than a period.
func (d *replayDir) stale(period time.Duration) bool {
	at := d.measuredAt.Load()
	return at != nil && time.Since(*at) >= period && d.measuredAt.CompareAndSwap(at, nil)
}

func (d *replayDir) create(f func() (Replay, error)) (*replay, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	file, err := f()
	if err != nil {
		return nil, err
	}
	d.open[filepath.Base(file.Path())] = true
	return &replay{Replay: file}, nil
}

// count adds what an open replay has grown by.
func (d *replayDir) count(r *replay) {
	size := max(r.Size(), minFileSize)
	d.growing.Add(size - r.counted)
	r.counted = size
}

func (d *replayDir) close(r *replay) error {
	err := r.Close()
	d.count(r)
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.open, filepath.Base(r.Path()))
	d.growing.Add(-r.counted) // first, or a room could find the folder full
	d.closed.Add(r.counted)
	return err
}

func (d *replayDir) full() bool { return d.closed.Load()+d.growing.Load() >= d.limit }

func (d *replayDir) errFull() error {
	return fmt.Errorf("the replays in %s have reached the limit of %d MB: move some away, or raise --max-record-mb", d.path, d.limit/1e6)
}

// A replay is a Replay, and how much of it is counted in the folder's size.
type replay struct {
	Replay
	counted int64
}

// startRecording gives a room its replay. It plays with or without one.
func (r *room) startRecording() {
	dir := r.server.replays
	if dir == nil {
		return
	}
	if dir.full() {
		dir.measure() // somebody may have made space
	}
	if dir.full() {
		r.log.Warn("not recording", "error", dir.errFull())
		return
	}
	file, err := dir.create(func() (Replay, error) { return r.server.config.CreateReplay(dir.path, r.name, time.Now()) })
	if err != nil {
		r.log.Error("not recording", "error", err)
		return
	}
	r.replay = file
	r.log.Info("recording", "file", file.Path())
}

// record passes a tick to the trace and the replay, which copy it and return.
func (r *room) record(snapshot *rules.Snapshot) {
	if r.traced() {
		r.server.trace.Tick(snapshot)
	}
	if r.replay == nil {
		return
	}
	r.replay.Tick(snapshot)
	dir := r.server.replays
	dir.count(r.replay)
	if dir.stale(r.server.config.timing.recount) {
		r.server.workers.Go(dir.measure) // replays may have been moved away
	}
	full := dir.full()
	if full {
		r.log.Warn("stopped recording", "error", dir.errFull())
	}
	if full || r.replay.Err() != nil {
		r.stopRecording()
	}
}

func (r *room) traced() bool { return r.name == roomname.Main && r.server.trace != nil }

// stopRecording leaves the wait for the disk to another goroutine.
func (r *room) stopRecording() {
	replay := r.replay
	if r.replay = nil; replay == nil {
		return
	}
	r.server.workers.Go(func() {
		if err := r.server.replays.close(replay); err != nil {
			r.log.Error("the recording is incomplete", "error", err)
		}
	})
}
