package rules

// Touches reports whether the physics has a body in the area.
func (s *Sim) Touches(area Rect) bool { return s.space.Occupied(area) }
