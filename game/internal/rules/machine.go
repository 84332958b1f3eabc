package rules

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// A machine is the bodies that joints connect. It is all held still or all free, and
// one player drives all its motors.
type machine struct {
	bodies []*Live
	joints []*LiveJoint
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

func machineOf(w *World, body ID) (m machine) {
	joints := slices.Collect(w.Joints())
	ids := connected(body, joints, ends)
	for _, id := range ids {
		if b := w.Body(id); b != nil {
			m.bodies = append(m.bodies, b)
		}
	}
	m.joints = slices.DeleteFunc(joints, func(j *LiveJoint) bool {
		a, _ := ends(j)
		_, in := slices.BinarySearch(ids, a)
		return !in
	})
	return m
}

// eachMachine visits once each machine that has a matching body.
func eachMachine(w *World, match func(*Live) bool, visit func(machine)) {
	seen := map[ID]bool{}
	for b := range w.Bodies() {
		if !seen[b.ID] && match(b) {
			m := machineOf(w, b.ID)
			for _, part := range m.bodies {
				seen[part.ID] = true
			}
			visit(m)
		}
	}
}

// SettleMachines makes machines of pieces and joints that have been added one by one.
func SettleMachines(w *World) {
	eachMachine(w, func(b *Live) bool { return b.Data.Part.Placed }, func(m machine) { m.settle(w, m.still(), 0) })
}

func (m machine) still() bool {
	return slices.ContainsFunc(m.bodies, func(b *Live) bool { return b.Data.Part.Still })
}

// settle holds a machine of pieces still for a player, or frees it. It also puts pieces
// that are rigidly connected in a group, so that they pass through each other.
//
// The physics cannot change either in a body, so those that change are added anew.
func (m machine) settle(w *World, still bool, by PlayerID) {
	rigid := slices.DeleteFunc(slices.Clone(m.joints), func(j *LiveJoint) bool { return j.Def().Collide })
	groups := map[ID]ID{}
	for _, b := range m.bodies {
		if groups[b.ID] == 0 {
			for _, id := range connected(b.ID, rigid, ends) {
				groups[id] = b.ID
			}
		}
		part, before := &b.Data.Part, b.Def()
		piece := Body{Def: b.Data.Kind.Def(), Pose: before.Pose, Still: still}
		if still {
			part.Holder = by
		} else {
			part.Holder, piece.Motion = 0, before.Motion
		}
		def := piece.BodyDef()
		def.Group = uint64(groups[b.ID])
		if part.Still != still || before.Group != def.Group {
			part.Still = still
			b.Remove()
			_, _ = w.AddAs(b.ID, def, b.Data) // it was valid a moment ago
		}
	}
	for _, j := range m.joints {
		if first, second := j.Ends(); j.Removed() {
			_, _ = w.JoinAs(j.ID, w.Body(first), w.Body(second), j.Def(), j.Data) // likewise
		}
	}
}

// takeApart removes a piece or a joint, and settles what is left of its machine.
func (m machine) takeApart(w *World, part interface{ Remove() }) {
	part.Remove()
	m.bodies = slices.DeleteFunc(m.bodies, (*Live).Removed)
	m.joints = slices.DeleteFunc(m.joints, (*LiveJoint).Removed)
	if len(m.bodies) > 0 {
		m.settle(w, m.still(), m.bodies[0].Data.Part.Holder)
	}
}

// settleBroken settles the machines on both sides of each joint that has just broken.
func settleBroken(w *World) {
	for _, j := range w.Space.Broken() {
		first, second := j.Bodies()
		for _, b := range [...]*Live{w.BodyOf(first), w.BodyOf(second)} {
			if b != nil && b.Data.Part.Placed {
				m := machineOf(w, b.ID)
				m.settle(w, m.still(), b.Data.Part.Holder)
			}
		}
	}
}

func removeJoint(w *World, j *LiveJoint) {
	a, _ := ends(j)
	machineOf(w, a).takeApart(w, j)
}

// takeMotors has a player drive a machine's motors, and no others. With none, nothing changes.
func (m machine) takeMotors(w *World, player PlayerID) {
	motors := slices.DeleteFunc(slices.Clone(m.joints), func(j *LiveJoint) bool { return j.Def().Strength == 0 })
	if len(motors) == 0 {
		return
	}
	dropMotors(w, player)
	for _, j := range motors {
		j.Data.Part.Holder = player
	}
}

func dropMotors(w *World, player PlayerID) {
	for j := range w.Joints() {
		if j.Data.Part.Holder == player {
			j.Data.Part.Holder = 0
		}
	}
}

// drive turns each motor as its driver asks. Otherwise it is a brake.
func drive(w *World, inputs []rollback.Input[Input]) {
	for j := range w.Joints() {
		def, part := j.Def(), &j.Data.Part
		if def.Strength == 0 {
			continue
		}
		def.Speed = 0
		for i := 0; i < len(inputs) && part.Holder != 0; i++ {
			if in := &inputs[i]; in.Player == part.Holder && in.Value.Drive != 0 {
				def.Speed = part.Speed * float64(min(max(in.Value.Drive, -1), 1))
			}
		}
		_ = j.Tune(def) // only its speed differs, and that was checked
	}
}
