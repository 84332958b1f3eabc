package rules

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// A machine is the bodies that joints connect. It is all held still or all free, and
// one player drives all its motors.

type liveJoint = rollback.Joint[Data]

// A packedJoint is a Joint's bytes. Every body has room for one, so it must be small.
type packedJoint string

func (j *Joint) numbers() [14]*float64 {
	return [...]*float64{
		&j.AtA.X, &j.AtA.Y, &j.AtB.X, &j.AtB.Y, &j.Angle, &j.Axis, &j.Min, &j.Max,
		&j.Length, &j.Stiffness, &j.Damping, &j.Speed, &j.Torque, &j.Break,
	}
}

func (j Joint) pack() packedJoint {
	j.Angle, j.Axis = math.Remainder(j.Angle, 2*math.Pi), math.Remainder(j.Axis, 2*math.Pi)
	data := []byte{byte(j.Kind)}
	for _, n := range j.numbers() {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(*n)))
	}
	return packedJoint(data)
}

// unpack takes any bytes. It runs for each joint of each frame.
func (p packedJoint) unpack() (j Joint) {
	numbers := j.numbers()
	if len(p) != 1+4*len(numbers) || !JointKind(p[0]).Valid() {
		return j
	}
	j.Kind = JointKind(p[0])
	for i, n := range numbers {
		*n = float64(math.Float32frombits(binary.LittleEndian.Uint32([]byte(p[1+4*i:][:4]))))
	}
	return j
}

// rigid reports whether the bodies of such a joint may overlap.
func (k JointKind) rigid() bool { return k != Rope && k != Spring }

var physicsKinds = [...]physics.JointKind{
	Hinge: physics.Hinge, Weld: physics.Weld, Rope: physics.Rope, Spring: physics.Spring,
	Motor: physics.Hinge, Slider: physics.Slider, Suspension: physics.Wheel,
}

// Def describes the joint to the physics, which takes B first and then A, when A's
// angle less B's is apart. Angles are stored less their whole turns.
func (j Joint) Def(apart float64) physics.JointDef {
	return physics.JointDef{
		Kind: physicsKinds[j.Kind], AnchorA: j.AtB, AnchorB: j.AtA, Axis: Vec{X: 1}.Rotate(j.Axis),
		Angle:  j.Angle + 2*math.Pi*math.Round((apart-j.Angle)/(2*math.Pi)),
		Length: j.Length, Limited: j.Min != j.Max, Min: j.Min, Max: j.Max,
		Stiffness: j.Stiffness, Damping: j.Damping, Strength: j.Torque, Break: j.Break, Collide: !j.Kind.rigid(),
	}
}

// join makes a joint that is in data. With no b it is to the arena.
func join(w *World, id ID, a, b *Live, data Data) error {
	apart := a.Pose().Angle
	if b != nil {
		apart -= b.Pose().Angle
	}
	_, err := w.JoinAs(id, b, a, data.Part.Joint.unpack().Def(apart), data)
	return err
}

// connected returns a body and those that joints lead to from it, in order of ID. The
// arena, which is 0, leads nowhere.
func connected[J any](body ID, joints []J, ends func(J) (a, b ID)) []ID {
	if !slices.ContainsFunc(joints, func(j J) bool { a, b := ends(j); return a == body || b == body }) {
		return []ID{body}
	}
	next := map[ID][]ID{}
	for _, j := range joints {
		if a, b := ends(j); a != 0 && b != 0 {
			next[a], next[b] = append(next[a], b), append(next[b], a)
		}
	}
	found, seen := []ID{body}, map[ID]bool{body: true}
	for i := 0; i < len(found); i++ {
		for _, other := range next[found[i]] {
			if !seen[other] {
				found, seen[other] = append(found, other), true
			}
		}
	}
	slices.Sort(found)
	return found
}

type machine struct {
	bodies []*Live
	joints []*liveJoint
}

func machineOf(w *World, body ID) (m machine) {
	joints := slices.Collect(w.Joints())
	ids := connected(body, joints, (*liveJoint).Ends)
	for _, id := range ids {
		if b := w.Body(id); b != nil {
			m.bodies = append(m.bodies, b)
		}
	}
	m.joints = slices.DeleteFunc(joints, func(j *liveJoint) bool {
		_, a := j.Ends()
		_, in := slices.BinarySearch(ids, a)
		return !in
	})
	return m
}

func (m machine) still() bool {
	return slices.ContainsFunc(m.bodies, func(b *Live) bool { return b.Data.Part.Still })
}

// settle holds a machine of pieces still for a player, or frees it. It also puts pieces
// that are rigidly connected in a group, so that they pass through each other.
//
// The physics cannot change either in a body, so those that change are added anew.
func (m machine) settle(w *World, still bool, by PlayerID) {
	rigid := slices.DeleteFunc(slices.Clone(m.joints), func(j *liveJoint) bool { return j.Def().Collide })
	groups := map[ID]ID{}
	for _, b := range m.bodies {
		if groups[b.ID] == 0 {
			for _, id := range connected(b.ID, rigid, (*liveJoint).Ends) {
				groups[id] = b.ID
			}
		}
		if b.Data.Part.Holder = 0; still {
			b.Data.Part.Holder = by
		}
		if before := b.Def(); b.Data.Part.Still != still || before.Group != uint64(groups[b.ID]) {
			b.Data.Part.Still = still
			def := pieceDef(b.Data, before.Pose, groups[b.ID])
			if !still {
				def.Motion = before.Motion
			}
			b.Remove()
			_, _ = w.AddAs(b.ID, def, b.Data) // it was valid a moment ago
		}
	}
	for _, j := range m.joints {
		if b, a := j.Ends(); j.Removed() && w.Body(a) != nil {
			_ = join(w, j.ID, w.Body(a), w.Body(b), j.Data) // likewise
		}
	}
}

func pieceDef(data Data, pose Pose, group ID) physics.BodyDef {
	piece := Piece{Kind: data.Kind, Pose: pose}.Body()
	def := piece.BodyDef()
	if def.Group = uint64(group); data.Part.Still {
		def.Type = physics.Fixed
	}
	return def
}

// takeMotors has a player drive a machine's motors, and no others. With none, nothing changes.
func (m machine) takeMotors(w *World, player PlayerID) {
	motors := slices.DeleteFunc(slices.Clone(m.joints), func(j *liveJoint) bool { return j.Def().Strength == 0 })
	if len(motors) == 0 {
		return
	}
	for j := range w.Joints() {
		if j.Data.Part.Holder == player {
			j.Data.Part.Holder = 0
		}
	}
	for _, j := range motors {
		j.Data.Part.Holder = player
	}
}

// drive turns each motor as its driver asks. Otherwise it is a brake.
func drive(w *World, inputs []rollback.Input[Input]) {
	for j := range w.Joints() {
		def := j.Def()
		if def.Strength == 0 {
			continue
		}
		def.Speed = 0
		if driver := j.Data.Part.Holder; driver != 0 {
			if i := slices.IndexFunc(inputs, func(in rollback.Input[Input]) bool { return in.Player == driver }); i >= 0 && inputs[i].Value.Drive != 0 {
				def.Speed = j.Data.Part.Joint.unpack().Speed * float64(min(max(inputs[i].Value.Drive, -1), 1))
			}
		}
		_ = j.Tune(def) // only its speed differs, and that was checked
	}
}
