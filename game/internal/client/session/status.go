package session

import "fmt"

// A State is a stage in a session's life.
type State uint8

// The states. A session goes back and forth between Playing and Reconnecting.
const (
	Connecting State = iota
	Playing
	Reconnecting
	Failed // for good
)

// A Status is how a session's connection stands.
type Status struct {
	State   State
	Address Address
	// Err says why the link was lost, or why the session has failed. It wraps a
	// *netsync.Refusal if the server gave a reason, such as a wrong password.
	Err        error
	Attempts   int // to reconnect, since the link was lost
	Reconnects int // that have succeeded, in all
}

// String returns a line for the player.
func (s Status) String() string {
	switch s.State {
	case Connecting:
		return fmt.Sprintf("connecting to %s", s.Address)
	case Playing:
		return fmt.Sprintf("playing in %s", s.Address)
	case Reconnecting:
		return fmt.Sprintf("%v; reconnecting (attempt %d)", s.Err, max(s.Attempts, 1))
	default:
		return fmt.Sprint(s.Err)
	}
}
