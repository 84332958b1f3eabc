package chipmunk

import "github.com/jakecoffman/cp/v2"

// Step finds and solves the contacts. It gives cp a time step of 1, because cp
// raises numbers to the power of the step, and math.Pow rounds differently from one
// machine to another for any other. So the bodies must move and accelerate
// themselves, a body's bias is a distance, and its idle time is a count of steps.
//
// The solver starts from the last step's impulses times scale, and leaves that
// share of each overlap for later steps.
func (s *Space) Step(scale, share float64) {
	*spaceDT.of(s.Space), *spaceBias.of(s.Space) = 1/scale, share
	s.Space.Step(1)
}

// Awake returns the bodies that a step moves. The slice is the space's own.
func (s *Space) Awake() []*cp.Body { return *spaceAwake.of(s.Space) }

// Position is b.Position for a body that turns about its origin, and is quicker.
func Position(b *cp.Body) cp.Vector { return *bodyPos.of(b) }

// SetPose moves a body. Unlike cp's setters, it and those below wake nothing.
func SetPose(b *cp.Body, at cp.Vector, angle float64) {
	*bodyPos.of(b), *bodyAngle.of(b) = at, angle
	b.SetTransform(at, angle)
}

// SetMotion sets a body's velocity and spin.
func SetMotion(b *cp.Body, velocity cp.Vector, spin float64) {
	*bodyVelocity.of(b), *bodySpin.of(b) = velocity, spin
}

// Bias returns the move by which the solver would ease a body's overlaps.
func Bias(b *cp.Body) (shift cp.Vector, turn float64) { return *bodyBias.of(b), *bodySpinBias.of(b) }

// TakeBias returns it, and clears it.
func TakeBias(b *cp.Body) (cp.Vector, float64) {
	shift, turn := Bias(b)
	*bodyBias.of(b), *bodySpinBias.of(b) = cp.Vector{}, 0
	return shift, turn
}

// Idle points to the number of steps for which a body has hardly moved.
func Idle(b *cp.Body) *float64 { return bodyIdle.of(b) }

// InverseMoment points to how easily the solver turns a body.
func InverseMoment(b *cp.Body) *float64 { return bodyInverseMoment.of(b) }

// HasContacts reports whether the last step solved a contact of the body.
func HasContacts(b *cp.Body) bool { return *bodyArbiters.of(b) != nil }

// SetCollide says whether the bodies of a joint collide.
func SetCollide(c *cp.Constraint, collide bool) { *jointCollide.of(c) = collide }

// SetNormal turns a contact, and leaves its points where they are.
func SetNormal(arb *cp.Arbiter, normal cp.Vector) { *arbiterNormal.of(arb) = normal }

// AppendFixed appends the shapes of fixed bodies whose bounding boxes touch bb.
func (s *Space) AppendFixed(shapes []*cp.Shape, bb cp.BB) []*cp.Shape {
	_, still := s.trees()
	return appendFixed(shapes, *treeRoot.of(still), bb)
}

func appendFixed(shapes []*cp.Shape, node *cp.Node, bb cp.BB) []*cp.Shape {
	if node == nil || !nodeBox.of(node).Intersects(bb) {
		return shapes
	}
	if shape := *nodeShape.of(node); shape == nil {
		shapes = appendFixed(shapes, *childA.of(&node.Children), bb)
		shapes = appendFixed(shapes, *childB.of(&node.Children), bb)
	} else if !shape.Body().IsSleeping() {
		shapes = append(shapes, shape)
	}
	return shapes
}
