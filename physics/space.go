// Package physics is the Chipmunk rigid-body engine behind a small API that
// cannot be misused.
//
// A [Space] holds bodies and advances in fixed steps. A [Body] has one shape
// and one [Type] for life. A [Joint] ties two bodies together, and a [Grip] drags
// one by a point, as a mouse does. Lengths are in pixels and angles in radians.
//
// Chipmunk is fast, and trusts its caller completely. Here instead:
//
//   - A number that is NaN, infinite or absurd is an error, and changes nothing.
//   - Removing a body removes its joints and wakes what lay on it. Removing it
//     twice, or using it afterwards, is harmless.
//   - There are no callbacks, so nothing can be changed in the middle of a step.
//   - Speed is capped, and no dynamic body passes through a fixed one or leaves
//     the space's bounds.
//   - Separate spaces may be used from separate goroutines.
//
// After a step, ask what happened with [Space.Began], [Space.Ended] and
// [Space.Broken], and what is where with [Body.Contacts], [Space.Ray] and
// [Space.Overlapping].
//
// The same calls in the same order give the same results, bit for bit, among
// builds with the same [Fingerprint]. So a space can be rolled back to a
// [Checkpoint], carried on in another process from [Space.Encode], and compared
// with [Space.Checksum] and [Space.Diff]. See docs/reference/physics.md.
package physics

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"sync"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// Config describes a space.
type Config struct {
	// StepRate is the number of steps in a second.
	StepRate int
	// Gravity is in pixels a second squared.
	Gravity Vec
	// Bounds holds the position of every dynamic body, whatever pushes it. It
	// is a last resort: put Fixed walls just inside it.
	Bounds Rect
	// MaxSpeed is in pixels a second. Fixed bodies stop any speed. Two that move,
	// unless one is a Bullet, may miss each other if they close by more than half
	// their combined thickness in a step.
	MaxSpeed float64
}

// The solver's tuning. TestStackOfTenStands holds it to account.
const (
	iterations = 8
	slop       = 0.25 // overlap that is left alone, so that contacts persist
	easeRate   = 6.5  // deeper overlap shrinks by a factor of e in 1/easeRate seconds
	idleSpeed  = 4.0  // a group of bodies slower than this...
	sleepAfter = 0.5  // ...for this many seconds costs nothing until touched
	maxSpin    = 60.0 // radians a second
)

// A Space is a world of bodies. It is not safe for concurrent use.
type Space struct {
	config Config
	dt     float64
	space  *chipmunk.Space

	// A checkpoint holds these too.
	bodies  []*Body // oldest first
	lastID  uint64
	scenery hash // the sum of the fixed bodies' signatures
	touching

	// These hold nothing from one step to the next.
	steps     uint64
	ticks     int  // that the present step covers
	scaled    bool // the impulses are those of so many
	met       []meeting
	bullets   []flight
	obstacles []obstacle
	found     []*cp.Shape
	pieces    []*cp.Shape
	solver    jointSolver
	scratch   chipmunk.State
	record    record
}

// creating guards a global counter that Chipmunk bumps for each new body.
var creating sync.Mutex

// NewSpace returns an empty space. It allocates about a megabyte.
func NewSpace(c Config) (*Space, error) {
	b := c.Bounds
	switch {
	case c.StepRate <= 0:
		return nil, errors.New("physics: StepRate must be positive")
	case !sane(c.Gravity.X, c.Gravity.Y):
		return nil, errors.New("physics: Gravity must be finite")
	case !sane(b.Min.X, b.Min.Y, b.Max.X, b.Max.Y) || b.Min.X >= b.Max.X || b.Min.Y >= b.Max.Y:
		return nil, errors.New("physics: Bounds must be finite and have an area")
	case !sane(c.MaxSpeed) || c.MaxSpeed <= 0:
		return nil, errors.New("physics: MaxSpeed must be positive and finite")
	}
	s := &Space{config: c, dt: 1 / float64(c.StepRate)}
	creating.Lock()
	space, err := chipmunk.NewSpace(s.meet, func(b *cp.Body) []chipmunk.Shape { return bodyOf(b).def.numbered })
	creating.Unlock()
	if err != nil {
		return nil, fmt.Errorf("physics: %w", err)
	}
	space.SetCollisionSlop(slop)
	space.IdleSpeedThreshold = idleSpeed
	space.SleepTimeThreshold = sleepAfter * float64(c.StepRate)
	s.space = space
	return s, nil
}

// Config returns what the space was made with.
func (s *Space) Config() Config { return s.config }

func (s *Space) newID() uint64 {
	s.lastID++
	return s.lastID
}

// Bodies returns the bodies that the space has when the loop starts, oldest first.
// The loop may add and remove bodies, and skips any that it has removed.
func (s *Space) Bodies() iter.Seq[*Body] {
	return func(yield func(*Body) bool) { s.eachBody(yield) }
}

func (s *Space) eachBody(yield func(*Body) bool) {
	inOrder(s.lastID, func() []*Body { return s.bodies }, func(b *Body) uint64 { return b.id }, yield)
}

// inOrder yields the items of a list that is sorted by ID, up to the ID last,
// however yield changes the list.
func inOrder[T any](last uint64, list func() []T, id func(T) uint64, yield func(T) bool) {
	for i := 0; i < len(list()) && id(list()[i]) <= last; i++ {
		item := list()[i]
		if !yield(item) {
			return
		}
		for i = min(i, len(list())-1); i >= 0 && id(list()[i]) > id(item); {
			i--
		}
	}
}

// limit returns m slowed to the space's top speed.
func (s *Space) limit(m Motion) Motion {
	if speed := m.Velocity.Len(); speed > s.config.MaxSpeed {
		m.Velocity = m.Velocity.Scale(s.config.MaxSpeed / speed)
	}
	if math.Abs(m.Spin) > maxSpin {
		m.Spin = math.Copysign(maxSpin, m.Spin)
	}
	return m
}
