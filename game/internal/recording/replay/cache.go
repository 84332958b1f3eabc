package replay

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// secondsAhead are computed beyond the one on show.
	secondsAhead = 10
	// maxCacheSize bounds a cache's file. Beyond it the oldest seconds are written over.
	maxCacheSize = 1 << 30
)

// A cache is the frames of one computed mode. Physics cannot run backwards, so to scrub
// through a mode its frames must be kept: as a little replay for each second, in a
// temporary file. A goroutine computes them as they are wanted.
type cache struct {
	close func()
	moved chan struct{} // wakes the goroutine
	limit int64         // of the file's size

	mu      sync.Mutex
	file    *os.File
	wanted  int // the second on show
	first   int // the second of kept[0]
	kept    []extent
	failure error

	// These are the reader's own.
	second int
	cursor *tape.Cursor
}

// An extent is where a second is. Offsets only grow, and the file has them modulo its limit.
type extent struct{ offset, size int64 }

func newCache(f *File, setup Setup, limit int64) *cache {
	ctx, cancel := context.WithCancel(context.Background())
	c := &cache{moved: make(chan struct{}, 1), limit: limit, close: cancel}
	if c.file, c.failure = os.CreateTemp("", "boxfall-frames-*"); c.failure != nil {
		return c
	}
	_ = os.Remove(c.file.Name()) // Windows refuses while it is open, so close tries again
	var running sync.WaitGroup
	running.Go(func() {
		var err error
		for err == nil {
			err = c.compute(ctx, f, setup)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.failure = err
	})
	c.close = func() {
		cancel()
		running.Wait()
		_, _ = c.file.Close(), os.Remove(c.file.Name())
	}
	return c
}

// compute plays the game until it fails, or a second is wanted that has been written over.
func (c *cache) compute(ctx context.Context, f *File, setup Setup) error {
	game, err := f.Play(setup, 0)
	for second := 0; err == nil; {
		c.mu.Lock()
		wanted, lost := c.wanted, c.wanted < c.first
		if lost {
			c.first, c.kept = 0, nil
		}
		c.mu.Unlock()

		switch {
		case lost:
			return nil
		case second > wanted+secondsAhead || time.Duration(second-1)*time.Second > f.Length():
			select {
			case <-c.moved:
			case <-ctx.Done():
				err = ctx.Err()
			}
		default:
			err = c.add(ctx, game, second)
			second++
		}
	}
	return err
}

// add computes the next second.
func (c *cache) add(ctx context.Context, game *shot.Game, second int) error {
	var data bytes.Buffer
	w := tape.NewWriter(&data)
	for tick := range rules.Tick(rules.TickRate) {
		s, err := game.Shot(ctx, rules.Tick(second)*rules.TickRate+tick)
		if err != nil {
			return err
		}
		writeFrame(w, rules.Duration(tick), &s.Frame)
	}
	if err := w.Close(); err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	e := extent{size: w.Size()}
	if n := len(c.kept); n > 0 {
		e.offset = c.kept[n-1].offset + c.kept[n-1].size
	}
	if left := c.limit - e.offset%c.limit; left < e.size {
		e.offset += left // to the start of the file
	}
	for len(c.kept) > 0 && c.kept[0].offset+c.limit < e.offset+e.size {
		c.first, c.kept = c.first+1, c.kept[1:]
	}
	if _, err := c.file.WriteAt(data.Bytes(), e.offset%c.limit); err != nil {
		return fmt.Errorf("cannot keep the computed frames: %w", err)
	}
	c.kept = append(c.kept, e)
	return nil
}

// seek asks for a time, and reports whether its frame is there. If not, the game
// has got only so far, or has failed.
func (c *cache) seek(at time.Duration) (ready bool, computed time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wanted = int(rules.Ticks(at) / rules.TickRate)
	select {
	case c.moved <- struct{}{}:
	default:
	}
	switch i := c.wanted - c.first; {
	case c.cursor != nil && c.second == c.wanted:
		return true, at, nil
	case i < 0:
		return false, 0, c.failure
	case i < len(c.kept):
		err = c.load(c.kept[i])
		return err == nil, at, err
	}
	return false, time.Duration(c.first+len(c.kept)) * time.Second, c.failure
}

// load puts the cursor in the second that is wanted.
func (c *cache) load(e extent) error {
	data := make([]byte, e.size)
	if _, err := c.file.ReadAt(data, e.offset%c.limit); err != nil {
		return err
	}
	opened, err := tape.Open(bytes.NewReader(data), e.size)
	if err == nil {
		c.second, c.cursor = c.wanted, opened.Cursor()
	}
	return err
}

// frame fills out with the frame at a time, if it has been computed.
func (c *cache) frame(at time.Duration, out *player.Frame) bool {
	ready, _, _ := c.seek(at)
	if ready {
		c.cursor.Seek(rules.Duration(rules.Ticks(at) % rules.TickRate))
		readFrame(c.cursor, out)
	}
	return ready
}
