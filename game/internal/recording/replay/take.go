package replay

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// Physics cannot run backwards, so to scrub through a computed mode its frames
// must be kept. They are kept as replays in memory, a piece for each second, and
// only near the position, so that a day-long file needs no more than a short one.
const (
	piecesAhead  = 10
	piecesBehind = 120
	maxTakeSize  = 64 << 20 // bytes, of the pieces behind the position
)

// A take is the frames of one show. A goroutine computes them as they are wanted,
// and starts the show again if they are wanted from before the oldest piece.
type take struct {
	stop  func()
	moved chan struct{} // wakes the goroutine

	mu      sync.Mutex
	wanted  int // the second on show
	first   int // the second of pieces[0], or else the next to be computed
	pieces  []piece
	failure error

	reading *tape.Tape // the reader's own
	cursor  *tape.Cursor
}

type piece struct {
	*tape.Tape
	size int
}

func startTake(f *File, c ShowConfig) *take {
	ctx, cancel := context.WithCancel(context.Background())
	t := &take{moved: make(chan struct{}, 1)}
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
	}
	return t
}

// compute plays the show until it fails, or has to start again.
func (t *take) compute(ctx context.Context, f *File, c ShowConfig) error {
	show, err := NewShow(f, c)
	for second := 0; err == nil; {
		start := time.Duration(second) * time.Second
		t.mu.Lock()
		wanted, dropped := t.wanted, t.wanted < t.first
		if dropped {
			t.first, t.pieces = 0, nil
		}
		t.mu.Unlock()

		var p piece
		switch {
		case dropped:
			return nil
		case second > wanted+piecesAhead || start > f.Length()+time.Second:
			select {
			case <-t.moved:
			case <-ctx.Done():
				err = ctx.Err()
			}
			continue
		case second < wanted-piecesBehind:
			err = show.RunTo(ctx, start+rules.Duration(rules.TickRate-1))
		default:
			p, err = film(ctx, show, start)
		}
		if second++; err == nil {
			t.keep(p, second)
		}
	}
	return err
}

// film plays a second of a show, and returns its frames.
func film(ctx context.Context, show *Show, start time.Duration) (piece, error) {
	var data bytes.Buffer
	w, err := newWriter(&data)
	for tick := rules.Tick(0); err == nil && tick < rules.TickRate; tick++ {
		err = show.RunTo(ctx, start+rules.Duration(tick))
		e := entry{at: rules.Duration(tick), played: true, frame: *show.Frame()}
		e.frame.ErrorPx, e.frame.ErrorUnknown = show.Gauge().ErrorPx, !show.Gauge().Known
		err = errors.Join(err, w.add(&e))
	}
	if err != nil {
		return piece{}, err
	}
	if err := w.tape.Close(); err != nil {
		return piece{}, err
	}
	opened, err := tape.Open(bytes.NewReader(bytes.Clone(data.Bytes())), int64(data.Len()))
	return piece{opened, data.Len()}, err
}

// keep adds the piece that ends at a second, and drops those too far behind. An
// empty piece is one that was skipped.
func (t *take) keep(p piece, end int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Tape == nil {
		t.first, t.pieces = end, nil
		return
	}
	t.pieces = append(t.pieces, p)
	size := 0
	for i := min(t.wanted-t.first, len(t.pieces)) - 1; i >= 0; i-- {
		if size += t.pieces[i].size; size > maxTakeSize || t.first+i < t.wanted-piecesBehind {
			clear(t.pieces[:i+1])
			t.first, t.pieces = t.first+i+1, t.pieces[i+1:]
			return
		}
	}
}

// seek asks for a time, and returns its piece. If that is nil, the take has got
// only so far, or has failed.
func (t *take) seek(at time.Duration) (p *tape.Tape, computed time.Duration, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = int(rules.Ticks(at) / rules.TickRate)
	select {
	case t.moved <- struct{}{}:
	default:
	}
	switch i := t.wanted - t.first; {
	case i < 0:
		return nil, 0, t.failure
	case i < len(t.pieces):
		return t.pieces[i].Tape, at, nil
	}
	return nil, time.Duration(t.first+len(t.pieces)) * time.Second, t.failure
}

// frame fills out with the frame at a time, if it has been computed.
func (t *take) frame(at time.Duration, out *player.Frame) bool {
	p, _, _ := t.seek(at)
	if p == nil {
		return false
	}
	if p != t.reading {
		t.reading, t.cursor = p, p.Cursor()
	}
	t.cursor.Seek(rules.Duration(rules.Ticks(at) % rules.TickRate))
	readFrame(t.cursor, out)
	return true
}
