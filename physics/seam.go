package physics

import (
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A body that slides over a floor of tiles is sunk a little into it, and so runs
// into the side of the next tile. That side is not part of the floor's surface.
// A contact at a corner of the scenery is therefore checked against the pieces
// that meet there, and turned to face as the surface does.

const (
	cornerReach = 2.5   // a contact this near a corner is on it
	seamWidth   = 0.25  // pieces this far apart still meet
	hair        = 0.001 // is more than any error of rounding
)

// A piece is the outline of a fixed shape in the space, and is its UserData.
type piece struct {
	corners []Vec // a circle has one
	radius  float64
}

func (b *Body) outlinePieces(at Pose) {
	parts := b.def.Shape.Parts()
	if len(parts) == 0 {
		parts = [][]Vec{{{}}}
	}
	for i, corners := range parts {
		for j := range corners {
			corners[j] = at.ToWorld(corners[j])
		}
		b.def.shapes[i].UserData = &piece{corners, b.def.Shape.radius}
	}
}

// extent returns how far the piece reaches in a direction.
func (p *piece) extent(direction Vec) float64 {
	far := math.Inf(-1)
	for _, corner := range p.corners {
		far = max(far, corner.Dot(direction))
	}
	return far + p.radius
}

// cornerAt returns the index of the corner that both points are on, or -1.
func (p *piece) cornerAt(first, last Vec) int {
	found, nearest := -1, p.radius+cornerReach
	for i, corner := range p.corners {
		if distance := max(corner.Sub(first).Len(), corner.Sub(last).Len()); distance < nearest {
			found, nearest = i, distance
		}
	}
	return found
}

// smooth turns the normal of a contact that is at a seam. It reports false if the
// contact is altogether inside the scenery.
func (s *Space) smooth(a, b *cp.Shape, set *cp.ContactPointSet) bool {
	first, last := set.Points[0], set.Points[set.Count-1]
	switch {
	case a.Sensor() || b.Sensor():
	case depthOf(set) > cornerReach: // it was put inside, and any way out will do
	case a.UserData != nil && b.UserData == nil:
		out, ok := s.surface(a, b, Vec(first.PointA), Vec(last.PointA), Vec(set.Normal))
		set.Normal = cp.Vector(out)
		return ok
	case b.UserData != nil && a.UserData == nil:
		out, ok := s.surface(b, a, Vec(first.PointB), Vec(last.PointB), Vec(set.Normal.Neg()))
		set.Normal = cp.Vector(out).Neg()
		return ok
	}
	return true
}

// surface returns the way out of the scenery, given the way out of one fixed shape
// and the ends of the contact on it.
func (s *Space) surface(fixed, mover *cp.Shape, first, last, out Vec) (Vec, bool) {
	p, _ := fixed.UserData.(*piece)
	i := p.cornerAt(first, last)
	if i < 0 || len(p.corners) == 1 {
		s.findPieces(fixed, mover, out, first.Add(out.Scale(hair)), 0)
		return out, !s.covered(last.Add(out.Scale(hair)))
	}
	corner := p.corners[i]
	s.findPieces(fixed, mover, out, corner, p.radius+2*seamWidth)
	// The normal is true if no neighbour reaches further that way than the corner does.
	reach := corner.Dot(out) + p.radius + hair
	if !slices.ContainsFunc(s.pieces, func(other *cp.Shape) bool {
		neighbour, _ := other.UserData.(*piece)
		return neighbour.extent(out) > reach
	}) {
		return out, true
	}
	// Otherwise it is that of the nearer of the corner's faces that no neighbour covers.
	var best Vec
	for _, side := range [...]int{-1, 1} {
		along := at(p.corners, i+side).Sub(corner).unit()
		face := along.perp().Scale(float64(-side))
		onFace := corner.Add(along.Scale(cornerReach / 2)).Add(face.Scale(p.radius))
		exposed := !s.covered(onFace.Add(face.Scale(hair))) && !s.covered(onFace.Add(face.Scale(seamWidth)))
		if exposed && face.Dot(out) > best.Dot(out) {
			best = face
		}
	}
	return best, best != Vec{}
}

// findPieces lists the other fixed shapes near a point that can bear the mover in
// place of this one. The far side of a wedge or an inside corner cannot.
func (s *Space) findPieces(fixed, mover *cp.Shape, out, near Vec, distance float64) {
	b := bodyOf(mover.Body())
	s.pieces = s.space.AppendFixed(s.pieces[:0], cp.NewBBForCircle(cp.Vector(near), distance))
	s.pieces = slices.DeleteFunc(s.pieces, func(other *cp.Shape) bool {
		if other == fixed || !b.blocks(mover, other) || !s.within(other, near, distance) {
			return true
		}
		_, normal, nearest := s.space.Gap(other, mover)
		return Vec(normal).Dot(out) < -0.1 || s.within(fixed, Vec(nearest), -b.sink()/10)
	})
}

// covered reports whether a point is in one of the listed pieces.
func (s *Space) covered(point Vec) bool {
	return slices.ContainsFunc(s.pieces, func(piece *cp.Shape) bool { return s.within(piece, point, 0) })
}

func (s *Space) within(shape *cp.Shape, point Vec, distance float64) bool {
	d, _ := s.space.Distance(shape, cp.Vector(point))
	return d <= distance
}
