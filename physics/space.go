// Package physics is the Chipmunk rigid-body engine behind a small API that
// cannot be misused.
//
// A [Space] holds bodies and advances in fixed steps. A [Body] has one shape
// and one [Type] for life. A [Grip] drags a body by a point, as a mouse does.
// Lengths are in pixels and angles in radians.
//
// Chipmunk is fast, and trusts its caller completely. Here instead:
//
//   - A number that is NaN, infinite or absurd is an error, and changes nothing.
//   - Removing a body removes its joints and wakes what lay on it. Removing it
//     twice, or using it afterwards, is harmless.
//   - There are no callbacks, so nothing can be changed in the middle of a step.
//   - Speed is capped, and no dynamic body leaves the space's bounds.
//   - Separate spaces may be used from separate goroutines.
//
// After a step, ask what touches what with [Body.Contacts], [Space.Ray] and
// [Space.Overlapping].
//
// The same calls in the same order give the same results, bit for bit, among
// builds that round alike: see docs/physics.md. So a space can be rolled back to
// a [Checkpoint], and carried on in another process from [Space.Encode].
package physics

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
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
	// MaxSpeed is in pixels a second. A body passes through another if it
	// moves more than half their combined thickness in a step.
	MaxSpeed float64
}

// The solver's tuning. TestStackOfTenStands holds it to account.
const (
	iterations = 8
	slop       = 0.25 // overlap that is left alone, so that contacts persist
	idleSpeed  = 4.0  // a group of bodies slower than this...
	sleepAfter = 0.5  // ...for this many seconds costs nothing until touched
	maxSpin    = 60.0 // radians a second
)

// A Space is a world of bodies. It is not safe for concurrent use.
type Space struct {
	config Config
	dt     float64
	space  *chipmunk.Space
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
	creating.Lock()
	space, err := chipmunk.NewSpace()
	creating.Unlock()
	if err != nil {
		return nil, fmt.Errorf("physics: %w", err)
	}
	space.SetGravity(cp.Vector(c.Gravity))
	space.SetCollisionSlop(slop)
	space.Iterations = iterations
	space.IdleSpeedThreshold = idleSpeed
	space.SleepTimeThreshold = sleepAfter
	return &Space{config: c, dt: 1 / float64(c.StepRate), space: space}, nil
}

// Step advances the space by one step.
func (s *Space) Step() { s.space.Step(s.dt) }

// Bodies returns the bodies that the space has when the loop starts.
func (s *Space) Bodies() iter.Seq[*Body] {
	return func(yield func(*Body) bool) {
		var bodies []*Body
		s.space.EachBody(func(body *cp.Body) { bodies = append(bodies, bodyOf(body)) })
		slices.Values(bodies)(yield)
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
