package rules

// A SavedRoom is all that is kept of a room: a build for each scene that has one.
type SavedRoom struct {
	// Home is the scene that the server opened rooms with, and Playing is the one
	// that this room was in. Both are as Room.Key gives them, as are the keys of Builds.
	Home, Playing string
	Builds        map[string]Build
}

// NoScene is the key of blocks from a world of format 1, which knew no scenes.
// They go to the scene that their room next opens with.
const NoScene = ""

// Key names the room's scene in a SavedRoom. A map goes by its name, so that it
// keeps its build when it is redrawn.
func (r Room) Key() string {
	if r.Scene == Custom {
		return "map " + r.Name()
	}
	return r.Scene.String()
}

// A SaveReport is the server's own input to the step: how far saving has got.
type SaveReport struct {
	Revision uint32 // of the last build that is durable
	Saving   Saving
}

// Saving says what becomes of a room's build. The numbers are on the network.
type Saving uint8

// The states of saving. Those after Saved refuse edits.
const (
	NotSaved Saving = iota // the server has no world to save to
	Saved
	DiskFull
	DiskFailed
	DatabaseAway
	WorldFull
)

// Failed reports whether the server should be saving and cannot.
func (s Saving) Failed() bool { return s > Saved }

func (s Saving) String() string {
	switch s {
	case NotSaved:
		return "this server does not save builds"
	case Saved:
		return "this server saves what is built"
	case DiskFull:
		return "the server's disk is full"
	case DatabaseAway:
		return "the server cannot reach its database"
	case WorldFull:
		return "the server already keeps as many rooms as it can"
	default:
		return "the server cannot write to its disk"
	}
}
