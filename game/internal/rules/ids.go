package rules

// The names of things are those of package netsync.
type (
	// An ID names an object.
	ID = uint64
	// A PlayerID names a player.
	PlayerID = uint32
	// A Tick counts the server's steps.
	Tick = int64
)
