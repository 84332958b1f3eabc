package chipmunk

import (
	"math"

	"github.com/jakecoffman/cp/v2"
)

// Step finds the contacts and readies them for Solve. It gives cp a time step of 1, because cp
// raises numbers to the power of the step, and math.Pow rounds differently from one
// machine to another for any other. So the bodies must move and accelerate
// themselves, a body's bias is a distance, and its idle time is a count of steps.
//
// The solver leaves that share of each overlap for later steps.
func (s *Space) Step(share float64) {
	*spaceDT.of(s.Space), *spaceBias.of(s.Space) = 1, share
	s.Space.Step(1)
}

// ScaleImpulses multiplies the impulses of the contacts that are awake. cp would do
// so for a change of time step, but only to what it applies, and not to its record.
func (s *Space) ScaleImpulses(by float64) {
	for _, arb := range *spaceArbiters.of(s.Space) {
		points := *arbiterPoints.of(arb)
		for i := range points {
			*pointNormal.of(&points[i]) *= by
			*pointTangent.of(&points[i]) *= by
		}
	}
}

// StartMove returns the bodies that a step moves, in a slice of the space's own.
// Until Step, queries find their shapes where they are now.
func (s *Space) StartMove() []*cp.Body {
	s.moving.fresh()
	return *spaceAwake.of(s.Space)
}

// HasSleepers reports whether any body is asleep.
func (s *Space) HasSleepers() bool { return len(*spaceIslands.of(s.Space)) > 0 }

// Position is b.Position for a body that turns about its origin, and is quicker.
func Position(b *cp.Body) cp.Vector { return *bodyPos.of(b) }

// SetPose moves a body. Unlike cp's setters, it and those below wake nothing.
func SetPose(b *cp.Body, at cp.Vector, angle float64) {
	*bodyPos.of(b), *bodyAngle.of(b) = at, angle
	sin, cos := math.Sincos(angle)
	*bodyTransform.of(b) = cp.NewTransformTranspose(cos, -sin, at.X, sin, cos, at.Y)
}

// SetMotion sets a body's velocity and spin.
func SetMotion(b *cp.Body, velocity cp.Vector, spin float64) {
	*bodyVelocity.of(b), *bodySpin.of(b) = velocity, spin
}

// Bias returns the move by which the solver would ease a body's overlaps.
func Bias(b *cp.Body) (shift cp.Vector, turn float64) { return *bodyBias.of(b), *bodySpinBias.of(b) }

// TakeBias returns it, and clears it.
func TakeBias(b *cp.Body) (cp.Vector, float64) {
	shift, turn := Bias(b)
	*bodyBias.of(b), *bodySpinBias.of(b) = cp.Vector{}, 0
	return shift, turn
}

// Idle points to the number of steps for which a body has hardly moved.
func Idle(b *cp.Body) *float64 { return bodyIdle.of(b) }

// InverseMoment points to how easily the solver turns a body.
func InverseMoment(b *cp.Body) *float64 { return bodyInverseMoment.of(b) }

// HasContacts reports whether the last step solved a contact of the body.
func HasContacts(b *cp.Body) bool { return *bodyArbiters.of(b) != nil }

// SetCollide says whether the bodies of a joint collide.
func SetCollide(c *cp.Constraint, collide bool) { *jointCollide.of(c) = collide }

// SetNormal turns a contact, and leaves its points where they are.
func SetNormal(arb *cp.Arbiter, normal cp.Vector) { *arbiterNormal.of(arb) = normal }
