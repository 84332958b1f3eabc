package chipmunk

import (
	"cmp"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

// A Contact is what the solver remembers of two shapes. cp calls it an arbiter.
type Contact struct {
	A, B *cp.Shape
	// Parted is 0 while the shapes touch. After that it counts the few steps for
	// which their impulses are kept, in case they meet again.
	Parted uint
	// Cold means that the impulses will not be applied before the next solve.
	Cold   bool
	Normal cp.Vector
	Count  int
	Points [cp.MAX_CONTACTS_PER_ARBITER]Point
}

// A Point is one of the places at which two shapes touch.
type Point struct {
	Feature  cp.HashValue // the corners that make it, by which the next step finds it again
	Impulse  cp.Vector    // along the normal, and across it
	OnA, OnB cp.Vector    // relative to each body's position
}

// Asleep reports whether the contact is within a sleeping island. Only then do
// its Normal, OnA and OnB matter: a step works out all the others anew.
func (c *Contact) Asleep(sleeps func(*cp.Body) bool) bool {
	return c.Parted == 0 && (sleeps(c.A.Body()) || sleeps(c.B.Body()))
}

// SortParted puts the contacts that have parted, which come last, in an order that
// does not depend on addresses. Their order makes no difference to Restore.
func (s *State) SortParted() {
	if first := slices.IndexFunc(s.Contacts, func(c Contact) bool { return c.Parted > 0 }); first >= 0 {
		slices.SortFunc(s.Contacts[first:], func(c, d Contact) int {
			return cmp.Or(cmp.Compare(c.A.HashId(), d.A.HashId()), cmp.Compare(c.B.HashId(), d.B.HashId()))
		})
	}
}

// Impulse returns how hard the solver last pushed two touching bodies apart.
func Impulse(a, b *cp.Body) float64 {
	sum := 0.0
	for arb := *bodyArbiters.of(a); arb != nil; arb = arb.Next(a) {
		if x, y := arb.Bodies(); x == b || y == b {
			points := *arbiterPoints.of(arb)
			for i := range points {
				sum += *pointNormal.of(&points[i])
			}
		}
	}
	return sum
}

func (s *Space) saveContacts(to *State) {
	to.Contacts = to.Contacts[:0]
	for i := range to.Bodies {
		s.saveTouching(to, *bodyArbiters.of(to.Bodies[i].Body))
	}
	now, kept := *spaceStamp.of(s.Space), *spacePersistence.of(s.Space)
	(*spaceCache.of(s.Space)).Each(func(arb *cp.Arbiter) {
		if parted := now - *arbiterStamp.of(arb); arb.UserData == nil && parted < kept && *arbiterCount.of(arb) > 0 {
			saveContact(to, arb, parted)
		}
	})
	for _, arb := range s.arbiters {
		arb.UserData = nil
	}
	truncate(&s.arbiters)
}

// saveTouching saves an arbiter after those that follow it in its two bodies'
// lists. Pushing the contacts in the saved order thus rebuilds every list.
func (s *Space) saveTouching(to *State, arb *cp.Arbiter) {
	if arb == nil || arb.UserData != nil {
		return
	}
	arb.UserData = s // marks it as saved
	s.arbiters = append(s.arbiters, arb)
	a, b := arb.Bodies()
	s.saveTouching(to, arb.Next(a))
	s.saveTouching(to, arb.Next(b))
	saveContact(to, arb, 0)
}

func saveContact(to *State, arb *cp.Arbiter, parted uint) {
	to.Contacts = append(to.Contacts, Contact{})
	c := &to.Contacts[len(to.Contacts)-1]
	c.A, c.B = arb.Shapes()
	c.Parted, c.Cold = parted, *arbiterState.of(arb) != cp.CP_ARBITER_STATE_NORMAL
	c.Normal, c.Count = *arbiterNormal.of(arb), *arbiterCount.of(arb)
	for i := range c.Count {
		from, p := &(*arbiterPoints.of(arb))[i], &c.Points[i]
		p.Feature, p.OnA, p.OnB = *pointFeature.of(from), *pointOnA.of(from), *pointOnB.of(from)
		p.Impulse = cp.Vector{X: *pointNormal.of(from), Y: *pointTangent.of(from)}
	}
}

// releaseContacts moves every arbiter from the space to s.arbiters.
func (s *Space) releaseContacts() {
	(*spaceCache.of(s.Space)).Filter(func(arb *cp.Arbiter) bool {
		s.arbiters = append(s.arbiters, arb)
		return false
	})
	truncate(spaceArbiters.of(s.Space))
	// Those of sleepers are not in the cache. Each belongs to its first body that sleeps.
	for _, root := range *spaceIslands.of(s.Space) {
		for b := root; b != nil; b = *bodyNext.of(b) {
			for arb := *bodyArbiters.of(b); arb != nil; arb = arb.Next(b) {
				if first, _ := arb.Bodies(); first == b || !first.IsSleeping() {
					s.arbiters = append(s.arbiters, arb)
				}
			}
		}
	}
	for _, arb := range s.arbiters {
		a, b := arb.Bodies()
		*bodyArbiters.of(a), *bodyArbiters.of(b) = nil, nil
	}
}

func (s *Space) restoreContacts(from *State) {
	// Only differences of stamps matter. This one frees all of cp's buffers of points.
	*spaceStamp.of(s.Space) += *spacePersistence.of(s.Space) + 1
	s.PushFreshContactBuffer()

	pool, spare := spacePool.of(s.Space), s.arbiters
	s.points = slices.Grow(s.points[:0], cp.MAX_CONTACTS_PER_ARBITER*len(from.Contacts))
	for i := range from.Contacts {
		var arb *cp.Arbiter
		if len(spare) > 0 {
			arb, spare = spare[0], spare[1:]
		} else {
			arb = s.newArbiter(cp.ShapePair{})
		}
		s.restoreContact(&from.Contacts[i], arb)
	}
	for _, arb := range spare {
		pool.Put(arb)
	}
	truncate(&s.arbiters)
}

// newArbiter returns one that has no impulses.
func (s *Space) newArbiter(cp.ShapePair) *cp.Arbiter {
	arb, _ := spacePool.of(s.Space).Get().(*cp.Arbiter)
	*arbiterPoints.of(arb) = nil
	return arb
}

func (s *Space) restoreContact(c *Contact, arb *cp.Arbiter) {
	first := len(s.points)
	s.points = s.points[:first+c.Count]
	s.setArbiter(arb, c.A, c.B, c.Normal, s.points[first:])
	*arbiterStamp.of(arb) -= c.Parted
	switch {
	case !c.Cold:
		*arbiterState.of(arb) = cp.CP_ARBITER_STATE_NORMAL
	case c.Parted > 0:
		*arbiterState.of(arb) = cp.CP_ARBITER_STATE_CACHED
	}
	for i := range c.Count {
		to, p := &s.points[first+i], &c.Points[i]
		*pointFeature.of(to), *pointOnA.of(to), *pointOnB.of(to) = p.Feature, p.OnA, p.OnB
		*pointNormal.of(to), *pointTangent.of(to) = p.Impulse.X, p.Impulse.Y
	}

	if c.Parted == 0 {
		c.A.Body().PushArbiter(arb)
		c.B.Body().PushArbiter(arb)
	}
	if c.Asleep((*cp.Body).IsSleeping) {
		return
	}
	hash, key := cacheKey(c.A, c.B)
	(*spaceCache.of(s.Space)).Insert(hash, key, func(cp.ShapePair) *cp.Arbiter { return arb })
	if c.Parted == 0 {
		push(spaceArbiters.of(s.Space), arb)
	}
}
