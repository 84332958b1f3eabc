package rules

import (
	"slices"

	"github.com/boxfall/boxfall/physics"
)

// hinge makes the hinges of the props that have just been added. One whose
// other prop is not in the sim is made when that is added.
func (s *Sim) hinge(bodies []Body, added []PropNumber) {
	if len(added) == 0 || s.room.Map == nil {
		return
	}
	props := map[PropNumber]*physics.Body{}
	for i := range bodies {
		if b := &bodies[i]; b.Prop != 0 {
			props[b.Prop] = s.Body(b.ID)
		}
	}
	for _, h := range s.room.Map.level.Joints {
		a, b := props[h.A], props[h.B]
		if a != nil && (b != nil || h.B == 0) && (slices.Contains(added, h.A) || slices.Contains(added, h.B)) {
			_ = a.Hinge(h.AtA, b, h.AtB) // refused if both are Driven
		}
	}
}
