// Package chipmunk reads and writes all that decides the future of a cp.Space.
// It is the only code that knows cp's private fields, and so also has the short cuts
// that make a step quicker: collide.go, polygon.go and solver.go.
//
// Poses and velocities are not enough. The solver starts each step from the last
// step's impulses, and it is iterative, so its result depends on the order in
// which it meets the contacts. A [State] holds the impulses, the order of the bodies
// and who sleeps with whom as flat lists, and [Space.Restore] links a space up from them.
// Nothing in it depends on an address, so it can also be sent to another process.
package chipmunk

import (
	"fmt"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A Space is a cp.Space that can be saved and restored. The caller saves what
// its joints hold, and must give it no forces and no collision handlers.
type Space struct {
	*cp.Space
	joints   []*cp.Constraint // oldest first, asleep or not
	moving   movingIndex
	solid    func(*cp.Arbiter) bool
	shapesOf func(*cp.Body) []Shape
	still    *stillIndex

	arbiters           []*cp.Arbiter     // scratch for Save and Restore
	points             []cp.Contact      // of the arbiters that the last Restore made
	wasStill, nowStill []Shape           // scratch for Restore
	nearest            cp.PointQueryInfo // scratch for Distance
	found              cp.CollisionInfo  // scratch for collide
	pressings          []pressing        // scratch for Solve
}

// NewSpace returns an empty space, or an error if cp is not a version it knows.
// A step passes every contact that it finds to solid, and solves those it accepts.
// cp forgets a removed body's shapes, so Restore asks shapesOf for them.
func NewSpace(solid func(*cp.Arbiter) bool, shapesOf func(*cp.Body) []Shape) (*Space, error) {
	if errLayout != nil {
		return nil, fmt.Errorf("this build's github.com/jakecoffman/cp differs from v2.4.0: %w", errLayout)
	}
	s := &Space{Space: cp.NewSpace(), still: newStillIndex(), solid: solid, shapesOf: shapesOf}
	s.moving.space = s
	*spaceMoving.of(s.Space) = cp.NewSpatialIndex(&s.moving, cp.ShapeGetBB, nil)
	*spaceStill.of(s.Space) = cp.NewSpatialIndex(s.still, cp.ShapeGetBB, nil)
	s.Iterations = 0 // Solve makes the passes
	return s, nil
}

// AddConstraint adds a joint.
func (s *Space) AddConstraint(c *cp.Constraint) *cp.Constraint {
	s.joints = append(s.joints, c)
	return s.Space.AddConstraint(c)
}

// RemoveConstraint removes a joint.
func (s *Space) RemoveConstraint(c *cp.Constraint) {
	s.joints = slices.DeleteFunc(s.joints, func(other *cp.Constraint) bool { return other == c })
	s.Space.RemoveConstraint(c)
}

// Joints returns the joints, oldest first. The slice is the space's own.
func (s *Space) Joints() []*cp.Constraint { return s.joints }

// A State is a space between two steps. It refers to bodies, shapes and joints
// for what never changes in them, such as mass.
type State struct {
	Fixed []*cp.Body // oldest first
	// Bodies has the awake ones in the order of their steps, and then each sleeping island.
	Bodies []Body
	NextID uint // for the next shape that is added

	Joints   []*cp.Constraint // oldest first
	Solving  []*cp.Constraint // the joints that are awake, in the solver's order
	Contacts []Contact

	// Moving has the shapes of the awake bodies. Their order only saves sorting them.
	Moving []*cp.Shape
}

// Sleep says whether a body is asleep. An island sleeps and wakes as one.
type Sleep uint8

// The values of Sleep.
const (
	Awake         Sleep = iota
	StartsIsland        // asleep
	ExtendsIsland       // asleep, with the body before it
)

// A Body is what changes in a cp.Body.
type Body struct {
	Body          *cp.Body
	Sleep         Sleep
	Pos, Velocity cp.Vector
	Angle, Spin   float64
	// The biases push overlapping bodies apart, for one step and with no momentum.
	Bias     cp.Vector
	SpinBias float64
	Idle     float64 // steps for which it has hardly moved
}

// A Shape is a shape's identity in the broad phase and in contacts.
type Shape struct {
	Shape *cp.Shape
	ID    cp.HashValue
}

// Save fills the state, and reuses its memory.
func (s *Space) Save(to *State) {
	to.Fixed = append(to.Fixed[:0], *spaceFixed.of(s.Space)...)
	to.Bodies, to.NextID = to.Bodies[:0], *spaceNextID.of(s.Space)
	s.eachBody(func(b *cp.Body, sleep Sleep) {
		to.Bodies = append(to.Bodies, Body{
			Body: b, Sleep: sleep, Pos: *bodyPos.of(b), Velocity: b.Velocity(), Angle: b.Angle(), Spin: b.AngularVelocity(),
			Bias: *bodyBias.of(b), SpinBias: *bodySpinBias.of(b), Idle: b.IdleTime(),
		})
	})
	to.Joints = append(to.Joints[:0], s.joints...)
	to.Solving = append(to.Solving[:0], *spaceSolving.of(s.Space)...)
	s.saveContacts(to)
	to.Moving = to.Moving[:0]
	for _, e := range s.moving.entries {
		to.Moving = append(to.Moving, e.shape)
	}
}

// Restore makes the space hold just what the state does. The state must
// come from this space's Save, or pass Check.
func (s *Space) Restore(from *State) {
	// Scenery may be large and seldom changes, so what is the same is left alone.
	fixed, same := *spaceFixed.of(s.Space), 0
	for same < min(len(fixed), len(from.Fixed)) && fixed[same] == from.Fixed[same] {
		same++
	}
	s.still.tree()
	s.wasStill = s.listStill(s.wasStill[:0], same)
	s.releaseContacts()
	s.empty(same)
	*spaceNextID.of(s.Space) = from.NextID
	for _, b := range from.Fixed[same:] {
		s.enter(b)
		push(spaceFixed.of(s.Space), b)
	}
	s.restoreBodies(from)
	s.restoreJoints(from)
	s.restoreContacts(from)
	s.restoreIndexes(from, same)
}

// eachBody visits the bodies that are not fixed.
func (s *Space) eachBody(visit func(*cp.Body, Sleep)) {
	for _, b := range *spaceAwake.of(s.Space) {
		visit(b, Awake)
	}
	for _, root := range *spaceIslands.of(s.Space) {
		for b, sleep := root, StartsIsland; b != nil; sleep = ExtendsIsland {
			next := *bodyNext.of(b) // visit may unlink it
			visit(b, sleep)
			b = next
		}
	}
}

// empty leaves every joint and body as if it had been removed, but for so many of
// the oldest fixed bodies, and wakes none.
func (s *Space) empty(keep int) {
	leave := func(b *cp.Body, _ Sleep) {
		*bodySpace.of(b), *bodyRoot.of(b), *bodyNext.of(b) = nil, nil, nil
		for _, shape := range *bodyShapes.of(b) {
			shape.SetSpace(nil)
		}
		truncate(bodyShapes.of(b))
	}
	fixed := spaceFixed.of(s.Space)
	for _, b := range (*fixed)[keep:] {
		leave(b, Awake)
	}
	*fixed = slices.Delete(*fixed, keep, len(*fixed))
	s.eachBody(leave)
	for _, c := range s.joints {
		*jointSpace.of(c), *bodyJoints.of(c.A()), *bodyJoints.of(c.B()) = nil, nil, nil
	}
	truncate(&s.joints)
	truncate(spaceSolving.of(s.Space))
	truncate(spaceAwake.of(s.Space))
	truncate(spaceIslands.of(s.Space))
}

// enter makes a body and its shapes the space's.
func (s *Space) enter(b *cp.Body) {
	*bodySpace.of(b) = s.Space
	for _, saved := range s.shapesOf(b) {
		saved.Shape.SetSpace(s.Space)
		saved.Shape.SetHashId(saved.ID)
		push(bodyShapes.of(b), saved.Shape)
	}
}

func (s *Space) restoreBodies(from *State) {
	var last *cp.Body
	for i := range from.Bodies {
		saved := &from.Bodies[i]
		b := saved.Body
		s.enter(b)
		*bodyVelocity.of(b), *bodySpin.of(b), *bodyIdle.of(b) = saved.Velocity, saved.Spin, saved.Idle
		*bodyBias.of(b), *bodySpinBias.of(b) = saved.Bias, saved.SpinBias
		if *bodyPos.of(b) != saved.Pos || b.Angle() != saved.Angle {
			SetPose(b, saved.Pos, saved.Angle)
			for _, shape := range *bodyShapes.of(b) {
				if Follow(shape); saved.Sleep != Awake {
					s.still.ReindexObject(shape, shape.HashId())
				}
			}
		}
		switch saved.Sleep {
		case StartsIsland:
			*bodyRoot.of(b) = b
			push(spaceIslands.of(s.Space), b)
		case ExtendsIsland:
			*bodyRoot.of(b), *bodyNext.of(last) = last.ComponentRoot(), b
		default:
			push(spaceAwake.of(s.Space), b)
		}
		last = b
	}
}

func (s *Space) restoreJoints(from *State) {
	for _, c := range from.Joints {
		a, b := bodyJoints.of(c.A()), bodyJoints.of(c.B())
		*jointSpace.of(c), *jointNextA.of(c), *jointNextB.of(c) = s.Space, *a, *b
		*a, *b = c, c
		s.joints = append(s.joints, c)
	}
	push(spaceSolving.of(s.Space), from.Solving...)
}

func push[T any](list *[]T, items ...T) { *list = append(*list, items...) }

func truncate[T any](list *[]T) {
	clear(*list)
	*list = (*list)[:0]
}
