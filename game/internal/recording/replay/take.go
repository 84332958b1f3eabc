package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// piecesAhead is how many seconds are computed beyond the one on show.
	piecesAhead = 10
	// maxTakeSize bounds a take's file. Beyond it the oldest pieces are written over.
	maxTakeSize = 1 << 30
)

// A take is the frames of one show. Physics cannot run backwards, so to scrub
// through a computed mode its frames must be kept: as a little replay for each
// second, in a temporary file. A goroutine computes them as they are wanted.
type take struct {
	stop  func()
	moved chan struct{} // wakes the goroutine
	limit int64         // of the file's size

	mu      sync.Mutex
	file    *os.File
	wanted  int // the second on show
	first   int // the second of pieces[0]
	pieces  []piece
	failure error

	// These are the reader's own.
	second int
	cursor *tape.Cursor
}

// A piece is where a second is in the file.
type piece struct{ offset, size int64 }

func startTake(f *File, c ShowConfig, limit int64) *take {
	ctx, cancel := context.WithCancel(context.Background())
	t := &take{moved: make(chan struct{}, 1), limit: limit, stop: cancel}
	if t.file, t.failure = os.CreateTemp("", "boxfall-take-*"); t.failure != nil {
		return t
	}
	_ = os.Remove(t.file.Name()) // Windows refuses while it is open, so stop tries again
	var running sync.WaitGroup
	running.Go(func() {
		var err error
		for err == nil {
			err = t.compute(ctx, f, c)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.failure = err
	})
	t.stop = func() {
		cancel()
		running.Wait()
		_ = t.file.Close()
		_ = os.Remove(t.file.Name())
	}
	return t
}

// compute plays the show until it fails, or a piece is wanted that has been written over.
func (t *take) compute(ctx context.Context, f *File, c ShowConfig) error {
	camera, err := Film(f, c, func(n int) rules.Tick { return rules.Tick(n) })
	var data bytes.Buffer
	for second := 0; err == nil; {
		t.mu.Lock()
		wanted, lost := t.wanted, t.wanted < t.first
		if lost {
			t.first, t.pieces = 0, nil
		}
		t.mu.Unlock()

		switch {
		case lost:
			return nil
		case second > wanted+piecesAhead || time.Duration(second-1)*time.Second > f.Length():
			select {
			case <-t.moved:
			case <-ctx.Done():
				err = ctx.Err()
			}
		default:
			data.Reset()
			if err = writeSecond(ctx, camera, &data); err == nil {
				err = t.keep(data.Bytes())
			}
			second++
		}
	}
	return err
}

// writeSecond writes the next second's frames as a replay.
func writeSecond(ctx context.Context, camera *shot.Camera, to io.Writer) error {
	w, err := newWriter(to)
	if err != nil {
		return err
	}
	for tick := range rules.Tick(rules.TickRate) {
		s, err := camera.Next(ctx)
		if err != nil {
			return err
		}
		if err := w.addFrame(rules.Duration(tick), &s.Frame); err != nil {
			return err
		}
	}
	return w.tape.Close()
}

// keep appends a piece to the file, which is a ring.
func (t *take) keep(data []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := piece{size: int64(len(data))}
	if n := len(t.pieces); n > 0 {
		p.offset = t.pieces[n-1].offset + t.pieces[n-1].size
	}
	for len(t.pieces) > 0 && t.pieces[0].offset+t.limit < p.offset+p.size {
		t.pieces = t.pieces[1:]
		t.first++
	}
	if err := t.ring(p, data, t.file.WriteAt); err != nil {
		return fmt.Errorf("cannot keep the computed frames: %w", err)
	}
	t.pieces = append(t.pieces, p)
	return nil
}

// ring reads or writes a piece, whose end may wrap around to the file's start.
func (t *take) ring(p piece, data []byte, access func([]byte, int64) (int, error)) error {
	offset := p.offset % t.limit
	head := min(p.size, t.limit-offset)
	_, err := access(data[:head], offset)
	_, wrapped := access(data[head:], 0)
	return errors.Join(err, wrapped)
}

// seek asks for a time, and reports whether its frame is there. If not, the take
// has got only so far, or has failed.
func (t *take) seek(at time.Duration) (ready bool, computed time.Duration, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = int(rules.Ticks(at) / rules.TickRate)
	select {
	case t.moved <- struct{}{}:
	default:
	}
	switch i := t.wanted - t.first; {
	case t.cursor != nil && t.second == t.wanted:
		return true, at, nil
	case i < 0:
		return false, 0, t.failure
	case i < len(t.pieces):
		err = t.load(t.pieces[i])
		return err == nil, at, err
	}
	return false, time.Duration(t.first+len(t.pieces)) * time.Second, t.failure
}

// load puts the cursor in the piece that is wanted.
func (t *take) load(p piece) error {
	data := make([]byte, p.size)
	if err := t.ring(p, data, t.file.ReadAt); err != nil {
		return err
	}
	opened, err := tape.Open(bytes.NewReader(data), p.size)
	if err == nil {
		t.second, t.cursor = t.wanted, opened.Cursor()
	}
	return err
}

// frame fills out with the frame at a time, if it has been computed.
func (t *take) frame(at time.Duration, out *player.Frame) bool {
	ready, _, _ := t.seek(at)
	if ready {
		t.cursor.Seek(rules.Duration(rules.Ticks(at) % rules.TickRate))
		readFrame(t.cursor, out)
	}
	return ready
}
