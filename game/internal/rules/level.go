package rules

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/boxfall/boxfall/physics"
)

// A Level is the part of a room that never changes. It is a Map's, or else
// follows from the scene and the width.
type Level struct {
	Scene Scene  // Custom for every map
	Name  string // of a map
	Width float64

	// Arena is the open space between the walls, the ceiling and the floor.
	Arena Rect
	// Spout is where poured boxes appear.
	Spout Vec
	// Solids are the bodies that never move, such as the ramp.
	Solids []Body
	// Props are the bodies that the scene starts with.
	Props []Body
	// Joints name Props by their places in that list, from 1.
	Joints []BodyJoint
	// Build is what players find built, and may change, in a room that has saved none.
	Build Build

	// SpawnRate is the boxes a second that the scene spawns, and Lifetime how long
	// they last if the scene says. Both give way to a room's Settings.
	SpawnRate float64
	Lifetime  *time.Duration
	// Rain spawns them anywhere along the top, and not at the spout.
	Rain bool

	// Skipped says what was in a map's file and is not in the level, a phrase for each sort of thing.
	Skipped []string
}

// SpoutDepth is how far the usual spout is below the ceiling.
const SpoutDepth = 88

// NewLevel returns the level of a scene that has no map. The arguments may come from the
// network or a file: an unknown scene is empty, and the width is clamped.
func NewLevel(scene Scene, width int) Level {
	w := float64(min(max(width, MinWidth), MaxWidth))
	l := Level{Scene: scene, Width: w, Arena: Rect{Max: Vec{X: w, Y: FloorY}}, Spout: Vec{X: w / 2, Y: SpoutDepth}, Rain: scene == Rain}
	if scene.Valid() {
		l.SpawnRate = scenes[scene].spawnRate
	}
	if scene != Sandbox {
		return l
	}
	if last := lastSandbox.Load(); last != nil && last.Width == w {
		return *last
	}
	furnished := l
	furnishSandbox(&furnished)
	lastSandbox.Store(&furnished)
	return furnished
}

// lastSandbox saves laying it out again for each tick and each frame.
var lastSandbox atomic.Pointer[Level]

// Scenery returns the level's walls and solids.
func (l *Level) Scenery() []physics.BodyDef {
	const thick = 200
	size := l.Arena.Max
	across, upright := Rectangle(size.X+2*thick, thick), Rectangle(thick, size.Y+2*thick)
	walls := []Body{
		Solid(across, Vec{X: size.X / 2, Y: size.Y + thick/2}),
		Solid(across, Vec{X: size.X / 2, Y: -thick / 2}),
		Solid(upright, Vec{X: -thick / 2, Y: size.Y / 2}),
		Solid(upright, Vec{X: size.X + thick/2, Y: size.Y / 2}),
	}
	solids := slices.Concat(walls, l.Solids)
	defs := make([]physics.BodyDef, len(solids))
	for i := range solids {
		defs[i] = solids[i].BodyDef()
		defs[i].Type = physics.Fixed
	}
	return defs
}

// Size returns the size of the level's picture: the arena, and the floor below it.
func (l Level) Size() Vec { return l.Arena.Max.Add(Vec{Y: Height - FloorY}) }

// boxReach is a little more than the distance from a box's centre to a corner.
const boxReach = 23

// SpawnArea is where the centre of a new box may be.
func (l Level) SpawnArea() Rect { return l.Arena.Grow(-boxReach) }

// Drop returns where the scene's next box appears.
func (l Level) Drop(random *rand.Rand) Vec {
	if l.Rain {
		area := l.SpawnArea()
		return Vec{X: area.Min.X + random.Float64()*(area.Max.X-area.Min.X), Y: area.Min.Y}
	}
	return l.Spout
}

// BlockSize is the side of a block, and of a cell of the grid that holds them.
const BlockSize = 40.0

// BlockHealth is the number of punches that destroy a new block.
const BlockHealth = 3

// A Cell is a square of the building grid.
type Cell struct{ X, Y int16 }

// CellAt returns the cell that holds a point.
func CellAt(p Vec) Cell {
	index := func(v float64) int16 {
		if i := math.Floor(v / BlockSize); math.Abs(i) < math.MaxInt16 {
			return int16(i)
		}
		return -1 // in no arena
	}
	return Cell{index(p.X), index(p.Y)}
}

// Centre returns the middle of the cell.
func (c Cell) Centre() Vec {
	return Vec{X: (float64(c.X) + 0.5) * BlockSize, Y: (float64(c.Y) + 0.5) * BlockSize}
}

// Rect returns the cell's square.
func (c Cell) Rect() Rect { return Rect{Min: c.Centre(), Max: c.Centre()}.Grow(BlockSize / 2) }

var blockDef = Solid(Rectangle(BlockSize, BlockSize), Vec{}).Def

// Solid returns a block in the cell.
func (c Cell) Solid() Body { return Body{Def: blockDef, Pose: Pose{X: c.Centre().X, Y: c.Centre().Y}} }

// Buildable reports whether a block may stand in the cell: inside the arena,
// and clear of the spout.
func (l Level) Buildable(c Cell) bool {
	return l.Arena.Contains(c.Centre()) && !c.Rect().Grow(boxReach).Contains(l.Spout)
}
