package replay

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// Physics cannot run backwards, so to scrub through a computed mode its frames
// must be kept. They are kept as replays in memory, a second in each so that
// the first can play while the rest are made, and for one stretch of the
// recording at a time so that a day-long file costs no more than a short one.
const (
	takeLength  = 2 * time.Minute
	pieceLength = time.Second
	maxTakeSize = 64 << 20

	ticksPerFrame = rules.TickRate / 60
)

// takes are the four modes over one stretch of a recording.
type takes struct {
	start   time.Duration
	network simnet.Preset
	modes   map[player.Mode]*take
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func startTakes(f *File, start time.Duration, network simnet.Preset) *takes {
	ctx, cancel := context.WithCancel(context.Background())
	all := &takes{start: start, network: network, modes: make(map[player.Mode]*take), cancel: cancel}
	for _, mode := range player.Modes() {
		t := &take{start: start}
		all.modes[mode] = t
		all.running.Go(func() {
			err := t.compute(ctx, f, mode, network.Conditions())
			t.mu.Lock()
			defer t.mu.Unlock()
			t.failure = err
		})
	}
	return all
}

func (all *takes) of(mode player.Mode) *take { return all.modes[mode] }

func (all *takes) stop() {
	all.cancel()
	all.running.Wait()
}

// A take is one mode's frames. One goroutine adds pieces, and another reads.
type take struct {
	start time.Duration

	mu      sync.Mutex
	pieces  []*tape.Tape
	failure error

	reading *tape.Tape // the reader's own
	cursor  *tape.Cursor
}

// compute plays the stretch to a player, and keeps each frame that it draws.
func (t *take) compute(ctx context.Context, f *File, mode player.Mode, network simnet.Conditions) error {
	show, err := NewShow(f, t.start, 1, rig.ClientConfig{Player: player.Config{Mode: mode}, Net: network, Every: ticksPerFrame})
	if err != nil {
		return err
	}
	size := 0
	for from := time.Duration(0); from <= min(takeLength, f.Length()-t.start); from += pieceLength {
		var piece bytes.Buffer
		w, err := newWriter(&piece)
		for tick := rules.Tick(0); err == nil && tick < rules.Ticks(pieceLength); tick += ticksPerFrame {
			if err = errors.Join(ctx.Err(), show.Err()); err == nil {
				err = w.add(&entry{at: rules.Duration(tick), played: true, frame: *show.Client.Player.Frame()})
				show.Rig.Run(rules.Duration(ticksPerFrame))
			}
		}
		if err != nil {
			return err
		}
		if err := t.add(w, &piece); err != nil {
			return err
		}
		if size += piece.Len(); size > maxTakeSize {
			return errors.New("there is too much going on to compute this mode any further")
		}
	}
	return nil
}

func (t *take) add(w *writer, piece *bytes.Buffer) error {
	if err := w.tape.Close(); err != nil {
		return err
	}
	opened, err := tape.Open(bytes.NewReader(bytes.Clone(piece.Bytes())), int64(piece.Len()))
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pieces = append(t.pieces, opened)
	return nil
}

func (t *take) err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failure
}

// piece returns the piece that has a time of the recording, or nil.
func (t *take) piece(at time.Duration) *tape.Tape {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := int((at - t.start) / pieceLength); i < len(t.pieces) {
		return t.pieces[i]
	}
	return nil
}

func (t *take) covers(at time.Duration) bool { return t.piece(at) != nil }

// frame fills out with the frame at a time, if it has been computed.
func (t *take) frame(at time.Duration, out *player.Frame) bool {
	piece := t.piece(at)
	if piece == nil {
		return false
	}
	if piece != t.reading {
		t.reading, t.cursor = piece, piece.Cursor()
	}
	t.cursor.Seek((at - t.start) % pieceLength)
	readFrame(t.cursor, out)
	return true
}
