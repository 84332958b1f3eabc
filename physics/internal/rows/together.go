package rows

import "slices"

type matrix [3]Vec

// effects returns OnA and OnB, without the turn of a body that cannot.
func (s *Solver) effects(r *Row) (onA, onB Vec) {
	onA, onB = r.OnA, r.OnB
	if s.Bodies[r.A].Yield[2] == 0 {
		onA[2] = 0
	}
	if s.Bodies[r.B].Yield[2] == 0 {
		onB[2] = 0
	}
	return onA, onB
}

// factor eliminates each body in turn.
func (s *Solver) factor() {
	for i := range s.links {
		s.links[i].block = matrix{}
	}
	for _, i := range s.order {
		n := &s.nodes[i]
		n.own = matrix{}
		for k, yield := range s.Bodies[i].Yield {
			if n.own[k][k] = 1; yield > 0 {
				n.own[k][k] = 1 / yield
			}
		}
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		if !r.free {
			continue
		}
		a, b, stiffness := &s.nodes[r.A], &s.nodes[r.B], 1/r.Softness
		onA, onB := s.effects(r)
		a.own.addOuter(&onA, &onA, stiffness)
		b.own.addOuter(&onB, &onB, stiffness)
		switch {
		case r.A == 0 || r.B == 0:
		case s.links[r.link].from == r.A:
			s.links[r.link].block.addOuter(&onA, &onB, stiffness)
		default:
			s.links[r.link].block.addOuter(&onB, &onA, stiffness)
		}
	}
	fills := s.fills
	for _, i := range s.order {
		n := &s.nodes[i]
		n.own = n.own.inverse()
		for k, index := range n.links {
			l := &s.links[index]
			l.solved = matrix{}
			l.solved.addProduct(&n.own, &l.block, 1)
			s.nodes[l.to].own.addProduct(&l.block, &l.solved, -1)
			for _, earlier := range n.links[:k] {
				first, second, fill := &s.links[earlier], l, &s.links[fills[0]]
				if fills = fills[1:]; fill.from != first.to {
					first, second = second, first
				}
				fill.block.addProduct(&first.block, &second.solved, -1)
			}
		}
	}
}

// isFree reports whether the row at that index is not at a bound.
func (s *Solver) isFree(i int) bool {
	r := &s.Rows[i]
	if r.Role == PullY {
		return s.Rows[i-1].free
	}
	if r.Role == PullX {
		y := s.Rows[i+1].Impulse
		return r.Impulse*r.Impulse+y*y < 0.999*r.Max*r.Max
	}
	return r.Min < r.Impulse && r.Impulse < r.Max
}

// solveTogether changes the impulses of the rows that are not at a bound, all at once.
func (s *Solver) solveTogether() {
	for i := range s.nodes {
		n := &s.nodes[i]
		n.sum, n.moved, n.gain, n.cost, n.share = Vec{}, Vec{}, 0, 0, 1
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		free := r.together && s.isFree(i)
		s.stale = s.stale || free != r.free
		if r.free = free; free {
			r.change = s.shortfall(r) / r.Softness
			onA, onB := s.effects(r)
			s.nodes[r.A].sum.add(&onA, r.change)
			s.nodes[r.B].sum.add(&onB, r.change)
		}
	}
	if s.stale {
		s.factor()
		s.stale = false
	}

	// Forwards and back again, after which each sum is a change of velocity.
	for _, i := range s.order {
		n := &s.nodes[i]
		for _, index := range n.links {
			l := &s.links[index]
			for k := range 3 {
				s.nodes[l.to].sum.add(&l.solved[k], -n.sum[k])
			}
		}
	}
	s.nodes[0].sum = Vec{}
	for _, i := range slices.Backward(s.order) {
		n := &s.nodes[i]
		n.sum = n.own.times(n.sum)
		for _, index := range n.links {
			l := &s.links[index]
			later := l.solved.times(s.nodes[l.to].sum)
			n.sum.add(&later, -1)
		}
	}
	s.takeShare()
}

// takeShare applies as much of each island's answer as keeps its rows within bounds
// and brings them nearer their targets. So not even an answer that rounding has
// spoiled, between absurd masses, can do harm.
func (s *Solver) takeShare() {
	for i := range s.Rows {
		r := &s.Rows[i]
		if !r.free {
			continue
		}
		a, b, island := &s.nodes[r.A], &s.nodes[r.B], s.island(r)
		lack := r.change * r.Softness
		r.change -= (r.OnA.Dot(a.sum) + r.OnB.Dot(b.sum)) / r.Softness
		a.moved.add(&r.OnA, r.change)
		b.moved.add(&r.OnB, r.change)
		island.gain += lack * r.change
		island.cost += r.Softness * r.change * r.change
		if wanted := r.Impulse + r.change; wanted > r.Max {
			island.share = min(island.share, (r.Max-r.Impulse)/r.change)
		} else if wanted < r.Min {
			island.share = min(island.share, (r.Min-r.Impulse)/r.change)
		}
	}
	for _, i := range s.order {
		n := &s.nodes[i]
		s.nodes[n.root].cost += n.moved.Dot(n.moved.times(&s.Bodies[i].Yield))
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; r.free {
			island := s.island(r)
			if share := min(island.share, island.gain/island.cost); share > 0 {
				s.apply(r, min(max(r.Impulse+share*r.change, r.Min), r.Max))
			}
		}
	}
}

func (m *matrix) times(v Vec) Vec { return Vec{m[0].Dot(v), m[1].Dot(v), m[2].Dot(v)} }

// addProduct adds k times the product of a, transposed, and b.
func (m *matrix) addProduct(a, b *matrix, k float64) {
	for i := range a {
		m.addOuter(&a[i], &b[i], k)
	}
}

// addOuter adds k times the product of the column v and the row w.
func (m *matrix) addOuter(v, w *Vec, k float64) {
	for i := range m {
		m[i].add(w, v[i]*k)
	}
}

// inverse returns the inverse of a symmetric matrix, by elimination: a determinant
// would lose too many digits.
func (m *matrix) inverse() (inverse matrix) {
	b, c := m[0][1]/m[0][0], m[0][2]/m[0][0]
	second := m[1][1] - b*m[0][1]
	e := (m[1][2] - b*m[0][2]) / second
	third := m[2][2] - c*m[0][2] - e*e*second
	inverse[0][0] = 1 / m[0][0]
	middle, last := Vec{-b, 1, 0}, Vec{b*e - c, -e, 1}
	inverse.addOuter(&middle, &middle, 1/second)
	inverse.addOuter(&last, &last, 1/third)
	return inverse
}
