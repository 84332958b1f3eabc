package physics

import (
	"errors"
	"math"

	"github.com/jakecoffman/cp/v2"
)

type jointKind uint8

const (
	hinge jointKind = iota // holds two points together
	brake                  // resists the spin
	pull                   // draws a point towards a grip's target
)

// A joint describes one of Chipmunk's constraints, and is its UserData.
type joint struct {
	kind             jointKind
	a, b             *Body // a nil a is the space itself
	anchorA, anchorB Vec
	deceleration     float64 // of a brake

	grip *Grip // of a pull
}

func jointOf(c *cp.Constraint) *joint {
	j, _ := c.UserData.(*joint)
	return j
}

// build returns the constraint, which is not yet in the space.
func (j joint) build() *cp.Constraint {
	s, b := j.b.space, j.b.body
	a := s.space.StaticBody
	if j.a != nil {
		a = j.a.body
	}
	var c *cp.Constraint
	if j.kind == brake {
		// A motor of limited strength that wants the body to stand still.
		c = cp.NewSimpleMotor(a, b, 0)
		c.SetMaxForce(j.deceleration * b.Moment())
	} else {
		c = cp.NewPivotJoint2(a, b, cp.Vector(j.anchorA), cp.Vector(j.anchorB))
		c.SetCollideBodies(false)
		c.SetMaxForce(maxMagnitude) // an impossible hinge must not wind its impulse up to infinity
	}
	if j.kind == pull {
		c.SetErrorBias(math.Exp(-gripRate))
		c.SetMaxBias(s.config.MaxSpeed)
		c.SetMaxForce(gripStrength * b.Mass())
	}
	c.UserData = &j
	return c
}

// Hinge ties a point of the body to a point of another, each relative to its
// body's pose, and leaves both free to turn. The two no longer collide. If other
// is nil, otherAnchor is a point of the space. At least one body must be dynamic,
// and the hinge lasts until either is removed.
func (b *Body) Hinge(anchor Vec, other *Body, otherAnchor Vec) error {
	switch {
	case b.removed() || other != nil && other.removed():
		return errRemoved
	case other == b || other != nil && other.space != b.space:
		return errors.New("physics: a hinge needs two different bodies of one space")
	case b.def.Type != Dynamic && (other == nil || other.def.Type != Dynamic):
		return errors.New("physics: a hinge needs a dynamic body")
	case !sane(anchor.X, anchor.Y, otherAnchor.X, otherAnchor.Y):
		return errNumber
	}
	b.space.space.AddConstraint(joint{kind: hinge, a: other, b: b, anchorA: otherAnchor, anchorB: anchor}.build())
	return nil
}

// addBrake adds friction to the spin. It returns nil for a body that cannot spin.
func (b *Body) addBrake(deceleration float64) *cp.Constraint {
	if b.def.Upright {
		return nil
	}
	return b.space.space.AddConstraint(joint{kind: brake, b: b, deceleration: deceleration}.build())
}
