package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/folder"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Extension ends the name of every file that Create makes.
const Extension = ".boxfall"

// The backlog of a Recorder may reach either limit before it skips frames.
// The first is about five seconds of play.
const (
	maxBacklog     = 1024
	maxBacklogRows = 256 << 10
)

// A Recorder writes a replay as the game is played. Its methods copy what they
// are given and return; a goroutine encodes, compresses and waits for the disk.
// If the disk falls far behind, frames are skipped, and the game never waits.
//
// A server calls Tick. A player's window calls Received and Played. Use it
// from one goroutine at a time, and call nothing but Path, Size and Err after Close.
type Recorder struct {
	path  string
	queue chan *entry
	spare sync.Pool    // of entries
	rows  atomic.Int64 // bodies and blocks in the queue
	size  atomic.Int64 // of the file
	done  chan struct{}
	err   error // set before done is closed

	network Network
	skipped int
	ticks   rules.Tick // calls of Tick so far
	start   time.Time  // of the first call of Received or Played
}

// An entry is a frame on its way to the disk.
type entry struct {
	at      time.Duration
	played  bool // if not, only the frame's Snapshot counts, and is the server's
	frame   player.Frame
	input   player.Input
	network Network
}

func (e *entry) rows() int64 { return int64(len(e.frame.Bodies) + len(e.frame.Blocks)) }

// Create starts a recording in a new file in dir, which it makes if need be.
// The file's name is the label, such as a room's name, and the time. No
// existing file is touched.
func Create(dir, label string, now time.Time) (*Recorder, error) {
	var file *os.File
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		file, err = folder.CreateNew(dir, fileName(label), Extension, now)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot record in %s: %w", dir, err)
	}
	return newRecorder(file, file.Name(), func() error { return errors.Join(file.Sync(), file.Close()) }), nil
}

// fileName makes a label, which a stranger may have chosen, safe as the start
// of a file's name on any system.
func fileName(label string) string {
	const longest = 40 // characters, each of up to four bytes
	name := []rune(strings.Join(strings.FieldsFunc(label, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}), "-"))
	return cmp.Or(string(name[:min(len(name), longest)]), "game")
}

func newRecorder(file io.Writer, path string, closeFile func() error) *Recorder {
	r := &Recorder{path: path, queue: make(chan *entry, maxBacklog), done: make(chan struct{})}
	r.spare.New = func() any { return new(entry) }
	go func() {
		defer close(r.done)
		if err := cmp.Or(r.write(tape.NewWriter(file)), closeFile()); err != nil {
			r.err = fmt.Errorf("recording %s: %w", path, err)
		}
	}()
	return r
}

// Path returns where the file is.
func (r *Recorder) Path() string { return r.path }

// Size returns how many bytes have been written to it.
func (r *Recorder) Size() int64 { return r.size.Load() }

// Tick records a server's room. Call it once for every tick simulated.
func (r *Recorder) Tick(s *rules.Snapshot) {
	r.send(rules.Duration(r.ticks), &player.Frame{Snapshot: *s}, nil)
	r.ticks++
}

// Received records a snapshot that has just reached a player.
func (r *Recorder) Received(now time.Time, s *rules.Snapshot) {
	r.send(r.since(now), &player.Frame{Snapshot: *s}, nil)
}

// SetNetwork says what is simulated on the player's link, from now on.
func (r *Recorder) SetNetwork(c simnet.Conditions, datagram bool) { r.network = Network{c, datagram} }

// Played records an update of a player: its input, and the frame that it made.
func (r *Recorder) Played(now time.Time, in player.Input, f *player.Frame) {
	r.send(r.since(now), f, &in)
}

// Err returns the failure that ended the recording early, such as a full disk,
// if there has been one. The file plays up to that point.
func (r *Recorder) Err() error {
	select {
	case <-r.done:
		return r.err
	default:
		return nil
	}
}

// Close finishes the file. It waits for the disk, so a game loop should leave
// it to another goroutine. It reports any failure, and any skipped frames.
func (r *Recorder) Close() error {
	close(r.queue)
	if <-r.done; r.err == nil && r.skipped > 0 {
		return fmt.Errorf("recording %s: the disk was too slow, and %d frames are missing", r.path, r.skipped)
	}
	return r.err
}

func (r *Recorder) since(now time.Time) time.Duration {
	if r.start.IsZero() {
		r.start = now
	}
	return now.Sub(r.start).Round(time.Microsecond)
}

// send queues a copy of a frame, if there is a place for it. Only a player's
// own frames have an input.
func (r *Recorder) send(at time.Duration, f *player.Frame, in *player.Input) {
	if len(r.queue) == cap(r.queue) || r.rows.Load() > maxBacklogRows {
		r.skipped++
		return
	}
	e := r.spare.Get().(*entry)
	if e.at, e.played = at, in != nil; e.played {
		e.input, e.network = *in, r.network
	}
	shot.CopyFrame(&e.frame, f)
	r.rows.Add(e.rows())
	r.queue <- e // there was a free place, and nobody else sends
}

// write runs on the recorder's goroutine until Close or a failure.
func (r *Recorder) write(w *tape.Writer) error {
	defer func() { r.size.Store(w.Size()) }()
	// A room with nobody in it stops ticking, and must not keep its last
	// second in memory for as long as it waits.
	const patience = time.Second
	for idle := time.NewTimer(patience); w.Err() == nil; r.size.Store(w.Size()) {
		select {
		case e, open := <-r.queue:
			if !open {
				return w.Close()
			}
			e.write(w)
			r.rows.Add(-e.rows())
			r.spare.Put(e)
			idle.Reset(patience)
		case <-idle.C:
			w.Flush()
		}
	}
	return w.Err()
}

func (e *entry) write(w *tape.Writer) {
	if !e.played {
		w.Append(stateTrack, e.at, func(r *tape.Record) { room(r, &e.frame.Snapshot, false) })
		return
	}
	writeFrame(w, e.at, &e.frame)
	w.Append(inputTrack, e.at, func(r *tape.Record) {
		input(r, &e.input, false)
		network(r, &e.network, false)
	})
}
