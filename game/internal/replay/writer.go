package replay

import (
	"io"
	"strings"
	"unicode"

	"github.com/boxfall/boxfall/game/internal/replay/internal/tape"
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
	w.record.Reset()
	room(&w.record, &e.room, false)
	return w.tape.Append(e.track, e.at, &w.record)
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
