package rules

import (
	"fmt"
	"time"
)

// A Room is the scene that is playing.
type Room struct {
	Scene     Scene
	Width     int
	Lifetime  Tick    // of a box; 0 is for ever
	SpawnRate float64 // boxes a second that the scene spawns
	// Round counts the times that a scene has started.
	Round uint32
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

// The bounds of Settings.
const (
	DefaultWidth = 1280
	MinWidth     = 320
	MaxWidth     = 32000
	MaxSpawnRate = 2000
)

// Settings are the choices that make one room differ from another. Start from
// DefaultSettings.
type Settings struct {
	Scene     Scene
	Seed      uint64
	SpawnRate float64       // boxes a second that the scene spawns
	Lifetime  time.Duration // of a box; 0 is for ever
	Width     int           // of the arena, in pixels; a map has its own
	Map       *Map          // the Custom scene, or nil if the room has none
}

// DefaultSettings returns the usual settings of a scene.
func DefaultSettings(scene Scene) Settings {
	s := Settings{Scene: scene, Seed: 1, Lifetime: 5 * time.Second, Width: DefaultWidth}
	if scene.Valid() {
		s.SpawnRate = scenes[scene].spawnRate
	}
	return s
}

// Has reports whether a room with these settings can play a scene.
func (s Settings) Has(scene Scene) bool { return scene.Valid() || scene == Custom && s.Map != nil }

// Room returns the room as its scene starts, with no Round.
func (s Settings) Room() Room {
	r := Room{Scene: s.Scene, Width: s.Width, Lifetime: Ticks(s.Lifetime), SpawnRate: s.SpawnRate}
	if s.Scene == Custom {
		r.Map = s.Map
	} else if s.Scene.Valid() {
		r.Map = builtInMaps()[s.Scene]
	}
	if r.Map != nil {
		r.Width = int(r.Map.level.Width)
	}
	return r
}

// Validate returns an error that names the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case !s.Has(s.Scene):
		return fmt.Errorf("there is no %v", s.Scene)
	case s.Room().Map.Err() != nil:
		return fmt.Errorf("scene %v cannot be played: %w", s.Scene, s.Room().Map.Err())
	case !(s.SpawnRate >= 0 && s.SpawnRate <= MaxSpawnRate):
		return fmt.Errorf("the spawn rate must be from 0 to %d boxes a second, not %v", MaxSpawnRate, s.SpawnRate)
	case s.Lifetime < 0 || s.Lifetime > 0 && Ticks(s.Lifetime) == 0:
		return fmt.Errorf("the lifetime must be 0 (for ever) or at least a tick (1/%d s), not %v", TickRate, s.Lifetime)
	case s.Width < MinWidth || s.Width > MaxWidth:
		return fmt.Errorf("the width must be from %d to %d pixels, not %d", MinWidth, MaxWidth, s.Width)
	}
	return nil
}
