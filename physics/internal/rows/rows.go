// Package rows finds the impulses with which joints hold their bodies.
//
// A [Row] asks for one speed between two bodies, from an impulse within bounds.
// Each pass first meets the rows one at a time, which settles those at a bound,
// but carries a load along a chain by only a link. It then meets all the others
// at once, in time proportional to their number: see order.go.
package rows

import "math"

// A Vec has a part along x, one along y, and one that turns.
type Vec [3]float64

// Dot returns the dot product.
func (v Vec) Dot(w Vec) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v *Vec) add(w *Vec, k float64) {
	v[0] += w[0] * k
	v[1] += w[1] * k
	v[2] += w[2] * k
}

func (v *Vec) times(w *Vec) Vec { return Vec{v[0] * w[0], v[1] * w[1], v[2] * w[2]} }

// A Body is what rows move. That at index 0 stands for all that cannot be moved.
type Body struct {
	Velocity Vec
	Yield    Vec // the inverses of its mass, mass and moment
}

// A Role says how a row stands to those beside it.
type Role uint8

// The roles.
const (
	Single    Role = iota
	Holds          // the first of the rows with which a joint holds two bodies rigidly
	AlsoHolds      // another of them
	// The two rows of a pull come together, and are met as one. Max bounds the length
	// of their impulses.
	PullX
	PullY
)

// A Row asks that OnA·A's velocity + OnB·B's velocity + Softness*Impulse = Target.
type Row struct {
	A, B             int
	OnA, OnB         Vec
	Target, Softness float64
	Min, Max         float64
	Impulse          float64 // the first guess, and then the answer
	Role             Role

	moveA, moveB   Vec     // what an impulse of 1 does to each velocity
	yield          float64 // and to the row's speed
	together, free bool
	link           int
	change         float64
}

// The least Softness, as a share of a row's yield. It gives rows that repeat each
// other one answer. Those of a loop may never quite agree, and would strain against
// each other with a force that is greater the less they give.
const (
	give     = 1e-5
	loopGive = 1e-2
)

// A Solver is ready after Reset. Append to its lists, call Start, and then Iterate.
type Solver struct {
	Bodies []Body
	Rows   []Row

	nodes []node
	links []link
	order []int // in which the bodies are eliminated
	fills []int // the links that doing so changes, in turn
	todo  []int
	stale bool // the matrices are not those of the free rows
}

// Reset empties the solver, and keeps its memory.
func (s *Solver) Reset() { s.Bodies, s.Rows = append(s.Bodies[:0], Body{}), s.Rows[:0] }

// Start applies the first guesses.
func (s *Solver) Start() {
	for i := range s.Rows {
		r := &s.Rows[i]
		r.moveA, r.moveB = r.OnA.times(&s.Bodies[r.A].Yield), r.OnB.times(&s.Bodies[r.B].Yield)
		r.yield = r.OnA.Dot(r.moveA) + r.OnB.Dot(r.moveB)
		r.Softness = max(r.Softness, give*r.yield)
	}
	s.findIslands()
	for i := range s.Rows {
		r := &s.Rows[i]
		guess := min(max(r.Impulse, r.Min), r.Max)
		if r.Impulse = 0; r.yield > 0 {
			s.apply(r, guess)
		}
	}
	s.plan()
}

// Iterate improves the impulses, and applies the change to the velocities.
func (s *Solver) Iterate() {
	for i := range s.Rows {
		switch r := &s.Rows[i]; {
		case r.Role == PullX:
			s.pull(r, &s.Rows[i+1])
		case r.Role != PullY && r.yield > 0:
			s.apply(r, min(max(r.Impulse+s.shortfall(r)/(r.yield+r.Softness), r.Min), r.Max))
		}
	}
	if len(s.order) > 0 {
		s.solveTogether()
	}
}

// shortfall returns the speed that a row still lacks.
func (s *Solver) shortfall(r *Row) float64 {
	return r.Target - r.OnA.Dot(s.Bodies[r.A].Velocity) - r.OnB.Dot(s.Bodies[r.B].Velocity) - r.Softness*r.Impulse
}

// apply gives a row a new impulse.
func (s *Solver) apply(r *Row, impulse float64) {
	s.Bodies[r.A].Velocity.add(&r.moveA, impulse-r.Impulse)
	s.Bodies[r.B].Velocity.add(&r.moveB, impulse-r.Impulse)
	r.Impulse = impulse
}

func (s *Solver) pull(x, y *Row) {
	shared := x.OnA.Dot(y.moveA) + x.OnB.Dot(y.moveB)
	determinant := x.yield*y.yield - shared*shared
	if !(determinant > 0) {
		return
	}
	lackX, lackY := s.shortfall(x), s.shortfall(y)
	impulseX := x.Impulse + (y.yield*lackX-shared*lackY)/determinant
	impulseY := y.Impulse + (x.yield*lackY-shared*lackX)/determinant
	scale := min(1, x.Max/math.Sqrt(impulseX*impulseX+impulseY*impulseY))
	s.apply(x, impulseX*scale)
	s.apply(y, impulseY*scale)
}
