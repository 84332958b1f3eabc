// Package atlas encodes one prefab's objects for all of a server's clients.
//
// It works region by region, and its cost follows change. A region at rest is skipped,
// and one that has changed is encoded once for all the clients with the same baseline
// and the same view of it.
package atlas

import (
	"cmp"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// An Atlas is where a prefab's objects are, each of them an O. All are in the whole,
// which has slot 0, and those that have been Put are in one region too.
type Atlas[O any] struct {
	whole   region[O]
	regions []*region[O] // in slots 1 and up
	byName  map[Name]*region[O]
	naming  int    // changes whenever the regions' names do
	edits   uint64 // numbers the editions of rows

	changed bool  // on this tick
	busyAt  int64 // the last tick on which an object changed, or a client had yet to settle
	encoder[O]
}

// A Name tells a region from the others.
type Name struct{ X, Y int32 }

// A Place is an object's entry in an atlas.
type Place[O any] struct {
	region *region[O] // nil until it is Put
	Name   Name       // of that region
	id     uint64
	owner  uint32
}

// A region is some objects that are encoded together.
type region[O any] struct {
	version int // counts the times that an object has come, gone or changed
	name    Name
	slot    int // on the wire
	objects []O
	rows    []delta.Object // of those objects, in order of id
	owners  map[uint32]int // who must be sent something here, even if it is hidden from them
	cache   stepCache
}

// New returns an empty atlas.
func New[O any](codec *delta.Codec) *Atlas[O] {
	return &Atlas[O]{byName: map[Name]*region[O]{}, encoder: encoder[O]{codec: codec}}
}

// Add enters an object. The row stays the caller's, who reports each change to it.
func (a *Atlas[O]) Add(o O, id uint64, row layout.Row, owner uint32) Place[O] {
	a.edits++
	a.whole.add(o, delta.Object{ID: id, Row: row, Edition: a.edits})
	a.changed = true
	return Place[O]{id: id, owner: owner}
}

// Remove takes an object out.
func (a *Atlas[O]) Remove(p *Place[O]) {
	a.whole.remove(p.id)
	p.leave()
	a.changed = true
}

// Put moves an object to a region, and reports whether it was elsewhere.
func (a *Atlas[O]) Put(p *Place[O], name Name) bool {
	if p.region != nil && p.Name == name {
		return false
	}
	p.leave()
	i := a.whole.search(p.id)
	p.region, p.Name = a.region(name), name
	p.region.add(a.whole.objects[i], a.whole.rows[i])
	p.countOwner(+1)
	a.changed = true
	return true
}

// Moved notes a change to the moving words of an object's row.
func (a *Atlas[O]) Moved(p *Place[O]) {
	a.changed = true
	a.whole.version++
	if p.region != nil {
		p.region.version++
	}
}

// Edited notes any other change. The row may be another one than before.
func (a *Atlas[O]) Edited(p *Place[O], row layout.Row) {
	a.Moved(p)
	a.edits++
	for _, r := range [...]*region[O]{&a.whole, p.region} {
		if r != nil {
			r.rows[r.search(p.id)] = delta.Object{ID: p.id, Row: row, Edition: a.edits}
		}
	}
}

// SetOwner notes an object's new owner, or 0 for none.
func (p *Place[O]) SetOwner(owner uint32) {
	p.countOwner(-1)
	p.owner = owner
	p.countOwner(+1)
}

func (p *Place[O]) countOwner(n int) {
	if p.region == nil || p.owner == 0 {
		return
	}
	p.region.owners[p.owner] += n
	if p.region.owners[p.owner] == 0 {
		delete(p.region.owners, p.owner)
	}
}

func (p *Place[O]) leave() {
	if p.region != nil {
		p.countOwner(-1)
		p.region.remove(p.id)
		p.region = nil
	}
}

// keptRegions is how many regions there may be before empty ones give up their slots.
const keptRegions = 1024

func (a *Atlas[O]) region(name Name) *region[O] {
	if r := a.byName[name]; r != nil {
		return r
	}
	i := -1
	if len(a.regions) >= keptRegions {
		i = slices.IndexFunc(a.regions, func(r *region[O]) bool { return len(r.objects) == 0 })
	}
	if i < 0 {
		i = len(a.regions)
		a.regions = append(a.regions, &region[O]{slot: i + 1, owners: map[uint32]int{}})
	} else {
		delete(a.byName, a.regions[i].name)
	}
	r := a.regions[i]
	r.name, a.byName[name] = name, r
	a.naming++
	return r
}

func (r *region[O]) search(id uint64) int {
	i, _ := slices.BinarySearchFunc(r.rows, id, func(o delta.Object, id uint64) int { return cmp.Compare(o.ID, id) })
	return i
}

func (r *region[O]) add(o O, row delta.Object) {
	i := r.search(row.ID)
	r.objects, r.rows = slices.Insert(r.objects, i, o), slices.Insert(r.rows, i, row)
	r.version++
}

func (r *region[O]) remove(id uint64) {
	i := r.search(id)
	r.objects, r.rows = slices.Delete(r.objects, i, i+1), slices.Delete(r.rows, i, i+1)
	r.version++
}

// An Interest is how much a region matters to a client: from 1 up to maxInterest, or 0
// if the client is sent only what it owns there.
type Interest uint8

const maxInterest = 2

// A Scope is the regions that one client is sent. The zero value has the whole.
type Scope[O any] struct {
	Rule func(Name) Interest

	whole  [1]view[O] // the one view that there is with no rule
	views  []view[O]  // that follow from the rule, in order of slot,
	fresh  bool       // until Refresh,
	naming int        // or until this is not the atlas's
}

// Refresh follows a change to the rule, or to what the client owns or may see.
func (s *Scope[O]) Refresh() { s.fresh = false }

// A view is a region that one client is sent some of.
type view[O any] struct {
	*region[O]
	interest Interest

	// What the client has, if that needs no step until the region's version changes.
	settled   *delta.Section
	settledAt int
}

func (a *Atlas[O]) views(s *Scope[O], player uint32) []view[O] {
	if s.Rule == nil {
		if !s.fresh {
			s.whole[0], s.fresh = view[O]{region: &a.whole, interest: maxInterest}, true
		}
		return s.whole[:]
	}
	if s.fresh && s.naming == a.naming {
		return s.views
	}
	s.views, s.fresh, s.naming = s.views[:0], true, a.naming
	for _, r := range a.regions {
		if interest := min(s.Rule(r.name), maxInterest); interest > 0 || r.owners[player] > 0 {
			s.views = append(s.views, view[O]{region: r, interest: interest})
		}
	}
	return s.views
}
