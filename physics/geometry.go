package physics

import "math"

// A Vec is a point or a displacement. Its methods give the same bits in every build.
type Vec struct{ X, Y float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{float64(v.X * k), float64(v.Y * k)} }

// Dot returns the dot product of v and w.
func (v Vec) Dot(w Vec) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Cross returns the cross product of v and w: the torque of a force w on an arm v.
func (v Vec) Cross(w Vec) float64 { return float64(v.X*w.Y) - float64(v.Y*w.X) }

// perp returns v after a quarter turn.
func (v Vec) perp() Vec { return Vec{-v.Y, v.X} }

// unit returns the direction of v, or the x axis if it has none.
func (v Vec) unit() Vec {
	if length := v.Len(); length > 1e-100 {
		return v.Scale(1 / length)
	}
	return Vec{X: 1}
}

// Len returns the length of v.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Rotate returns v turned about the origin, from the x axis towards the y axis.
func (v Vec) Rotate(radians float64) Vec {
	sin, cos := sincos(radians)
	return v.Scale(cos).Add(v.perp().Scale(sin))
}

// A Rect is an upright rectangle, edges included.
type Rect struct{ Min, Max Vec }

// Contains reports whether p is in r.
func (r Rect) Contains(p Vec) bool {
	return r.Min.X <= p.X && p.X <= r.Max.X && r.Min.Y <= p.Y && p.Y <= r.Max.Y
}

// Clamp returns the point of r that is nearest to p.
func (r Rect) Clamp(p Vec) Vec {
	return Vec{min(max(p.X, r.Min.X), r.Max.X), min(max(p.Y, r.Min.Y), r.Max.Y)}
}

// Grow returns r with a margin on every side. A negative margin shrinks it.
func (r Rect) Grow(margin float64) Rect {
	by := Vec{margin, margin}
	return Rect{r.Min.Sub(by), r.Max.Add(by)}
}

// A Pose is where a body is, and its angle in radians.
type Pose struct{ X, Y, Angle float64 }

// Pos returns the position.
func (p Pose) Pos() Vec { return Vec{p.X, p.Y} }

// ToWorld returns where a point that is fixed to the body lies in the space.
func (p Pose) ToWorld(local Vec) Vec { return local.Rotate(p.Angle).Add(p.Pos()) }

// ToLocal is the inverse of ToWorld.
func (p Pose) ToLocal(world Vec) Vec { return world.Sub(p.Pos()).Rotate(-p.Angle) }

// plus returns the pose after that share of a change.
func (p Pose) plus(change Pose, share float64) Pose {
	return Pose{p.X + change.X*share, p.Y + change.Y*share, p.Angle + change.Angle*share}
}

// A Motion is how fast a pose changes, per second.
type Motion struct {
	Velocity Vec
	Spin     float64
}

// plus returns the motion after that share of a change.
func (m Motion) plus(change Motion, share float64) Motion {
	return Motion{m.Velocity.Add(change.Velocity.Scale(share)), m.Spin + change.Spin*share}
}

// over returns the change of pose in that many seconds.
func (m Motion) over(seconds float64) Pose {
	return Pose{m.Velocity.X * seconds, m.Velocity.Y * seconds, m.Spin * seconds}
}

// maxMagnitude bounds every number that enters a space, so that no product of
// a few of them overflows.
const maxMagnitude = 1e12

// sane reports whether none of the numbers is NaN or absurdly large. Chipmunk
// checks nothing, and one NaN spreads to every body, silently.
func sane(numbers ...float64) bool {
	for _, n := range numbers {
		if !(math.Abs(n) <= maxMagnitude) {
			return false
		}
	}
	return true
}
