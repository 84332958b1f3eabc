package physics

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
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
	// OneWay makes the body solid from one side only, given in its own frame. With
	// gravity along Y, {Y: -1} is a platform to jump up through and stand on.
	OneWay Vec
	// Bullet keeps a fast dynamic body from passing through others that move. No
	// body needs it to be stopped by fixed ones.
	Bullet bool
	// Layer has the layers that the body is in; 0 means layer 1. Two bodies pass
	// through each other unnoticed if either Ignores all of the other's layers.
	Layer, Ignores Layers
	// Group, unless it is 0, makes all bodies that share it pass through each other
	// unnoticed, as the parts of one machine may need to.
	Group uint64
	// Tag is the caller's name for the body, such as its ID on the network.
	Tag uint64
}

// A Body is a rigid object in a space.
type Body struct {
	space   *Space
	body    *cp.Body
	id      uint64 // rises with each body and joint that the space gains
	present bool
	bodyState

	// These hold nothing from one step to the next.
	movedIn   uint64  // the last step that moved it
	moved     Vec     // how far
	firstPair int     // a hint for touching.find
	counted   bool    // by machine
	node      int     // its index in the joint solver, or 0
	strain    float64 // the torque with which its joints resist a turn of one radian

	def blueprint
}

// A bodyState is what changes in a body, other than what Chipmunk holds.
type bodyState struct {
	force  Vec
	torque float64
	kick   Motion  // the part of its motion that came from Push since the last step
	sunk   float64 // how deep it may be in scenery
}

// A blueprint is what never changes in a body.
type blueprint struct {
	BodyDef // with Mass worked out
	measures
	shapes   []*cp.Shape
	numbered []chipmunk.Shape // the shapes, with the IDs that they were added under
	hash     uint64
}

func byAge(a, b *Body) int { return cmp.Compare(a.id, b.id) }

func bodyOf(body *cp.Body) *Body {
	b, _ := body.UserData.(*Body)
	return b
}

// Removed reports whether the body is out of its space.
func (b *Body) Removed() bool { return !b.present }

var (
	errNumber  = errors.New("physics: a number is NaN, infinite or too large")
	errRemoved = errors.New("physics: the body, joint or grip has been removed")
)

// Check returns the error for which [Space.Add] would refuse the definition, or nil.
func (d BodyDef) Check() error {
	if err := d.Shape.Check(); err != nil {
		return err
	}
	if d.Mass == 0 {
		d.Mass = d.Density * d.Shape.Area()
	}
	switch {
	case d.Type > Fixed:
		return errors.New("physics: unknown body type")
	case !saneState(d.Pose, d.Motion) || !sane(d.Mass, d.Friction, d.Bounce, d.Brake, d.Density, d.Drag, d.OneWay.X, d.OneWay.Y):
		return errNumber
	case d.Friction < 0 || d.Bounce < 0 || d.Bounce > 1 || d.Brake < 0 || d.Drag < 0:
		return errors.New("physics: Friction, Brake and Drag must not be negative, and Bounce must be from 0 to 1")
	case d.Type == Dynamic && d.Shape.hasLine():
		return errors.New("physics: a polyline cannot be dynamic")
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
	b.id, b.present = s.newID(), true
	s.bodies = append(s.bodies, b)
	s.space.AddBody(b.body)
	for _, shape := range b.def.shapes {
		s.space.AddShape(shape)
		b.def.numbered = append(b.def.numbered, chipmunk.Shape{Shape: shape, ID: shape.HashId()})
		if def.Type == Fixed && s.space.HasSleepers() {
			// Sleepers do not notice scenery that appears inside them.
			s.near(shape.BB(), ^def.Ignores, func(other *Body, _ *cp.Shape) { other.body.Activate() })
		}
	}
	s.scenery += b.signature()
	if def.Type == Dynamic && def.Pinned {
		s.attach(&Joint{role: builtIn, b: b}, JointDef{Kind: Hinge, AnchorA: def.Pose.Pos()})
	}
	if def.Type == Dynamic && def.Brake > 0 && !def.Upright {
		s.attach(&Joint{role: builtIn, b: b}, JointDef{Kind: Motor, Strength: min(def.Brake*b.body.Moment(), maxMagnitude)})
	}
	return b, nil
}

// newBody returns a body that is not yet in the space.
func (s *Space) newBody(def BodyDef) (*Body, error) {
	if err := def.Check(); err != nil {
		return nil, err
	}
	measures := def.Shape.measure()
	def.Mass = cmp.Or(def.Mass, def.Density*measures.area)
	def.Upright = def.Upright && def.Type == Dynamic
	creating.Lock()
	body := cp.NewBody(0, 0)
	creating.Unlock()
	shapes, _ := def.Shape.build(body) // it has passed Check
	b := &Body{space: s, body: body, def: blueprint{BodyDef: def, measures: measures, shapes: shapes, hash: def.hash()}}
	b.sunk = maxSink
	body.UserData = b
	body.SetPositionUpdateFunc(func(*cp.Body, float64) {}) // Space.move has done it
	for _, shape := range shapes {
		shape.SetFriction(def.Friction)
		shape.SetElasticity(def.Bounce)
		shape.SetSensor(def.Sensor)
		shape.Filter.Group = uint(def.Group)
		shape.Filter.Categories, shape.Filter.Mask = uint(max(def.Layer, 1)), ^uint(def.Ignores)
	}
	switch def.Type {
	case Dynamic:
		body.SetMass(def.Mass)
		body.SetMoment(def.Mass * measures.moment)
		body.SetVelocityUpdateFunc(b.accelerate)
		if def.Upright {
			body.SetMoment(math.Inf(1))
		}
	case Kinematic:
		body.SetType(cp.BODY_KINEMATIC)
	case Fixed:
		body.SetType(cp.BODY_STATIC)
		def.Motion = Motion{}
		b.outlinePieces(def.Pose)
	}
	b.putAt(def.Pose)
	b.setMotion(s.limit(def.Motion))
	return b, nil
}

// Remove takes the body, its grips and its joints out of the space.
func (b *Body) Remove() {
	if b.Removed() {
		return
	}
	// The order matters: Chipmunk leaves behind whatever is still attached.
	space := b.space.space
	b.body.EachConstraint(space.RemoveConstraint)
	for _, shape := range b.def.shapes {
		space.RemoveShape(shape)
	}
	space.RemoveBody(b.body)
	b.present = false
	i, _ := slices.BinarySearchFunc(b.space.bodies, b, byAge)
	b.space.bodies = slices.Delete(b.space.bodies, i, i+1)
	b.space.scenery -= b.signature()
}

// Def returns the definition with which [Space.Add] would make the body as it is
// now: with its present Pose and Motion, and its Mass worked out.
func (b *Body) Def() BodyDef {
	def := b.def.BodyDef
	def.Pose, def.Motion = b.Pose(), b.Motion()
	return def
}

// Tag returns the Tag of the body's definition.
func (b *Body) Tag() uint64 { return b.def.Tag }

// Pose returns where the body is. The angle counts whole turns too.
func (b *Body) Pose() Pose {
	p := chipmunk.Position(b.body)
	return Pose{p.X, p.Y, b.body.Angle()}
}

// Motion returns how fast the body is moving.
func (b *Body) Motion() Motion {
	return Motion{Vec(b.body.Velocity()), b.body.AngularVelocity()}
}

// Asleep reports whether the body has come to rest and is no longer simulated.
func (b *Body) Asleep() bool { return b.body.IsSleeping() }

// Place puts the body somewhere at once, and wakes it. A fixed body cannot be
// placed, and a pinned one is drawn back to its pin.
func (b *Body) Place(p Pose, m Motion) error {
	switch {
	case b.Removed():
		return errRemoved
	case b.def.Type == Fixed:
		return errors.New("physics: a fixed body cannot be moved")
	case !saneState(p, m):
		return errNumber
	}
	b.body.Activate()
	b.putAt(p)
	b.setMotion(b.space.limit(m))
	b.reindex()
	return nil
}

// Correct is Place for a pose and motion from elsewhere, such as a server, that
// may be no news. A sleeper that is within a quarter of a pixel of the pose, and
// is given no motion to speak of, is left as it is. A body that is as close and
// awake is placed, but falls asleep no later for it.
func (b *Body) Correct(p Pose, m Motion) error {
	if b.Removed() || b.def.Type != Dynamic {
		return b.Place(p, m)
	}
	off := p.plus(b.Pose(), -1)
	near := off.Pos().Len()+math.Abs(off.Angle)*max(b.def.outer, b.def.inner) <= slop
	switch still := m.Velocity.Dot(m.Velocity)+m.Spin*m.Spin*b.def.moment <= idleSpeed*idleSpeed; {
	case !near || !still:
		return b.Place(p, m)
	case !b.Asleep():
		b.putAt(p)
		b.setMotion(b.space.limit(m))
		b.reindex()
	}
	return nil
}

// Push gives a dynamic body an impulse at a point of the space, and wakes it. Its
// velocity changes by the impulse over its mass, up to the space's top speed. If
// it has contacts or joints, they answer the push before it moves the body.
func (b *Body) Push(impulse, at Vec) error {
	if err := b.checkPush(impulse.X, impulse.Y, at.X, at.Y); err != nil {
		return err
	}
	before := b.Motion()
	b.body.ApplyImpulseAtWorldPoint(cp.Vector(impulse), cp.Vector(at))
	b.setMotion(b.space.limit(b.Motion()))
	b.kick = b.kick.plus(b.Motion().plus(before, -1), 1)
	return nil
}

// Force presses on a dynamic body at a point of the space for the next step, and
// wakes it unless the force is zero. Forces add up until a step spends them.
func (b *Body) Force(force, at Vec) error {
	if err := b.checkPush(force.X, force.Y, at.X, at.Y); err != nil || force == (Vec{}) {
		return err
	}
	b.force = b.force.Add(force)
	b.torque += at.Sub(b.Pose().Pos()).Cross(force)
	b.body.Activate()
	return nil
}

// Torque twists a dynamic body for the next step, as Force presses on it.
func (b *Body) Torque(torque float64) error {
	if err := b.checkPush(torque); err != nil || torque == 0 {
		return err
	}
	b.torque += torque
	b.body.Activate()
	return nil
}

func (b *Body) checkPush(numbers ...float64) error {
	switch {
	case b.Removed():
		return errRemoved
	case b.def.Type != Dynamic:
		return errors.New("physics: only a dynamic body can be pushed")
	case !sane(numbers...):
		return errNumber
	}
	return nil
}

// putAt sets the pose, and wakes nothing.
func (b *Body) putAt(p Pose) { chipmunk.SetPose(b.body, cp.Vector(p.Pos()), p.Angle) }

// setMotion wakes nothing either.
func (b *Body) setMotion(m Motion) {
	if b.def.Upright {
		m.Spin = 0
	}
	chipmunk.SetMotion(b.body, cp.Vector(m.Velocity), m.Spin)
}

// reindex lets queries and the next step know that the body has been placed.
func (b *Body) reindex() {
	b.kick, b.sunk = Motion{}, maxSink
	for _, shape := range b.def.shapes {
		b.space.space.ReindexShape(shape)
	}
}
