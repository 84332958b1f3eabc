package physics

import (
	"fmt"
	"math"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// MaxCoarse is the most ticks that [Space.StepCoarse] covers at once.
const MaxCoarse = 4

// Step advances the space by one tick. It moves each body by its motion, finds
// what touches, and then works out the motions for the next step.
func (s *Space) Step() { s.step(1) }

// StepCoarse advances the space by up to [MaxCoarse] ticks for about the cost of
// one, for a prediction that will be thrown away. A body in free flight ends where
// single steps would put it, others near there, and none passes through scenery.
// The forces given since the last step are spread over the ticks.
//
// With 1 it is Step. With 0 it only empties Began, Ended and Broken.
func (s *Space) StepCoarse(ticks int) error {
	switch {
	case ticks < 0 || ticks > MaxCoarse:
		return fmt.Errorf("physics: a step covers 0 to %d ticks, not %d", MaxCoarse, ticks)
	case ticks == 0:
		s.clearEvents()
	default:
		s.step(ticks)
	}
	return nil
}

func (s *Space) step(ticks int) {
	s.ticks, s.scaled = ticks, ticks == 1
	s.steps++
	s.clearEvents()
	s.index()
	s.move()
	s.startJoints()
	s.space.Step(1 / (1 + easeRate*s.span()))
	s.solve()
	s.updateTouches()
	s.finishJoints()
	if ticks > 1 {
		s.space.ScaleImpulses(1 / float64(ticks))
	}
}

// span returns the seconds that the present step covers.
func (s *Space) span() float64 { return s.dt * float64(s.ticks) }

// A flight is a move that a bullet has yet to make.
type flight struct {
	body *Body
	by   Pose
}

// move moves every body that is awake. Bullets go last, to see where the others went.
func (s *Space) move() {
	for _, body := range s.space.StartMove() {
		b := bodyOf(body)
		if by := b.travel(); b.def.Bullet && b.def.Type == Dynamic {
			s.bullets = append(s.bullets, flight{b, by})
		} else {
			b.moveBy(by)
		}
	}
	for _, f := range s.bullets {
		f.body.moveBy(f.body.untilHit(f.by))
	}
	clear(s.bullets)
	s.bullets = s.bullets[:0]
}

// travel returns how far the body goes in this step if nothing is in its way.
func (b *Body) travel() Pose {
	s := b.space
	m := s.limit(b.Motion())
	b.setMotion(m)
	shift, turn := chipmunk.TakeBias(b.body)
	by := Pose{shift.X, shift.Y, turn}
	kick := b.kick
	b.kick = Motion{}
	if s.ticks == 1 && kick == (Motion{}) || b.def.Type != Dynamic {
		return by.plus(m.over(s.span()), 1)
	}
	if !b.free() {
		// Friction or a joint may yet cancel a push, so it waits for a tick.
		return by.plus(s.limit(m.plus(kick, -1/float64(s.ticks))).over(s.span()), 1)
	}
	for range s.ticks {
		by = by.plus(m.over(s.dt), 1)
		m = b.afterTick(m)
		m.Spin = math.Copysign(max(math.Abs(m.Spin)-b.def.Brake*s.dt, 0), m.Spin)
		m = s.limit(m)
	}
	return by
}

// free reports whether nothing touches or holds the body, other than its brake.
func (b *Body) free() bool {
	free := !chipmunk.HasContacts(b.body)
	b.body.EachConstraint(func(c *cp.Constraint) {
		j := jointOf(c)
		free = free && j.role == builtIn && j.def.Kind == Motor
	})
	return free
}

// moveBy makes as much of the move as the bounds and the scenery allow.
func (b *Body) moveBy(by Pose) {
	s, from := b.space, b.Pose()
	to := from.plus(by, 1)
	if b.def.Type == Dynamic {
		to = s.inBounds(to)
		if !b.def.Sensor && b.sunk+b.furthest(by) > b.sink() {
			to = s.inBounds(b.untilScenery(from, to))
		}
	}
	b.putAt(to)
	b.sunk = 0 // until the step finds its contacts
	b.movedIn, b.moved = s.steps, to.Pos().Sub(from.Pos())
}

func (s *Space) inBounds(p Pose) Pose {
	if s.config.Bounds.Contains(p.Pos()) {
		return p
	}
	at := s.config.Bounds.Clamp(p.Pos())
	return Pose{at.X, at.Y, p.Angle}
}

// accelerate is how Chipmunk gives a dynamic body its gravity and forces.
func (b *Body) accelerate(*cp.Body, cp.Vector, float64, float64) {
	if s := b.space; !s.scaled {
		// Between steps, impulses are those of a tick. Only now are all sleepers woken.
		s.space.ScaleImpulses(float64(s.ticks))
		s.scaled = true
	}
	m := b.afterTick(b.Motion())
	for range b.space.ticks - 1 {
		m = b.afterTick(b.space.limit(m))
		*chipmunk.Idle(b.body)++
	}
	b.setMotion(m)
	b.force, b.torque = Vec{}, 0
}

// afterTick returns the motion after a tick of drag, gravity and forces.
func (b *Body) afterTick(m Motion) Motion {
	s := b.space
	if b.def.Drag > 0 {
		m = Motion{}.plus(m, 1/(1+b.def.Drag*s.dt))
	}
	if b.force != (Vec{}) || b.torque != 0 {
		change := Motion{b.force.Scale(1 / b.def.Mass), b.torque * *chipmunk.InverseMoment(b.body)}
		m = m.plus(change, s.dt/float64(s.ticks))
	}
	return m.plus(Motion{Velocity: s.config.Gravity}, s.dt)
}
