package rules

// A Def is what a body is for as long as it lives. Bodies share them, so a Def
// never changes once it is in use.
type Def struct {
	Kind Kind
	Shape
	// These are as in physics.BodyDef.
	Mass, Friction, Bounce, Brake, Drag float64
	Pinned                              bool
	// OneWay makes a solid a platform that stops only what comes from above.
	OneWay bool
	// OwnerSimulated gives the body owner authority: whoever grabbed it last
	// simulates it and says where it is. The server simulates all others.
	OwnerSimulated bool
}

// A Kind gives a body its name, its look and its usual Def. The numbers are on
// the network and in replays: append new ones, and never reuse one.
type Kind uint8

// The kinds. Only boxes are spawned in play and expire; the rest are props.
const (
	KindBox Kind = iota
	KindCrate
	KindDomino
	KindSeesaw
	KindBall
	KindPlank
	KindShape // a map's body with no particular look
	KindWheel
)

var kinds = [...]struct {
	name string
	def  Def
}{
	KindBox:    {"box", Def{Shape: Rectangle(BoxSize, BoxSize), Mass: 1, Friction: 0.7}},
	KindCrate:  {"crate", Def{Shape: Rectangle(52, 52), Mass: 1.6, Friction: 0.8, Bounce: 0.2}},
	KindDomino: {"domino", Def{Shape: Rectangle(16, 84), Mass: 0.8, Friction: 0.6, Bounce: 0.2}},
	KindSeesaw: {"seesaw", Def{Shape: Rectangle(320, 16), Mass: 2, Friction: 1.1, Brake: 0.3, Pinned: true}},
	KindBall:   {"ball", Def{Shape: Circle(56), Mass: 1.5, Friction: 0.9, Bounce: 0.75, Brake: 5, OwnerSimulated: true}},
	KindPlank:  {"plank", Def{Shape: Rectangle(200, 16), Mass: 1.6, Friction: 0.9, Bounce: 0.2}},
	KindShape:  {"shape", Def{Shape: Rectangle(BoxSize, BoxSize), Mass: 1, Friction: 0.7, Bounce: 0.2}},
	KindWheel:  {"wheel", Def{Shape: Circle(64), Mass: 1.2, Friction: 1.6, Bounce: 0.1, Brake: 0.3}},
}

func init() {
	for k := range kinds {
		kinds[k].def.Kind = Kind(k)
	}
}

// unknown stands for any kind from a later release. It has no shape, so it is
// not drawn or picked, and the physics refuses it.
var unknown = Def{Kind: 255}

// Valid reports whether there is such a kind.
func (k Kind) Valid() bool { return int(k) < len(kinds) }

// Def returns the usual body of this kind.
func (k Kind) Def() *Def {
	if !k.Valid() {
		return &unknown
	}
	return &kinds[k].def
}

func (k Kind) String() string {
	if !k.Valid() {
		return "body"
	}
	return kinds[k].name
}

// Solid returns a body that is part of the scenery.
func Solid(shape Shape, at Vec) Body {
	return Body{Def: &Def{Shape: shape, Friction: 1, Bounce: 0.8}, Pose: Pose{X: at.X, Y: at.Y}}
}
