package physics

import (
	"errors"
	"math"

	"github.com/jakecoffman/cp/v2"
)

const (
	// gripRate is how quickly a grip closes the gap to its target: by a factor
	// of e in 1/gripRate seconds.
	gripRate = 32.0
	// gripStrength is the most acceleration that a grip gives. It is finite so
	// that walls win, and a held body does not crush a pile.
	gripStrength = 30000.0
	// gripBrake stops a body that is held by a corner from swinging for ever.
	gripBrake = 25.0
)

// A Grip pulls a point of a body towards a target. It works through the body's
// velocity, so the body collides on the way and flies on when it is let go.
type Grip struct {
	body         *Body // nil once released
	pivot, brake *cp.Constraint
	joint        *cp.PivotJoint
}

// Grip takes hold of a dynamic body by a point relative to its pose. The
// target starts where that point is.
func (b *Body) Grip(anchor Vec) (*Grip, error) {
	switch {
	case b.space == nil:
		return nil, errRemoved
	case b.kind != Dynamic:
		return nil, errors.New("physics: only a dynamic body can be gripped")
	case !sane(anchor.X, anchor.Y):
		return nil, errNumber
	}
	s := b.space
	pivot := cp.NewPivotJoint2(s.space.StaticBody, b.body, b.body.LocalToWorld(cp.Vector(anchor)), cp.Vector(anchor))
	pivot.SetErrorBias(math.Exp(-gripRate))
	pivot.SetMaxBias(s.config.MaxSpeed)
	pivot.SetMaxForce(gripStrength * b.body.Mass())
	joint, _ := pivot.Class.(*cp.PivotJoint)
	b.handled = true
	return &Grip{body: b, joint: joint, pivot: s.space.AddConstraint(pivot), brake: b.addBrake(gripBrake)}, nil
}

// Aim moves the target, to the nearest point within the space's bounds.
func (g *Grip) Aim(target Vec) error {
	switch {
	case g.body == nil || g.body.space == nil:
		return errRemoved
	case !sane(target.X, target.Y):
		return errNumber
	}
	// A body that is held still may fall asleep like any other.
	if to := cp.Vector(g.body.space.config.Bounds.Clamp(target)); to != g.joint.AnchorA {
		g.joint.AnchorA = to
		g.body.body.Activate()
	}
	return nil
}

// Release lets go. The body keeps its motion.
func (g *Grip) Release() {
	if g.body != nil && g.body.space != nil {
		g.body.space.space.RemoveConstraint(g.pivot)
		g.body.space.space.RemoveConstraint(g.brake)
	}
	g.body = nil
}
