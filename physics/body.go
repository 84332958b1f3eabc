package physics

import (
	"errors"

	"github.com/jakecoffman/cp/v2"
)

// A Type says what moves a body. To change it, remove the body and add another.
type Type uint8

// The types of body.
const (
	Dynamic   Type = iota // moved by gravity, contacts and grips
	Kinematic             // keeps the motion it is given; pushes and is not pushed
	Fixed                 // part of the scenery
)

// A BodyDef describes a new body.
type BodyDef struct {
	Type   Type
	Shape  Shape
	Pose   Pose
	Motion Motion

	// The friction and bounce of a contact are the products of both bodies'.
	Friction, Bounce float64

	// Mass must be positive. It, Brake and Pinned apply to dynamic bodies only.
	Mass float64
	// Brake slows the spin, in radians a second squared. Without it a ball
	// rolls for ever.
	Brake float64
	// Pinned nails the body's position to the space, and leaves it free to turn.
	Pinned bool
}

// A Body is a rigid object in a space.
type Body struct {
	space   *Space // nil once removed
	body    *cp.Body
	shape   *cp.Shape
	kind    Type
	handled bool // has been gripped, and so may be moving very fast
}

var (
	errNumber  = errors.New("physics: a number is NaN, infinite or too large")
	errRemoved = errors.New("physics: the body or grip has been removed")
)

func (d BodyDef) check() error {
	switch {
	case d.Type > Fixed:
		return errors.New("physics: unknown body type")
	case !saneState(d.Pose, d.Motion) || !sane(d.Mass, d.Friction, d.Bounce, d.Brake):
		return errNumber
	case d.Friction < 0 || d.Bounce < 0 || d.Bounce > 1 || d.Brake < 0:
		return errors.New("physics: Friction and Brake must not be negative, and Bounce must be from 0 to 1")
	case d.Type == Dynamic && d.Mass < minSize:
		return errors.New("physics: a dynamic body needs a positive Mass")
	}
	return nil
}

func saneState(p Pose, m Motion) bool {
	return sane(p.X, p.Y, p.Angle, m.Velocity.X, m.Velocity.Y, m.Spin)
}

// Add puts a new body in the space.
func (s *Space) Add(def BodyDef) (*Body, error) {
	if err := def.check(); err != nil {
		return nil, err
	}
	creating.Lock()
	body := cp.NewBody(0, 0)
	creating.Unlock()
	shape, moment, err := def.Shape.build(body)
	if err != nil {
		return nil, err
	}
	b := &Body{space: s, body: body, shape: shape, kind: def.Type}
	shape.SetFriction(def.Friction)
	shape.SetElasticity(def.Bounce)
	shape.Filter.Categories = moving
	switch def.Type {
	case Dynamic:
		body.SetMass(def.Mass)
		body.SetMoment(def.Mass * moment)
		body.SetPositionUpdateFunc(b.advance)
	case Kinematic:
		body.SetType(cp.BODY_KINEMATIC)
	case Fixed:
		body.SetType(cp.BODY_STATIC)
		shape.Filter.Categories = fixed
		def.Motion = Motion{}
	}
	b.setPose(def.Pose)
	b.setMotion(s.limit(def.Motion))
	s.space.AddBody(body)
	s.space.AddShape(shape)

	if def.Type == Fixed {
		// Sleepers do not notice scenery that appears inside them.
		s.each(shape.BB(), moving, func(other *cp.Shape) { other.Body().Activate() })
	}
	if def.Type == Dynamic && def.Pinned {
		s.space.AddConstraint(cp.NewPivotJoint(s.space.StaticBody, body, body.Position()))
	}
	if def.Type == Dynamic && def.Brake > 0 {
		b.addBrake(def.Brake)
	}
	return b, nil
}

// addBrake adds friction to the spin: a motor of limited strength that wants
// the body to stand still.
func (b *Body) addBrake(deceleration float64) *cp.Constraint {
	motor := cp.NewSimpleMotor(b.space.space.StaticBody, b.body, 0)
	motor.SetMaxForce(deceleration * b.body.Moment())
	return b.space.space.AddConstraint(motor)
}

// Remove takes the body and its grips out of the space.
func (b *Body) Remove() {
	if b.space == nil {
		return
	}
	// The order matters: Chipmunk leaves behind whatever is still attached.
	space := b.space.space
	b.body.EachConstraint(space.RemoveConstraint)
	space.RemoveShape(b.shape)
	space.RemoveBody(b.body)
	b.space = nil
}

// Pose returns where the body is. The angle counts whole turns too.
func (b *Body) Pose() Pose {
	p := b.body.Position()
	return Pose{p.X, p.Y, b.body.Angle()}
}

// Motion returns the motion that the next step will apply.
func (b *Body) Motion() Motion {
	return Motion{Vec(b.body.Velocity()), b.body.AngularVelocity()}
}

// Asleep reports whether the body has come to rest and is no longer simulated.
func (b *Body) Asleep() bool { return b.body.IsSleeping() }

// Place puts the body somewhere at once, and wakes it. A fixed body cannot be
// placed, and a pinned one is drawn back to its pin.
func (b *Body) Place(p Pose, m Motion) error {
	switch {
	case b.space == nil:
		return errRemoved
	case b.kind == Fixed:
		return errors.New("physics: a fixed body cannot be moved")
	case !saneState(p, m):
		return errNumber
	}
	b.setPose(p)
	b.setMotion(b.space.limit(m))
	b.space.space.ReindexShape(b.shape) // or queries would find it in the old place
	return nil
}

func (b *Body) setPose(p Pose) {
	b.body.SetAngle(p.Angle)
	b.body.SetPosition(cp.Vector(p.Pos()))
}

func (b *Body) setMotion(m Motion) {
	b.body.SetVelocityVector(cp.Vector(m.Velocity))
	b.body.SetAngularVelocity(m.Spin)
}

// advance moves a dynamic body through one step. Every setter wakes a body, so
// each is called only when there is something to correct.
func (b *Body) advance(body *cp.Body, dt float64) {
	if m := b.Motion(); b.space.limit(m) != m {
		b.setMotion(b.space.limit(m))
	}
	cp.BodyUpdatePosition(body, dt)
	if b.handled {
		b.leaveScenery()
	}
	if at, bounds := Vec(body.Position()), b.space.config.Bounds; !bounds.Contains(at) {
		body.SetPosition(cp.Vector(bounds.Clamp(at)))
	}
}

// maxSink is how deep a handled body may end a step inside a fixed one.
const maxSink = 1.0

// leaveScenery lifts the body out of anything fixed. Chipmunk finds a contact
// only after the step that makes it, and then eases the overlap away over many
// more: a box slammed into a wall would be seen halfway through it. The little
// overlap that is left here lets the solver stop or bounce the body as usual.
func (b *Body) leaveScenery() {
	b.space.each(b.shape.CacheBB(), fixed, func(other *cp.Shape) {
		contact := cp.ShapesCollide(b.shape, other)
		depth := 0.0
		for _, point := range contact.Points[:contact.Count] {
			depth = max(depth, point.PointA.Sub(point.PointB).Dot(contact.Normal))
		}
		if depth > maxSink {
			b.body.SetPosition(b.body.Position().Sub(contact.Normal.Mult(depth - maxSink)))
			b.shape.CacheBB()
		}
	})
}
