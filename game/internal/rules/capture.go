package rules

import (
	"cmp"
	"iter"
	"slices"

	"github.com/boxfall/boxfall/netsync"
)

// A Reading says which of an object's two states Capture takes.
type Reading uint8

const (
	// Newest is the last state that arrived or was written.
	Newest Reading = iota
	// Viewed is the room at the moment of a client's view: what existed then, and
	// its interpolated state. On the server it is the state rounded as the clients get it.
	Viewed
)

func read[T any](o *netsync.Object[T], r Reading) T {
	if r == Viewed {
		return o.View()
	}
	return o.State()
}

// existing yields the objects that a reading has. The level is always the newest,
// so a view that is still in the round before shows none of that round's objects.
func existing[T any](p *netsync.Prefab[T], n netsync.Node, r Reading) iter.Seq[*netsync.Object[T]] {
	return func(yield func(*netsync.Object[T]) bool) {
		viewed := r == Viewed
		for room := range Rooms.All(n) {
			viewed = viewed && room.View().Round == room.State().Round
		}
		if viewed {
			p.InView(n)(yield)
		} else {
			p.All(n)(yield)
		}
	}
}

// Capture fills the snapshot with all that a server or a client knows, and
// reuses the snapshot's memory. Room is zero until a client has the first frame.
// Each body is At the newest tick: a client that takes Viewed states corrects that.
func (s *Snapshot) Capture(n netsync.Node, r Reading) {
	s.CaptureRoom(n, r)
	s.CaptureBlocks(n, r)
	s.Bodies = s.Bodies[:0]
	for o := range existing(Boxes, n, r) {
		s.CaptureBox(o, r)
	}
	s.CaptureBalls(n, r)
}

// CaptureRoom is the part of Capture that leaves the bodies and blocks as they are.
// The other parts come after it.
func (s *Snapshot) CaptureRoom(n netsync.Node, r Reading) {
	room, _ := ReadRoom(n, s.Room.Map)
	*s = Snapshot{
		Tick: n.Tick(), Room: room, Master: n.Master(),
		Bodies: s.Bodies, Hands: s.Hands[:0], Grips: s.Grips[:0], Blocks: s.Blocks,
	}
	for o := range Hands.All(n) {
		h := read(o, r)
		s.Hands = append(s.Hands, Hand{
			ID: o.ID(), Player: o.Owner(), Name: h.Name, Hue: h.Hue,
			Pos: h.Pos, Shown: h.Shown, Holding: h.Holding, HandOver: h.HandOver,
		})
	}
	for o := range existing(Grips, n, r) {
		s.Grips = append(s.Grips, read(o, r))
	}
}

// CaptureBlocks replaces the blocks.
func (s *Snapshot) CaptureBlocks(n netsync.Node, r Reading) {
	s.Blocks = s.Blocks[:0]
	for o := range existing(Blocks, n, r) {
		b := read(o, r)
		s.Blocks = append(s.Blocks, Block{ID: o.ID(), Cell: b.Cell, Health: b.Health})
	}
}

// CaptureBox adds or replaces one body.
func (s *Snapshot) CaptureBox(o *netsync.Object[BoxState], r Reading) {
	b := read(o, r)
	body := Body{
		ID: o.ID(), Def: s.Room.Map.Def(b.Kind, b.Prop), Prop: b.Prop, Hue: b.Hue, Pose: b.Pose(),
		At: float64(s.Tick), Born: b.Born, Owner: o.Owner(), Pending: b.Born == 0 || b.Born > s.Tick,
	}
	if b.Kind == KindBox && s.Room.Lifetime > 0 && b.Born != 0 {
		body.Expires = b.Born + s.Room.Lifetime
	}
	s.put(body)
}

// CaptureBalls adds or replaces the bodies that their owners simulate.
func (s *Snapshot) CaptureBalls(n netsync.Node, r Reading) {
	for o := range existing(Balls, n, r) {
		b := read(o, r)
		s.put(Body{
			ID: o.ID(), Def: s.Room.Map.Def(KindBall, b.Prop), Prop: b.Prop, Hue: b.Hue, Pose: b.Pose(), Motion: b.Motion,
			At: float64(s.Tick), Born: b.Born, Owner: o.Owner(), Driven: o.Owner() != netsync.Nobody && o.Owner() != n.Player(),
		})
	}
}

func (s *Snapshot) put(b Body) {
	if n := len(s.Bodies); n == 0 || s.Bodies[n-1].ID < b.ID {
		s.Bodies = append(s.Bodies, b)
	} else if i, found := slices.BinarySearchFunc(s.Bodies, b.ID, func(b Body, id ID) int { return cmp.Compare(b.ID, id) }); found {
		s.Bodies[i] = b
	} else {
		s.Bodies = slices.Insert(s.Bodies, i, b)
	}
}
