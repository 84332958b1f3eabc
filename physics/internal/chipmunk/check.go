package chipmunk

import (
	"cmp"
	"errors"

	"github.com/jakecoffman/cp/v2"
)

// Check returns an error unless the state has the structure that cp relies on.
// Without it, cp may panic or loop for ever. It takes for granted that each body,
// shape ID and joint is listed once, and that only listed ones are referred to.
func (s *State) Check() error {
	islands := islands{}
	var root *cp.Body
	for _, b := range s.Bodies {
		switch b.Sleep {
		case Awake:
			root = nil
		case StartsIsland:
			root = b.Body
		}
		kind := b.Body.GetType()
		if b.Sleep != Awake && (root == nil || kind != cp.BODY_DYNAMIC) || b.Idle == cp.INFINITY || kind == cp.BODY_STATIC {
			return errors.New("a body sleeps that cannot")
		}
		islands[b.Body] = root
	}
	return cmp.Or(s.checkJoints(islands), s.checkContacts(islands))
}

// islands has the first body of each sleeper's island.
type islands map[*cp.Body]*cp.Body

func (i islands) sleeps(b *cp.Body) bool { return i[b] != nil }

// mayJoin reports whether a joint or a contact can tie two bodies together.
func (i islands) mayJoin(a, b *cp.Body) bool {
	return a != b && (a.GetType() == cp.BODY_DYNAMIC || b.GetType() == cp.BODY_DYNAMIC) &&
		(i[a] == i[b] || a.GetType() == cp.BODY_STATIC || b.GetType() == cp.BODY_STATIC)
}

type pairSet map[[2]*cp.Shape]bool

// add reports whether the pair is new, in either order.
func (p pairSet) add(a, b *cp.Shape) bool {
	known := p[[2]*cp.Shape{a, b}] || p[[2]*cp.Shape{b, a}]
	p[[2]*cp.Shape{a, b}] = true
	return !known
}

func (s *State) checkJoints(islands islands) error {
	awake := map[*cp.Constraint]bool{}
	for _, j := range s.Joints {
		a, b := j.A(), j.B()
		idle := a != b && a.GetType() != cp.BODY_DYNAMIC && b.GetType() != cp.BODY_DYNAMIC
		if !idle && !islands.mayJoin(a, b) {
			return errors.New("a joint ties bodies that it cannot")
		}
		if !islands.sleeps(a) && !islands.sleeps(b) {
			awake[j] = true
		}
	}
	count := len(awake)
	for _, c := range s.Solving {
		delete(awake, c)
	}
	if len(s.Solving) != count || len(awake) > 0 {
		return errors.New("the solver does not have each awake joint once")
	}
	return nil
}

func (s *State) checkContacts(islands islands) error {
	pairs := pairSet{}
	for _, c := range s.Contacts {
		if !pairs.add(c.A, c.B) || c.Parted == 0 && !islands.mayJoin(c.A.Body(), c.B.Body()) {
			return errors.New("a contact is repeated, or ties bodies that it cannot")
		}
	}
	return nil
}
