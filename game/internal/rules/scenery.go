package rules

import (
	"slices"

	"github.com/boxfall/boxfall/physics"
)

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
