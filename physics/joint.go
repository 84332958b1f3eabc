package physics

import (
	"errors"
	"fmt"
	"iter"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// A JointKind says what a joint holds.
type JointKind uint8

// The kinds of joint.
const (
	Hinge  JointKind = iota // holds the anchors together, and leaves the bodies free to turn
	Weld                    // holds the anchors together, and the bodies at Angle
	Slider                  // keeps B's anchor on a line through A's, and the bodies at Angle
	Wheel                   // a Slider that leaves B free to turn
	Rope                    // keeps the anchors within Length of each other
	Spring                  // draws or presses the anchors to Length apart
	Motor                   // turns B against A, and holds nothing
)

var jointNames = [...]string{"hinge", "weld", "slider", "wheel", "rope", "spring", "motor"}

func (k JointKind) String() string {
	if k > Motor {
		return fmt.Sprintf("joint kind %d", uint8(k))
	}
	return jointNames[k]
}

// A JointDef describes a joint between two bodies, A and B. A kind ignores the
// fields that do not name it.
type JointDef struct {
	Kind JointKind
	// The anchors are relative to each body's pose, or are points of the space.
	AnchorA, AnchorB Vec
	// Axis is the direction of a Slider's or a Wheel's line, in A's frame.
	Axis Vec
	// Angle is B's angle less A's, when a Hinge, Weld or Slider is at rest.
	Angle float64
	// Length is that of a Rope when taut, or of a Spring at rest.
	Length float64

	// Limited keeps from Min to Max the turn of a Hinge from Angle, the travel of
	// a Slider or a Wheel along Axis, or the length of a Spring.
	Limited  bool
	Min, Max float64

	// Stiffness draws a Spring, Wheel or Slider to rest, with that force for each
	// pixel: a load sags by its weight over Stiffness. Damping resists its motion,
	// with that force for each pixel a second. On a Hinge they are torques, for each
	// radian. Any values are stable.
	Stiffness, Damping float64

	// Speed is the spin at which a Hinge, Wheel or Motor drives B against A, with a
	// torque of at most Strength. A Slider drives along Axis, with that force. A
	// Strength with no Speed is a brake.
	Speed, Strength float64

	// Break is the [Joint.Force] above which the joint breaks. With 0 it never does.
	Break float64
	// Collide keeps the two bodies solid to each other, as suits a Rope or a Spring.
	Collide bool
	// Tag is the caller's name for the joint.
	Tag uint64
}

// At returns the definition with both anchors at a point of the space, and at rest
// as the bodies now stand. A nil body is the space itself.
func (d JointDef) At(a, b *Body, point Vec) JointDef {
	poseA, poseB := poseOf(a), poseOf(b)
	d.AnchorA, d.AnchorB = poseA.ToLocal(point), poseB.ToLocal(point)
	d.Angle = poseB.Angle - poseA.Angle
	return d
}

func poseOf(b *Body) Pose {
	if b == nil {
		return Pose{}
	}
	return b.Pose()
}

// Check returns the error for which [Space.Join] would refuse the definition, or nil.
func (d JointDef) Check() error {
	switch {
	case d.Kind > Motor:
		return fmt.Errorf("physics: unknown %v", d.Kind)
	case !sane(d.AnchorA.X, d.AnchorA.Y, d.AnchorB.X, d.AnchorB.Y, d.Axis.X, d.Axis.Y, d.Angle, d.Length,
		d.Min, d.Max, d.Stiffness, d.Damping, d.Speed, d.Strength, d.Break):
		return errNumber
	case min(d.Length, d.Stiffness, d.Damping, d.Strength, d.Break) < 0:
		return errors.New("physics: a joint's Length, Stiffness, Damping, Strength and Break must not be negative")
	case d.Limited && d.Min > d.Max:
		return errors.New("physics: a joint's Min must not be above its Max")
	case (d.Kind == Slider || d.Kind == Wheel) && d.Axis.Len() < minSize:
		return fmt.Errorf("physics: a %v needs an Axis", d.Kind)
	}
	return nil
}

// A Joint ties two bodies together, until it breaks or it or either is removed.
type Joint struct {
	a, b *Body // nil is the space itself
	role role
	id   uint64
	link *cp.Constraint // through which the bodies sleep and wake together
	grip *Grip
	jointState
}

// A role says who made a joint.
type role uint8

const (
	joined   role = iota // by Join
	builtIn              // a body's pin or brake
	gripping             // a hinge of limited strength, whose AnchorA is the target
)

// A jointState is what changes in a joint.
type jointState struct {
	def    JointDef
	forces [slots]float64 // in the last step, from which the next one starts
	load   Vec            // their sum, on B
}

func jointOf(c *cp.Constraint) *Joint {
	j, ok := c.Class.(*constrainer)
	if !ok {
		panic(fmt.Sprintf("physics: the space has a joint of unknown type %T, whose state cannot be saved", c.Class))
	}
	return (*Joint)(j)
}

// Join ties two bodies of the space together. Either may be nil, for the space
// itself. The joint does nothing unless one of them is dynamic.
func (s *Space) Join(a, b *Body, def JointDef) (*Joint, error) {
	switch {
	case a != nil && a.Removed() || b != nil && b.Removed():
		return nil, errRemoved
	case a == b || a != nil && a.space != s || b != nil && b.space != s:
		return nil, errors.New("physics: a joint needs two different bodies of one space")
	}
	if err := def.Check(); err != nil {
		return nil, err
	}
	return s.attach(&Joint{a: a, b: b}, def), nil
}

// Hinge is short for [Space.Join] with a plain [Hinge] from other to b. One of
// the two must be dynamic.
func (b *Body) Hinge(anchor Vec, other *Body, otherAnchor Vec) error {
	if b.Removed() {
		return errRemoved
	}
	if b.def.Type != Dynamic && (other == nil || other.Removed() || other.def.Type != Dynamic) {
		return errors.New("physics: a hinge needs a dynamic body")
	}
	_, err := b.space.Join(other, b, JointDef{Kind: Hinge, AnchorA: otherAnchor, AnchorB: anchor})
	return err
}

func (s *Space) attach(j *Joint, def JointDef) *Joint {
	j.id, j.def = s.newID(), def
	s.link(j)
	s.space.AddConstraint(j.link)
	return j
}

// link gives the joint its constraint, which is not yet in the space.
func (s *Space) link(j *Joint) {
	a, b := s.space.StaticBody, s.space.StaticBody
	if j.a != nil {
		a = j.a.body
	}
	if j.b != nil {
		b = j.b.body
	}
	j.link = cp.NewConstraint((*constrainer)(j), a, b)
	chipmunk.SetCollide(j.link, j.def.Collide)
}

func (j *Joint) space() *Space {
	if j.b != nil {
		return j.b.space
	}
	return j.a.space
}

// Joints returns the joints that Join has made, as [Space.Bodies] does the bodies.
func (s *Space) Joints() iter.Seq[*Joint] {
	return func(yield func(*Joint) bool) {
		s.eachJoint(func(j *Joint) bool { return j.role != joined || yield(j) })
	}
}

func (s *Space) eachJoint(yield func(*Joint) bool) {
	id := func(c *cp.Constraint) uint64 { return jointOf(c).id }
	inOrder(s.lastID, s.space.Joints, id, func(c *cp.Constraint) bool { return yield(jointOf(c)) })
}

// Broken returns the joints that broke in the last step, which has removed them.
// The slice is the space's own, and holds until the next step or Restore.
func (s *Space) Broken() []*Joint { return s.broken }

// Tag returns the Tag of the joint's definition.
func (j *Joint) Tag() uint64 { return j.def.Tag }

// Def returns the joint's definition, as last tuned.
func (j *Joint) Def() JointDef { return j.def }

// Bodies returns the bodies as they were given to Join.
func (j *Joint) Bodies() (a, b *Body) { return j.a, j.b }

// Force returns how hard the joint pulled or pushed in the last step. Torque is
// not counted.
func (j *Joint) Force() float64 { return j.load.Len() }

// Tune changes anything in the definition but its Kind. It wakes the bodies only
// if something has changed, so it may be called on every tick.
func (j *Joint) Tune(def JointDef) error {
	switch {
	case j.Removed():
		return errRemoved
	case def == j.def:
		return nil
	case def.Kind != j.def.Kind:
		return fmt.Errorf("physics: a %v cannot become a %v", j.def.Kind, def.Kind)
	}
	if err := def.Check(); err != nil {
		return err
	}
	j.def = def
	j.link.SetCollideBodies(def.Collide) // and wakes them
	return nil
}

// Removed reports whether the joint is out of its space.
func (j *Joint) Removed() bool { return j.link == nil || !j.space().space.ContainsConstraint(j.link) }

// Remove takes the joint out of the space.
func (j *Joint) Remove() {
	if !j.Removed() {
		j.space().space.RemoveConstraint(j.link)
	}
}
