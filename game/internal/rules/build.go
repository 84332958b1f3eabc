package rules

import (
	"fmt"
	"math"
	"slices"
)

// The limits of one scene's build; the server chooses that of blocks. A room runs at full pace at all of them together.
const (
	MaxPieces         = 500 // and as many joints
	MaxJointsPerPiece = 16
	MaxMachine        = 64   // pieces that joints connect
	MaxJointLength    = 2000 // pixels, of a rope or a spring as it is made
)

// PieceKinds are the pieces that a player may place.
var PieceKinds = []Kind{KindPlank, KindCrate, KindWheel, KindDomino}

// A Build is what players have made in one scene. Saved worlds and maps hold one.
type Build struct {
	Blocks []Block
	Pieces []Body
	// Joints name Pieces by their places in that list, from 1.
	Joints []BodyJoint
}

// Empty reports whether nothing is built.
func (b Build) Empty() bool { return len(b.Blocks)+len(b.Pieces) == 0 }

// Build returns what players have made of a room, with each piece where it is now.
func (s *Snapshot) Build() Build {
	pieces, joints := Extract(s.Bodies, s.Joints, func(b *Body) bool { return b.Placed })
	return Build{slices.Clone(s.Blocks), pieces, joints}
}

// Extract returns the bodies that match and the joints among them, as a level or a build
// has them: the IDs count from 1, and the angles have no whole turns.
func Extract(bodies []Body, joints []BodyJoint, match func(*Body) bool) (some []Body, theirs []BodyJoint) {
	places := map[ID]ID{}
	for i := range bodies {
		if match(&bodies[i]) {
			b := bodies[i]
			places[b.ID] = ID(len(some) + 1)
			b.ID, b.Pose.Angle = places[b.ID], math.Remainder(b.Pose.Angle, 2*math.Pi)
			some = append(some, b)
		}
	}
	for _, j := range joints {
		if a, b := places[j.A], places[j.B]; a != 0 && (b != 0 || j.B == 0) {
			j.A, j.B = a, b
			theirs = append(theirs, j)
		}
	}
	return some, theirs
}

// check returns an error unless the build is safe to simulate.
func (b *Build) check() error {
	taken := make(map[Cell]bool, len(b.Blocks))
	for _, block := range b.Blocks {
		if block.Health == 0 || block.Health > BlockHealth || taken[block.Cell] {
			return fmt.Errorf("it has an impossible block at %v", block.Cell)
		}
		taken[block.Cell] = true
	}
	for i, p := range b.Pieces {
		if !slices.Contains(PieceKinds, p.Kind) || !near(p.Pose) {
			return fmt.Errorf("piece %d is impossible: a %v at %v", i+1, p.Kind, p.Pose)
		}
	}
	return checkJoints(b.Joints, len(b.Pieces))
}

// Encode returns the build's bytes, which docs/reference/worlds.md specifies.
func (b Build) Encode() []byte { return encode(&b, (*coder).build) }

// DecodeBuild is the inverse of Encode. It takes any bytes, and checks the build.
func DecodeBuild(data []byte) (Build, error) { return decode(data, (*coder).build, (*Build).check) }
