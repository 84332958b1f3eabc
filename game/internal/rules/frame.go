package rules

import (
	"cmp"
	"errors"
	"math"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// This file goes between plain data and a World: Fill takes a snapshot of one, and AddTo
// puts a body, a block or a joint into one.

// Fill replaces all of the snapshot but its hands and master with a frame, and
// reuses the snapshot's memory.
func (s *Snapshot) Fill(f *Frame) {
	s.Tick, s.Room = f.Tick, f.State.Room
	s.Pace, s.Saving = f.State.Pace, f.State.Workshop.Report.Saving
	s.Bodies, s.Blocks, s.Joints = s.Bodies[:0], s.Blocks[:0], s.Joints[:0]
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
	for i := range f.Joints {
		shown := &f.Joints[i]
		part := shown.Data.Part
		s.Joints = append(s.Joints, BodyJoint{
			ID: shown.ID, A: shown.B, B: shown.A, Joint: jointOf(shown.Def, part),
			Driver: part.Holder, Drive: int8(cmp.Compare(shown.Def.Speed*part.Speed, 0)),
			Placed: part.Placed, Unsaved: f.State.Workshop.unsaved(part),
		})
	}
	s.Grips = append(s.Grips[:0], f.Grips...)
}

// FillHands replaces the hands and the master with a server's, or a client's view of them.
func (s *Snapshot) FillHands(n netsync.Node) {
	s.Master, s.Hands = n.Master(), s.Hands[:0]
	for o := range Hands.All(n) {
		hand := o.View()
		hand.ID = ID(o.ID())
		s.Hands = append(s.Hands, hand)
	}
}

// AddTo adds the body to a world, with its ID.
func (b *Body) AddTo(w *World) (*Live, error) { return w.AddAs(b.ID, b.BodyDef(), b.Data()) }

// Data returns what a World keeps with a body that nobody has held.
func (b *Body) Data() Data {
	return Data{Kind: b.Kind, Prop: b.Prop, Hue: b.Hue, By: b.By, Born: b.Born, Part: Part{Placed: b.Placed, Still: b.Still}}
}

// BodyDef describes a body to the physics.
func (b *Body) BodyDef() physics.BodyDef {
	def := physics.BodyDef{
		Shape: b.collider, Pose: b.Pose, Motion: b.Motion,
		Mass: b.Mass, Friction: b.Friction, Bounce: b.Bounce, Brake: b.Brake, Drag: b.Drag, Pinned: b.Pinned,
	}
	if b.Still {
		def.Type = physics.Fixed
	}
	if b.Placed {
		def.Group = uint64(b.ID) // until it is part of a machine
	}
	if b.OneWay {
		def.OneWay = Vec{Y: -1}.Rotate(-b.Pose.Angle) // up, however it is turned
	}
	return def
}

// AddTo adds the block to a world, with its ID.
func (b Block) AddTo(w *World) (*Live, error) {
	square := b.Cell.Solid()
	square.Still = true
	return w.AddAs(b.ID, square.BodyDef(), b.Data())
}

// Data returns what a World keeps with the block.
func (b Block) Data() Data { return Data{Part: Part{Block: true, Health: b.Health}} }

var errGone = errors.New("that piece has gone")

var physicsKinds = [...]physics.JointKind{
	Hinge: physics.Hinge, Weld: physics.Weld, Rope: physics.Rope, Spring: physics.Spring,
	Motor: physics.Hinge, Slider: physics.Slider, Suspension: physics.Wheel,
}

// AddTo adds the joint to a world, with its ID. The physics drives its second body against
// its first, so it is given B and then A.
func (j *BodyJoint) AddTo(w *World) (*LiveJoint, error) {
	a, b := w.Body(j.A), w.Body(j.B)
	if a == nil || b == nil && j.B != 0 {
		return nil, errGone
	}
	apart := a.Pose().Angle
	if b != nil {
		apart -= b.Pose().Angle
	}
	return w.JoinAs(j.ID, b, a, physics.JointDef{
		Kind: physicsKinds[j.Kind], AnchorA: j.AtB, AnchorB: j.AtA, Axis: Vec{X: 1}.Rotate(j.Axis),
		Angle:  j.Angle + 2*math.Pi*math.Round((apart-j.Angle)/(2*math.Pi)), // the physics counts whole turns
		Length: j.Length, Limited: j.Min != j.Max, Min: j.Min, Max: j.Max,
		Stiffness: j.Stiffness, Damping: j.Damping, Strength: j.Torque, Break: j.Break, Collide: !j.Kind.rigid(),
	}, Data{Part: Part{Placed: j.Placed, Holder: j.Driver, Joint: j.Kind, Speed: j.Speed}})
}

// jointOf is the inverse of AddTo.
func jointOf(def physics.JointDef, part Part) Joint {
	return Joint{
		Kind: part.Joint, AtA: def.AnchorB, AtB: def.AnchorA, Axis: math.Atan2(def.Axis.Y, def.Axis.X),
		Angle: math.Remainder(def.Angle, 2*math.Pi), Length: def.Length, Min: def.Min, Max: def.Max,
		Stiffness: def.Stiffness, Damping: def.Damping, Speed: part.Speed, Torque: def.Strength, Break: def.Break,
	}
}

// ends returns a joint's A and B.
func ends(j *LiveJoint) (a, b ID) {
	b, a = j.Ends()
	return a, b
}
