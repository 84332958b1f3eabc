package rollback

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// The input feed and a replay are a series of operations. Each begins with a uvarint,
// which has the operation in its low bits and a number, n, in the rest.
//
// A turn's inputs are coded as netsync codes a prefab, with an object for each seat. So
// one that is tagged as motion costs a few bits a tick, and the others only when they change.
const (
	opStart    = iota // the turns after tick n follow, and the first has opAllInputs
	opCommand         // then its ID, player and kind, and n bytes of data
	opChecksum        // n

	// These end a turn.
	opSame      // its inputs are the last turn's; n-1 turns with nothing new follow
	opInputs    // then n bytes: a section, against the last turn's
	opAllInputs // likewise, against nothing

	opBits = 3
)

// The rest of an Input is in the header of its row.
const (
	headPlayer = layout.HeadOwner
	headJoined = layout.HeadCreator
	headLeft   = layout.HeadGroup
)

// inputRows turns inputs into rows and back.
type inputRows[I comparable] struct {
	layout *layout.Layout
	codec  *delta.Codec
	spare  layout.Row
	value  I // being rounded, kept here so that it is not allocated
}

func newInputRows[I comparable](l *layout.Layout) inputRows[I] {
	return inputRows[I]{layout: l, codec: delta.NewCodec(l), spare: l.NewRows(1)}
}

// capture reports false for an input with a number that is not finite.
func (r *inputRows[I]) capture(row layout.Row, v *I) bool {
	if r.layout.Capture(row, r.codec.Zero, layout.RefTo(v), nil) != nil {
		return false
	}
	return !slices.ContainsFunc(r.layout.Fields, func(f *layout.Field) bool {
		n := f.Number(row.Words[f.Slot])
		return math.IsNaN(n) || math.IsInf(n, 0)
	})
}

func (r *inputRows[I]) load(row layout.Row, v *I) {
	for _, f := range r.layout.Fields {
		f.SetWord(layout.RefTo(v), row.Words[f.Slot])
	}
}

// round returns an input as the others will have it, or zero if they cannot. It has no -0,
// so inputs that are equal play the same.
func (r *inputRows[I]) round(v I) (rounded I) {
	if r.value = v; !r.capture(r.spare, &r.value) {
		return rounded
	}
	r.load(r.spare, &r.value)
	r.layout.UnsignZeros(layout.RefTo(&r.value))
	return r.value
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

// A turnWriter encodes turns.
type turnWriter[I comparable] struct {
	rows    inputRows[I]
	data    []byte
	same    int  // turns that data has yet to end, with an opSame
	changed bool // data has an input or a command

	last       []Input[I]
	seats      []delta.Object // their rows, and spare ones beyond
	visibility []delta.Visibility
	base       *delta.Section // what a reader has of them; nil after a start
	section    []byte
}

// start follows the flush of a tick. It returns what a new reader needs, to follow the turns after it.
func (w *turnWriter[I]) start(tick netsync.Tick) []byte {
	w.base.Release()
	w.base = nil
	return wire.AppendUint(nil, tick<<opBits+opStart)
}

func (w *turnWriter[I]) write(t *turn[I]) {
	for _, c := range t.commands {
		id := c.id.split()
		w.op(opCommand, uint64(len(c.data)))
		w.data = wire.AppendUint(wire.AppendUint(wire.AppendUint(w.data, id.Tick), id.Maker), id.Count)
		w.data = append(wire.AppendUint(wire.AppendUint(w.data, c.player), c.kind), c.data...)
		w.changed = true
	}
	if t.checksum != 0 {
		w.op(opChecksum, uint64(t.checksum))
	}

	var next *delta.Section
	seats := w.capture(t.inputs)
	w.section, next = w.rows.codec.Encode(w.section[:0], w.base, seats, w.visibility, int64(t.tick))
	switch {
	case w.base == nil:
		w.op(opAllInputs, uint64(len(w.section)))
		w.data = append(w.data, w.section...)
	case next.Equal(w.base):
		w.same++
	default:
		w.op(opInputs, uint64(len(w.section)))
		w.data, w.changed = append(w.data, w.section...), true
	}
	w.base.Release()
	w.base = next
}

// capture returns a turn's inputs as objects.
func (w *turnWriter[I]) capture(inputs []Input[I]) []delta.Object {
	l := w.rows.layout
	for len(w.seats) < len(inputs) {
		w.seats, w.visibility = append(w.seats, delta.Object{Row: l.NewRows(1)}), append(w.visibility, delta.Visibility{Roles: layout.AllRoles})
	}
	for i := range inputs {
		in, seat := &inputs[i], &w.seats[i]
		if i < len(w.last) && *in == w.last[i] {
			continue
		}
		w.rows.capture(seat.Row, &in.Value)
		h := l.Header(seat.Row)
		seat.ID, h[headPlayer], h[headJoined], h[headLeft] = uint64(in.Seat), int64(in.Player), bit(in.Joined), bit(in.Left)
	}
	w.last = inputs
	return w.seats[:len(inputs)]
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func (w *turnWriter[I]) op(op, n uint64) {
	w.endSame()
	w.data = wire.AppendUint(w.data, n<<opBits|op)
}

func (w *turnWriter[I]) endSame() {
	if w.same > 0 {
		w.data, w.same = wire.AppendUint(w.data, w.same<<opBits|opSame), 0
	}
}

// flush returns what has been written, which the next write overwrites.
func (w *turnWriter[I]) flush() []byte {
	w.endSame()
	data := w.data
	w.data, w.changed = w.data[:0], false
	return data
}

// A turnReader decodes turns into a queue.
type turnReader[I comparable] struct {
	rows    inputRows[I]
	started bool
	newest  netsync.Tick
	last    []Input[I]
	base    *delta.Section // of those
	queue   []*turn[I]     // every tick up to newest that has not been taken
	// gaps counts the starts that did not follow on from the turns before them.
	gaps int
	// pinned is the tick of the last start. Until it is set to 0, the turns after
	// it are kept for its snapshot.
	pinned netsync.Tick
}

// These bound the turns that wait to be played, and the inputs in them.
const maxQueue, maxQueuedInputs = 1 << 15, 1 << 21

var errTurns = errors.New("the inputs are malformed")

// read takes whole turns, perhaps after a start. They are ignored until there has been one.
func (d *turnReader[I]) read(data []byte) error {
	r, next := wire.NewReader(data), new(turn[I])
	for r.Len() > 0 {
		first := r.Len() == len(data)
		head := r.Uint()
		op, n := head&(1<<opBits-1), head>>opBits
		if !d.started && op != opStart {
			break
		}
		var ended uint64 // turns
		switch op {
		case opStart:
			if !first {
				return errTurns
			}
			if d.pinned = netsync.Tick(min(n, 1<<50)); !d.started || d.pinned != d.newest {
				d.started, d.newest, d.queue = true, d.pinned, nil
				d.gaps++
			}
		case opCommand:
			id := splitID{netsync.Tick(r.Uint()), uint32(r.Uint()), uint32(r.Uint())}
			next.commands = append(next.commands, command{id.join(), netsync.PlayerID(r.Uint()), kindID(r.Uint()), string(r.Take(n))})
		case opChecksum:
			next.checksum = uint32(n)
		case opSame:
			ended = n
		case opInputs, opAllInputs:
			if ended = 1; !d.readInputs(r.Take(n), op == opAllInputs) {
				return errTurns
			}
		default:
			return errTurns
		}
		if turns := uint64(len(d.queue)) + ended; turns > maxQueue || turns*uint64(len(d.last)) > maxQueuedInputs {
			return errors.New("too many inputs are waiting")
		}
		for range ended {
			d.newest++
			next.tick, next.inputs = d.newest, d.last
			d.queue, next = append(d.queue, next), new(turn[I])
		}
	}
	return r.Err()
}

// readInputs decodes the next turn's inputs, and reports whether they are well formed.
func (d *turnReader[I]) readInputs(section []byte, all bool) bool {
	base := d.base
	if all {
		base = nil
	}
	next, err := d.rows.codec.Decode(section, base, int64(d.newest+1))
	if err != nil || len(next.IDs) > 0 && next.IDs[len(next.IDs)-1] >= MaxPlayers {
		return false
	}
	d.base.Release()
	d.base, d.last = next, make([]Input[I], len(next.IDs))
	for i, seat := range next.IDs {
		row, in := next.Row(i), &d.last[i]
		h := d.rows.layout.Header(row)
		*in = Input[I]{Player: netsync.PlayerID(h[headPlayer]), Seat: int(seat), Joined: h[headJoined] != 0, Left: h[headLeft] != 0}
		d.rows.load(row, &in.Value)
	}
	return true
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
