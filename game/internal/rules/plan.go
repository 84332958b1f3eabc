package rules

import (
	"cmp"
	"math"
	"slices"
)

// This file turns where a player points into an Edit, from the room as they see it.

// Ends returns where a joint's two anchors are, and false if a body is not in the snapshot.
func (s *Snapshot) Ends(j *BodyJoint) (a, b Vec, found bool) {
	first, second := s.Body(j.A), s.Body(j.B)
	if first == nil || second == nil && j.B != 0 {
		return a, b, false
	}
	return first.Pose.ToWorld(j.AtA), poseOf(second).ToWorld(j.AtB), true
}

func poseOf(b *Body) Pose {
	if b == nil {
		return Pose{}
	}
	return b.Pose
}

// Machine returns the joints of the machine that a body is part of.
func (s *Snapshot) Machine(body ID) []BodyJoint {
	in := connected(body, s.Joints, func(j BodyJoint) (a, b ID) { return j.A, j.B })
	return slices.DeleteFunc(slices.Clone(s.Joints), func(j BodyJoint) bool { return !slices.Contains(in, j.A) })
}

// PiecesAt returns the pieces within reach of a point: those that it is in, from the
// top down, and then the others from the nearest.
func (s *Snapshot) PiecesAt(p Vec, reach float64) []*Body {
	var found []*Body
	for i := range slices.Backward(s.Bodies) {
		if b := &s.Bodies[i]; b.Placed && math.Abs(b.Pose.X-p.X) <= b.Radius+reach && b.Distance(p) <= reach {
			found = append(found, b)
		}
	}
	slices.SortStableFunc(found, func(a, b *Body) int { return cmp.Compare(max(a.Distance(p), 0), max(b.Distance(p), 0)) })
	return found
}

// JointAt returns the player's joint that is nearest to a point and within reach, or nil.
func (s *Snapshot) JointAt(p Vec, reach float64) (nearest *BodyJoint) {
	for i := range s.Joints {
		j := &s.Joints[i]
		a, b, found := s.Ends(j)
		way := b.Sub(a)
		along := min(max(p.Sub(a).Dot(way)/max(way.Dot(way), 1), 0), 1)
		if d := p.Sub(a.Add(way.Scale(along))).Len(); found && j.Placed && d <= reach {
			nearest, reach = j, d
		}
	}
	return nearest
}

// PlanPiece returns a piece at a pose, nudged out of the scenery and the blocks, and
// whether that has made room for it.
func (s *Snapshot) PlanPiece(kind Kind, at Pose) (piece Body, fits bool) {
	const tries, touching, farthest = 4, 1, 80
	level, piece := s.Room.Level(), Body{Def: kind.Def(), Hue: pieceHue(at), Pose: at, Placed: true}
	for range tries {
		out := level.Overlap(&piece, s.Blocks)
		if out.Len() < touching {
			return piece, piece.Pose.Pos().Sub(at.Pos()).Len() < farthest
		}
		piece.Pose.X, piece.Pose.Y = piece.Pose.X+out.X, piece.Pose.Y+out.Y
	}
	piece.Pose = at
	return piece, false
}

func pieceHue(at Pose) Hue { return Hue((110 + 14*int(CellAt(at.Pos()).X)) & 0xff) }

// PlanPin returns the edit that puts a hinge, a weld or a motor at a point. It joins
// the two pieces within reach, or the only one to the arena. On a wheel it goes to the hub.
func (s *Snapshot) PlanPin(kind JointKind, at Vec, reach float64) (e Edit, ok bool) {
	pieces := s.PiecesAt(at, reach)
	if len(pieces) == 0 {
		return e, false
	}
	a := pieces[0]
	if i := slices.IndexFunc(pieces, func(b *Body) bool { return b.Kind == KindWheel && (b == a || b.Distance(at) <= 0) }); i >= 0 && kind != Weld {
		a, at = pieces[i], pieces[i].Pose.Pos()
		pieces = slices.DeleteFunc(s.PiecesAt(at, a.Radius+4), func(b *Body) bool { return b.Kind == KindWheel && b.Distance(at) > 0 })
	}
	var b *Body
	if i := slices.IndexFunc(pieces, func(b *Body) bool { return b != a }); i >= 0 {
		b = pieces[i]
	}
	j := kind.Usual()
	if kind == Motor && a.Kind == KindWheel {
		j.Speed, j.Torque = 12, 50_000 // drives a car of a few pieces, and cannot tip it over
	} else if kind == Motor {
		j.Speed, j.Torque = 1.2, 3_000_000 // lifts a crate at the end of two planks
	}
	return joining(j, a, b, at, at), true
}

// PlanLink returns the edit that stretches a rope or a spring between two points. Each
// end is on the piece within reach of it, or else on the arena.
func (s *Snapshot) PlanLink(kind JointKind, from, to Vec, reach float64) (e Edit, ok bool) {
	const shortest = 16
	var a, b *Body
	if pieces := s.PiecesAt(from, reach); len(pieces) > 0 {
		a = pieces[0]
	}
	if pieces := s.PiecesAt(to, reach); len(pieces) > 0 {
		b = pieces[0]
	}
	if a == nil {
		a, b, from, to = b, a, to, from
	}
	j := kind.Usual()
	if kind == Spring {
		j.Stiffness = 1000 // holds up a crate on a plank, and throws it once pulled
	}
	if j.Length = to.Sub(from).Len(); a == b || j.Length < shortest {
		return e, false
	}
	return joining(j, a, b, from, to), true
}

func joining(j Joint, a, b *Body, onA, onB Vec) Edit {
	j.AtA, j.AtB = a.Pose.ToLocal(onA), poseOf(b).ToLocal(onB)
	j.Angle = math.Remainder(a.Pose.Angle-poseOf(b).Angle, 2*math.Pi)
	e := Edit{Action: Join, A: a.ID, Joint: j}
	if b != nil {
		e.B = b.ID
	}
	return e
}
