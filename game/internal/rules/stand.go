package rules

import "slices"

// BuildKinds are the props that a player may place.
var BuildKinds = []Kind{KindCrate, KindPlank, KindDomino}

// Stand returns a prop that stands upright in the middle of a cell, and whether
// there is room for it. Props are not whole cells high, so it is raised by up to
// a cell to clear what it stands on.
func (s *Snapshot) Stand(kind Kind, c Cell) (b Body, fits bool) {
	const (
		step  = 4   // pixels
		touch = 1.5 // bodies at rest sink a little into each other
	)
	level, def := s.Room.Level(), kind.Def()
	half := def.Size.Scale(0.5)
	at := Rect{Min: half, Max: level.Arena.Max.Sub(half)}.Clamp(Vec{X: c.Centre().X, Y: c.Rect().Max.Y - half.Y})
	b = Body{Def: def, Hue: Hue((110 + 14*c.X) & 0xff), Pose: Pose{X: at.X, Y: at.Y}}

	var near []Body
	consider := func(other Body) {
		if other.Pose.Pos().Sub(at).Len() < other.Radius+def.Radius+BlockSize {
			near = append(near, other)
		}
	}
	for _, bodies := range [...][]Body{level.Solids, s.Bodies} {
		for _, other := range bodies {
			consider(other)
		}
	}
	for _, block := range s.Blocks {
		consider(block.Cell.Solid())
	}
	for raised := b; level.Arena.Contains(c.Centre()) && raised.Pose.Y >= max(at.Y-BlockSize+step, half.Y); raised.Pose.Y -= step {
		if !slices.ContainsFunc(near, func(other Body) bool { return raised.OverlapWith(&other).Len() > touch }) {
			return raised, half.X <= level.Width/2
		}
	}
	return b, false
}
