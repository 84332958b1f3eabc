package chipmunk

import (
	"cmp"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// cp finds pairs of shapes in an order that follows from the whole history of its
// trees, and the solver's result depends on that order. The two indexes here take
// the place of cp's, and give every answer in the order of the shapes' IDs. So a
// checkpoint need hold nothing of them.

// A stillIndex holds the shapes that are fixed or asleep, in one of cp's trees.
type stillIndex struct {
	*cp.BBTree
	waiting []*cp.Shape // to be put in the tree
	found   []*cp.Shape
	collect cp.SpatialIndexQuery // appends to found
}

func newStillIndex() *stillIndex {
	tree := cp.NewBBTree(cp.ShapeGetBB, nil)
	cp.NewBBTree(cp.ShapeGetBB, tree) // or the tree would pair its own leaves
	x := &stillIndex{BBTree: tree.GetTree()}
	x.collect = func(_ any, shape *cp.Shape, _ uint32, _ any) uint32 {
		x.found = append(x.found, shape)
		return 0
	}
	return x
}

func (x *stillIndex) Insert(shape *cp.Shape, _ cp.HashValue) { x.waiting = append(x.waiting, shape) }

// tree returns the tree, with all that was waiting. cp does not balance it, and a
// row of tiles would make it a list, so they go in out of order.
func (x *stillIndex) tree() *cp.BBTree {
	if len(x.waiting) > 0 {
		scatter := func(shape *cp.Shape) uint64 { return uint64(shape.HashId()) * 0x9e3779b97f4a7c15 }
		slices.SortFunc(x.waiting, func(a, b *cp.Shape) int { return cmp.Compare(scatter(a), scatter(b)) })
		for _, shape := range x.waiting {
			x.BBTree.Insert(shape, shape.HashId())
		}
		truncate(&x.waiting)
	}
	return x.BBTree
}

func (x *stillIndex) Remove(shape *cp.Shape, id cp.HashValue) { x.tree().Remove(shape, id) }

func (x *stillIndex) SegmentQuery(obj any, a, b cp.Vector, exit float64, f cp.SpatialIndexSegmentQuery, data any) {
	x.tree().SegmentQuery(obj, a, b, exit, f, data)
}

// near returns the shapes that may touch bb, in any order, until the next call.
func (x *stillIndex) near(bb cp.BB) []*cp.Shape {
	x.found = x.found[:0]
	x.tree().Query(nil, bb, x.collect, nil)
	return x.found
}

// A movingIndex holds the other shapes in a list, and pairs them by a sweep along x.
type movingIndex struct {
	cp.SpatialIndexer // nil: a step calls only the methods below
	space             *Space
	entries           []entry // sorted by the last step
	stale             bool    // their boxes are out of date
	pairs, sorted     []pair
}

type entry struct {
	box   cp.BB
	shape *cp.Shape
}

type pair struct {
	key  uint64
	a, b *cp.Shape
}

func (x *movingIndex) Insert(shape *cp.Shape, _ cp.HashValue) {
	x.entries = append(x.entries, entry{shape.BB(), shape})
}

func (x *movingIndex) Remove(shape *cp.Shape, _ cp.HashValue) {
	x.entries = slices.DeleteFunc(x.entries, func(e entry) bool { return e.shape == shape })
}

func (x *movingIndex) ReindexObject(*cp.Shape, cp.HashValue) { x.stale = true }

// Each is how a step has the shapes follow their bodies.
func (x *movingIndex) Each(cp.SpatialIndexIterator) {
	for i := range x.entries {
		Follow(x.entries[i].shape)
	}
}

func (x *movingIndex) fresh() []entry {
	if x.stale {
		for i := range x.entries {
			x.entries[i].box = x.entries[i].shape.BB()
		}
		x.stale = false
	}
	return x.entries
}

func (x *movingIndex) SegmentQuery(obj any, a, b cp.Vector, _ float64, f cp.SpatialIndexSegmentQuery, data any) {
	around := cp.BB{L: min(a.X, b.X), B: min(a.Y, b.Y), R: max(a.X, b.X), T: max(a.Y, b.Y)}
	for _, e := range x.fresh() {
		if e.box.Intersects(around) && e.box.IntersectsSegment(a, b) {
			f(obj, e.shape, data)
		}
	}
}

// ReindexQuery collides each pair of shapes whose boxes touch.
func (x *movingIndex) ReindexQuery(cp.SpatialIndexQuery, any) {
	x.stale = true
	entries := x.fresh()
	sortByLeft(entries)
	x.pairs = x.pairs[:0]
	for i := range entries {
		e := &entries[i]
		for j := i + 1; j < len(entries) && entries[j].box.L <= e.box.R; j++ {
			if other := &entries[j]; other.box.B <= e.box.T && e.box.B <= other.box.T {
				x.pairs = append(x.pairs, newPair(e.shape, other.shape))
			}
		}
		for _, other := range x.space.still.near(e.box) {
			if other.BB().Intersects(e.box) {
				x.pairs = append(x.pairs, newPair(e.shape, other))
			}
		}
	}

	for _, p := range x.sortPairs() {
		x.space.collide(p.a, p.b)
	}
}

// sortByLeft is quick for a list that is nearly sorted.
func sortByLeft(entries []entry) {
	budget := 32 * len(entries)
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].box.L > e.box.L; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
		if budget -= i - j; budget < 0 {
			slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.box.L, b.box.L) })
			return
		}
	}
}

// bucketBits of the newer shape's ID lead a pair's key, to spread the pairs evenly.
const bucketBits = 10

func newPair(a, b *cp.Shape) pair {
	if a.HashId() > b.HashId() {
		a, b = b, a
	}
	newer := uint32(b.HashId())
	return pair{uint64(newer<<(32-bucketBits)|newer>>bucketBits)<<32 | uint64(uint32(a.HashId())), a, b}
}

// sortPairs returns the pairs by key. It counts them into buckets, and sorts each.
func (x *movingIndex) sortPairs() []pair {
	byKey := func(p, q pair) int { return cmp.Compare(p.key, q.key) }
	if len(x.pairs) < 32 {
		slices.SortFunc(x.pairs, byKey)
		return x.pairs
	}
	var ends [1<<bucketBits + 1]int32
	for _, p := range x.pairs {
		ends[p.key>>(64-bucketBits)+1]++
	}
	for i := range 1 << bucketBits {
		ends[i+1] += ends[i]
	}
	x.sorted = slices.Grow(x.sorted[:0], len(x.pairs))[:len(x.pairs)]
	for _, p := range x.pairs {
		end := &ends[p.key>>(64-bucketBits)]
		x.sorted[*end] = p
		*end++
	}
	var start int32
	for _, end := range ends[:1<<bucketBits] {
		if end-start > 1 {
			slices.SortFunc(x.sorted[start:end], byKey)
		}
		start = end
	}
	return x.sorted
}

// AppendFixed appends the shapes of fixed bodies whose boxes touch bb, oldest first.
func (s *Space) AppendFixed(shapes []*cp.Shape, bb cp.BB) []*cp.Shape {
	first := len(shapes)
	for _, shape := range s.still.near(bb) {
		if !shape.Body().IsSleeping() {
			shapes = append(shapes, shape)
		}
	}
	sortByID(shapes[first:])
	return shapes
}

// AppendShapes is AppendFixed for all bodies.
func (s *Space) AppendShapes(shapes []*cp.Shape, bb cp.BB) []*cp.Shape {
	first := len(shapes)
	for _, shape := range s.still.near(bb) {
		if shape.BB().Intersects(bb) {
			shapes = append(shapes, shape)
		}
	}
	for _, e := range s.moving.fresh() {
		if e.box.Intersects(bb) {
			shapes = append(shapes, e.shape)
		}
	}
	sortByID(shapes[first:])
	return shapes
}

func sortByID(shapes []*cp.Shape) {
	if len(shapes) > 1 {
		slices.SortFunc(shapes, func(a, b *cp.Shape) int { return cmp.Compare(a.HashId(), b.HashId()) })
	}
}

func isStill(b *cp.Body) bool { return b.IsSleeping() || b.GetType() == cp.BODY_STATIC }

// listStill appends the shapes of the still index, less those of the oldest fixed bodies.
func (s *Space) listStill(shapes []Shape, skip int) []Shape {
	for _, b := range (*spaceFixed.of(s.Space))[skip:] {
		shapes = append(shapes, s.shapesOf(b)...)
	}
	s.eachBody(func(b *cp.Body, sleep Sleep) {
		if sleep != Awake {
			shapes = append(shapes, s.shapesOf(b)...)
		}
	})
	return shapes
}

// restoreIndexes follows a Restore of the bodies, before which s.wasStill was still.
func (s *Space) restoreIndexes(from *State, skip int) {
	s.moving.entries = s.moving.entries[:0]
	for _, shape := range from.Moving {
		s.moving.Insert(shape, 0)
	}

	// Mostly nothing has changed.
	s.nowStill = s.listStill(s.nowStill[:0], skip)
	was, now := s.wasStill, s.nowStill
	for len(was) > 0 && len(now) > 0 && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	for _, old := range was {
		if old.Shape.Space() == nil || !isStill(old.Shape.Body()) {
			s.still.Remove(old.Shape, old.ID)
		}
	}
	for _, saved := range now {
		if !s.still.Contains(saved.Shape, saved.ID) {
			s.still.Insert(saved.Shape, saved.ID)
		}
	}
}
