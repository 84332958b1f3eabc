package netsync

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/delta"
)

// A Region names a part of the world, such as a square of a coarse grid.
type Region struct{ X, Y int32 }

// Partition sorts the prefab's objects into regions, for [Prefab.ScopeRegions].
// The function is asked when an object is spawned and when its state is sent, and
// must not spawn, write or destroy. Until it is set, all are in the zero Region.
//
// Each region that changes costs a player about four bytes a frame, and an object
// that moves to another is sent whole, so a view should span only a few.
func (p *Prefab[T]) Partition(s *Server, regionOf func(o *Object[T]) Region) {
	t := s.table(p.declaration)
	if t.atlas.byName == nil {
		t.atlas.byName = map[Region]*region{}
	}
	t.atlas.regionOf = func(o *object) Region { return regionOf(typed[T](o)) }
	for _, o := range t.objects {
		s.place(o)
	}
}

// ScopeRegions is [Prefab.Scope] with a rule for whole regions, and replaces that
// one. The rule is not asked on every tick, so set it again when its answers change.
//
// A region is encoded once for all the players who see it, and costs nothing while
// it is at rest. A prefab with fields tagged to, or with groups, shares less.
func (p *Prefab[T]) ScopeRegions(s *Server, player PlayerID, rule func(Region) Interest) {
	if t := s.table(p.declaration); t.atlas.regionOf == nil {
		p.Partition(s, func(*Object[T]) Region { return Region{} })
	}
	s.setScope(p.declaration, player, nil, rule)
}

// A region is some of a prefab's objects, which are encoded together.
type region struct {
	name    Region
	slot    int // on the wire
	objects []*object
	rows    []delta.Object // of those objects, as published
	owners  tally          // who must be sent something here, even if it is hidden from them
	version int            // counts the times that an object has come, gone or changed
	cache   stepCache
}

func (r *region) search(id ID) int {
	i, _ := slices.BinarySearchFunc(r.rows, uint64(id), func(o delta.Object, id uint64) int { return cmp.Compare(o.ID, id) })
	return i
}

func (r *region) add(o *object) {
	i := r.search(o.id)
	r.objects = slices.Insert(r.objects, i, o)
	r.rows = slices.Insert(r.rows, i, delta.Object{ID: uint64(o.id), Row: o.published()})
	r.version++
}

func (r *region) remove(o *object) {
	i := r.search(o.id)
	r.objects, r.rows = slices.Delete(r.objects, i, i+1), slices.Delete(r.rows, i, i+1)
	r.version++
}

// An atlas is where a prefab's objects are, on the server. Each is in the whole,
// which has slot 0, and in one region if the prefab is partitioned.
type atlas struct {
	whole    region
	regionOf func(*object) Region
	regions  []*region // in slots 1 and up
	byName   map[Region]*region
	edition  int // changes whenever the regions do
}

// keptRegions is how many regions there may be before empty ones give up their slots.
const keptRegions = 1024

func (a *atlas) region(name Region) *region {
	if r := a.byName[name]; r != nil {
		return r
	}
	i := -1
	if len(a.regions) >= keptRegions {
		i = slices.IndexFunc(a.regions, func(r *region) bool { return len(r.objects) == 0 })
	}
	if i < 0 {
		i = len(a.regions)
		a.regions = append(a.regions, &region{slot: i + 1, owners: tally{}})
	} else {
		delete(a.byName, a.regions[i].name)
	}
	r := a.regions[i]
	r.name, a.byName[name] = name, r
	a.edition++
	return r
}

// place notes that an object is new or has changed, and moves it to the region that its state says.
func (s *Server) place(o *object) {
	a := &o.table.atlas
	if a.whole.version++; a.regionOf == nil {
		return
	}
	if name := a.regionOf(o); o.server.region == nil || o.server.regionName != name {
		s.leaveRegion(o)
		o.server.region, o.server.regionName = a.region(name), name
		o.server.region.add(o)
		s.countOwner(o, +1)
	}
	o.server.region.version++
}

func (s *Server) leaveRegion(o *object) {
	if r := o.server.region; r != nil {
		s.countOwner(o, -1)
		r.remove(o)
		o.server.region = nil
	}
}

// republish follows a change to an object's header, or to which of its rows is published.
func (o *object) republish() {
	for _, r := range [...]*region{&o.table.atlas.whole, o.server.region} {
		if r != nil {
			r.rows[r.search(o.id)].Row = o.published()
			r.version++
		}
	}
}

func (s *Server) countOwner(o *object, n int) {
	if r := o.server.region; r != nil && o.owner != Nobody {
		r.owners.add(o.owner, n)
		if c := s.byPlayer[o.owner]; c != nil && c.has(o.table) {
			c.interests[o.table.wire].fresh = false
		}
	}
}

// A regionView is a region that one connection is sent some of.
type regionView struct {
	*region
	interest Interest // Hidden if it is sent only what it owns
	shared   bool     // the interest is that of every object

	// What the connection has, if that needs no step until the region's version changes.
	settled   *delta.Section
	settledAt int
}

// regionsFor returns the regions that a connection is sent, in order of slot.
func (t *table) regionsFor(c *connection) []regionView {
	in, a := &c.interests[t.wire], &t.atlas
	if in.fresh && in.edition == a.edition {
		return in.regions
	}
	in.regions, in.fresh, in.edition = in.regions[:0], true, a.edition
	if in.regionRule == nil {
		in.regions = append(in.regions, regionView{region: &a.whole, interest: Near, shared: in.rule == nil && in.regionRule == nil})
		return in.regions
	}
	for _, r := range a.regions {
		if interest := in.regionRule(r.name); interest != Hidden || r.owners[c.player] > 0 {
			in.regions = append(in.regions, regionView{region: r, interest: interest, shared: interest != Hidden})
		}
	}
	return in.regions
}
