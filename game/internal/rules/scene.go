package rules

import (
	"fmt"
	"strings"
	"sync"

	"github.com/boxfall/boxfall/assets"
)

// A Scene is what a room starts with, and what it spawns by itself. The numbers
// are on the network: append new ones.
type Scene uint8

// The scenes.
const (
	Sandbox  Scene = iota // props to play with
	Pour                  // boxes from the spout
	Rain                  // boxes from everywhere, into an empty arena
	Empty                 // nothing, to build in
	Tower                 // a stack of ten crates
	Bridge                // hinged planks over a gap
	Machines              // a car, a crane and a catapult, which players may take apart

	// Custom is the map in a room's Settings.
	Custom Scene = 255
)

// scenes has a row for each Scene but Custom. The first three are made by NewLevel, since
// they fit any width. The rest are the maps of their names in assets/levels.
var scenes = [...]struct {
	name      string
	spawnRate float64
}{
	Sandbox:  {name: "sandbox"},
	Pour:     {name: "pour", spawnRate: 4},
	Rain:     {name: "rain", spawnRate: 40},
	Empty:    {name: "empty"},
	Tower:    {name: "tower"},
	Bridge:   {name: "bridge"},
	Machines: {name: "machines"},
}

// CompiledExtension ends the name of a file that holds a Map's Data.
const CompiledExtension = ".level"

var builtInMaps = sync.OnceValue(func() (maps [len(scenes)]*Map) {
	for i, scene := range scenes {
		if Scene(i).HasMap() {
			data, _ := assets.Levels.ReadFile("levels/" + scene.name + CompiledExtension)
			maps[i] = DecodeMap(string(data)) // Settings.Validate reports one that is missing
		}
	}
	return maps
})

// ParseScene returns the built-in scene of that name, in any letter case.
func ParseScene(name string) (Scene, error) {
	for i, scene := range scenes {
		if strings.EqualFold(strings.TrimSpace(name), scene.name) {
			return Scene(i), nil
		}
	}
	return 0, fmt.Errorf("unknown scene %q: the scenes are %s", name, SceneNames())
}

// SceneNames lists the built-in scenes.
func SceneNames() string {
	names := make([]string, len(scenes))
	for i, scene := range scenes {
		names[i] = scene.name
	}
	return strings.Join(names, ", ")
}

// Valid reports whether the scene is built in.
func (s Scene) Valid() bool { return int(s) < len(scenes) }

// HasMap reports whether the scene's level is a Map, which the server sends.
func (s Scene) HasMap() bool { return s > Rain }

// Next returns the scene after s: Custom after the last, and then the first.
func (s Scene) Next() Scene {
	if s != Custom && !(s + 1).Valid() {
		return Custom
	}
	return s + 1
}

func (s Scene) String() string {
	switch {
	case s == Custom:
		return "map"
	case !s.Valid():
		return fmt.Sprintf("scene %d", uint8(s))
	}
	return scenes[s].name
}
