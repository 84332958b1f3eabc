package rules

import (
	"fmt"
	"strings"
	"time"
)

// A Scene is what a room starts with, and what it spawns by itself.
type Scene uint8

// The scenes.
const (
	Sandbox Scene = iota // props to play with
	Pour                 // boxes from the spout
	Rain                 // boxes from everywhere, into an empty arena
)

// scenes has a row for each Scene.
var scenes = [...]struct {
	name      string
	spawnRate float64
	furnish   func(*Level) // nil leaves the arena empty
	scatter   bool         // spawn anywhere along the top, not at the spout
}{
	Sandbox: {name: "sandbox", furnish: furnishSandbox},
	Pour:    {name: "pour", spawnRate: 4},
	Rain:    {name: "rain", spawnRate: 40, scatter: true},
}

// ParseScene returns the scene of that name, in any letter case.
func ParseScene(name string) (Scene, error) {
	names := make([]string, len(scenes))
	for i, scene := range scenes {
		if strings.EqualFold(strings.TrimSpace(name), scene.name) {
			return Scene(i), nil
		}
		names[i] = scene.name
	}
	return 0, fmt.Errorf("unknown scene %q: the scenes are %s", name, strings.Join(names, ", "))
}

// Valid reports whether there is such a scene.
func (s Scene) Valid() bool { return int(s) < len(scenes) }

// Next returns the scene after s, and the first after the last.
func (s Scene) Next() Scene { return Scene((int(s) + 1) % len(scenes)) }

func (s Scene) String() string {
	if !s.Valid() {
		return fmt.Sprintf("scene %d", uint8(s))
	}
	return scenes[s].name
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
	Width     int           // of the arena, in pixels
}

// DefaultSettings returns the usual settings of a scene.
func DefaultSettings(scene Scene) Settings {
	s := Settings{Scene: scene, Seed: 1, Lifetime: 5 * time.Second, Width: DefaultWidth}
	if scene.Valid() {
		s.SpawnRate = scenes[scene].spawnRate
	}
	return s
}

// Validate returns an error that names the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case !s.Scene.Valid():
		return fmt.Errorf("there is no %v", s.Scene)
	case !(s.SpawnRate >= 0 && s.SpawnRate <= MaxSpawnRate):
		return fmt.Errorf("the spawn rate must be from 0 to %d boxes a second, not %v", MaxSpawnRate, s.SpawnRate)
	case s.Lifetime < 0 || s.Lifetime > 0 && Ticks(s.Lifetime) == 0:
		return fmt.Errorf("the lifetime must be 0 (for ever) or at least a tick (1/%d s), not %v", TickRate, s.Lifetime)
	case s.Width < MinWidth || s.Width > MaxWidth:
		return fmt.Errorf("the width must be from %d to %d pixels, not %d", MinWidth, MaxWidth, s.Width)
	}
	return nil
}
