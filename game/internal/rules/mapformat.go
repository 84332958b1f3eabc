package rules

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"
)

// Replays keep a map's bytes, so later releases must read every version.
// docs/reference/maps.md specifies them.
const mapVersion = 2

// Numbers are stored as whole multiples of these fractions.
const (
	perPixel  = 1 / Quantum
	perRadian = 360_000 / (2 * math.Pi)
	perOne    = 10_000
)

// mostBlocks fill the largest arena.
const mostBlocks = (MaxWidth / int(BlockSize)) * (MaxWidth / int(BlockSize))

// A coder visits the fields of a level or a build in order, to write each or to read it.
// So one function is the layout in both directions.
type coder struct {
	data    []byte // what has been written, or is left to read
	reading bool
	err     error

	corners, partCorners int // read so far
}

func encode[T any](v *T, layout func(*coder, *T)) []byte {
	var c coder
	layout(&c, v)
	return c.data
}

// decode returns a value that has passed the check, or else the zero value.
func decode[T any](data []byte, layout func(*coder, *T), check func(*T) error) (none T, _ error) {
	c, v := coder{data: data, reading: true}, new(T)
	if layout(&c, v); len(c.data) > 0 {
		c.fail(errors.New("it has bytes left over"))
	}
	if c.err == nil {
		c.err = check(v)
	}
	if c.err != nil {
		return none, c.err
	}
	return *v, nil
}

func (c *coder) level(l *Level) {
	version := mapVersion
	if integer(c, &version); version != 1 && version != mapVersion {
		c.fail(fmt.Errorf("it is of version %d, which needs a newer Boxfall", version))
	}
	c.text(&l.Name, "bytes in its name", 4*MaxName)
	c.vec(&l.Arena.Max)
	c.vec(&l.Spout)
	if version == 1 {
		list(c, &l.Solids, "static bodies", MaxSolids, c.body)
		list(c, &l.Props, "dynamic bodies", MaxProps, c.body)
		list(c, &l.Joints, "pins and hinges", MaxMapJoints, c.anchors)
	} else {
		list(c, &l.Solids, "static bodies", MaxSolids, c.solids())
		list(c, &l.Props, "dynamic bodies", MaxProps, c.body)
		list(c, &l.Joints, "joints", MaxMapJoints, c.joint)
		c.build(&l.Build)
		c.real(&l.SpawnRate, perOne)
		c.flag(&l.Rain)
		c.lifetime(&l.Lifetime)
		list(c, &l.Skipped, "notes of what was skipped", MaxSkipped, func(s *string) { c.text(s, "bytes in a note", MaxPhrase) })
	}
	if c.reading {
		l.Scene, l.Width = Custom, l.Arena.Max.X
		l.Name, _ = CleanName(l.Name) // one that is too long becomes no name
		for i := range l.Props {
			l.Props[i].Prop = PropNumber(i + 1)
		}
	}
}

func (c *coder) build(b *Build) {
	list(c, &b.Blocks, "blocks", mostBlocks, func(block *Block) {
		integer(c, &block.Cell.X)
		integer(c, &block.Cell.Y)
		integer(c, &block.Health)
	})
	list(c, &b.Pieces, "pieces", MaxPieces, func(p *Body) {
		kind := cmp.Or(p.Def, &unknown).Kind
		if integer(c, &kind); c.reading {
			p.Def, p.Placed = kind.Def(), true
		}
		integer(c, &p.Hue)
		c.pose(&p.Pose)
		c.flag(&p.Still)
	})
	list(c, &b.Joints, "joints in its build", MaxPieces, func(j *BodyJoint) {
		if c.joint(j); c.reading {
			j.Placed = true
		}
	})
}

// solids returns the layout of a static body. A painted map has thousands of
// a few sorts, so only the first of each sort is given in full.
func (c *coder) solids() func(*Body) {
	var sorts []*Def
	numbers := map[string]int{}
	return func(b *Body) {
		number := 0 // of the sort, from 1, or 0 for a new one
		if !c.reading {
			var sort coder
			sort.body(&Body{Def: b.Def})
			sort.flag(&b.OneWay)
			if number = numbers[string(sort.data)]; number == 0 {
				numbers[string(sort.data)] = len(numbers) + 1
			}
		}
		integer(c, &number)
		switch {
		case number == 0:
			c.body(b)
			c.flag(&b.OneWay)
			sorts = append(sorts, b.Def)
		case number < 0 || number > len(sorts):
			c.fail(errDamaged)
		default:
			c.pose(&b.Pose)
			if c.reading {
				b.Def = sorts[number-1]
				c.countParts(b)
			}
		}
	}
}

func (c *coder) body(b *Body) {
	if c.reading {
		b.Def = new(Def)
	}
	integer(c, &b.Kind)
	integer(c, &b.Hue)
	c.pose(&b.Pose)
	for _, v := range [...]*float64{&b.Mass, &b.Friction, &b.Bounce, &b.Brake, &b.Drag} {
		c.real(v, perOne)
	}
	c.flag(&b.Pinned)
	c.flag(&b.OwnerSimulated)
	if integer(c, &b.Form); b.Form == FormPolygon {
		list(c, &b.Outline, "corners in a polygon", MaxCorners, c.vec)
	} else {
		c.vec(&b.Size)
	}
	if !c.reading || c.err != nil {
		return
	}
	switch c.corners += len(b.Outline); {
	case c.corners > MaxMapCorners:
		c.fail(fmt.Errorf("its polygons have more than %d corners in all, which is the limit", MaxMapCorners))
	case b.Form == FormRectangle:
		b.Shape = Rectangle(b.Size.X, b.Size.Y)
	case b.Form == FormCircle:
		b.Shape = Circle(b.Size.X)
	case b.Form == FormPolygon:
		b.Shape = Polygon(b.Outline...)
	default:
		c.fail(errors.New("a body has an unknown shape"))
	}
	c.countParts(b)
}

func (c *coder) countParts(b *Body) {
	for _, part := range b.Parts {
		c.partCorners += len(part)
	}
	if c.partCorners > maxPartCorners {
		c.fail(fmt.Errorf("the convex parts of its bodies have more than %d corners in all, which is the limit", maxPartCorners))
	}
}

// anchors is all that version 1 has of a joint, which is then a hinge.
func (c *coder) anchors(j *BodyJoint) {
	integer(c, &j.A)
	integer(c, &j.B)
	c.vec(&j.AtA)
	c.vec(&j.AtB)
}

func (c *coder) joint(j *BodyJoint) {
	c.anchors(j)
	integer(c, &j.Kind)
	c.real(&j.Angle, perRadian)
	c.real(&j.Axis, perRadian)
	c.real(&j.Length, perPixel)
	for _, v := range [...]*float64{&j.Min, &j.Max, &j.Stiffness, &j.Damping, &j.Speed, &j.Torque, &j.Break} {
		c.real(v, perOne)
	}
}

// lifetime is in ticks, or -1 for none.
func (c *coder) lifetime(d **time.Duration) {
	ticks := int32(-1)
	if *d != nil {
		ticks = int32(min(Ticks(**d), math.MaxInt32))
	}
	if integer(c, &ticks); c.reading && ticks >= 0 {
		*d = new(Duration(Tick(ticks)))
	}
}

func (c *coder) pose(p *Pose) {
	c.real(&p.X, perPixel)
	c.real(&p.Y, perPixel)
	c.real(&p.Angle, perRadian)
}

// text reads as text that is safe to show.
func (c *coder) text(s *string, what string, limit int) {
	data := []byte(*s)
	if list(c, &data, what, limit, func(b *byte) { integer(c, b) }); c.reading {
		*s = oneLine(string(data))
	}
}

var errDamaged = errors.New("it is cut short or damaged")

func (c *coder) fail(err error) { c.err = cmp.Or(c.err, err) }

// integer reads zeros after a failure.
func integer[T ~int | ~int64 | ~int8 | ~int16 | ~int32 | ~uint8 | ~uint16 | ~uint32 | ~uint64](c *coder, v *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*v))
		return
	}
	n, size := binary.Varint(c.data)
	if size <= 0 || int64(T(n)) != n {
		c.fail(errDamaged)
	}
	if *v = 0; c.err == nil {
		*v, c.data = T(n), c.data[size:]
	}
}

func (c *coder) flag(v *bool) {
	n := 0
	if *v {
		n = 1
	}
	if integer(c, &n); c.reading {
		*v = n != 0
	}
}

func (c *coder) real(v *float64, per float64) {
	n := int64(math.Round(*v * per))
	if integer(c, &n); c.reading {
		*v = float64(n) / per
	}
}

func (c *coder) vec(v *Vec) {
	c.real(&v.X, perPixel)
	c.real(&v.Y, perPixel)
}

func list[T any](c *coder, values *[]T, what string, limit int, each func(*T)) {
	n := len(*values)
	if integer(c, &n); c.reading {
		if n < 0 || n > limit {
			c.fail(fmt.Errorf("it has %d %s, and the limit is %d", n, what, limit))
			return
		}
		if n > len(c.data) { // so that a few bytes cannot ask for megabytes
			c.fail(errDamaged)
			return
		}
		*values = make([]T, n)
	}
	for i := 0; i < len(*values) && c.err == nil; i++ {
		each(&(*values)[i])
	}
}
