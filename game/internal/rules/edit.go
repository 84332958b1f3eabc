package rules

// An Action is what an Edit does.
type Action uint8

// The actions, and the fields of an Edit that each reads.
const (
	NoEdit Action = iota

	Place  // a block in Cell
	Remove // the block in Cell
	Punch  // the block in Cell

	PlacePiece  // of Kind at Pose, held still
	RemovePiece // A, with its joints; A may be a block
	Join        // A to B, or to the arena if B is 0, by Joint
	RemoveJoint // A
	Hold        // the machine that A is part of: it is held still
	Free        // the machine that A is part of: it moves again
	FreeAll     // every machine that this player, or nobody, holds still
	TakeMotors  // of the machine that A is part of: this player drives them, and no others
)

// An Edit is one thing that a player does to the build. It names pieces by ID
// and points relative to them, so it means the same however late it arrives.
type Edit struct {
	Action Action
	Cell   Cell
	Kind   Kind
	Pose   Pose
	A, B   ID
	Joint  Joint
}

// A BodyJoint is a joint in a room: a player's, or one of the map's.
type BodyJoint struct {
	ID   ID
	A, B ID // B is 0 for the arena
	Joint
	// Driver is the player whose keys turn a motor, or nobody.
	Driver PlayerID
	// Drive is their Input.Drive.
	Drive int8
	// Placed and Unsaved are as in Body.
	Placed, Unsaved bool
}
