package physics

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// A Part is a kind of thing in which two spaces can differ.
type Part uint8

// The parts.
const (
	PartSpace Part = iota
	PartBody
	PartJoint
	PartGrip
	PartContact
)

func (p Part) String() string {
	if p > PartContact {
		return fmt.Sprintf("part %d", uint8(p))
	}
	return [...]string{"space", "body", "joint", "grip", "contact"}[p]
}

// A Difference is a number that is not the same in two spaces.
type Difference struct {
	Part Part
	// Tag is that of the body, joint or grip. A contact has one of its bodies' here,
	// and the other's in OtherTag.
	Tag, OtherTag uint64
	// Field is a name such as "Pose.X". It is "exists" for what only one space has,
	// and in lower case for the solver's own state.
	Field string
	// Here is the value in the space that was asked, and There in the other. A flag
	// is 0 or 1. That of "Def", and of a list, is a hash.
	Here, There float64
}

func (d *Difference) String() string {
	name := d.Part.String()
	switch d.Part {
	case PartSpace:
	case PartContact:
		name += fmt.Sprintf(" of bodies %d and %d", d.Tag, d.OtherTag)
	default:
		name += fmt.Sprintf(" %d", d.Tag)
	}
	return fmt.Sprintf("%s: %s is %v here and %v there", name, d.Field, d.Here, d.There)
}

// Checksum returns a hash of all that decides the space's future or that can be
// asked of it. It is the same after Restore and in a decoded copy. It allocates
// nothing once it has been called for as large a space.
func (s *Space) Checksum() uint64 {
	var sum hash
	s.describe(false, func(r *record) {
		sum.add(r.tag)
		for _, v := range r.values {
			sum.add(math.Float64bits(v))
		}
	})
	return uint64(sum)
}

// Diff returns the first difference from another space, or nil if they have the
// same Checksum. It looks at the bodies, oldest first, then at the joints and
// grips, and last at the contacts and the order of the solver.
func (s *Space) Diff(other *Space) *Difference {
	here, there := s.records(), other.records()
	for i := range min(len(here), len(there)) { // both end with the same kind of record
		h, t := here[i], there[i]
		switch order := slices.Compare([]uint64{uint64(h.section), h.id}, []uint64{uint64(t.section), t.id}); {
		case order > 0:
			return &Difference{t.part, t.tag, t.otherTag, "exists", 0, 1}
		case order < 0 || h.tag != t.tag:
			return &Difference{h.part, h.tag, h.otherTag, "exists", 1, 0}
		}
		for k, v := range h.values {
			if math.Float64bits(v) != math.Float64bits(t.values[k]) {
				return &Difference{h.part, h.tag, h.otherTag, strings.Fields(fieldNames[h.section])[k], v, t.values[k]}
			}
		}
	}
	return nil
}

// A record is the numbers of one thing in a space.
type record struct {
	section       section
	id            uint64 // rises within the section, if it is not 0
	part          Part
	tag, otherTag uint64
	values        []float64
}

// A section is a run of records with the same fields.
type section uint8

const (
	configSection section = iota
	bodySection
	jointSection
	touchSection
	contactSection
	orderSection
)

var fieldNames = [...]string{
	configSection: "StepRate Gravity.X Gravity.Y Bounds.Min.X Bounds.Min.Y Bounds.Max.X Bounds.Max.Y MaxSpeed",
	bodySection: "Def Pose.X Pose.Y Pose.Angle Motion.Velocity.X Motion.Velocity.Y Motion.Spin Asleep Force.X Force.Y Torque " +
		"push.x push.y push.spin bias.x bias.y bias.angle idle sunk id shape",
	jointSection: "Kind A B AnchorA.X AnchorA.Y AnchorB.X AnchorB.Y Axis.X Axis.Y Angle Length Limited Min Max Stiffness Damping " +
		"Speed Strength Break Collide Force.X Force.Y first second spring lower upper motor role id",
	touchSection:   "touching through a b",
	contactSection: "a b parted cold points",
	orderSection:   "Began Ended Broken lastID nextShape bodyOrder jointOrder scenery",
}

func (s *Space) records() []record {
	var all []record
	s.describe(true, func(r *record) {
		all = append(all, *r)
		all[len(all)-1].values = slices.Clone(r.values)
	})
	return all
}

// describe visits a record of each thing in the space. Checksum and Diff both
// read it, so neither can see what the other misses. Unless all is set, the bodies
// come in Chipmunk's order, and one number stands for the fixed ones.
func (s *Space) describe(all bool, visit func(*record)) {
	s.space.Save(&s.scratch)
	s.scratch.SortParted()
	r := &s.record
	emit := func(values ...float64) {
		r.values = append(r.values[:0], values...)
		visit(r)
	}
	about := func(section section, id uint64, part Part, tag, otherTag uint64) {
		r.section, r.id, r.part, r.tag, r.otherTag = section, id, part, tag, otherTag
	}

	c := s.config
	about(configSection, 0, PartSpace, 0, 0)
	emit(float64(c.StepRate), c.Gravity.X, c.Gravity.Y, c.Bounds.Min.X, c.Bounds.Min.Y, c.Bounds.Max.X, c.Bounds.Max.Y, c.MaxSpeed)
	body := func(b *Body) {
		p, m := b.Pose(), b.Motion()
		shift, turn := chipmunk.Bias(b.body)
		about(bodySection, b.id, PartBody, b.def.Tag, 0)
		emit(hash(b.def.hash).number(), p.X, p.Y, p.Angle, m.Velocity.X, m.Velocity.Y, m.Spin, flag(b.Asleep()), b.force.X, b.force.Y, b.torque,
			b.kick.Velocity.X, b.kick.Velocity.Y, b.kick.Spin, shift.X, shift.Y, turn, b.body.IdleTime(), b.sunk, idOf(b), float64(b.def.numbered[0].ID))
	}
	if all {
		for _, b := range s.bodies {
			body(b)
		}
	} else {
		for i := range s.scratch.Bodies {
			body(bodyOf(s.scratch.Bodies[i].Body))
		}
	}
	for _, link := range s.space.Joints() {
		j := jointOf(link)
		switch j.role {
		case joined:
			about(jointSection, j.id, PartJoint, j.def.Tag, 0)
		case builtIn:
			about(jointSection, j.id, PartBody, j.b.def.Tag, 0)
		case gripping:
			about(jointSection, j.id, PartGrip, j.def.Tag, 0)
		}
		d, f := &j.def, &j.forces
		emit(float64(d.Kind), idOf(j.a), idOf(j.b), d.AnchorA.X, d.AnchorA.Y, d.AnchorB.X, d.AnchorB.Y, d.Axis.X, d.Axis.Y, d.Angle, d.Length,
			flag(d.Limited), d.Min, d.Max, d.Stiffness, d.Damping, d.Speed, d.Strength, d.Break, flag(d.Collide),
			j.load.X, j.load.Y, f[first], f[second], f[springing], f[lower], f[upper], f[driving], float64(j.role), float64(j.id))
	}
	for _, p := range s.pairs {
		about(touchSection, p.key[0]<<32|p.key[1], PartContact, p.a.def.Tag, p.b.def.Tag)
		emit(flag(p.touched), flag(p.through), idOf(p.a), idOf(p.b))
	}
	for i := range s.scratch.Contacts {
		c := &s.scratch.Contacts[i]
		about(contactSection, 0, PartContact, bodyOf(c.A.Body()).def.Tag, bodyOf(c.B.Body()).def.Tag)
		emit(float64(c.A.HashId()), float64(c.B.HashId()), float64(c.Parted), flag(c.Cold), hashPoints(c))
	}
	var broken hash
	for _, j := range s.broken {
		broken.add(j.id, j.def.Tag, math.Float64bits(j.Force()))
	}
	bodies, joints := hashOrder(&s.scratch)
	about(orderSection, 0, PartSpace, 0, 0)
	emit(hashTouches(s.began), hashTouches(s.ended), broken.number(), float64(s.lastID), float64(s.scratch.NextID),
		bodies.number(), joints.number(), s.scenery.number())
}

// signature hashes all of a fixed body, and is 0 for any other.
func (b *Body) signature() (h hash) {
	if p := b.Pose(); b.def.Type == Fixed {
		h.add(b.id, b.def.hash, uint64(b.def.numbered[0].ID))
		h.floats(p.X, p.Y, p.Angle)
	}
	return h
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func idOf(b *Body) float64 {
	if b == nil {
		return 0
	}
	return float64(b.id)
}

func hashPoints(c *chipmunk.Contact) float64 {
	var h hash
	asleep := c.Asleep((*cp.Body).IsSleeping)
	for _, p := range c.Points[:c.Count] {
		h.add(uint64(p.Feature))
		if h.floats(p.Impulse.X, p.Impulse.Y); asleep {
			h.floats(c.Normal.X, c.Normal.Y, p.OnA.X, p.OnA.Y, p.OnB.X, p.OnB.Y)
		}
	}
	return h.number()
}

func hashTouches(touches []Touch) float64 {
	var h hash
	for _, t := range touches {
		h.add(t.A.id, t.B.id, t.A.def.hash, t.B.def.hash)
		h.floats(t.Point.X, t.Point.Y, t.Normal.X, t.Normal.Y, t.Depth, t.Impulse)
	}
	return h.number()
}

// hashOrder hashes what decides the order in which a step meets things.
func hashOrder(state *chipmunk.State) (bodies, joints hash) {
	for i := range state.Bodies {
		bodies.add(bodyOf(state.Bodies[i].Body).id, uint64(state.Bodies[i].Sleep))
	}
	for _, link := range state.Solving {
		joints.add(jointOf(link).id)
	}
	return bodies, joints
}

// A hash takes whole words, which is several times quicker than taking bytes. A
// change to any one word always changes it.
type hash uint64

func (h *hash) add(words ...uint64) {
	for _, word := range words {
		*h = hash(bits.RotateLeft64((uint64(*h)^word)*0x9e3779b97f4a7c15, 29) + 1)
	}
}

func (h *hash) floats(values ...float64) {
	for _, v := range values {
		h.add(math.Float64bits(v))
	}
}

// number returns as much of the hash as a float64 holds.
func (h hash) number() float64 { return float64((h ^ h>>53) & (1<<53 - 1)) }
