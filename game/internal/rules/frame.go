package rules

import "github.com/boxfall/boxfall/netsync"

// Fill replaces all of the snapshot but its hands and master with a frame, and
// reuses the snapshot's memory.
func (s *Snapshot) Fill(f *Frame) {
	s.Tick, s.Room = f.Tick, f.State.Room
	s.Room.Pace, s.Room.Saving = f.State.Pace, f.State.Workshop.Report.Saving
	s.Bodies, s.Blocks = s.Bodies[:0], s.Blocks[:0]
	for i := range f.Bodies {
		shown := &f.Bodies[i]
		d := &shown.Data
		unsaved := f.State.Workshop.unsaved(d.Part)
		if d.Part.Block {
			s.Blocks = append(s.Blocks, Block{ID: shown.ID, Cell: CellAt(shown.Pose.Pos()), Health: d.Part.Health, Unsaved: unsaved})
			continue
		}
		s.Bodies = append(s.Bodies, Body{
			ID: shown.ID, Def: s.Room.Map.Def(d.Kind, d.Prop), Prop: d.Prop, Hue: d.Hue,
			Pose: shown.Pose, Motion: shown.Motion, At: shown.At,
			By: d.By, Born: d.Born, Expires: d.expiry(s.Room.Lifetime), Owner: max(d.Holder, d.Thrower),
			Placed: d.Part.Placed, Still: d.Part.Still, Unsaved: unsaved,
		})
	}
	s.Grips = append(s.Grips[:0], f.Grips...)
	s.addJoints(f)
}

// FillHands replaces the hands and the master with a server's, or a client's view of them.
func (s *Snapshot) FillHands(n netsync.Node) {
	s.Master, s.Hands = n.Master(), s.Hands[:0]
	for o := range Hands.All(n) {
		h := o.View()
		s.Hands = append(s.Hands, Hand{
			ID: ID(o.ID()), Player: h.Player, Name: h.Name, Hue: h.Hue,
			Pos: h.Pos, Shown: h.Shown, Holding: h.Holding, HandOver: h.HandOver,
		})
	}
}

// Data returns what a World keeps with a body that nobody has held.
func (b *Body) Data() Data {
	return Data{Kind: b.Kind, Prop: b.Prop, Hue: b.Hue, Born: b.Born, Part: Part{Placed: b.Placed, Still: b.Still}}
}
