package replay

import (
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/replay/internal/tape"
)

// A writer puts entries on a tape.
type writer struct {
	tape   *tape.Writer
	record tape.Record
}

func newWriter(w io.Writer) (*writer, error) {
	t, err := tape.NewWriter(w)
	return &writer{tape: t}, err
}

func (w *writer) add(e *entry) error {
	if !e.played {
		room(&w.record, &e.frame.Snapshot, false)
		return w.put(stateTrack, e.at)
	}
	if err := w.addFrame(e.at, &e.frame); err != nil {
		return err
	}
	input(&w.record, &e.input, false)
	network(&w.record, &e.network, false)
	return w.put(inputTrack, e.at)
}

func (w *writer) addFrame(at time.Duration, f *player.Frame) error {
	room(&w.record, &f.Snapshot, false)
	if err := w.put(drawnTrack, at); err != nil {
		return err
	}
	display(&w.record, f, false)
	return w.put(displayTrack, at)
}

func (w *writer) put(track tape.Track, at time.Duration) error {
	defer w.record.Reset()
	return w.tape.Append(track, at, &w.record)
}

// fileName makes a label, which a stranger may have chosen, safe as the start
// of a file's name on any system.
func fileName(label string) string {
	const longest = 40 // characters, each of up to four bytes
	name := []rune(strings.Join(strings.FieldsFunc(label, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}), "-"))
	if len(name) == 0 {
		return "game"
	}
	return string(name[:min(len(name), longest)])
}
