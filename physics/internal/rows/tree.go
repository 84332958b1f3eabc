package rows

import "slices"

// With its softness, a row is a stiff damper between two bodies. The velocities
// that satisfy all dampers are the solution of a system with a 3×3 block for each
// body and for each pair that rows join. Where the pairs form a tree, eliminating
// each leaf into its parent solves it with no further blocks. A row that would
// close a loop is left out, and is met only one at a time.

type matrix [3]Vec

// A node is a body's place in a tree.
type node struct {
	root   int // of its tree
	parent int // while the tree grows: the exclusive or of its neighbours
	degree int
	rows   int // in the whole tree, if this is the root

	own, toParent matrix // after factor: own's inverse, and that times toParent
	sum, moved    Vec

	// For the whole tree, if this is the root.
	gain, cost, share float64
}

func (s *Solver) root(i int) int {
	for s.nodes[i].root != i {
		s.nodes[i].root = s.nodes[s.nodes[i].root].root
		i = s.nodes[i].root
	}
	return i
}

// growTrees chooses the rows that are solved together, and the order of the bodies.
func (s *Solver) growTrees() {
	s.nodes = slices.Grow(s.nodes[:0], len(s.Bodies))[:len(s.Bodies)]
	for i := range s.nodes {
		s.nodes[i] = node{root: i}
	}
	// Rigid rows have the first choice, before springs and ropes.
	for _, rigid := range [...]bool{true, false} {
		for i := range s.Rows {
			r := &s.Rows[i]
			if r.A == 0 || r.B == 0 || rigid && (r.Softness > give*r.yield || r.Min == 0 || r.Max == 0) {
				continue
			}
			if rootA, rootB := s.root(r.A), s.root(r.B); rootA != rootB {
				a, b := &s.nodes[r.A], &s.nodes[r.B]
				s.nodes[rootA].root = rootB
				a.parent, a.degree = a.parent^r.B, a.degree+1
				b.parent, b.degree = b.parent^r.A, b.degree+1
			}
		}
	}

	s.order = s.order[:0]
	for i := 1; i < len(s.nodes); i++ {
		s.nodes[i].root = s.root(i)
		// A leaf's one neighbour is its parent, which may become a leaf in turn.
		for leaf := i; leaf != 0 && s.nodes[leaf].degree <= 1 && s.nodes[leaf].degree >= 0; leaf = s.nodes[leaf].parent {
			s.order = append(s.order, leaf)
			s.nodes[leaf].degree = -1
			parent := &s.nodes[s.nodes[leaf].parent]
			parent.parent, parent.degree = parent.parent^leaf, parent.degree-1
		}
	}

	for i := range s.Rows {
		r := &s.Rows[i]
		joins := r.A == 0 || r.B == 0 || s.nodes[r.A].parent == r.B || s.nodes[r.B].parent == r.A
		if r.inTree = joins && r.Role == Single && r.yield > 0; r.inTree {
			s.tree(r).rows++
		}
	}
	// A lone row, such as the brake of a ball, needs no tree.
	for i := range s.Rows {
		r := &s.Rows[i]
		r.inTree = r.inTree && s.tree(r).rows > 1
	}
	s.order = slices.DeleteFunc(s.order, func(i int) bool { return s.nodes[s.nodes[i].root].rows <= 1 })
	s.stale = true
}

// tree returns the root of a row's bodies.
func (s *Solver) tree(r *Row) *node { return &s.nodes[s.nodes[max(r.A, r.B)].root] }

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

// factor eliminates each body into its parent.
func (s *Solver) factor() {
	for _, i := range s.order {
		n := &s.nodes[i]
		n.own, n.toParent = matrix{}, matrix{}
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
		case a.parent == r.B:
			a.toParent.addOuter(&onA, &onB, stiffness)
		default:
			b.toParent.addOuter(&onB, &onA, stiffness)
		}
	}
	for _, i := range s.order {
		n := &s.nodes[i]
		n.own = n.own.inverse()
		link := n.toParent
		n.toParent = matrix{}
		for k := range 3 {
			n.toParent.addOuter(&n.own[k], &link[k], 1)
		}
		for k := range 3 {
			s.nodes[n.parent].own.addOuter(&link[k], &n.toParent[k], -1)
		}
	}
}

// solveTrees changes the impulses of the rows that are not at a bound, all at once.
func (s *Solver) solveTrees() {
	for i := range s.nodes {
		n := &s.nodes[i]
		n.sum, n.moved, n.gain, n.cost, n.share = Vec{}, Vec{}, 0, 0, 1
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		free := r.inTree && r.Min < r.Impulse && r.Impulse < r.Max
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

	// Up the trees and down again, after which each sum is a change of velocity.
	for _, i := range s.order {
		n := &s.nodes[i]
		for k := range 3 {
			s.nodes[n.parent].sum.add(&n.toParent[k], -n.sum[k])
		}
	}
	s.nodes[0].sum = Vec{}
	for _, i := range slices.Backward(s.order) {
		n := &s.nodes[i]
		sum, above := n.sum, s.nodes[n.parent].sum
		for k := range 3 {
			n.sum[k] = n.own[k].Dot(sum) - n.toParent[k].Dot(above)
		}
	}
	s.takeShare()
}

// takeShare applies as much of each tree's answer as keeps its rows within bounds
// and brings them nearer their targets. So not even an answer that rounding has
// spoiled, between absurd masses, can do harm.
func (s *Solver) takeShare() {
	for i := range s.Rows {
		r := &s.Rows[i]
		if !r.free {
			continue
		}
		a, b, tree := &s.nodes[r.A], &s.nodes[r.B], s.tree(r)
		lack := r.change * r.Softness
		r.change -= (r.OnA.Dot(a.sum) + r.OnB.Dot(b.sum)) / r.Softness
		a.moved.add(&r.OnA, r.change)
		b.moved.add(&r.OnB, r.change)
		tree.gain += lack * r.change
		tree.cost += r.Softness * r.change * r.change
		if wanted := r.Impulse + r.change; wanted > r.Max {
			tree.share = min(tree.share, (r.Max-r.Impulse)/r.change)
		} else if wanted < r.Min {
			tree.share = min(tree.share, (r.Min-r.Impulse)/r.change)
		}
	}
	for _, i := range s.order {
		n := &s.nodes[i]
		s.nodes[n.root].cost += n.moved.Dot(n.moved.times(&s.Bodies[i].Yield))
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; r.free {
			tree := s.tree(r)
			if share := min(tree.share, tree.gain/tree.cost); share > 0 {
				s.apply(r, min(max(r.Impulse+share*r.change, r.Min), r.Max))
			}
		}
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
