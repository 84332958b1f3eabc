package rows

import "slices"

// With its softness, a row is a stiff damper between two bodies. The velocities
// that satisfy all dampers solve a system with a 3×3 block for each body, and one
// for each pair that rows join. Eliminating a body joins its neighbours to each
// other, so those with the fewest go first: in a chain or a tree that adds no
// block at all, and in a truss a few.

// maxNeighbours bounds the work for one body. An island that is more tangled than
// this has its rows met only one at a time.
const maxNeighbours = 16

// A node is a body's place in the system.
type node struct {
	root   int   // towards that of its island
	links  []int // once it is eliminated, only those to the bodies after it
	degree int   // the number of its links to bodies that are not eliminated
	gone   bool

	own        matrix // after factor, its inverse
	sum, moved Vec

	// For the whole island, if this is the root.
	rows              int
	gain, cost, share float64
}

// A link is the block of two bodies. Once one is eliminated, that is from.
type link struct {
	from, to int
	block    matrix // from's rows and to's columns
	solved   matrix // from's inverse times that
}

func (l *link) other(i int) int { return l.from + l.to - i }

func (s *Solver) root(i int) int {
	for s.nodes[i].root != i {
		s.nodes[i].root = s.nodes[s.nodes[i].root].root
		i = s.nodes[i].root
	}
	return i
}

// unite makes one island of a row's bodies, and reports whether they were of two.
func (s *Solver) unite(r *Row) bool {
	a, b := s.root(r.A), s.root(r.B)
	s.nodes[a].root = b
	return a != b
}

// island returns the root of a row's bodies.
func (s *Solver) island(r *Row) *node { return &s.nodes[s.nodes[max(r.A, r.B)].root] }

// findIslands groups the bodies, and softens the rigid joints that close a loop.
func (s *Solver) findIslands() {
	s.nodes = slices.Grow(s.nodes[:0], len(s.Bodies))[:len(s.Bodies)]
	for i := range s.nodes {
		s.nodes[i] = node{root: i, links: s.nodes[i].links[:0]}
	}
	loop := false
	for i := range s.Rows {
		r := &s.Rows[i]
		if r.A == 0 || r.B == 0 || r.Role != Holds && r.Role != AlsoHolds {
			continue
		}
		if r.Role == Holds {
			loop = !s.unite(r)
		}
		if loop {
			r.Softness = loopGive * r.yield
		}
	}
	for i := range s.Rows {
		if r := &s.Rows[i]; r.A != 0 && r.B != 0 {
			s.unite(r)
		}
	}
	for i := 1; i < len(s.nodes); i++ {
		s.nodes[i].root = s.root(i)
	}
}

// link returns the index of the link between two bodies, which it makes if need be.
func (s *Solver) link(a, b int) int {
	if len(s.nodes[b].links) < len(s.nodes[a].links) {
		a, b = b, a
	}
	for _, l := range s.nodes[a].links {
		if s.links[l].other(a) == b {
			return l
		}
	}
	for _, i := range [...]int{a, b} {
		s.nodes[i].links = append(s.nodes[i].links, len(s.links))
		s.nodes[i].degree++
	}
	s.links = append(s.links, link{from: a, to: b})
	return len(s.links) - 1
}

// plan chooses the rows that are met together, and the order of their bodies.
func (s *Solver) plan() {
	s.links, s.order, s.fills = s.links[:0], s.order[:0], s.fills[:0]
	for i := range s.Rows {
		r := &s.Rows[i]
		if r.A != 0 && r.B != 0 {
			r.link = s.link(r.A, r.B)
			s.island(r).rows++ // so that even one is enough, for a pull on either body
		}
		if r.Role != PullX && r.Role != PullY {
			s.island(r).rows++
		}
	}
	// A lone row, such as the brake of a ball, is met exactly as it is.
	left := 0
	for i := 1; i < len(s.nodes); i++ {
		n := &s.nodes[i]
		if n.gone = s.nodes[n.root].rows <= 1; !n.gone {
			left++
		}
	}
	for most := 1; most <= maxNeighbours && len(s.order) < left; most++ {
		for i := 1; i < len(s.nodes); i++ {
			s.eliminateFrom(i, most)
		}
	}
	for i := 1; i < len(s.nodes); i++ {
		if n := &s.nodes[i]; !n.gone {
			s.nodes[n.root].rows = 0 // too tangled
		}
	}
	for i := range s.Rows {
		r := &s.Rows[i]
		r.together = r.yield > 0 && s.island(r).rows > 1
	}
	s.stale = true
}

// eliminateFrom eliminates a body if it has at most so many neighbours, and then
// in turn those of them that have.
func (s *Solver) eliminateFrom(first, most int) {
	s.todo = append(s.todo[:0], first)
	for len(s.todo) > 0 {
		i := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]
		n := &s.nodes[i]
		if n.gone || n.degree > most {
			continue
		}
		n.gone, s.order = true, append(s.order, i)
		n.links = slices.DeleteFunc(n.links, func(l int) bool { return s.nodes[s.links[l].other(i)].gone })
		for k, l := range n.links {
			to := s.links[l].other(i)
			s.links[l].from, s.links[l].to = i, to
			s.nodes[to].degree--
			s.todo = append(s.todo, to)
			for _, earlier := range n.links[:k] {
				s.fills = append(s.fills, s.link(s.links[earlier].to, to))
			}
		}
	}
}
