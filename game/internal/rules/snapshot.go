package rules

import (
	"cmp"
	"math"
	"slices"
)

// A Snapshot is a room at one tick, as plain data. Bodies, Blocks and Joints are in the
// order of their IDs. Levels and builds are made of the same three.
type Snapshot struct {
	Tick   Tick
	Room   Room
	Pace   uint8 // as in State: below 100 while the room is overloaded
	Saving Saving
	Master PlayerID
	Bodies []Body
	Hands  []Hand
	Grips  []Grip
	Blocks []Block
	Joints []BodyJoint
}

// A Body is a box, a prop, a piece of the build, or one of a level's solids.
type Body struct {
	ID ID
	*Def
	// Prop says which of a map's props this is, and so where its Def comes from.
	Prop PropNumber
	Hue  Hue
	Pose Pose
	// Motion is known only to whoever simulates the body.
	Motion Motion

	// At is the server tick that Pose stands for. It is fractional for a body
	// that is interpolated, and ahead of the snapshot for one that is predicted.
	At float64

	By      PlayerID // who made it; nobody for the scene
	Born    Tick     // the tick on which it was at its first pose
	Expires Tick     // the first tick without it; 0 while none is set

	// Owner may steer the body; Snapshot.Grip tells if they do. An OwnerSimulated
	// body keeps its owner after it is thrown.
	Owner PlayerID

	// Placed marks a piece of the build, and Still one that is held where it is.
	Placed, Still bool
	// Unsaved marks a piece that has yet to reach the server's disk. It is drawn faint.
	Unsaved bool
}

// A Hand is a player's pointer and name.
type Hand struct {
	ID  ID  `net:"-"`
	Pos Vec `net:"step=0.0625,lerp"`
	// Shown is false until the player has pointed somewhere.
	Shown bool
	// Holding is the body that the player holds or is asking for, or 0.
	Holding ID
	// HandOver is true if the player gives up what they hold when asked.
	HandOver bool

	Player PlayerID `net:"init"`
	Name   string   `net:"init"`
	Hue    Hue      `net:"init"`
}

// A Block is a solid square that a player has built.
type Block struct {
	ID     ID
	Cell   Cell
	Health uint8 // punches left, from BlockHealth down to 1
	// Unsaved is as in Body.
	Unsaved bool
}

// A BodyJoint is a joint between two bodies: a player's, or one of the map's.
type BodyJoint struct {
	ID   ID
	A, B ID // B is 0 for the arena
	Joint
	// Driver is the player whose keys turn a motor, or nobody, and Drive is their Input.Drive.
	Driver PlayerID
	Drive  int8
	// Placed and Unsaved are as in Body.
	Placed, Unsaved bool
}

// Body returns the body with that ID, or nil.
func (s *Snapshot) Body(id ID) *Body {
	i, found := slices.BinarySearchFunc(s.Bodies, id, func(b Body, id ID) int { return cmp.Compare(b.ID, id) })
	if !found {
		return nil
	}
	return &s.Bodies[i]
}

// BodyAt returns the body nearest to a point and at most reach from it, or nil.
func (s *Snapshot) BodyAt(p Vec, reach float64) *Body {
	var nearest *Body
	for i := range s.Bodies {
		b := &s.Bodies[i]
		if math.Abs(b.Pose.X-p.X) > b.Radius+max(reach, 0) {
			continue
		}
		if d := b.Distance(p); d <= reach {
			nearest, reach = b, d
		}
	}
	return nearest
}

// Boxes counts the bodies that are not props.
func (s *Snapshot) Boxes() int {
	return count(s.Bodies, func(b *Body) bool { return b.Kind == KindBox })
}

// Built counts what players have made, leaving out what is waiting for the server's disk.
func (s *Snapshot) Built() (blocks, pieces, joints int) {
	return count(s.Blocks, func(b *Block) bool { return !b.Unsaved }),
		count(s.Bodies, func(b *Body) bool { return b.Placed && !b.Unsaved }),
		count(s.Joints, func(j *BodyJoint) bool { return j.Placed && !j.Unsaved })
}

func count[T any](list []T, match func(*T) bool) (n int) {
	for i := range list {
		if match(&list[i]) {
			n++
		}
	}
	return n
}

// Hand returns a player's hand, or nil.
func (s *Snapshot) Hand(player PlayerID) *Hand {
	return find(s.Hands, func(h *Hand) bool { return h.Player == player })
}

// Grip returns the grip that holds a body, or nil.
func (s *Snapshot) Grip(body ID) *Grip {
	return find(s.Grips, func(g *Grip) bool { return g.Body == body })
}

// Block returns the block in a cell, or nil.
func (s *Snapshot) Block(c Cell) *Block {
	return find(s.Blocks, func(b *Block) bool { return b.Cell == c })
}

func find[T any](list []T, match func(*T) bool) *T {
	for i := range list {
		if match(&list[i]) {
			return &list[i]
		}
	}
	return nil
}

// CopyFrom makes s a copy of from that shares no memory with it, and reuses
// the memory that s has.
func (s *Snapshot) CopyFrom(from *Snapshot) {
	s.Tick, s.Room, s.Master = from.Tick, from.Room, from.Master
	s.Pace, s.Saving = from.Pace, from.Saving
	s.Bodies = append(s.Bodies[:0], from.Bodies...)
	s.Hands = append(s.Hands[:0], from.Hands...)
	s.Grips = append(s.Grips[:0], from.Grips...)
	s.Blocks = append(s.Blocks[:0], from.Blocks...)
	s.Joints = append(s.Joints[:0], from.Joints...)
}
