package rules

import (
	"math/rand/v2"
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
	if l.Scene.HasMap() {
		// Chipmunk does not balance its tree, so a long row added in order takes quadratic time.
		rand.New(rand.NewPCG(0, 0)).Shuffle(len(solids), func(i, j int) { solids[i], solids[j] = solids[j], solids[i] })
	}
	defs := make([]physics.BodyDef, len(solids))
	for i := range solids {
		defs[i] = solids[i].BodyDef()
		defs[i].Type = physics.Fixed
	}
	return defs
}
