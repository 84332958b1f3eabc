package chipmunk

import "github.com/jakecoffman/cp/v2"

// cp prepares each contact and applies its last impulses. The passes that improve them are
// most of a pile's cost, so they run here, on numbers that are worked out once a step.

// A pressing is a contact as the passes see it.
type pressing struct {
	a, b     mover
	normal   cp.Vector
	friction float64
	count    int
	points   [cp.MAX_CONTACTS_PER_ARBITER]pressure
}

// A mover is one of its bodies.
type mover struct {
	velocity, shift *cp.Vector
	spin, turn      *float64
	yield, twist    float64 // the inverses of its mass and moment
}

// A pressure is one of its points. The push stops the bodies closing, the drag is friction,
// and the nudge parts them with no momentum.
type pressure struct {
	pushA, pushB, dragA, dragB float64 // the levers
	pushMass, dragMass         float64
	bounce, depth              float64 // what the push and the nudge aim at
	push, drag, nudge          float64 // the impulses so far
}

func moverOf(b *cp.Body) mover {
	return mover{bodyVelocity.of(b), bodyBias.of(b), bodySpin.of(b), bodySpinBias.of(b), *bodyInverseMass.of(b), *bodyInverseMoment.of(b)}
}

// Solve finds the impulses of the step's contacts in some passes, and calls between after each.
func (s *Space) Solve(passes int, between func()) {
	arbiters := *spaceArbiters.of(s.Space)
	for len(s.pressings) < len(arbiters) {
		s.pressings = append(s.pressings, pressing{})
	}
	pressings := s.pressings[:len(arbiters)]
	for i, arb := range arbiters {
		pressings[i].read(arb)
	}
	for range passes {
		for i := range pressings {
			pressings[i].pass()
		}
		between()
	}
	for i, arb := range arbiters {
		points := *arbiterPoints.of(arb)
		for j := range points {
			p := &pressings[i].points[j]
			*pointNormal.of(&points[j]), *pointTangent.of(&points[j]) = p.push, p.drag
		}
	}
}

func (c *pressing) read(arb *cp.Arbiter) {
	a, b := arb.Bodies()
	points, n := *arbiterPoints.of(arb), *arbiterNormal.of(arb)
	c.a, c.b = moverOf(a), moverOf(b)
	c.normal, c.friction, c.count = n, *arbiterFriction.of(arb), len(points)
	for i := range points {
		from, p := &points[i], &c.points[i]
		onA, onB := *pointOnA.of(from), *pointOnB.of(from)
		p.pushA, p.pushB, p.dragA, p.dragB = onA.Cross(n), onB.Cross(n), onA.Dot(n), onB.Dot(n)
		p.pushMass, p.dragMass = *pointNormalMass.of(from), *pointTangentMass.of(from)
		p.bounce, p.depth = *pointBounce.of(from), *pointBias.of(from)
		p.push, p.drag, p.nudge = *pointNormal.of(from), *pointTangent.of(from), 0
	}
}

// pass works in the contact's own frame, and turns the sum back to the space's once.
func (c *pressing) pass() {
	a, b, n := &c.a, &c.b, c.normal
	relative, yield := b.velocity.Sub(*a.velocity), a.yield+b.yield
	parting, sliding, easing := relative.Dot(n), n.Cross(relative), b.shift.Sub(*a.shift).Dot(n)
	spinA, spinB, turnA, turnB := *a.spin, *b.spin, *a.turn, *b.turn
	var pushed, dragged, nudged float64
	for i := range c.count {
		p := &c.points[i]
		push := greater(p.push-p.pushMass*(p.bounce+parting+yield*pushed+spinB*p.pushB-spinA*p.pushA), 0)
		drag := p.drag - p.dragMass*(sliding+yield*dragged+spinB*p.dragB-spinA*p.dragA)
		drag = lesser(greater(drag, -c.friction*push), c.friction*push)
		nudge := greater(p.nudge+p.pushMass*(p.depth-easing-yield*nudged-turnB*p.pushB+turnA*p.pushA), 0)

		push, p.push = push-p.push, push
		drag, p.drag = drag-p.drag, drag
		nudge, p.nudge = nudge-p.nudge, nudge
		spinA -= a.twist * (push*p.pushA + drag*p.dragA)
		spinB += b.twist * (push*p.pushB + drag*p.dragB)
		turnA -= a.twist * nudge * p.pushA
		turnB += b.twist * nudge * p.pushB
		pushed, dragged, nudged = pushed+push, dragged+drag, nudged+nudge
	}
	impulse := n.Rotate(cp.Vector{X: pushed, Y: dragged})
	*a.velocity, *a.shift = a.velocity.Sub(impulse.Mult(a.yield)), a.shift.Sub(n.Mult(nudged*a.yield))
	*b.velocity, *b.shift = b.velocity.Add(impulse.Mult(b.yield)), b.shift.Add(n.Mult(nudged*b.yield))
	*a.spin, *a.turn = spinA, turnA
	*b.spin, *b.turn = spinB, turnB
}
