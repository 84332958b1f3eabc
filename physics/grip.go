package physics

import (
	"errors"
	"iter"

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
	pull, brake *cp.Constraint // an upright body has no brake
}

// Grip takes hold of a dynamic body by a point relative to its pose. The
// target starts where that point is.
func (b *Body) Grip(anchor Vec) (*Grip, error) {
	switch {
	case b.removed():
		return nil, errRemoved
	case b.def.Type != Dynamic:
		return nil, errors.New("physics: only a dynamic body can be gripped")
	case !sane(anchor.X, anchor.Y):
		return nil, errNumber
	}
	g := new(Grip)
	target := Vec(b.body.LocalToWorld(cp.Vector(anchor)))
	g.pull = b.space.space.AddConstraint(joint{kind: pull, b: b, anchorA: target, anchorB: anchor, grip: g}.build())
	g.brake, b.handled = b.addBrake(gripBrake), true
	return g, nil
}

// Grips returns the space's grips, oldest first. Do not make or release one, or
// remove a body, during the loop.
func (s *Space) Grips() iter.Seq[*Grip] {
	return func(yield func(*Grip) bool) {
		for _, c := range s.space.Joints() {
			if g := jointOf(c).grip; g != nil && !yield(g) {
				return
			}
		}
	}
}

// held returns the body that the grip holds, or nil if it has let go.
func (g *Grip) held() *Body {
	if g.pull == nil {
		return nil
	}
	if b := jointOf(g.pull).b; b.space.space.ContainsConstraint(g.pull) {
		return b
	}
	return nil
}

// Aim moves the target, to the nearest point within the space's bounds.
func (g *Grip) Aim(target Vec) error {
	b := g.held()
	switch {
	case b == nil:
		return errRemoved
	case !sane(target.X, target.Y):
		return errNumber
	}
	// A body that is held still may fall asleep like any other.
	pivot, _ := g.pull.Class.(*cp.PivotJoint)
	if to := cp.Vector(b.space.config.Bounds.Clamp(target)); to != pivot.AnchorA {
		pivot.AnchorA = to
		b.body.Activate()
	}
	return nil
}

// Release lets go. The body keeps its motion.
func (g *Grip) Release() {
	if b := g.held(); b != nil {
		b.space.space.RemoveConstraint(g.pull)
		if g.brake != nil {
			b.space.space.RemoveConstraint(g.brake)
		}
	}
}
