//go:build !js

package server

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/boxfall/boxfall/game/internal/rules"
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
	Size() int64 // bytes written so far; any goroutine may ask
	Err() error
}

// minFileSize is what the smallest file takes on a disk. Counting it bounds the
// number of replays too.
const minFileSize = 4096

// A replayDir is the folder of replays, and how full it is.
type replayDir struct {
	path    string
	limitMB int
	recount rate.Sometimes

	mu     sync.Mutex // never held while the disk is used
	closed int64      // bytes
	open   []Replay   // each counts wherever it has been moved to, since it goes on growing there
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
	sizes := map[string]int64{}
	entries, _ := os.ReadDir(d.path) // creating a replay will tell what is wrong
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".boxfall" {
			sizes[entry.Name()] = max(info.Size(), minFileSize)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.open {
		delete(sizes, filepath.Base(r.Path()))
	}
	d.closed = 0
	for _, size := range sizes {
		d.closed += size
	}
}

func (d *replayDir) add(r Replay) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open = append(d.open, r)
}

func (d *replayDir) close(r Replay) error {
	err := r.Close()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open = slices.DeleteFunc(d.open, func(other Replay) bool { return other == r })
	d.closed += max(r.Size(), minFileSize)
	return err
}

func (d *replayDir) used() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	used := d.closed
	for _, r := range d.open {
		used += max(r.Size(), minFileSize)
	}
	return used
}

// full returns an error if the folder is at its limit.
func (d *replayDir) full() error {
	if d.used()/1e6 < int64(d.limitMB) {
		return nil
	}
	return fmt.Errorf("the replays in %s have reached the limit of %d MB: move some away, or raise --max-record-mb", d.path, d.limitMB)
}

// startRecording gives a room its replay. It plays with or without one.
func (r *room) startRecording() {
	dir := r.server.replays
	if dir == nil {
		return
	}
	if dir.full() != nil {
		dir.measure() // somebody may have made space
	}
	if err := dir.full(); err != nil {
		r.log.Warn("not recording", "error", err)
		return
	}
	file, err := r.server.config.CreateReplay(dir.path, r.name, time.Now())
	if err != nil {
		r.log.Error("not recording", "error", err)
		return
	}
	dir.add(file)
	r.replay = file
	r.log.Info("recording", "file", file.Path())
}

func (r *room) record(snapshot *rules.Snapshot) {
	r.replay.Tick(snapshot)
	dir := r.server.replays
	dir.recount.Do(func() { r.server.workers.Go(dir.measure) }) // replays may have been moved away
	if err := dir.full(); err != nil {
		r.log.Warn("stopped recording", "error", err)
		r.stopRecording()
	} else if r.replay.Err() != nil {
		r.stopRecording()
	}
}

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
