package netsync

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// An encoder makes one prefab's sections on the server. It works region by region,
// and its cost follows change: a region at rest is skipped, and one that has changed
// is encoded once for all the clients with the same baseline and the same view of it.
type encoder struct {
	grouped int       // objects outside group 0
	touched []*object // that may have something to publish

	encoded []*region // on this tick
	bytes   []byte    // of their steps

	was, now []delta.Part // one connection's
	joined   step         // likewise
	missing  []uint64
}

// A stepCache is one region's encodings on this tick.
type stepCache struct {
	visibility []delta.Visibility                        // every distinct view, end to end: an entry for each object
	views      int                                       // how many views that is
	uniform    [Near + 1][congestion.MaxPressure + 1]int // 1 + the view of those who see it all, by interest and pressure
	steps      []step

	// settled outlasts the tick, so that clients who come at different times share a region at rest.
	settled *delta.Section
}

// A step is the delta from one baseline to one view.
type step struct {
	index      int // of the prefab
	base, next *delta.Section
	view       int
	data       []byte // nil if nothing has changed
	settled    bool   // the same step would follow on every tick, until the objects change
}

// restTime is how long an object must keep still, in seconds, to be sent exactly.
const restTime = 0.25

// stepFor returns the step from a connection's baseline to what it should see.
// It is valid until the next call.
func (t *table) stepFor(c *connection) step {
	e, base := &t.encoder, c.baseline.Section(t.wire)
	e.joined.next.Release()
	e.joined = step{data: e.joined.data[:0]}
	views := t.regionsFor(c)
	if !base.Parted() && len(views) == 1 && views[0].slot == 0 {
		return t.stepIn(&views[0], c, base)
	}

	e.was, e.now = base.AppendParts(e.was[:0]), e.now[:0]
	was, data := e.was, e.joined.data
	for len(was) > 0 || len(views) > 0 {
		if len(views) == 0 || len(was) > 0 && was[0].Slot < views[0].slot {
			data, was = delta.AppendPart(data, base, was[0].Slot, nil), was[1:]
			continue
		}
		var part *delta.Section
		slot := views[0].slot
		if len(was) > 0 && was[0].Slot == slot {
			part, was = was[0].Section, was[1:]
		}
		s := t.stepIn(&views[0], c, part)
		if views = views[1:]; s.data != nil {
			data = delta.AppendPart(data, base, slot, s.data)
		}
		if s.next != nil && len(s.next.IDs) > 0 {
			e.now = append(e.now, delta.Part{Slot: slot, Section: s.next})
		}
	}
	if len(data) == 0 && slices.Equal(e.was, e.now) {
		return step{index: t.wire, base: base, next: base}
	}
	e.joined = step{index: t.wire, base: base, next: t.codec.Join(e.now), data: data}
	if len(data) == 0 { // it has only come to share a part with others
		return step{index: t.wire, base: base, next: e.joined.next}
	}
	return e.joined
}

// stepIn returns a connection's step in one region.
func (t *table) stepIn(v *regionView, c *connection, base *delta.Section) step {
	if v.settled == base && v.settledAt == v.version {
		return step{index: t.wire, base: base, next: base}
	}
	if v.cache.views == 0 {
		t.encoder.encoded = append(t.encoder.encoded, v.region)
	}
	s := t.encode(v.region, base, t.viewOf(v, c))
	v.settled, v.settledAt = nil, 0
	if s.settled && s.next == base && c.interests[t.wire].rule == nil { // a rule for objects may change its mind
		v.settled, v.settledAt = base, v.version
	}
	return s
}

func (r *region) view(view int) []delta.Visibility {
	n := len(r.rows)
	return r.cache.visibility[view*n : (view+1)*n]
}

// viewOf returns the number of a connection's view of a region.
func (t *table) viewOf(v *regionView, c *connection) int {
	cache := &v.cache
	uniform, known := v.shared && !t.Limited && t.encoder.grouped == 0, &cache.uniform[min(v.interest, Near)][c.control.Pressure]
	if c.control.Pressure > wire.MaxShift && len(c.ahead) > 0 {
		known = new(int) // what it has been sent by message makes the view its own
	}
	if uniform && *known != 0 {
		return *known - 1
	}
	restingSince := t.node.tick - Tick(restTime*float64(t.node.tickRate))
	for _, o := range v.objects {
		seen := delta.Visibility{Roles: layout.AllRoles}
		if !uniform || c.control.Pressure > 0 {
			seen = c.visibility(o, restingSince)
		}
		cache.visibility = append(cache.visibility, seen)
	}
	view := 0
	for view < cache.views && !slices.Equal(v.view(view), v.view(cache.views)) {
		view++
	}
	cache.views = max(cache.views, view+1)
	cache.visibility = cache.visibility[:cache.views*len(v.rows)]
	if uniform {
		*known = view + 1
	}
	return view
}

// encode returns the step from a baseline to a view of a region.
func (t *table) encode(r *region, base *delta.Section, view int) step {
	e, cache := &t.encoder, &r.cache
	for i := range cache.steps {
		if known := &cache.steps[i]; known.base == base && known.view == view {
			return *known
		}
	}
	s, start := step{index: t.wire, base: base, view: view}, len(e.bytes)
	e.bytes, s.next = t.codec.Encode(e.bytes, base, r.rows, r.view(view), int64(t.node.tick))
	if s.next.Equal(t.codec.OrEmpty(base)) {
		e.bytes = e.bytes[:start]
		s.replace(base)
	} else {
		s.data = e.bytes[start:]
	}
	s.settled = s.next.Settled()

	// Clients that came different ways to the same section share from now on.
	same := func(other *delta.Section) bool { return other != nil && s.next != nil && other.Equal(s.next) }
	if i := slices.IndexFunc(cache.steps, func(known step) bool { return known.view == view && same(known.next) }); i >= 0 {
		s.replace(cache.steps[i].next)
	} else if s.settled && same(cache.settled) {
		s.replace(cache.settled)
	} else if s.settled {
		cache.settled.Release()
		cache.settled = s.next.Retain()
	}
	base.Retain()
	cache.steps = append(cache.steps, s)
	return s
}

func (s *step) replace(next *delta.Section) {
	next.Retain()
	s.next.Release()
	s.next = next
}

// endTick forgets the tick's encodings.
func (e *encoder) endTick() {
	for _, r := range e.encoded {
		for _, s := range r.cache.steps {
			s.base.Release()
			s.next.Release()
		}
		r.cache = stepCache{visibility: r.cache.visibility[:0], steps: r.cache.steps[:0], settled: r.cache.settled}
	}
	e.encoded, e.bytes = e.encoded[:0], e.bytes[:0]
}
