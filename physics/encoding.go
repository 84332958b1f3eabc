package physics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
	"github.com/boxfall/boxfall/physics/internal/plain"
)

// Encode returns the whole space as plain data, and does not disturb it. It takes
// a few hundred bytes for each body. Spaces with one Checksum have one encoding,
// but for the poses of removed bodies that the last step reports.
func (s *Space) Encode() []byte {
	c := spaceCoder{Coder: plain.Writer(), space: s}
	s.Save(&c.Checkpoint)
	c.state.SortParted()
	c.code()
	return c.Bytes()
}

// DecodeSpace returns a copy of the space that was encoded: from then on the same
// calls on both give the same results, bit for bit. Find what it holds by Tag, with
// [Space.Bodies], [Space.Joints] and [Space.Grips]. The data need not be trusted.
func DecodeSpace(data []byte) (*Space, error) {
	c := spaceCoder{Coder: plain.Reader(data)}
	c.code()
	err := c.Finish()
	if err == nil {
		err = cmp.Or(c.state.Check(), c.check())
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
	known  plain.Table[*Body]
	shapes plain.Table[*cp.Shape]
	links  plain.Table[*cp.Constraint]
	asleep map[*cp.Body]bool
}

func (c *spaceCoder) code() {
	codeVersion(c.Coder)
	c.config()
	s := &c.state
	c.asleep = map[*cp.Body]bool{}
	plain.List(c.Coder, &s.Fixed, c.fixed)
	plain.List(c.Coder, &s.Bodies, c.body)
	plain.Uint(c.Coder, &s.NextID, math.MaxInt)
	plain.Uint(c.Coder, &c.lastID, math.MaxInt64)
	plain.List(c.Coder, &s.Joints, c.link)
	plain.List(c.Coder, &s.Solving, func(j **cp.Constraint) { c.links.Ref(c.Coder, j) })
	plain.List(c.Coder, &s.Contacts, c.contact)
	c.events()
}

// check completes a checkpoint that has been read, and checks what is not Chipmunk's.
func (c *spaceCoder) check() error {
	slices.SortFunc(c.bodies, byAge)
	ordered, last, lastShape := true, uint64(0), cp.HashValue(0)
	for _, b := range c.bodies {
		ordered = ordered && last < b.id && b.id <= c.lastID
		last = b.id
		c.scenery += b.signature()
		for _, shape := range b.def.numbered {
			ordered = ordered && lastShape < shape.ID && uint(shape.ID) < c.state.NextID
			lastShape = shape.ID
		}
	}
	last = 0
	for _, link := range c.state.Joints {
		j := jointOf(link)
		ordered = ordered && last < j.id && j.id <= c.lastID
		last = j.id
		c.joints = append(c.joints, j.jointState)
	}
	for _, j := range c.broken {
		c.joints = append(c.joints, j.jointState)
	}
	var key pairKey
	for _, p := range c.pairs {
		ordered = ordered && key.compare(p.key) < 0 && p.a.id < p.b.id
		key = p.key
	}
	if !ordered {
		return errors.New("its bodies, joints or touches are out of order")
	}
	return nil
}

// bounded codes numbers that the solver made, which may be products of sane ones.
func (c *spaceCoder) bounded(values ...*float64) {
	for _, v := range values {
		if c.Floats(v); math.Abs(*v) > maxMagnitude*maxMagnitude*maxMagnitude {
			c.Fail(errNumber)
		}
	}
}

func (c *spaceCoder) vectors(vs ...*cp.Vector) {
	for _, v := range vs {
		c.bounded(&v.X, &v.Y)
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

// definition codes a body as if it were new, and returns it, or nil after an error.
func (c *spaceCoder) definition(b *Body) *Body {
	var def BodyDef
	if b != nil {
		def = b.def.BodyDef
		def.Pose, def.Motion = b.Pose(), Motion{}
	}
	if def.code(c.Coder); c.Reading() {
		var err error
		b, err = c.space.newBody(def)
		c.Fail(err)
	}
	if c.Failed() {
		return nil
	}
	plain.Uint(c.Coder, &b.id, math.MaxInt64)
	c.known.Add(b)
	return b
}

func (c *spaceCoder) body(saved *chipmunk.Body) {
	var b *Body
	if saved.Body != nil {
		b = bodyOf(saved.Body)
	}
	if b = c.definition(b); b == nil {
		return
	}
	plain.Uint(c.Coder, &saved.Sleep, chipmunk.ExtendsIsland)
	c.Floats(&saved.Idle)
	c.vectors(&saved.Velocity, &saved.Bias)
	c.bounded(&saved.Spin, &saved.SpinBias, &b.force.X, &b.force.Y, &b.torque, &b.kick.Velocity.X, &b.kick.Velocity.Y, &b.kick.Spin, &b.sunk)
	if c.Reading() {
		saved.Body, saved.Pos, saved.Angle = b.body, chipmunk.Position(b.body), b.body.Angle()
		c.extras = append(c.extras, b.bodyState)
	}
	c.asleep[b.body] = saved.Sleep != chipmunk.Awake
	if c.member(b); c.Reading() && saved.Sleep == chipmunk.Awake {
		c.state.Moving = append(c.state.Moving, b.def.shapes...)
	}
}

func (c *spaceCoder) fixed(body **cp.Body) {
	var b *Body
	if *body != nil {
		b = bodyOf(*body)
	}
	if b = c.definition(b); b == nil {
		return
	}
	if *body = b.body; b.def.Type != Fixed {
		c.Fail(errors.New("a body of the scenery is not fixed"))
	}
	c.member(b)
}

// member codes the IDs of the shapes of a body that is in the space.
func (c *spaceCoder) member(b *Body) {
	if c.Reading() {
		c.bodies = append(c.bodies, b)
	}
	for _, shape := range b.def.shapes {
		id := shape.HashId()
		plain.Uint(c.Coder, &id, math.MaxInt)
		if c.shapes.Add(shape); c.Reading() {
			shape.CacheBB()
			b.def.numbered = append(b.def.numbered, chipmunk.Shape{Shape: shape, ID: id})
		}
	}
}

func (c *spaceCoder) link(link **cp.Constraint) {
	var j *Joint
	if *link != nil {
		j = jointOf(*link)
	}
	if c.joint(&j); !c.Failed() {
		*link = j.link
		c.links.Add(j.link)
	}
}

func (c *spaceCoder) joint(joint **Joint) {
	var j Joint
	if *joint != nil {
		j = **joint
	}
	plain.Uint(c.Coder, &j.role, gripping)
	plain.Uint(c.Coder, &j.id, math.MaxInt64)
	c.known.RefOrZero(c.Coder, &j.a)
	c.known.RefOrZero(c.Coder, &j.b)
	j.def.code(c.Coder)
	c.bounded(&j.load.X, &j.load.Y)
	for i := range j.forces {
		c.bounded(&j.forces[i])
	}
	if !c.Reading() {
		return
	}
	if j.a == j.b || j.role != joined && (j.a != nil || j.def.Break != 0) {
		c.Fail(errors.New("a joint ties bodies that it cannot"))
	}
	c.Fail(j.def.Check())
	if *joint = &j; j.role == gripping {
		g := &Grip{j}
		g.joint.grip = g
		*joint = &g.joint
	}
	c.space.link(*joint)
}

// events codes the touches and broken joints, after any removed bodies that they name.
func (c *spaceCoder) events() {
	var removed []*Body
	listed := map[*Body]bool{}
	name := func(bodies ...*Body) {
		for _, b := range bodies {
			if b != nil && !c.known.Has(b) && !listed[b] {
				removed, listed[b] = append(removed, b), true
			}
		}
	}
	for _, p := range c.pairs {
		name(p.a, p.b)
	}
	for _, t := range slices.Concat(c.began, c.ended) {
		name(t.A, t.B)
	}
	for _, j := range c.broken {
		name(j.a, j.b)
	}
	plain.List(c.Coder, &removed, func(b **Body) { c.definition(*b) })

	plain.List(c.Coder, &c.pairs, func(p *pair) {
		c.known.Ref(c.Coder, &p.a, &p.b)
		if c.Flags(&p.touched, &p.through); c.Reading() {
			p.key = keyOf(p.a, p.b)
		}
	})
	plain.List(c.Coder, &c.began, func(t *Touch) {
		c.known.Ref(c.Coder, &t.A, &t.B)
		c.Floats(&t.Point.X, &t.Point.Y, &t.Normal.X, &t.Normal.Y, &t.Depth, &t.Impulse)
	})
	plain.List(c.Coder, &c.ended, func(t *Touch) { c.known.Ref(c.Coder, &t.A, &t.B) })
	plain.List(c.Coder, &c.broken, c.joint)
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
