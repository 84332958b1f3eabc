package rules

import "math"

// Overlap returns the shortest move that takes a body out of the wall, solid or
// block that it is deepest in. It is zero if the body is in none. It is plain
// geometry, for poses that are drawn and so are in no Sim.
func (l *Level) Overlap(b *Body, blocks []Block) Vec {
	bounds := b.Bounds()
	low, high := l.Arena.Min.Sub(bounds.Min), l.Arena.Max.Sub(bounds.Max)
	deepest := longer(Vec{X: max(low.X, 0) + min(high.X, 0)}, Vec{Y: max(low.Y, 0) + min(high.Y, 0)})
	for i := range l.Solids {
		deepest = longer(deepest, b.OverlapWith(&l.Solids[i]))
	}
	for _, block := range blocks {
		if bounds.Grow(BlockSize / 2).Contains(block.Cell.Centre()) {
			square := block.Cell.Solid()
			deepest = longer(deepest, b.OverlapWith(&square))
		}
	}
	return deepest
}

func longer(a, b Vec) Vec {
	if dot(b, b) > dot(a, a) {
		return b
	}
	return a
}

// OverlapWith returns the shortest move that takes a body out of another. For
// concave shapes it parts the two convex parts that are deepest in each other.
func (b *Body) OverlapWith(other *Body) Vec {
	if b.Pose.Pos().Sub(other.Pose.Pos()).Len() > b.Radius+other.Radius {
		return Vec{}
	}
	var deepest Vec
	theirs := make([]Vec, 0, 8) // in b's frame
	for _, part := range other.Parts {
		theirs = theirs[:0]
		for _, c := range part {
			theirs = append(theirs, b.Pose.ToLocal(other.Pose.ToWorld(c)))
		}
		for _, ours := range b.Parts {
			deepest = longer(deepest, separate(ours, theirs, b.rounding+other.rounding))
		}
	}
	return deepest.Rotate(b.Pose.Angle)
}

// separate returns the shortest move of convex polygon a that leaves it a gap
// away from b, by the separating axis theorem. Either may be a single point.
func separate(a, b []Vec, gap float64) Vec {
	least, out := math.Inf(1), Vec{}
	try := func(axis Vec) {
		if least == 0 || axis.Len() == 0 {
			return
		}
		axis = axis.Scale(1 / axis.Len())
		lowA, highA := project(a, axis)
		lowB, highB := project(b, axis)
		depth := highB - lowA
		if highA-lowB < depth {
			axis, depth = axis.Scale(-1), highA-lowB
		}
		if depth = max(depth+gap, 0); depth < least {
			least, out = depth, axis.Scale(depth)
		}
	}
	try(Vec{X: 1}) // two points that coincide give no other axis
	for _, pair := range [...][2][]Vec{{a, b}, {b, a}} {
		for i, corner := range pair[0] {
			edge := pair[0][(i+1)%len(pair[0])].Sub(corner)
			try(Vec{X: edge.Y, Y: -edge.X})
			if len(pair[1]) == 1 {
				try(corner.Sub(pair[1][0]))
			}
		}
	}
	return out
}
