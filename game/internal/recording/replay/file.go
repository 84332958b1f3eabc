package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A File is an open recording. Any number of playbacks and games may read it at once.
type File struct {
	path      string
	tape      *tape.Tape
	closer    io.Closer
	byPlayer  bool
	hasMakers bool
	midGame   bool
	// The times of the first state and of the first frame drawn. A file starts
	// with one or the other.
	firstState, firstDrawn time.Duration
}

// Open opens a recording. One that is damaged, foreign or newer than this
// program is refused with the cause. One that was cut short opens, and has a
// Warning.
func Open(path string) (*File, error) {
	f := &File{path: path}
	info, err := os.Stat(path) // first, because opening a pipe would block
	if err != nil {
		return nil, f.blame(err)
	}
	if !info.Mode().IsRegular() {
		return nil, f.blame(errors.New("it is not a file"))
	}
	disk, err := os.Open(path)
	if err != nil {
		return nil, f.blame(err)
	}
	f.closer = disk
	if err := f.load(disk, info.Size()); err != nil {
		return nil, errors.Join(f.blame(err), disk.Close())
	}
	return f, nil
}

func (f *File) load(r io.ReaderAt, size int64) (err error) {
	if f.tape, err = tape.Open(r, size); err != nil {
		return err
	}
	// A room at rest sends four states a second, and a window draws far more
	// frames, so both tracks begin well within this.
	const opening = 10 * time.Second
	c, stated := f.tape.Cursor(), false
	for track, ok := c.Next(opening); ok; track, ok = c.Next(opening) {
		if track == stateTrack && !stated {
			stated, f.firstState = true, c.Time()
			var first rules.Snapshot
			room(c.Record(stateTrack), &first, true)
			f.hasMakers = hasMakers(c.Record(stateTrack))
			f.midGame = slices.ContainsFunc(first.Bodies, func(b rules.Body) bool { return b.Born != first.Tick })
		} else if track == displayTrack && !f.byPlayer {
			f.byPlayer, f.firstDrawn = true, c.Time()
		}
		if stated && (f.byPlayer || c.Time() > f.firstState+time.Second) {
			break
		}
	}
	if c.Err() == nil && !stated && !f.byPlayer {
		return tape.ErrEmpty
	}
	return c.Err()
}

// blame names the file, once, in an error about it.
func (f *File) blame(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("cannot play %s: %w", f.path, err)
}

// Close releases the file. Close its playbacks first.
func (f *File) Close() error { return f.closer.Close() }

// Length returns how long the recording is.
func (f *File) Length() time.Duration { return f.tape.Length() }

// ByPlayer reports whether a player's window made it, and not a server.
func (f *File) ByPlayer() bool { return f.byPlayer }

// MidGame reports whether the recording begins after its scene did. Sync off then
// starts from rounded poses, and may diverge with every message on time.
func (f *File) MidGame() bool { return f.midGame }

// Warning returns a sentence to show if the file was cut short, or "".
func (f *File) Warning() string {
	if !f.tape.Cut() {
		return ""
	}
	return fmt.Sprintf("the recording was cut short, or is still being written: it plays up to %v", f.Length().Round(100*time.Millisecond))
}

// frame fills out with what was recorded at a time: what the player saw, or
// else the server's room.
func (f *File) frame(c *tape.Cursor, at time.Duration, out *player.Frame) {
	if f.byPlayer {
		c.Seek(max(at, f.firstDrawn))
		readFrame(c, out)
		return
	}
	f.state(c, at, &out.Snapshot)
	*out = player.Frame{
		Snapshot: out.Snapshot, Joined: true, Mode: player.Snap,
		Shown: append(out.Shown[:0], make([]player.Shown, len(out.Bodies))...),
	}
}

// state fills out with the server's room, as it was known at a time.
func (f *File) state(c *tape.Cursor, at time.Duration, out *rules.Snapshot) {
	c.Seek(max(at, f.firstState))
	room(c.Record(stateTrack), out, true)
}
