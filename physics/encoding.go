package physics

import (
	"errors"
	"fmt"
	"math"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
	"github.com/boxfall/boxfall/physics/internal/plain"
)

// encodingVersion is the first byte of an encoded space.
const encodingVersion = 1

// Encode returns the whole space as plain data, and does not disturb it. It takes
// a few hundred bytes for each body.
func (s *Space) Encode() []byte {
	c := spaceCoder{Coder: plain.Writer(), space: s}
	s.Save(&c.Checkpoint)
	c.code()
	return c.Bytes()
}

// DecodeSpace returns a copy of the space that was encoded: from then on the same
// calls on both give the same results, bit for bit. Find its bodies and grips with
// [Space.Bodies] and [Space.Grips]. The data need not be trusted.
func DecodeSpace(data []byte) (*Space, error) {
	c := spaceCoder{Coder: plain.Reader(data)}
	c.code()
	err := c.Finish()
	if err == nil {
		err = c.state.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("physics: not an encoded space: %w", err)
	}
	c.Checkpoint.space = c.space
	return c.space, c.space.Restore(&c.Checkpoint)
}

// A spaceCoder writes or reads a checkpoint, together with the bodies, shapes and
// joints that it refers to. Those are numbered in the order of their first mention.
type spaceCoder struct {
	*plain.Coder
	Checkpoint
	space  *Space
	bodies plain.Table[*Body]
	shapes plain.Table[*cp.Shape]
	joints plain.Table[*cp.Constraint]
	asleep map[*cp.Body]bool
}

func (c *spaceCoder) code() {
	version := uint8(encodingVersion)
	if plain.Uint(c.Coder, &version, math.MaxUint8); version != encodingVersion {
		c.Fail(fmt.Errorf("it has version %d, and this build reads version %d", version, encodingVersion))
	}
	c.config()
	s := &c.state
	c.asleep = map[*cp.Body]bool{}
	plain.List(c.Coder, &s.Bodies, c.body)
	plain.Uint(c.Coder, &s.NextID, math.MaxUint)
	plain.List(c.Coder, &s.Joints, c.joint)
	plain.List(c.Coder, &s.Solving, func(j **cp.Constraint) { c.joints.Ref(c.Coder, j) })
	plain.List(c.Coder, &s.Contacts, c.contact)
	c.tree(&s.Moving, true)
	c.tree(&s.Still, false)
	plain.List(c.Coder, &s.Pairs, func(p *chipmunk.Pair) {
		c.shapes.Ref(c.Coder, &p.A, &p.B)
		plain.Uint(c.Coder, &p.Hint, math.MaxUint32)
	})
}

func (c *spaceCoder) vectors(vs ...*cp.Vector) {
	for _, v := range vs {
		c.Floats(&v.X, &v.Y)
	}
}

func (c *spaceCoder) config() {
	var config Config
	if c.space != nil {
		config = c.space.config
	}
	plain.Uint(c.Coder, &config.StepRate, math.MaxInt)
	b := &config.Bounds
	c.Floats(&config.Gravity.X, &config.Gravity.Y, &b.Min.X, &b.Min.Y, &b.Max.X, &b.Max.Y, &config.MaxSpeed)
	if c.Reading() {
		var err error
		c.space, err = NewSpace(config)
		c.Fail(err)
	}
}

func (c *spaceCoder) body(saved *chipmunk.Body) {
	b := &Body{def: &blueprint{}}
	if saved.Body != nil {
		b = bodyOf(saved.Body)
	}
	def, handled := b.def.BodyDef, b.handled
	plain.Uint(c.Coder, &def.Type, Fixed)
	plain.Uint(c.Coder, &def.Tag, math.MaxUint64)
	plain.Uint(c.Coder, &def.Layer, AllLayers)
	plain.Uint(c.Coder, &def.Ignores, AllLayers)
	plain.Uint(c.Coder, &saved.Sleep, chipmunk.ExtendsIsland)
	c.Flags(&def.Sensor, &def.Upright, &handled)
	c.Floats(&def.Shape.radius, &def.Friction, &def.Bounce, &def.Mass, &def.Drag, &saved.Angle, &saved.Spin, &saved.SpinBias, &saved.Idle)
	c.vectors(&saved.Pos, &saved.Velocity, &saved.Bias)
	plain.List(c.Coder, &def.Shape.parts, func(part *[]Vec) {
		plain.List(c.Coder, part, func(v *Vec) { c.Floats(&v.X, &v.Y) })
	})
	if c.Reading() {
		def.Pose = Pose{saved.Pos.X, saved.Pos.Y, saved.Angle}
		var err error
		b, err = c.space.newBody(def)
		c.Fail(err)
	}
	if c.Failed() {
		return
	}
	if c.Reading() {
		saved.Body, c.handled = b.body, append(c.handled, handled)
	}
	c.bodies.Add(b)
	c.asleep[b.body] = saved.Sleep != chipmunk.Awake
	for _, shape := range b.def.shapes {
		id := shape.HashId()
		plain.Uint(c.Coder, &id, ^cp.HashValue(0))
		if c.shapes.Add(shape); c.Reading() {
			shape.CacheBB()
			c.state.Shapes = append(c.state.Shapes, chipmunk.Shape{Shape: shape, ID: id})
		}
	}
}

func (c *spaceCoder) joint(saved *chipmunk.Joint) {
	var j joint
	if saved.Joint != nil {
		j = *jointOf(saved.Joint)
	}
	plain.Uint(c.Coder, &j.kind, pull)
	c.bodies.Ref(c.Coder, &j.b)
	if j.kind == hinge {
		c.bodies.RefOrZero(c.Coder, &j.a)
	}
	c.Floats(&j.anchorB.X, &j.anchorB.Y, &j.deceleration)
	c.vectors(&saved.Impulse, &saved.AnchorA)
	if c.Reading() && j.kind == brake && j.b.def.Upright {
		c.Fail(errors.New("an upright body has a brake"))
	}
	if c.Reading() {
		saved.Joint = j.build()
		c.regrip(saved.Joint)
	}
	c.joints.Add(saved.Joint)
}

// regrip gives a decoded pull its Grip. A grip's brake is the joint after its pull.
func (c *spaceCoder) regrip(constraint *cp.Constraint) {
	switch j, last := jointOf(constraint), c.joints.Last(); {
	case j.kind == pull:
		j.grip = &Grip{pull: constraint}
	case j.kind == brake && last != nil && jointOf(last).kind == pull && jointOf(last).b == j.b:
		jointOf(last).grip.brake = constraint
	}
}

func (c *spaceCoder) contact(saved *chipmunk.Contact) {
	c.shapes.Ref(c.Coder, &saved.A, &saved.B)
	plain.Uint(c.Coder, &saved.Parted, math.MaxUint8)
	plain.Uint(c.Coder, &saved.Count, len(saved.Points))
	c.Flags(&saved.Cold)
	if c.Failed() {
		return
	}
	asleep := saved.Asleep(func(b *cp.Body) bool { return c.asleep[b] })
	if asleep {
		c.vectors(&saved.Normal)
	}
	for i := range saved.Count {
		p := &saved.Points[i]
		plain.Uint(c.Coder, &p.Feature, ^cp.HashValue(0))
		if c.vectors(&p.Impulse); asleep {
			c.vectors(&p.OnA, &p.OnB)
		}
	}
}

func (c *spaceCoder) tree(t *chipmunk.Tree, moving bool) {
	plain.Uint(c.Coder, &t.Buckets, math.MaxUint)
	plain.List(c.Coder, &t.Leaves, func(leaf *chipmunk.Leaf) {
		c.shapes.Ref(c.Coder, &leaf.Shape)
		if box := &leaf.Box; moving {
			c.Floats(&box.L, &box.B, &box.R, &box.T)
		} else if c.Reading() {
			*box = leaf.Shape.BB()
		}
	})
	plain.List(c.Coder, &t.Nodes, func(node **cp.Shape) { c.shapes.RefOrZero(c.Coder, node) })
}
