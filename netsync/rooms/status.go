package rooms

import "fmt"

// A State is a stage in a Session's life.
type State uint8

// The states. A session goes back and forth between Playing and Reconnecting.
const (
	Connecting State = iota
	Playing
	Reconnecting
	Failed // for good
)

// A Status is how a Session's connection stands.
type Status struct {
	State State
	// Err says why the link was lost, or why the session has failed. It wraps a
	// [*netsync.Refusal] if the server gave a reason.
	Err        error
	Attempts   int // to reconnect, since the link was lost
	Reconnects int // that have succeeded, in all
}

// String returns a line for the player.
func (s Status) String() string {
	switch s.State {
	case Connecting:
		return "connecting"
	case Playing:
		return "playing"
	case Reconnecting:
		return fmt.Sprintf("%v; reconnecting (attempt %d)", s.Err, max(s.Attempts, 1))
	default:
		return fmt.Sprint(s.Err)
	}
}
