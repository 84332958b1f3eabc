package physics

import "math"

// A Vec is a point or a displacement.
type Vec struct{ X, Y float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{v.X * k, v.Y * k} }

// Len returns the length of v.
func (v Vec) Len() float64 { return math.Sqrt(v.X*v.X + v.Y*v.Y) }

// Rotate returns v turned about the origin, from the x axis towards the y axis.
func (v Vec) Rotate(radians float64) Vec {
	sin, cos := math.Sincos(radians)
	return Vec{v.X*cos - v.Y*sin, v.X*sin + v.Y*cos}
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

// A Motion is how fast a pose changes, per second.
type Motion struct {
	Velocity Vec
	Spin     float64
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
