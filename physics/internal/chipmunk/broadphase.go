package chipmunk

import (
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A Tree is a hierarchy of bounding boxes, with a hash table of its leaves.
type Tree struct {
	Buckets uint   // of the table
	Leaves  []Leaf // in the table's order, which is that in which a step moves them
	// Nodes is the hierarchy in preorder: nil for a branch, which has two children.
	Nodes []*cp.Shape
}

// A Leaf is a shape, and the box within which it may move without changing the tree.
type Leaf struct {
	Shape *cp.Shape
	Box   cp.BB
}

// A Pair is two shapes whose leaves overlap. A step tests those that share a B
// in the order of the list.
type Pair struct {
	A, B *cp.Shape
	Hint uint32 // the corners that were closest, where the next search starts
}

func (s *Space) trees() (moving, still *cp.BBTree) {
	return (*spaceMoving.of(s.Space)).GetTree(), (*spaceStill.of(s.Space)).GetTree()
}

func (s *Space) saveBroadPhase(to *State) {
	moving, still := s.trees()
	to.Pairs = to.Pairs[:0]
	to.saveTree(&to.Moving, moving)
	to.saveTree(&to.Still, still)
}

func (s *State) saveTree(to *Tree, tree *cp.BBTree) {
	leaves := *treeLeaves.of(tree)
	to.Buckets, to.Leaves, to.Nodes = *setSize.of(leaves), to.Leaves[:0], to.Nodes[:0]
	leaves.Each(func(leaf *cp.Node) {
		shape := *nodeShape.of(leaf)
		to.Leaves = append(to.Leaves, Leaf{shape, *nodeBox.of(leaf)})
		for pair := *leafPairs.of(&leaf.Leaf); pair != nil; {
			thread := pairA.of(pair)
			if a := *threadLeaf.of(thread); a != leaf {
				s.Pairs = append(s.Pairs, Pair{*nodeShape.of(a), shape, *pairHint.of(pair)})
				thread = pairB.of(pair)
			}
			pair = *threadNext.of(thread)
		}
	})
	if root := *treeRoot.of(tree); root != nil {
		to.saveNode(root)
	}
}

func (t *Tree) saveNode(node *cp.Node) {
	t.Nodes = append(t.Nodes, *nodeShape.of(node))
	if !node.IsLeaf() {
		t.saveNode(*childA.of(&node.Children))
		t.saveNode(*childB.of(&node.Children))
	}
}

func (s *Space) restoreBroadPhase(from *State) {
	moving, still := s.trees()
	release(moving, *treeRoot.of(moving))
	release(still, *treeRoot.of(still))
	from.Moving.restore(moving)
	from.Still.restore(still)
	// A leaf's stamp says only whether it has moved in the present step. All are 0.
	*treeStamp.of(moving) = 1

	leaf := func(shape *cp.Shape) *cp.Node {
		if b := shape.Body(); b.IsSleeping() || b.GetType() == cp.BODY_STATIC {
			return leafOf(still, shape)
		}
		return leafOf(moving, shape)
	}
	for _, pair := range slices.Backward(from.Pairs) {
		b := leaf(pair.B)
		moving.PairInsert(leaf(pair.A), b)
		*pairHint.of(*leafPairs.of(&b.Leaf)) = pair.Hint
	}
}

// release returns a node and all below it to cp's pools.
func release(tree *cp.BBTree, node *cp.Node) {
	switch {
	case node == nil:
		return
	case node.IsLeaf():
		tree.PairsClear(node)
	default:
		release(tree, *childA.of(&node.Children))
		release(tree, *childB.of(&node.Children))
	}
	tree.RecycleNode(node)
}

func (t *Tree) restore(tree *cp.BBTree) {
	leaves := *treeLeaves.of(tree)
	leaves.Filter(func(*cp.Node) bool { return false })
	table := setTable.of(leaves)
	*setSize.of(leaves), *table = t.Buckets, slices.Grow((*table)[:0], int(t.Buckets))[:t.Buckets]
	for _, saved := range slices.Backward(t.Leaves) { // each goes to the front of its bucket
		leaf := tree.NodeFromPool()
		*leaf = cp.Node{}
		*nodeShape.of(leaf), *nodeBox.of(leaf) = saved.Shape, saved.Box
		leaves.Insert(saved.Shape.HashId(), saved.Shape, func(*cp.Shape) *cp.Node { return leaf })
	}
	*treeRoot.of(tree), _ = link(tree, t.Nodes)
}

// link builds the subtree that nodes starts with, and returns the nodes after it.
func link(tree *cp.BBTree, nodes []*cp.Shape) (*cp.Node, []*cp.Shape) {
	switch {
	case len(nodes) == 0:
		return nil, nil
	case nodes[0] != nil:
		return leafOf(tree, nodes[0]), nodes[1:]
	}
	a, rest := link(tree, nodes[1:])
	b, rest := link(tree, rest)
	return tree.NewNode(a, b), rest
}

func leafOf(tree *cp.BBTree, shape *cp.Shape) *cp.Node {
	return (*treeLeaves.of(tree)).Find(shape.HashId(), shape)
}
