package physics

import "math"

// A Figure is a shape at a pose, as plain geometry. It is for bodies as they are drawn,
// which are in no Space.
type Figure struct {
	// Parts are convex polygons, as from [Shape.Parts]. A circle needs none.
	Parts [][]Vec
	// Rounding is how far the figure reaches beyond them, as from [Shape.Radius].
	Rounding float64
	Pose     Pose
}

var centreOnly = [][]Vec{{{}}}

func (f Figure) parts() [][]Vec {
	if len(f.Parts) == 0 && f.Rounding > 0 {
		return centreOnly
	}
	return f.Parts
}

// Overlap returns the shortest move that takes a figure out of another, or zero. For
// concave ones it parts the two convex parts that are deepest in each other.
func (f Figure) Overlap(other Figure) Vec {
	origin, turn := f.Pose.ToLocal(other.Pose.Pos()), Vec{X: 1}.Rotate(other.Pose.Angle-f.Pose.Angle)
	var deepest Vec
	theirs := make([]Vec, 0, 8) // in f's frame
	for _, part := range other.parts() {
		theirs = theirs[:0]
		for _, c := range part {
			theirs = append(theirs, Vec{X: origin.X + c.X*turn.X - c.Y*turn.Y, Y: origin.Y + c.X*turn.Y + c.Y*turn.X})
		}
		for _, ours := range f.parts() {
			if out := separate(ours, theirs, f.Rounding+other.Rounding); out.Dot(out) > deepest.Dot(deepest) {
				deepest = out
			}
		}
	}
	if deepest == (Vec{}) {
		return deepest
	}
	return deepest.Rotate(f.Pose.Angle)
}

// separate returns the shortest move of convex polygon a that leaves it a gap
// away from b, by the separating axis theorem. Either may be a segment or a single point.
func separate(a, b []Vec, gap float64) Vec {
	least, out := math.Inf(1), Vec{}
	try := func(axis Vec) {
		if least == 0 || axis == (Vec{}) {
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
	if len(a) == 2 && len(b) == 2 {
		try(a[1].Sub(a[0])) // two segments may lie end to end
	}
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

func project(corners []Vec, axis Vec) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, c := range corners {
		d := c.Dot(axis)
		if d < low {
			low = d
		}
		if d > high {
			high = d
		}
	}
	return low, high
}
