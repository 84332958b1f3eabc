package rollback

import (
	"fmt"
	"strings"
	"time"
)

// A Mode is a way to turn what the server sends into something to draw. Clients in
// one room may each have their own. They differ in the moment that they show:
//
//	    view       newest            clock             due
//	-----+-----------+-----------------+----------------+----->
//	   Smooth       Snap          the server         Predict
//	  Lockstep
//
// The newest tick is half a round trip old, and the view a jitter buffer older. What
// a player does now is due at the server half a round trip from now.
type Mode uint8

// The modes.
const (
	// Predict runs the room ahead of the server, and rolls back when a guess was wrong.
	// The player's own input shows in the next frame.
	Predict Mode = iota
	// Lockstep runs the room too, but waits for each tick's inputs, so it is never wrong.
	Lockstep
	// Smooth runs nothing. It interpolates the server's poses, a little in the past.
	Smooth
	// Snap draws the newest poses as they come, and so shows what Smooth is for.
	Snap
	// Off runs the physics and ignores the server's poses, and so shows why they are sent.
	Off
)

var modeNames = [...]string{"predict", "lockstep", "smooth", "snap", "off"}

// Modes lists the modes.
func Modes() []Mode { return []Mode{Predict, Lockstep, Smooth, Snap, Off} }

func (m Mode) String() string {
	if int(m) >= len(modeNames) {
		return fmt.Sprintf("mode %d", uint8(m))
	}
	return modeNames[m]
}

// Set chooses the mode of that name, in any letter case. So a *Mode is a flag.Value.
func (m *Mode) Set(name string) error {
	for _, mode := range Modes() {
		if strings.EqualFold(strings.TrimSpace(name), mode.String()) {
			*m = mode
			return nil
		}
	}
	return fmt.Errorf("unknown mode %q: choose from %s", name, strings.Join(modeNames[:], ", "))
}

// Tuning is what a client may change at any time. The zero value is the usual choice.
type Tuning struct {
	Mode Mode
	// InputDelay has Predict draw that much less far ahead. The player's own input
	// shows as much later, and there is as much less to guess. At a round trip and a
	// jitter buffer, or more, nothing is guessed: that is lockstep.
	InputDelay time.Duration
	// Buffer fixes the jitter buffer, at up to 500 ms. Zero fits it to the link.
	Buffer time.Duration
	// Budget is the share of the time that rollbacks may take on average. A fast machine
	// uses only part of it. The default is 0.1, and with less they come less often.
	Budget float64

	// These switch a mechanism off, to show what it is for. With NoReconcile a wrong
	// prediction stays wrong. With NoEasing a correction is a jump. With NoGuessing the
	// others keep their last input, or none if that is all that the rules would guess.
	NoReconcile, NoEasing, NoGuessing bool
}
