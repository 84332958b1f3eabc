package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// The limits of one scene's build. A room runs at full pace at all of them together.
const (
	DefaultMaxBlocks  = 4000 // a server may choose another
	MaxPieces         = 500
	MaxBuildJoints    = 500
	MaxJointsPerPiece = 16
	MaxMachine        = 64   // pieces that joints connect
	MaxJointLength    = 2000 // pixels, of a rope or a spring as it is made
)

// mostBlocks fill the largest arena.
const mostBlocks = (MaxWidth / int(BlockSize)) * (MaxWidth / int(BlockSize))

// PieceKinds are the pieces that a player may place, in the palette's order.
var PieceKinds = []Kind{KindPlank, KindCrate, KindWheel, KindDomino}

// A Build is what players have made in one scene, as plain data with no IDs.
// Saved worlds and maps hold one.
type Build struct {
	Blocks []BlockState
	Pieces []Piece
	// Joints number the Pieces from 1. One whose B is 0 is joined to the arena.
	Joints []MapJoint
}

// A Piece is a body that a player has placed.
type Piece struct {
	Kind Kind
	Hue  Hue
	Pose Pose
	// Still means that it is held where it is, as solid as scenery.
	Still bool
}

// Body returns the piece as a body with no ID.
func (p Piece) Body() Body {
	return Body{Def: p.Kind.Def(), Hue: p.Hue, Pose: p.Pose, Placed: true, Still: p.Still}
}

// Empty reports whether nothing is built.
func (b Build) Empty() bool { return len(b.Blocks)+len(b.Pieces) == 0 }

// Build returns what players have made of a room, with each piece where it is now.
func (s *Snapshot) Build() Build {
	var b Build
	for _, block := range s.Blocks {
		b.Blocks = append(b.Blocks, BlockState{Cell: block.Cell, Health: block.Health})
	}
	numbers := map[ID]PropNumber{}
	for i := range s.Bodies {
		if body := &s.Bodies[i]; body.Placed {
			pose := body.Pose
			pose.Angle = math.Remainder(pose.Angle, 2*math.Pi)
			b.Pieces = append(b.Pieces, Piece{Kind: body.Kind, Hue: body.Hue, Pose: pose, Still: body.Still})
			numbers[body.ID] = PropNumber(len(b.Pieces))
		}
	}
	for _, j := range s.Joints {
		if first, second := numbers[j.A], numbers[j.B]; first != 0 && (second != 0 || j.B == 0) {
			b.Joints = append(b.Joints, MapJoint{A: first, B: second, Joint: j.Joint})
		}
	}
	return b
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

// Check returns an error if a room cannot hold the build.
func (b Build) Check() error {
	if len(b.Blocks) > mostBlocks || len(b.Pieces) > MaxPieces || len(b.Joints) > MaxBuildJoints {
		return fmt.Errorf("it has %d blocks, %d pieces and %d joints, and the limits are %d, %d and %d",
			len(b.Blocks), len(b.Pieces), len(b.Joints), mostBlocks, MaxPieces, MaxBuildJoints)
	}
	taken := make(map[Cell]bool, len(b.Blocks))
	for _, block := range b.Blocks {
		if block.Health == 0 || block.Health > BlockHealth || taken[block.Cell] {
			return fmt.Errorf("it has an impossible block at %v", block.Cell)
		}
		taken[block.Cell] = true
	}
	for i, p := range b.Pieces {
		if !slices.Contains(PieceKinds, p.Kind) || !near(p.Pose.Pos()) || !(math.Abs(p.Pose.Angle) <= 4*math.Pi) {
			return fmt.Errorf("piece %d is impossible: a %v at %v", i+1, p.Kind, p.Pose)
		}
	}
	for i, j := range b.Joints {
		if j.A == 0 || j.A == j.B || int(max(j.A, j.B)) > len(b.Pieces) {
			return fmt.Errorf("joint %d does not join a piece to another or to the arena", i+1)
		}
		if err := j.Check(); err != nil {
			return fmt.Errorf("joint %d: %w", i+1, err)
		}
	}
	return nil
}

// near reports whether a point is a number, and no further out than any arena's bodies.
func near(p Vec) bool { return p.Len() <= 2*MaxWidth }

// Encode returns the build's bytes, which docs/reference/worlds.md specifies.
func (b Build) Encode() []byte {
	var c coder
	c.build(&b)
	return c.data
}

// DecodeBuild is the inverse of Encode. It takes any bytes, and checks the build.
func DecodeBuild(data []byte) (Build, error) {
	var b Build
	c := coder{data: data, reading: true}
	if c.build(&b); len(c.data) > 0 {
		c.fail(errors.New("it has bytes left over"))
	}
	if c.err != nil {
		return Build{}, c.err
	}
	return b, b.Check()
}

func (c *coder) build(b *Build) {
	list(c, &b.Blocks, "blocks", mostBlocks, func(block *BlockState) {
		integer(c, &block.Cell.X)
		integer(c, &block.Cell.Y)
		integer(c, &block.Health)
	})
	list(c, &b.Pieces, "pieces", MaxPieces, func(p *Piece) {
		integer(c, &p.Kind)
		integer(c, &p.Hue)
		c.pose(&p.Pose)
		c.flag(&p.Still)
	})
	list(c, &b.Joints, "joints", MaxBuildJoints, c.joint)
}
