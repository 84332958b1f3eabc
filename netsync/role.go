package netsync

import "github.com/boxfall/boxfall/netsync/internal/layout"

// A Role is what a connection is to an object. It is a set, because the player
// who spawned an object may also own it: test it with role&Owner != 0.
type Role uint8

// The roles. A player has at least one of the first three.
const (
	Creator Role = 1 << iota // spawned it
	Owner                    // owns it now
	Proxy                    // a player who neither spawned nor owns it
	Peer                     // another server, admitted as one
)

// String returns the roles as a `to` tag spells them, such as "creator+owner".
func (r Role) String() string { return layout.Roles(r).String() }

func roleOf(player PlayerID, isPeer bool, creator, owner PlayerID) (role Role) {
	if player == creator {
		role |= Creator
	}
	if player == owner && owner != Nobody {
		role |= Owner
	}
	if isPeer {
		role |= Peer
	}
	if role == 0 {
		return Proxy
	}
	return role
}
