package rules

import "math"

// Overlap returns the shortest move that takes a body out of the wall, solid or
// block that it is deepest in. It is zero if the body is in none. It is plain
// geometry, for poses that are drawn and so are in no Sim.
func (l *Level) Overlap(b *Body, blocks []Block) Vec {
	var deepest Vec
	keep := func(out Vec) {
		if out.Len() > deepest.Len() {
			deepest = out
		}
	}
	across, down := b.reach(Vec{X: 1}), b.reach(Vec{Y: 1})
	keep(Vec{X: max(l.Arena.Min.X+across-b.Pose.X, 0) + min(l.Arena.Max.X-across-b.Pose.X, 0)})
	keep(Vec{Y: max(l.Arena.Min.Y+down-b.Pose.Y, 0) + min(l.Arena.Max.Y-down-b.Pose.Y, 0)})
	for _, solid := range l.Solids {
		keep(b.overlap(solid))
	}
	for _, block := range blocks {
		if r := block.Cell.Rect(); r.Grow(max(across, down)).Contains(b.Pose.Pos()) {
			keep(b.overlap([]Vec{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}))
		}
	}
	return deepest
}

// OverlapWith returns the shortest move that takes a body out of another. A
// room has only one ball, so one of the two is a rectangle.
func (b *Body) OverlapWith(other *Body) Vec {
	if other.Kind == KindBall && b.Kind != KindBall {
		return other.OverlapWith(b).Scale(-1)
	}
	x, y := other.Size.X/2, other.Size.Y/2
	at := other.Pose.ToWorld
	return b.overlap([]Vec{at(Vec{X: x, Y: y}), at(Vec{X: -x, Y: y}), at(Vec{X: -x, Y: -y}), at(Vec{X: x, Y: -y})})
}

// reach returns how far the body extends from its centre along a unit vector.
func (b *Body) reach(axis Vec) float64 {
	if b.Kind == KindBall {
		return b.Size.X / 2
	}
	local := axis.Rotate(-b.Pose.Angle)
	return (math.Abs(local.X)*b.Size.X + math.Abs(local.Y)*b.Size.Y) / 2
}

// overlap is Overlap for one convex polygon. Two convex shapes are apart if
// their shadows on some axis are, and only a few axes need trying.
func (b *Body) overlap(polygon []Vec) Vec {
	centre, least, out := b.Pose.Pos(), math.Inf(1), Vec{}
	try := func(axis Vec) {
		if axis.Len() == 0 {
			return
		}
		axis = axis.Scale(1 / axis.Len())
		low, high := math.Inf(1), math.Inf(-1)
		for _, corner := range polygon {
			shadow := (corner.X-centre.X)*axis.X + (corner.Y-centre.Y)*axis.Y
			low, high = min(low, shadow), max(high, shadow)
		}
		if high > -low {
			axis, high = axis.Scale(-1), -low
		}
		if depth := max(high+b.reach(axis), 0); depth < least {
			least, out = depth, axis.Scale(depth)
		}
	}
	try(Vec{X: 1}.Rotate(b.Pose.Angle))
	try(Vec{Y: 1}.Rotate(b.Pose.Angle))
	for i, corner := range polygon {
		edge := polygon[(i+1)%len(polygon)].Sub(corner)
		try(Vec{X: edge.Y, Y: -edge.X})
		try(corner.Sub(centre)) // for the ball
	}
	return out
}
