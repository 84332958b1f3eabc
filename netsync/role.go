package netsync

import (
	"fmt"
	"slices"
	"strings"
)

// A Role is what a connection is to an object. It is a set, because the player
// who spawned an object may also own it: test it with role&Owner != 0.
type Role uint8

// The roles. A player has at least one of the first three.
const (
	Creator Role = 1 << iota // spawned it
	Owner                    // owns it now
	Proxy                    // a player who neither spawned nor owns it
	Peer                     // another server, admitted as one

	allRoles = Creator | Owner | Proxy | Peer
)

var roleNames = []string{"creator", "owner", "proxy", "peer"}

// String returns the roles as a `to` tag spells them, such as "creator+owner".
func (r Role) String() string { return joinBits(uint(r), roleNames) }

func joinBits(set uint, names []string) string {
	var in []string
	for i, name := range names {
		if set&(1<<i) != 0 {
			in = append(in, name)
		}
	}
	if in == nil {
		return "none"
	}
	return strings.Join(in, "+")
}

func parseRoles(text string) (roles Role, err error) {
	for name := range strings.SplitSeq(text, "+") {
		i := slices.Index(roleNames, name)
		if i < 0 {
			return 0, fmt.Errorf("to=%s: %q is not one of %v", text, name, allRoles)
		}
		roles |= 1 << i
	}
	return roles, nil
}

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
