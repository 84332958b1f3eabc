package rules

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Replays keep a map's bytes, so later releases must read this version.
// docs/levels.md specifies it.
const mapVersion = 1

// Numbers are stored as whole multiples of these fractions.
const (
	perPixel  = 1 / Quantum
	perRadian = 360_000 / (2 * math.Pi)
	perOne    = 10_000
)

// A coder visits the fields of a level in order, to write each or to read it.
// So one function is the layout in both directions.
type coder struct {
	data    []byte // what has been written, or is left to read
	reading bool
	corners int // read so far
	err     error
}

func encodeLevel(l Level) string {
	c := coder{}
	c.level(&l)
	return string(c.data)
}

func decodeLevel(data string) (Level, error) {
	var l Level
	if len(data) > maxMapBytes {
		return l, fmt.Errorf("it takes %d bytes, and the limit is %d", len(data), maxMapBytes)
	}
	c := coder{data: []byte(data), reading: true}
	if c.level(&l); c.err == nil && len(c.data) > 0 {
		c.err = errors.New("it has bytes left over")
	}
	if c.err != nil {
		return l, c.err
	}
	return l, l.check()
}

func (c *coder) level(l *Level) {
	version := mapVersion
	if integer(c, &version); version != mapVersion {
		c.fail(fmt.Errorf("it is of version %d, which needs a newer Boxfall", version))
	}
	name := []byte(l.Name)
	list(c, &name, "bytes in its name", 4*MaxName, func(b *byte) { integer(c, b) })
	c.vec(&l.Arena.Max)
	c.vec(&l.Spout)
	list(c, &l.Solids, "static bodies", MaxSolids, c.body)
	list(c, &l.Props, "dynamic bodies", MaxProps, c.body)
	list(c, &l.Hinges, "pins and hinges", MaxHinges, func(h *Hinge) {
		integer(c, &h.A)
		integer(c, &h.B)
		c.vec(&h.AtA)
		c.vec(&h.AtB)
	})
	if c.reading {
		l.Scene, l.Width = Custom, l.Arena.Max.X
		l.Name, _ = CleanName(string(name)) // one that is too long becomes no name
		for i := range l.Props {
			l.Props[i].Prop = PropNumber(i + 1)
		}
	}
}

func (c *coder) body(b *Body) {
	if c.reading {
		b.Def = new(Def)
	}
	integer(c, &b.Kind)
	integer(c, &b.Hue)
	c.real(&b.Pose.X, perPixel)
	c.real(&b.Pose.Y, perPixel)
	c.real(&b.Pose.Angle, perRadian)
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
	if c.corners += len(b.Outline); c.reading && c.corners > MaxMapCorners {
		c.fail(fmt.Errorf("its polygons have more than %d corners in all, which is the limit", MaxMapCorners))
	}
	switch {
	case !c.reading || c.err != nil:
	case b.Form == FormRectangle:
		b.Shape = Rectangle(b.Size.X, b.Size.Y)
	case b.Form == FormCircle:
		b.Shape = Circle(b.Size.X)
	case b.Form == FormPolygon:
		b.Shape = Polygon(b.Outline...)
	default:
		c.fail(errors.New("a body has an unknown shape"))
	}
}

func (c *coder) fail(err error) { c.err = cmp.Or(c.err, err) }

// integer reads zeros after a failure.
func integer[T ~int | ~int64 | ~int8 | ~int16 | ~uint8 | ~uint16 | ~uint32](c *coder, v *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*v))
		return
	}
	n, size := binary.Varint(c.data)
	if size <= 0 || int64(T(n)) != n {
		c.fail(errors.New("it is cut short or damaged"))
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
		*values = make([]T, n)
	}
	for i := range *values {
		each(&(*values)[i])
	}
}
