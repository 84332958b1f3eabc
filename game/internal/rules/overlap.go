package rules

import "github.com/boxfall/boxfall/physics"

// Overlap returns the shortest move that takes a body out of the wall, solid or
// block that it is deepest in. It is zero if the body is in none. It is plain
// geometry, for poses that are drawn and so are in no World.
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
	if b.Dot(b) > a.Dot(a) {
		return b
	}
	return a
}

// OverlapWith returns the shortest move that takes a body out of another.
func (b *Body) OverlapWith(other *Body) Vec {
	if b.Pose.Pos().Sub(other.Pose.Pos()).Len() > b.Radius+other.Radius {
		return Vec{}
	}
	return b.figure().Overlap(other.figure())
}

func (b *Body) figure() physics.Figure {
	return physics.Figure{Parts: b.Parts, Rounding: b.rounding, Pose: b.Pose}
}
