package player

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A Frame is everything that there is to draw after an update, as plain data.
// It is valid until the next update.
type Frame struct {
	// Snapshot is the room as drawn. Its Tick is that of the newest snapshot.
	// Each body's At is the moment that it stands for, so At - Born is its age.
	// Its Motion is set while this player simulates it.
	rules.Snapshot
	// Shown has an entry for each of Bodies.
	Shown []Shown
	// Ghosts are the bodies where the server had them.
	Ghosts []rules.Body

	// Joined is false until the room has arrived, and again after Reconnect
	// until it arrives anew. The last picture stays in the meantime.
	Joined bool
	// Whole is true if no body is left out for being beyond Input.View.
	Whole bool
	Mode  Mode
	Me    rules.PlayerID

	Hover rules.ID // the body that a press would grab, or 0
	Held  rules.ID // the body that this player holds or is asking for, or 0
	Kept  bool     // Held is hanging by Input.Keep

	// ErrorPx is the distance from a drawn body to the server's at the same
	// age, for the body that is furthest out. MeanErrorPx is the mean of all.
	// A prediction is scored when the server's answer arrives.
	ErrorPx, MeanErrorPx float64
	// ErrorAge is how long ago the frame that they measure was drawn.
	ErrorAge time.Duration
	// ErrorUnknown means that those two could not be measured, and are 0.
	ErrorUnknown bool
	// Status says why the mode cannot do all that it should just now, or is empty.
	// It is also the last of Notices, for as long as it holds.
	Status string

	Effects []Effect
	Notices []Notice // oldest first
	Stats   Stats
}

// Shown says how a body came to be drawn where it is.
type Shown struct {
	// Predicted means that the player simulated the pose ahead of the server.
	Predicted bool
}

// An EffectKind is a sort of effect.
type EffectKind uint8

// The kinds of effect.
const (
	EffectSpawn   EffectKind = iota // a box appeared
	EffectExpiry                    // a box went
	EffectRefusal                   // a grab or a spawn of this player's was refused
	EffectPunch                     // somebody punched a block
	EffectBreak                     // and that destroyed it
)

// An Effect is a brief flourish at a place in the arena.
type Effect struct {
	Kind EffectKind
	Pos  rules.Vec
	Hue  rules.Hue // of the box, or of the player who refused or punched
	// Progress runs from 0 to 1 over the effect's life.
	Progress float64
}

// A Notice is a line of text for the player, such as why a grab was refused.
// It may hold another player's name.
type Notice struct {
	Text string
	// Progress runs from 0 to 1 over the few seconds that it is shown.
	Progress float64
}

// Stats are the figures that instruments show. A graph samples them once an
// update.
type Stats struct {
	RTT      time.Duration
	Delay    time.Duration // how far the drawn room is behind the server's clock
	Buffered time.Duration // the snapshots in hand, beyond the moment on show
	Lead     time.Duration // how far ahead of the server's clock the hand's moves are due
	Stalled  bool          // the drawn room is frozen for want of a snapshot
	Resting  bool          // nothing moves, so the server sends only a heartbeat

	// These are taken over the last quarter of a second.
	BytesPerTick float64 // received
	TickRate     float64 // the server's ticks a second, as they arrive

	// These are totals, over every connection.
	Frames                     int64
	GrabsGranted, GrabsRefused int
	Steps                      int64 // of the physics, in Predict and Lockstep
	Desyncs                    int   // checksums that differed from the server's
}
