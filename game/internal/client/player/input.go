package player

import "github.com/boxfall/boxfall/game/internal/rules"

// Input is what a person, or a script, is doing during one update. The zero
// value does nothing.
type Input struct {
	// Pointer is in the arena's pixels. It counts only while Pointing, and
	// otherwise the hand stays where it was.
	Pointer  rules.Vec
	Pointing bool
	// Aimed means that Pointer is a recorded grip's target, which is ahead of its pointer already.
	Aimed bool

	// These are true for as long as the button is down or the switch is on.

	Grab     bool // takes what is under the pointer as it goes down, and throws it as it comes up
	Pour     bool // drops a box from the spout at once, and then a steady stream
	Keep     bool // leaves the held body hanging where Grab ended, still held
	HandOver bool // gives the held body to whoever asks, instead of refusing

	// These act once for each update in which they are true.

	Spawn                   bool           // a box at the pointer
	Place, Remove, Punch    bool           // the block in the pointer's cell
	Clear, NextScene, Reset bool           // the master's commands
	Kick                    rules.PlayerID // another player, for the master to remove

	// Edit is one more change to the build, and Undo takes back this player's last.
	Edit rules.Edit
	Undo bool
	// Drive turns the motors that this player holds: 1 is clockwise, and -1 the other way.
	Drive int8

	// View is the part of the arena on screen. The server sends only what is
	// near it. Zero asks for everything.
	View rules.Rect
}

// Held returns the input without what acts once.
func (in Input) Held() Input {
	return Input{Pointer: in.Pointer, Pointing: in.Pointing, Grab: in.Grab, Pour: in.Pour, Keep: in.Keep, HandOver: in.HandOver, Drive: in.Drive, View: in.View}
}
