package session

import (
	"errors"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rooms"
)

// A State is a stage in a session's life.
type State = rooms.State

// The states are those of package rooms.
const (
	Connecting   = rooms.Connecting
	Playing      = rooms.Playing
	Reconnecting = rooms.Reconnecting
	Failed       = rooms.Failed
)

// A Status is how a session's connection stands.
type Status struct {
	rooms.Status
	Address Address
	// Reset means that the player has reconnected to a fresh room, since the one
	// that they left was dropped or its server restarted.
	Reset bool
	// Transport is the one in force: WS or UDP. NoLane says why it is not UDP, if
	// that was tried and has failed.
	Transport Transport
	NoLane    error
}

// WantsPassword reports whether the server has refused a missing or wrong password.
func (s Status) WantsPassword() bool { return errors.Is(s.Err, netsync.ErrPassword) }
