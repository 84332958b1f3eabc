package rules

import (
	"fmt"

	"github.com/boxfall/boxfall/physics"
)

// A Kind is a sort of body.
type Kind uint8

// The kinds. Only boxes are spawned in play and expire; the rest are props.
const (
	KindBox Kind = iota
	KindCrate
	KindDomino
	KindPlank // the seesaw
	KindBall  // the one body that its owner simulates
)

var kinds = [...]struct {
	name string
	size Vec
	def  physics.BodyDef
}{
	KindBox:    {"box", Vec{X: BoxSize, Y: BoxSize}, physics.BodyDef{Mass: 1, Friction: 0.7}},
	KindCrate:  {"crate", Vec{X: 52, Y: 52}, physics.BodyDef{Mass: 1.6, Friction: 0.8, Bounce: 0.2}},
	KindDomino: {"domino", Vec{X: 16, Y: 84}, physics.BodyDef{Mass: 0.8, Friction: 0.6, Bounce: 0.2}},
	KindPlank:  {"seesaw", Vec{X: 320, Y: 16}, physics.BodyDef{Mass: 2, Friction: 1.1, Brake: 0.3, Pinned: true}},
	KindBall:   {"ball", Vec{X: 56, Y: 56}, physics.BodyDef{Mass: 1.5, Friction: 0.9, Bounce: 0.75, Brake: 5}},
}

// Valid reports whether there is such a kind.
func (k Kind) Valid() bool { return int(k) < len(kinds) }

// Size returns the width and height of a body of this kind.
func (k Kind) Size() Vec {
	if !k.Valid() {
		return Vec{}
	}
	return kinds[k].size
}

func (k Kind) String() string {
	if !k.Valid() {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kinds[k].name
}

// def describes a body to the physics. An unknown kind has no shape, which the
// physics refuses.
func (b *Body) def() physics.BodyDef {
	if !b.Kind.Valid() {
		return physics.BodyDef{}
	}
	def, size := kinds[b.Kind].def, b.Kind.Size()
	def.Pose, def.Motion = b.Pose, b.Motion
	def.Shape = physics.Box(size.X, size.Y)
	if b.Kind == KindBall {
		def.Shape = physics.Circle(size.X / 2)
	}
	if b.Driven {
		def.Type = physics.Kinematic
	}
	return def
}
