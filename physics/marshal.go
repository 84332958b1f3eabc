package physics

import (
	"fmt"
	"hash/fnv"
	"math"

	"github.com/boxfall/boxfall/physics/internal/plain"
)

// MarshalBinary returns the definition, shape and all, as a few bytes for the
// network. It fails as [Space.Add] would.
func (d BodyDef) MarshalBinary() ([]byte, error) { return marshal(&d) }

// UnmarshalBinary reads what MarshalBinary wrote. The data need not be trusted:
// what it accepts, [Space.Add] does too.
func (d *BodyDef) UnmarshalBinary(data []byte) error { return unmarshal(d, data) }

// MarshalBinary returns the definition as a few bytes for the network, if it
// passes Check.
func (d JointDef) MarshalBinary() ([]byte, error) { return marshal(&d) }

// UnmarshalBinary reads what MarshalBinary wrote. The data need not be trusted:
// what it accepts passes Check.
func (d *JointDef) UnmarshalBinary(data []byte) error { return unmarshal(d, data) }

type definition interface {
	code(*plain.Coder)
	Check() error
}

func marshal(d definition) ([]byte, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	c := plain.Writer()
	codeVersion(c)
	d.code(c)
	return c.Bytes(), nil
}

func unmarshal[D any, P interface {
	*D
	definition
}](into P, data []byte) error {
	c, d := plain.Reader(data), P(new(D))
	codeVersion(c)
	d.code(c)
	if err := c.Finish(); err != nil {
		return fmt.Errorf("physics: not an encoded definition: %w", err)
	}
	if err := d.Check(); err != nil {
		return err
	}
	*into = *d
	return nil
}

// encodingVersion is the first byte of an encoded space or definition.
const encodingVersion = 2

func codeVersion(c *plain.Coder) {
	version := uint8(encodingVersion)
	if plain.Uint(c, &version, math.MaxUint8); version != encodingVersion {
		c.Fail(fmt.Errorf("it has version %d, and this build reads version %d", version, encodingVersion))
	}
}

func codeVecs(c *plain.Coder, vs ...*Vec) {
	for _, v := range vs {
		c.Floats(&v.X, &v.Y)
	}
}

func (d *BodyDef) code(c *plain.Coder) {
	plain.Uint(c, &d.Type, Fixed)
	plain.Uint(c, &d.Tag, math.MaxUint64)
	plain.Uint(c, &d.Group, math.MaxUint64)
	plain.Uint(c, &d.Layer, AllLayers)
	plain.Uint(c, &d.Ignores, AllLayers)
	c.Flags(&d.Sensor, &d.Upright, &d.Pinned, &d.Bullet)
	c.Floats(&d.Pose.X, &d.Pose.Y, &d.Pose.Angle, &d.Motion.Spin, &d.Friction, &d.Bounce, &d.Mass, &d.Density, &d.Brake, &d.Drag, &d.Shape.radius)
	codeVecs(c, &d.Motion.Velocity, &d.OneWay)
	plain.List(c, &d.Shape.parts, func(part *[]Vec) {
		plain.List(c, part, func(v *Vec) { codeVecs(c, v) })
	})
}

// hash stands for all in the definition that never changes.
func (d BodyDef) hash() uint64 {
	d.Pose, d.Motion = Pose{}, Motion{}
	c, h := plain.Writer(), fnv.New64a()
	d.code(c)
	_, _ = h.Write(c.Bytes()) // a hash takes all
	return h.Sum64()
}

func (d *JointDef) code(c *plain.Coder) {
	plain.Uint(c, &d.Kind, Motor)
	plain.Uint(c, &d.Tag, math.MaxUint64)
	c.Flags(&d.Limited, &d.Collide)
	codeVecs(c, &d.AnchorA, &d.AnchorB, &d.Axis)
	c.Floats(&d.Angle, &d.Length, &d.Min, &d.Max, &d.Stiffness, &d.Damping, &d.Speed, &d.Strength, &d.Break)
}
