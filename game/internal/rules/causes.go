package rules

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// A cause is a change to a room that is not the result of a step: a spawn, a
// removal, a grip, a block, or news of a Driven body. A Sim that is given the same
// causes on the same ticks as the server's stays identical to it.
//
// Causes are the differences between two *told* snapshots. A told snapshot is what
// a Sim follows: each body has the pose and motion from which it was last started
// or driven, and not those that it has reached. It has no hands.
type cause struct {
	op   op
	tick uint8 // within its batch

	room  Room
	body  Body
	block Block
	grips []Grip
	moves []Vec
}

type op uint8

const (
	opRoom   op = iota // room; its Map is nil unless that has changed
	opBox              // body is a new box, which follows from its ID, hue and pose
	opBody             // body is any other that is new or has changed
	opRemove           // body.ID has gone before its expiry, which needs no cause
	opBlock            // block, which has gone if its Health is 0
	opGrips            // grips replaces them all
	opAim              // moves has the change in each grip's target
	opEnd              // of a list of causes
)

// maxTold bounds the bodies, the blocks and the grips that a server can tell of.
const maxTold = 1 << 14

// tell fills a told snapshot from the one that the sim has just followed.
func (s *Sim) tell(snap, told *Snapshot) {
	*told = Snapshot{
		Tick: snap.Tick, Room: snap.Room,
		Bodies: told.Bodies[:0], Grips: append(told.Grips[:0], snap.Grips...), Blocks: append(told.Blocks[:0], snap.Blocks...),
	}
	rest := s.bodies
	for _, b := range snap.Bodies {
		if len(rest) > 0 && rest[0].id == b.ID {
			b.Pose, b.Motion, b.At = rest[0].pose, rest[0].motion, 0
			told.Bodies, rest = append(told.Bodies, b), rest[1:]
		}
	}
}

// expire moves a told snapshot to a later tick, without the boxes whose time is up.
func (s *Snapshot) expire(tick Tick) {
	s.Tick = tick
	s.Bodies = slices.DeleteFunc(s.Bodies, func(b Body) bool { return b.Expires == tick })
}

// newBox returns a box as it is spawned on the snapshot's tick.
func (s *Snapshot) newBox(like *Body) Body {
	b := Body{ID: like.ID, Def: KindBox.Def(), Hue: like.Hue, Pose: like.Pose, Born: s.Tick}
	if s.Room.Lifetime > 0 {
		b.Expires = s.Tick + s.Room.Lifetime
	}
	return b
}

// diff emits the causes that turn one told snapshot into another of the same tick.
func diff(from, to *Snapshot, emit func(cause)) {
	if room := to.Room; room != from.Room {
		if room.Map.Sum() == from.Room.Map.Sum() {
			room.Map = nil
		}
		emit(cause{op: opRoom, room: room})
	}
	merge(from.Bodies, to.Bodies, bodyID, func(b *Body) { emit(cause{op: opRemove, body: *b}) }, func(b *Body) {
		if *b == to.newBox(b) {
			emit(cause{op: opBox, body: *b})
		} else {
			emit(cause{op: opBody, body: *b})
		}
	})
	merge(from.Blocks, to.Blocks, blockID,
		func(b *Block) { emit(cause{op: opBlock, block: Block{ID: b.ID}}) },
		func(b *Block) { emit(cause{op: opBlock, block: *b}) })

	sameHold := func(a, b Grip) bool { return a.Player == b.Player && a.Body == b.Body && a.Anchor == b.Anchor }
	if !slices.EqualFunc(from.Grips, to.Grips, sameHold) {
		emit(cause{op: opGrips, grips: to.Grips})
	} else if !slices.Equal(from.Grips, to.Grips) {
		moves := make([]Vec, len(to.Grips))
		for i, g := range to.Grips {
			moves[i] = g.Target.Sub(from.Grips[i].Target)
		}
		emit(cause{op: opAim, moves: moves})
	}
}

func bodyID(b *Body) ID   { return b.ID }
func blockID(b *Block) ID { return b.ID }

// merge compares two lists that are in the order of their IDs.
func merge[T comparable](from, to []T, id func(*T) ID, gone, changed func(*T)) {
	for len(from) > 0 || len(to) > 0 {
		switch {
		case len(to) == 0 || len(from) > 0 && id(&from[0]) < id(&to[0]):
			gone(&from[0])
			from = from[1:]
		case len(from) == 0 || id(&to[0]) < id(&from[0]):
			changed(&to[0])
			to = to[1:]
		default:
			if from[0] != to[0] {
				changed(&to[0])
			}
			from, to = from[1:], to[1:]
		}
	}
}

// apply is the inverse of diff, for one cause.
func (s *Snapshot) apply(c *cause) error {
	switch c.op {
	case opRoom:
		if c.room.Map == nil && c.room.Scene.HasMap() {
			c.room.Map = s.Room.Map
		}
		s.Room = c.room
	case opBox:
		s.Bodies = put(s.Bodies, s.newBox(&c.body), bodyID, true)
	case opBody, opRemove:
		c.body.Def = s.Room.Map.Def(c.body.Kind, c.body.Prop)
		s.Bodies = put(s.Bodies, c.body, bodyID, c.op == opBody)
	case opBlock:
		s.Blocks = put(s.Blocks, c.block, blockID, c.block.Health > 0)
	case opGrips:
		s.Grips = c.grips
	case opAim:
		for i := range min(len(c.moves), len(s.Grips)) {
			s.Grips[i].Target = s.Grips[i].Target.Add(c.moves[i])
		}
	}
	if max(len(s.Bodies), len(s.Blocks)) > maxTold {
		return errors.New("the room has too many bodies")
	}
	return s.Room.Map.Err()
}

// put removes what has the item's ID from a sorted list, and may put the item there.
func put[T any](items []T, item T, id func(*T) ID, keep bool) []T {
	i, found := slices.BinarySearchFunc(items, id(&item), func(other T, want ID) int { return cmp.Compare(id(&other), want) })
	end := i
	if found {
		end++
	}
	if !keep {
		return slices.Delete(items, i, end)
	}
	return slices.Replace(items, i, end, item)
}

// A causeCoder writes or reads causes.
type causeCoder struct {
	coder
	lastID ID
}

// cause loses nothing of a number that has crossed netsync's rounding, as all that
// a server's Sim follows have.
func (c *causeCoder) cause(k *cause) {
	head := uint8(k.op) | k.tick<<3
	integer(&c.coder, &head)
	switch k.op, k.tick = op(head&7), head>>3; k.op {
	case opRoom:
		c.room(&k.room)
	case opBox, opBody, opRemove:
		c.toldBody(k.op, &k.body)
	case opBlock:
		c.id(&k.block.ID)
		integer(&c.coder, &k.block.Cell.X)
		integer(&c.coder, &k.block.Cell.Y)
		integer(&c.coder, &k.block.Health)
	case opGrips:
		list(&c.coder, &k.grips, "grips", maxTold, func(g *Grip) {
			integer(&c.coder, &g.Player)
			c.id(&g.Body)
			c.vec(&g.Anchor)
			c.vec(&g.Target)
		})
	case opAim:
		list(&c.coder, &k.moves, "grips", maxTold, c.vec)
	}
}

func (c *causeCoder) room(r *Room) {
	integer(&c.coder, &r.Scene)
	integer(&c.coder, &r.Width)
	integer(&c.coder, &r.Lifetime)
	integer(&c.coder, &r.Round)
	integer(&c.coder, &r.Pace)
	var level string
	if r.Map != nil {
		level = r.Map.Data()
	}
	if c.text(&level); c.reading && level != "" {
		r.Map = DecodeMap(level)
	}
}

func (c *causeCoder) toldBody(op op, b *Body) {
	kind := KindBox
	if b.Def != nil {
		kind = b.Kind
	}
	if c.id(&b.ID); op != opRemove {
		hue := int8(b.Hue)
		integer(&c.coder, &hue)
		b.Hue = Hue(hue)
		c.real(&b.Pose.X, perPixel)
		c.real(&b.Pose.Y, perPixel)
		// This is netsync's formula for an angle. Dividing, as real does, rounds differently.
		steps := int16(math.Round(b.Pose.Angle / AngleQuantum))
		integer(&c.coder, &steps)
		b.Pose.Angle = float64(steps) * AngleQuantum
	}
	if op == opBody {
		integer(&c.coder, &kind)
		integer(&c.coder, &b.Prop)
		integer(&c.coder, &b.Born)
		integer(&c.coder, &b.Expires)
		integer(&c.coder, &b.Owner)
		c.flag(&b.Driven)
		c.vec(&b.Motion.Velocity)
		c.real(&b.Motion.Spin, 1/Quantum)
	}
	b.Def = kind.Def()
}

// id codes an ID as its difference from the one before.
func (c *causeCoder) id(id *ID) {
	step := int64(*id - c.lastID)
	integer(&c.coder, &step)
	c.lastID += ID(step)
	*id = c.lastID
}

func (c *causeCoder) text(s *string) {
	n := len(*s)
	switch integer(&c.coder, &n); {
	case !c.reading:
		c.data = append(c.data, *s...)
	case n < 0 || n > len(c.data):
		c.fail(errors.New("it is cut short"))
	default:
		*s, c.data = string(c.data[:n]), c.data[n:]
	}
}
