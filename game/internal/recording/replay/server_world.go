package replay

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// place makes the world hold the recorded room. What the physics refuses is left out.
func (s *server) place(w *rules.World) {
	if s.firstTick == 0 || s.err != nil {
		return
	}
	// The room spawns nothing by itself, so a prediction makes no box that the file lacks.
	room, was := s.room.Room, w.State.Room
	fresh := w.Tick == s.firstTick || room.Round != was.Round || !room.SameLevel(was)
	if !fresh {
		room.Map = was.Map
	}
	w.State.Room, w.State.Boxes = room, s.room.Boxes()
	if fresh {
		s.check(w.Reset())
	}
	newPieces, newJoints := s.placeBodies(w), s.placeJoints(w)
	if newPieces || newJoints {
		rules.SettleMachines(w)
	}
	for _, g := range s.room.Grips {
		w.Grip(g.Player, w.Body(g.Body), g.Anchor, g.Target)
	}
}

// placeBodies reports whether it has added a piece of a machine.
func (s *server) placeBodies(w *rules.World) (newPieces bool) {
	room := &s.room
	for live := range w.Bodies() {
		d, same := &live.Data, false
		if d.Part.Block {
			i, found := slices.BinarySearchFunc(room.Blocks, live.ID, func(b rules.Block, id rules.ID) int { return cmp.Compare(b.ID, id) })
			same = found && room.Blocks[i].Cell.Centre() == live.Pose().Pos()
		} else if b := room.Body(live.ID); b != nil { // a server that restarts uses its IDs again
			same = b.Kind == d.Kind && b.Prop == d.Prop && b.Hue == d.Hue && b.Still == d.Part.Still
		}
		if !same {
			live.Remove()
		}
	}
	for _, b := range room.Blocks {
		if live := w.Body(b.ID); live != nil {
			live.Data = b.Data()
			continue
		}
		_, _ = b.AddTo(w)
	}
	for _, b := range room.Bodies {
		data := b.Data()
		if data.Holder = b.Owner; b.Expires != 0 {
			data.Reprieve = b.Expires - b.Born - room.Room.Lifetime
		}
		if live := w.Body(b.ID); live != nil {
			if live.Data = data; live.Pose() != b.Pose {
				_ = live.Place(b.Pose, rules.Motion{})
			}
			continue
		}
		if b.Born == w.Tick {
			b.Motion = rules.Motion{} // as it was made, before anything pushed it
		}
		_, _ = w.AddAs(b.ID, b.BodyDef(), data)
		newPieces = newPieces || b.Placed
	}
	return newPieces
}

// placeJoints reports whether it has added or removed any.
func (s *server) placeJoints(w *rules.World) (changed bool) {
	for live := range w.Joints() {
		_, found := slices.BinarySearchFunc(s.room.Joints, live.ID, func(j rules.BodyJoint, id rules.ID) int { return cmp.Compare(j.ID, id) })
		if !found {
			live.Remove()
			changed = true
		}
	}
	for _, j := range s.room.Joints {
		live := w.Joint(j.ID)
		if live == nil {
			live, _ = j.AddTo(w)
			changed = changed || live != nil
		}
		if live != nil {
			def := live.Def()
			def.Speed, live.Data.Part.Holder = j.Speed*float64(j.Drive), j.Driver
			_ = live.Tune(def)
		}
	}
	return changed
}
