// Package trace writes where every box is on every tick, as CSV. A server's trace
// and a client's can be compared row by row, or replayed through another encoder.
package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const header = "tick,id,x,y,angle\n"

// maxBacklog is how many ticks may wait for the disk.
const maxBacklog = 10 * rules.TickRate

var errBehind = errors.New("the disk fell ten seconds behind, so the trace ends early")

// A Writer writes a trace on a goroutine of its own, so that no tick waits for it.
type Writer struct {
	path   string
	ticks  chan []row
	result chan error
	behind error
}

type row struct {
	tick rules.Tick
	id   rules.ID
	pose rules.Pose
}

// Create starts a trace in a new file, or in place of an old trace.
func Create(path string) (*Writer, error) {
	if !replaceable(path) {
		return nil, fmt.Errorf("cannot write the trace over %s, which is not a trace: move it, or choose another name", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write the trace: %w", err)
	}
	w := &Writer{path: path, ticks: make(chan []row, maxBacklog), result: make(chan error, 1)}
	go func() { w.result <- cmp.Or(w.write(bufio.NewWriterSize(file, 64<<10)), file.Close()) }()
	return w, nil
}

// replaceable keeps a slip on the command line from emptying any other
// file. What is wrong with a path that cannot be examined, creating it will tell.
func replaceable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}

// Tick adds a row for each spawned box. Props are left out.
func (w *Writer) Tick(s *rules.Snapshot) {
	if w.behind != nil {
		return
	}
	rows := make([]row, 0, len(s.Bodies))
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Kind == rules.KindBox {
			rows = append(rows, row{s.Tick, b.ID, b.Pose})
		}
	}
	select {
	case w.ticks <- rows:
	default:
		w.behind = errBehind // a trace with a gap would mislead
	}
}

// write relies on out keeping its first error for Flush to return.
func (w *Writer) write(out *bufio.Writer) error {
	_, _ = out.WriteString(header)
	var text []byte
	var last []row
	resting := false
	for rows := range w.ticks {
		text = text[:0]
		if resting && len(rows) > 0 {
			text = repeat(text, last, rows[0].tick)
		}
		for _, r := range rows {
			text = r.appendTo(text)
		}
		resting = len(rows) > 0 && slices.EqualFunc(rows, last, func(a, b row) bool { return a.id == b.id && a.pose == b.pose })
		last = rows
		_, _ = out.Write(text)
		if len(w.ticks) == 0 {
			_ = out.Flush() // so that a reader of the growing file sees whole ticks
		}
	}
	return out.Flush()
}

// repeat fills the ticks up to next with a resting room's rows. A client is sent
// no frames for those, because nothing changes. A longer gap is a lost link.
func repeat(text []byte, rows []row, next rules.Tick) []byte {
	last := rows[0].tick
	for tick := last + 1; tick < next && next-last <= rules.TickRate; tick++ {
		for _, r := range rows {
			r.tick = tick
			text = r.appendTo(text)
		}
	}
	return text
}

// appendTo writes each number with the fewest digits that give it back exactly.
func (r row) appendTo(text []byte) []byte {
	text = strconv.AppendInt(text, int64(r.tick), 10)
	text = strconv.AppendUint(append(text, ','), uint64(r.id), 10)
	for _, v := range []float64{r.pose.X, r.pose.Y, math.Remainder(r.pose.Angle, 2*math.Pi)} {
		text = strconv.AppendFloat(append(text, ','), v, 'f', -1, 64)
	}
	return append(text, '\n')
}

// Close finishes the file, and reports whether all of it was written.
func (w *Writer) Close() error {
	close(w.ticks)
	if err := cmp.Or(<-w.result, w.behind); err != nil {
		return fmt.Errorf("cannot write the trace %s: %w", w.path, err)
	}
	return nil
}
