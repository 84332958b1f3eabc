package chipmunk

import "github.com/jakecoffman/cp/v2"

// collide adds the contact of two shapes to the step, if they touch and the space accepts it.
// cp's own way to do that allocates twice for each pair, which in a browser is dearer than the geometry.
func (s *Space) collide(a, b *cp.Shape) {
	if cp.QueryReject(a, b) {
		return
	}
	found, points := &s.found, s.ContactBufferGetArray()
	*foundCount.of(found), *foundPoints.of(found) = 0, points
	quick := touchSides(a, b, found)
	if !quick {
		*found = cp.Collide(a, b, 0, points)
		a, b = *foundA.of(found), *foundB.of(found)
	}
	if points = points[:*foundCount.of(found)]; len(points) == 0 {
		return
	}
	for i := range points {
		onA, onB := pointOnA.of(&points[i]), pointOnB.of(&points[i])
		*onA, *onB = onA.Sub(Position(a.Body())), onB.Sub(Position(b.Body()))
	}

	hash, key := cacheKey(a, b)
	arb := (*spaceCache.of(s.Space)).Insert(hash, key, s.newArbiter)
	warm := s.carryImpulses(arb, points)
	s.setArbiter(arb, a, b, *foundNormal.of(found), points)
	if warm {
		*arbiterState.of(arb) = cp.CP_ARBITER_STATE_NORMAL
	}
	accepted := (quick || s.mendArbiter(arb)) && s.solid(arb)
	if accepted && !a.Sensor() && !b.Sensor() && (a.Body().Mass() < cp.INFINITY || b.Body().Mass() < cp.INFINITY) {
		s.PushContacts(len(points))
		push(spaceArbiters.of(s.Space), arb)
	} else {
		*arbiterCount.of(arb), *arbiterPoints.of(arb) = 0, nil
	}
}

// setArbiter makes an arbiter a new contact, of the present step.
func (s *Space) setArbiter(arb *cp.Arbiter, a, b *cp.Shape, normal cp.Vector, points []cp.Contact) {
	arb.Init(a, b)
	*arbiterBounce.of(arb), *arbiterFriction.of(arb) = a.Elasticity()*b.Elasticity(), a.Friction()*b.Friction()
	*arbiterHandler.of(arb), *arbiterStamp.of(arb) = &cp.CollisionHandlerDoNothing, *spaceStamp.of(s.Space)
	*arbiterNormal.of(arb), *arbiterCount.of(arb), *arbiterPoints.of(arb) = normal, len(points), points
}

// carryImpulses gives new points the impulses that the same corners had, and reports whether
// the solver is to start from them: only if they are the last step's, and not all zero. So a
// contact that was refused a step ago is like a new one, and need not be saved.
//
// cp keeps the arbiter of two shapes that part just as they fall asleep, but reuses the memory
// of its points. Those count for nothing here.
func (s *Space) carryImpulses(arb *cp.Arbiter, points []cp.Contact) (warm bool) {
	old := *arbiterPoints.of(arb)
	if *spaceStamp.of(s.Space)-*arbiterStamp.of(arb) > *spacePersistence.of(s.Space) {
		old = nil
	}
	for i := range points {
		p := &points[i]
		*pointNormal.of(p), *pointTangent.of(p) = 0, 0
		for j := range old {
			if was := &old[j]; *pointFeature.of(was) == *pointFeature.of(p) {
				*pointNormal.of(p), *pointTangent.of(p) = *pointNormal.of(was), *pointTangent.of(was)
			}
		}
		warm = warm || *pointNormal.of(p) != 0
	}
	return warm && *arbiterState.of(arb) == cp.CP_ARBITER_STATE_NORMAL
}
