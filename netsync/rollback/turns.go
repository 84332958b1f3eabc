package rollback

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// The input feed and a replay are a series of these operations. Each turn is written
// as its differences from the one before, so ticks on which nothing changes take a
// byte between them.
const (
	opStart    = iota // tick: forget all; the next turn is that tick's, and is not to be played
	opJoin            // seat, player
	opLeave           // seat
	opInput           // seat, the words that change
	opCommand         // ID, player, kind, data
	opChecksum        // 4 bytes
	opEnd             // ends the turn; each number above this adds a turn with no changes
)

// A turnWriter encodes turns.
type turnWriter[I comparable] struct {
	rows    inputRows[I]
	data    []byte
	last    []Input[I]
	ended   bool // data's last byte is an opEnd that can be counted up
	changed bool // data has an input or a command
}

type inputRows[I comparable] struct {
	layout   *layout.Layout
	from, to layout.Row
	zero     layout.Row
}

func newInputRows[I comparable](l *layout.Layout) inputRows[I] {
	return inputRows[I]{l, l.NewRows(1), l.NewRows(1), l.NewRows(1)}
}

// capture reports false for an input with a number that is not finite.
func (r *inputRows[I]) capture(row layout.Row, v *I) bool {
	if r.layout.Capture(row, r.zero, layout.RefTo(v), nil) != nil {
		return false
	}
	return !slices.ContainsFunc(r.layout.Fields, func(f *layout.Field) bool {
		n := f.Number(row.Words[f.Slot])
		return math.IsNaN(n) || math.IsInf(n, 0)
	})
}

func (r *inputRows[I]) load(row layout.Row) (v I) {
	for _, f := range r.layout.Fields {
		f.SetWord(layout.RefTo(&v), row.Words[f.Slot])
	}
	return v
}

// round returns an input as the others will have it, or zero if they cannot.
func (r *inputRows[I]) round(v I) (rounded I) {
	if r.capture(r.to, &v) {
		return r.load(r.to)
	}
	return rounded
}

// carry returns the inputs of the next turn, if nothing changes.
func carry[I comparable](last []Input[I]) []Input[I] {
	if !slices.ContainsFunc(last, func(in Input[I]) bool { return in.Joined || in.Left }) {
		return last
	}
	next := slices.DeleteFunc(slices.Clone(last), func(in Input[I]) bool { return in.Left })
	for i := range next {
		next[i].Joined = false
	}
	return next
}

func seatOf[I comparable](inputs []Input[I], seat int) (int, bool) {
	return slices.BinarySearchFunc(inputs, seat, func(in Input[I], seat int) int { return cmp.Compare(in.Seat, seat) })
}

// start writes a turn for a reader that knows nothing yet.
func (w *turnWriter[I]) start(tick netsync.Tick, inputs []Input[I]) {
	w.data, w.last, w.ended = wire.AppendUint(append(w.data, opStart), tick), nil, false
	w.write(&turn[I]{inputs: carry(inputs)})
	w.ended = false
}

func (w *turnWriter[I]) write(t *turn[I]) {
	before, last := len(w.data), carry(w.last)
	for _, in := range t.inputs {
		var old I
		if i, found := seatOf(last, in.Seat); found {
			old = last[i].Value
		} else {
			w.data = wire.AppendUint(wire.AppendUint(append(w.data, opJoin), in.Seat), in.Player)
		}
		if in.Value != old {
			from, to := old, in.Value
			w.rows.capture(w.rows.from, &from)
			w.rows.capture(w.rows.to, &to)
			w.data = w.rows.to.AppendChanges(wire.AppendUint(append(w.data, opInput), in.Seat), w.rows.from)
		}
		if in.Left {
			w.data = wire.AppendUint(append(w.data, opLeave), in.Seat)
		}
	}
	for _, c := range t.commands {
		id := c.id.split()
		w.data = wire.AppendUint(wire.AppendUint(wire.AppendUint(append(w.data, opCommand), id.Tick), id.Maker), id.Count)
		w.data = wire.AppendBytes(wire.AppendUint(wire.AppendUint(w.data, c.player), c.kind), c.data)
	}
	w.changed = w.changed || len(w.data) > before
	if t.checksum != 0 {
		w.data = binary.LittleEndian.AppendUint32(append(w.data, opChecksum), t.checksum)
	}
	if w.ended && len(w.data) == before && w.data[before-1] < math.MaxUint8 {
		w.data[before-1]++
	} else {
		w.data = append(w.data, opEnd)
	}
	w.last, w.ended = t.inputs, true
}

// flush returns what has been written, which the next write overwrites.
func (w *turnWriter[I]) flush() []byte {
	data := w.data
	w.data, w.ended, w.changed = w.data[:0], false, false
	return data
}

// A turnReader decodes turns into a queue.
type turnReader[I comparable] struct {
	rows    inputRows[I]
	started bool
	newest  netsync.Tick
	last    []Input[I]
	queue   []*turn[I] // every tick up to newest that has not been taken
	// gaps counts the starts that did not follow on from the turns before them.
	gaps int
	// pinned is the tick of the last start. Until it is set to 0, the turns after
	// it are kept for its snapshot.
	pinned netsync.Tick
}

// maxQueue bounds the turns that wait to be played.
const maxQueue = 1 << 15

var errTurns = errors.New("the inputs are malformed")

// read takes whole turns. Those before a start are ignored.
func (d *turnReader[I]) read(data []byte) error {
	r := wire.NewReader(data)
	if !d.started && (len(data) == 0 || data[0] != opStart) {
		return nil
	}
	next, own, starting := &turn[I]{inputs: carry(d.last)}, false, false
	edit := func() (at int, found bool, seat int) {
		if !own {
			next.inputs, own = slices.Clone(next.inputs), true
		}
		seat = int(r.UpTo(MaxPlayers - 1))
		at, found = seatOf(next.inputs, seat)
		return at, found, seat
	}
	for r.Len() > 0 {
		switch op := r.Byte(); op {
		case opStart:
			if d.pinned = netsync.Tick(r.UpTo(1 << 50)); !d.started || d.pinned != d.newest {
				d.started, d.newest, d.queue = true, d.pinned, nil
				d.gaps++
			}
			next, starting = new(turn[I]), true
		case opJoin:
			if at, found, seat := edit(); found {
				r.Fail(errTurns)
			} else {
				next.inputs = slices.Insert(next.inputs, at, Input[I]{Player: netsync.PlayerID(r.Uint()), Seat: seat, Joined: true})
			}
		case opLeave, opInput:
			if at, found, _ := edit(); !found {
				r.Fail(errTurns)
			} else if in := &next.inputs[at]; op == opLeave {
				in.Left = true
			} else {
				d.rows.capture(d.rows.to, &in.Value)
				d.rows.to.ReadChanges(&r)
				in.Value = d.rows.load(d.rows.to)
			}
		case opCommand:
			id := splitID{netsync.Tick(r.Uint()), uint32(r.Uint()), uint32(r.Uint())}
			next.commands = append(next.commands, command{id.join(), netsync.PlayerID(r.Uint()), kindID(r.Uint()), string(r.Bytes())})
		case opChecksum:
			next.checksum = binary.LittleEndian.Uint32([]byte{r.Byte(), r.Byte(), r.Byte(), r.Byte()})
		default:
			for range op - opEnd + 1 {
				if !starting {
					d.newest++
					next.tick, d.queue = d.newest, append(d.queue, next)
				}
				d.last = next.inputs
				next, own, starting = &turn[I]{inputs: carry(d.last)}, false, false
			}
			if len(d.queue) > maxQueue {
				r.Fail(errors.New("too many inputs are waiting"))
			}
		}
	}
	return r.Err()
}

// at returns the turn of a tick, or nil.
func (d *turnReader[I]) at(tick netsync.Tick) *turn[I] {
	if i := len(d.queue) - 1 - int(d.newest-tick); tick <= d.newest && i >= 0 {
		return d.queue[i]
	}
	return nil
}

// forget drops the turns up to a tick.
func (d *turnReader[I]) forget(tick netsync.Tick) {
	for len(d.queue) > 0 && d.queue[0].tick <= tick && (d.pinned == 0 || d.queue[0].tick <= d.pinned) {
		d.queue[0], d.queue = nil, d.queue[1:]
	}
}
