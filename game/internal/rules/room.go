package rules

// A Room is the scene that is playing, and how the server is doing.
type Room struct {
	Scene     Scene
	Width     int
	Lifetime  Tick    // of a box; 0 is for ever
	SpawnRate float64 // boxes a second that the scene spawns
	// Round counts the times that a scene has started.
	Round uint32
	// Pace is the percentage of real time that the server manages to simulate.
	// It is below 100 while the room is overloaded.
	Pace uint8
	// Saving says what becomes of the build.
	Saving Saving

	// Map is the level of a scene that has one.
	Map *Map
}

// Level returns the room's level. Its lists may be shared: do not change them.
func (r Room) Level() Level {
	if r.Map != nil {
		return r.Map.level
	}
	return NewLevel(r.Scene, r.Width)
}

// Name returns what the room's scene is called.
func (r Room) Name() string {
	if r.Map != nil && r.Map.level.Name != "" {
		return r.Map.level.Name
	}
	return r.Scene.String()
}

// SameLevel reports whether two rooms have the same level.
func (r Room) SameLevel(other Room) bool {
	return r.Scene == other.Scene && r.Width == other.Width && r.Map.Sum() == other.Map.Sum()
}

// Arena returns the room's level without its bodies, which is quicker than Level.
func (r Room) Arena() Level {
	if r.Map != nil {
		return r.Map.level
	}
	return bareLevel(r.Scene, r.Width)
}

// BlockState is a block on the grid.
type BlockState struct {
	Cell   Cell
	Health uint8
}
