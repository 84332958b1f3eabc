package rules

import "github.com/boxfall/boxfall/netsync"

// Schema declares everything that crosses the network.
var Schema = new(netsync.Schema)

// The prefabs.
var (
	// Rooms has one object, which the server writes.
	Rooms = netsync.Register[Room](Schema, "room", netsync.OnView)

	// Boxes have server authority: owning one gives the right to steer it.
	Boxes = netsync.Register[BoxState](Schema, "box", netsync.ClientsSpawn, netsync.Transferable, netsync.ReleaseOnLeave, netsync.OnView)

	// Balls have owner authority: owning one gives the right to say where it is.
	Balls = netsync.Register[BallState](Schema, "ball", netsync.OwnerWrites, netsync.Transferable, netsync.ReleaseOnLeave, netsync.OnView)

	// Hands has an object for each player, who owns and writes it.
	Hands = netsync.Register[HandState](Schema, "hand", netsync.OwnerWrites)

	// Grips has an object for each body that is held.
	Grips = netsync.Register[Grip](Schema, "grip", netsync.OnView)

	// Blocks change only through Edits.
	Blocks = netsync.Register[BlockState](Schema, "block", netsync.OnView)

	// MapParts hold the room's Map, if it has one.
	MapParts = netsync.Register[MapPart](Schema, "map part", netsync.Reliable)
)

// The events that a player sends to the server, on their own hand. Only the
// master's Clears, SceneChanges and Kicks are obeyed.
var (
	Looks        = netsync.RegisterEvent[Look](Hands, "look", netsync.OwnerOnly)
	Edits        = netsync.RegisterEvent[Edit](Hands, "edit", netsync.OwnerOnly)
	Builds       = netsync.RegisterEvent[Stand](Hands, "build", netsync.OwnerOnly)
	Dismantles   = netsync.RegisterEvent[Dismantle](Hands, "dismantle", netsync.OwnerOnly)
	Clears       = netsync.RegisterEvent[Clear](Hands, "clear", netsync.OwnerOnly)
	SceneChanges = netsync.RegisterEvent[SceneChange](Hands, "scene", netsync.OwnerOnly)
	Kicks        = netsync.RegisterEvent[Kick](Hands, "kick", netsync.OwnerOnly)
)

// The events that the server sends to players, on the room.
var (
	Hits    = netsync.RegisterEvent[Hit](Rooms, "hit", netsync.OnView)
	Notices = netsync.RegisterEvent[Notice](Rooms, "notice")
)
