package rules

import "github.com/boxfall/boxfall/netsync"

// Schema declares what crosses the network beside the game itself: what has no
// effect on the step, and what the server has to judge first.
var Schema = new(netsync.Schema)

// The prefabs.
var (
	// Hands has an object for each player. The server spawns it, and the player writes it, at HandRate.
	Hands = netsync.Register[Hand](Schema, "hand", netsync.OwnerWrites)

	// Holds has an object for each body that is held, and owning it gives the right to
	// steer that body. The server makes one for whoever grabs a free body. Anybody else
	// has to request it, and its owner may refuse.
	Holds = netsync.Register[HoldState](Schema, "hold", netsync.Transferable, netsync.ReleaseOnLeave)
)

// The events, each on the player's own hand. Only the master's Clears, SceneChanges
// and Kicks are obeyed.
var (
	Clears       = netsync.RegisterEvent[Clear](Hands, "clear", netsync.OwnerOnly)
	SceneChanges = netsync.RegisterEvent[SceneChange](Hands, "scene", netsync.OwnerOnly)
	Kicks        = netsync.RegisterEvent[Kick](Hands, "kick", netsync.OwnerOnly)

	// These are the server's.
	Notices = netsync.RegisterEvent[Notice](Hands, "notice", netsync.OwnerOnly)
	Losses  = netsync.RegisterEvent[Loss](Hands, "loss", netsync.OwnerOnly)
)

// A HoldState is the state of a hold.
type HoldState struct {
	Body ID `net:"init"`
}

// A Loss tells a player that their hold has gone to another or, after a silence, to nobody.
type Loss struct {
	Body ID
	To   PlayerID
}

// A Clear removes every box. Props and blocks stay.
type Clear struct{}

// A Kick asks the server to remove another player from the room.
type Kick struct{ Player PlayerID }

// Kicked is the reason that such a player is given.
const Kicked = "the master has removed you from the room"

// A SceneChange asks the server to start a scene, or to reset the one that is playing.
type SceneChange struct{ Scene Scene }

// A Notice tells a player why the server did not do as they asked.
type Notice struct{ Text string }
