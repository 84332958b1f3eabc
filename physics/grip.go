package physics

import (
	"errors"
	"iter"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/rows"
)

const (
	// gripRate is how quickly a grip closes the gap to its target: by a factor
	// of e in 1/gripRate seconds.
	gripRate = 32.0
	// gripStrength is the most acceleration that a grip gives to a body and all that
	// is joined to it. It is finite so that walls win, and a held body does not crush a pile.
	gripStrength = 30000.0
	// gripBrake stops a body that is held by a corner from swinging for ever.
	gripBrake = 25.0
)

// A Grip pulls a point of a body towards a target. It works through the body's
// velocity, so the body collides on the way and flies on when it is let go.
type Grip struct{ joint Joint }

// Grip takes hold of a dynamic body by a point relative to its pose. The
// target starts where that point is.
func (b *Body) Grip(anchor Vec) (*Grip, error) {
	switch {
	case b.Removed():
		return nil, errRemoved
	case b.def.Type != Dynamic:
		return nil, errors.New("physics: only a dynamic body can be gripped")
	case !sane(anchor.X, anchor.Y):
		return nil, errNumber
	}
	g := &Grip{Joint{role: gripping, b: b}}
	g.joint.grip = g
	b.space.attach(&g.joint, JointDef{Kind: Hinge, AnchorA: b.Pose().ToWorld(anchor), AnchorB: anchor})
	return g, nil
}

// Grips returns the space's grips, as [Space.Bodies] does the bodies.
func (s *Space) Grips() iter.Seq[*Grip] {
	return func(yield func(*Grip) bool) {
		s.eachJoint(func(j *Joint) bool { return j.grip == nil || yield(j.grip) })
	}
}

// Body returns the body that the grip holds, or held.
func (g *Grip) Body() *Body { return g.joint.b }

// Anchor returns the point by which it is held, relative to its pose.
func (g *Grip) Anchor() Vec { return g.joint.def.AnchorB }

// Target returns the point of the space that the grip pulls towards.
func (g *Grip) Target() Vec { return g.joint.def.AnchorA }

// Tag returns what SetTag was last given.
func (g *Grip) Tag() uint64 { return g.joint.def.Tag }

// SetTag gives the grip a name of the caller's, which is saved and encoded with it.
func (g *Grip) SetTag(tag uint64) { g.joint.def.Tag = tag }

// Aim moves the target, to the nearest point within the space's bounds.
func (g *Grip) Aim(target Vec) error {
	switch {
	case g.joint.Removed():
		return errRemoved
	case !sane(target.X, target.Y):
		return errNumber
	}
	// A body that is held still may fall asleep like any other.
	if to := g.Body().space.config.Bounds.Clamp(target); to != g.Target() {
		g.joint.def.AnchorA = to
		g.Body().body.Activate()
	}
	return nil
}

// Release lets go. The body keeps its motion.
func (g *Grip) Release() { g.joint.Remove() }

// pull adds a grip's rows.
func (j *Joint) pull(x, y, turn freedom) {
	s := j.space()
	// The share of the gap that closes in a tick is close to 1 - exp(-gripRate*dt).
	// A coarse step asks for the same speed, so that the body lags no further.
	r := gripRate * s.dt
	share := 1 - 1/(1+r*(1+r/2*(1+r/3)))
	velocity := s.limit(Motion{Velocity: Vec{x.at, y.at}.Scale(-min(share/s.dt, 1/s.span()))}).Velocity
	mass, moment := j.b.machine()
	j.add(first, x, rows.Row{Target: velocity.X, Min: -gripStrength * mass, Max: gripStrength * mass, Role: rows.PullX})
	j.add(second, y, rows.Row{Target: velocity.Y, Min: -gripStrength * mass, Max: gripStrength * mass, Role: rows.PullY})
	j.add(driving, turn, rows.Row{Min: -gripBrake * moment, Max: gripBrake * moment})
}

// machine returns the mass of the body and all that is joined to it, and their
// moment about the body.
func (b *Body) machine() (mass, moment float64) {
	parts := b.space.solver.machine[:0]
	parts = append(parts, b)
	b.counted = true
	for i := 0; i < len(parts); i++ {
		part := parts[i]
		arm := part.Pose().Pos().Sub(b.Pose().Pos())
		mass += part.def.Mass
		moment += part.def.Mass * (part.def.moment + arm.Dot(arm))
		part.body.EachConstraint(func(c *cp.Constraint) {
			for _, other := range [...]*Body{jointOf(c).a, jointOf(c).b} {
				if other != nil && other.def.Type == Dynamic && !other.counted {
					parts, other.counted = append(parts, other), true
				}
			}
		})
	}
	for _, part := range parts {
		part.counted = false
	}
	b.space.solver.machine = parts
	return mass, moment
}
