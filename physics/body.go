package physics

import (
	"cmp"
	"errors"
	"math"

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

	// Mass must be positive. It, Brake, Pinned, Density, Drag and Upright apply
	// to dynamic bodies only.
	Mass float64
	// Brake slows the spin, in radians a second squared. Without it a ball
	// rolls for ever.
	Brake float64
	// Pinned nails the body's position to the space, and leaves it free to turn.
	Pinned bool
	// Density is the mass of a square pixel. It is used if Mass is 0.
	Density float64
	// Drag slows all motion as air does, by a factor of about e in 1/Drag seconds.
	Drag float64
	// Upright keeps the body at its angle, whatever hits it.
	Upright bool

	// Sensor lets other bodies pass through. They are still among its Contacts.
	Sensor bool
	// Layer has the layers that the body is in; 0 means layer 1. Two bodies pass
	// through each other unnoticed if either Ignores all of the other's layers.
	Layer, Ignores Layers
	// Tag is the caller's name for the body, such as its ID on the network.
	Tag uint64
}

// A Body is a rigid object in a space.
type Body struct {
	space   *Space
	body    *cp.Body
	def     *blueprint
	handled bool // has been gripped, and so may be moving very fast
}

// A blueprint is what never changes in a body.
type blueprint struct {
	BodyDef // with Mass worked out
	shapes  []*cp.Shape
}

func bodyOf(body *cp.Body) *Body {
	b, _ := body.UserData.(*Body)
	return b
}

func (b *Body) removed() bool { return b.space == nil || !b.space.space.ContainsBody(b.body) }

var (
	errNumber  = errors.New("physics: a number is NaN, infinite or too large")
	errRemoved = errors.New("physics: the body or grip has been removed")
)

func (d BodyDef) check() error {
	switch {
	case d.Type > Fixed:
		return errors.New("physics: unknown body type")
	case !saneState(d.Pose, d.Motion) || !sane(d.Mass, d.Friction, d.Bounce, d.Brake, d.Density, d.Drag):
		return errNumber
	case d.Friction < 0 || d.Bounce < 0 || d.Bounce > 1 || d.Brake < 0 || d.Drag < 0:
		return errors.New("physics: Friction, Brake and Drag must not be negative, and Bounce must be from 0 to 1")
	case d.Type == Dynamic && d.Mass < minSize:
		return errors.New("physics: a dynamic body needs a positive Mass or Density")
	}
	return nil
}

func saneState(p Pose, m Motion) bool {
	return sane(p.X, p.Y, p.Angle, m.Velocity.X, m.Velocity.Y, m.Spin)
}

// Add puts a new body in the space.
func (s *Space) Add(def BodyDef) (*Body, error) {
	b, err := s.newBody(def)
	if err != nil {
		return nil, err
	}
	s.space.AddBody(b.body)
	for _, shape := range b.def.shapes {
		s.space.AddShape(shape)
		if def.Type == Fixed && !def.Sensor {
			// Sleepers do not notice scenery that appears inside them.
			s.near(shape.BB(), ^def.Ignores, func(other *Body, _ *cp.Shape) { other.body.Activate() })
		}
	}
	if def.Type == Dynamic && def.Pinned {
		s.space.AddConstraint(joint{kind: hinge, b: b, anchorA: b.Pose().Pos(), anchorB: Vec(b.body.WorldToLocal(b.body.Position()))}.build())
	}
	if def.Type == Dynamic && def.Brake > 0 {
		b.addBrake(def.Brake)
	}
	return b, nil
}

// newBody returns a body that is not yet in the space.
func (s *Space) newBody(def BodyDef) (*Body, error) {
	measures := def.Shape.measure()
	def.Mass = cmp.Or(def.Mass, def.Density*measures.area)
	if err := cmp.Or(def.Shape.Check(), def.check()); err != nil {
		return nil, err
	}
	def.Upright = def.Upright && def.Type == Dynamic
	creating.Lock()
	body := cp.NewBody(0, 0)
	creating.Unlock()
	shapes, _ := def.Shape.build(body) // it has passed Check
	b := &Body{space: s, body: body, def: &blueprint{def, shapes}}
	body.UserData = b
	for _, shape := range shapes {
		shape.SetFriction(def.Friction)
		shape.SetElasticity(def.Bounce)
		shape.SetSensor(def.Sensor)
		shape.Filter.Categories, shape.Filter.Mask = uint(max(def.Layer, 1)), ^uint(def.Ignores)
	}
	switch def.Type {
	case Dynamic:
		body.SetMass(def.Mass)
		body.SetMoment(def.Mass * measures.moment)
		body.SetPositionUpdateFunc(b.advance)
		if def.Upright {
			body.SetMoment(math.Inf(1))
		}
		if def.Drag > 0 {
			body.SetVelocityUpdateFunc(func(body *cp.Body, gravity cp.Vector, _, dt float64) {
				cp.BodyUpdateVelocity(body, gravity, 1/(1+def.Drag*dt), dt)
			})
		}
	case Kinematic:
		body.SetType(cp.BODY_KINEMATIC)
	case Fixed:
		body.SetType(cp.BODY_STATIC)
		def.Motion = Motion{}
	}
	b.setPose(def.Pose)
	b.setMotion(s.limit(def.Motion))
	return b, nil
}

// Remove takes the body, its grips and its hinges out of the space.
func (b *Body) Remove() {
	if b.removed() {
		return
	}
	// The order matters: Chipmunk leaves behind whatever is still attached.
	space := b.space.space
	b.body.EachConstraint(space.RemoveConstraint)
	for _, shape := range b.def.shapes {
		space.RemoveShape(shape)
	}
	space.RemoveBody(b.body)
}

// Tag returns the Tag of the body's definition.
func (b *Body) Tag() uint64 { return b.def.Tag }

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
	case b.removed():
		return errRemoved
	case b.def.Type == Fixed:
		return errors.New("physics: a fixed body cannot be moved")
	case !saneState(p, m):
		return errNumber
	}
	b.setPose(p)
	b.setMotion(b.space.limit(m))
	for _, shape := range b.def.shapes {
		b.space.space.ReindexShape(shape) // or queries would find it in the old place
	}
	return nil
}

// Push gives a dynamic body an impulse at a point of the space, and wakes it. Its
// velocity changes by the impulse over its mass, up to the space's top speed.
func (b *Body) Push(impulse, at Vec) error {
	switch {
	case b.removed():
		return errRemoved
	case b.def.Type != Dynamic:
		return errors.New("physics: only a dynamic body can be pushed")
	case !sane(impulse.X, impulse.Y, at.X, at.Y):
		return errNumber
	}
	b.body.ApplyImpulseAtWorldPoint(cp.Vector(impulse), cp.Vector(at))
	b.setMotion(b.space.limit(b.Motion()))
	return nil
}

func (b *Body) setPose(p Pose) {
	b.body.SetAngle(p.Angle)
	b.body.SetPosition(cp.Vector(p.Pos()))
}

func (b *Body) setMotion(m Motion) {
	if b.def.Upright {
		m.Spin = 0
	}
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
	if b.handled && !b.def.Sensor {
		for _, shape := range b.def.shapes {
			b.leaveScenery(shape)
		}
	}
	if at, bounds := Vec(body.Position()), b.space.config.Bounds; !bounds.Contains(at) {
		body.SetPosition(cp.Vector(bounds.Clamp(at)))
	}
}

// maxSink is how deep a handled body may end a step inside a fixed one.
const maxSink = 1.0

// leaveScenery lifts a shape of the body out of anything fixed. Chipmunk finds a contact
// only after the step that makes it, and then eases the overlap away over many
// more: a box slammed into a wall would be seen halfway through it. The little
// overlap that is left here lets the solver stop or bounce the body as usual.
func (b *Body) leaveScenery(shape *cp.Shape) {
	b.space.near(shape.CacheBB(), AllLayers, func(other *Body, theirs *cp.Shape) {
		if other.def.Type != Fixed || other.def.Sensor || cp.QueryReject(shape, theirs) {
			return
		}
		contact := cp.ShapesCollide(shape, theirs)
		depth := 0.0
		for _, point := range contact.Points[:contact.Count] {
			depth = max(depth, point.PointA.Sub(point.PointB).Dot(contact.Normal))
		}
		if depth > maxSink {
			b.body.SetPosition(b.body.Position().Sub(contact.Normal.Mult(depth - maxSink)))
			shape.CacheBB()
		}
	})
}
