package atlas

import (
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/congestion"
	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// An encoder is an atlas's memory for one tick.
type encoder[O any] struct {
	codec   *delta.Codec
	encoded []*region[O]
	bytes   []byte // of their steps

	was, now []delta.Part // one client's
	joined   Step         // likewise
}

// A Client is what the encoder needs to know of one, on one tick.
type Client[O any] struct {
	Player   uint32
	Pressure int                      // see package congestion
	Sees     func(O) delta.Visibility // what it is to be sent of an object

	// Typical means that Sees gives the same as for any other typical client with the same
	// interest and pressure, and with no pressure gives everything.
	Typical bool
	// Fickle means that Sees may change its mind about an object that has not changed.
	Fickle bool
}

// A Step is the delta from a client's baseline to what it should see.
type Step struct {
	Next *delta.Section
	Data []byte // empty if nothing has changed
}

// A stepCache is one region's encodings on this tick. A sight is the visibility of each of its objects.
type stepCache struct {
	typical    [maxInterest + 1][congestion.MaxPressure + 1]int32 // 1 + the sight of typical clients
	sights     int                                                // how many distinct ones there are
	steps      []cachedStep
	visibility []delta.Visibility // the sights, end to end

	// settled outlasts the tick, so that clients who come at different times share a region at rest.
	settled *delta.Section
}

type cachedStep struct {
	Step
	base    *delta.Section
	sight   int
	settled bool // the same step would follow on every tick, until the objects change
}

// Rests reports whether a client whose last step was on a tick would get an empty one
// now, as long as its scope is the same.
func (a *Atlas[O]) Rests(since int64) bool { return !a.changed && a.busyAt < since }

// Step returns a client's step on a tick. It is valid until the next call.
func (a *Atlas[O]) Step(c *Client[O], scope *Scope[O], base *delta.Section, tick int64) Step {
	views := a.views(scope, c.Player)
	if !base.Parted() && len(views) == 1 && views[0].slot == 0 {
		return a.stepIn(&views[0], c, base, tick)
	}

	a.was, a.now = base.AppendParts(a.was[:0]), a.now[:0]
	was, data := a.was, a.joined.Data[:0]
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
		s := a.stepIn(&views[0], c, part, tick)
		if views = views[1:]; len(s.Data) > 0 {
			data = delta.AppendPart(data, base, slot, s.Data)
		}
		if s.Next != nil && len(s.Next.IDs) > 0 {
			a.now = append(a.now, delta.Part{Slot: slot, Section: s.Next})
		}
	}
	if len(data) == 0 && slices.Equal(a.was, a.now) {
		return Step{Next: base}
	}
	a.joined.Next.Release()
	a.joined = Step{a.codec.Join(a.now), data} // with no data, it has only come to share a part with others
	return a.joined
}

// stepIn returns a client's step in one region.
func (a *Atlas[O]) stepIn(v *view[O], c *Client[O], base *delta.Section, tick int64) Step {
	if v.settled == base && v.settledAt == v.version {
		return Step{Next: base}
	}
	if v.cache.sights == 0 {
		a.encoded = append(a.encoded, v.region)
	}
	s := a.encode(v.region, base, v.sightOf(c), tick)
	if s.settled && s.Next == base && !c.Fickle {
		v.settled, v.settledAt = base, v.version
	} else {
		v.settled, v.settledAt, a.busyAt = nil, 0, tick
	}
	return s.Step
}

func (r *region[O]) sight(i int) []delta.Visibility {
	n := len(r.rows)
	return r.cache.visibility[i*n : (i+1)*n]
}

// sightOf returns the number of a client's sight of a region.
func (v *view[O]) sightOf(c *Client[O]) int {
	cache := &v.cache
	typical, known := c.Typical && v.interest > 0, &cache.typical[v.interest][c.Pressure]
	if typical && *known != 0 {
		return int(*known - 1)
	}
	for _, o := range v.objects {
		seen := delta.Visibility{Roles: layout.AllRoles}
		if !typical || c.Pressure > 0 {
			seen = c.Sees(o)
		}
		cache.visibility = append(cache.visibility, seen)
	}
	sight := 0
	for sight < cache.sights && !slices.Equal(v.sight(sight), v.sight(cache.sights)) {
		sight++
	}
	cache.sights = max(cache.sights, sight+1)
	cache.visibility = cache.visibility[:cache.sights*len(v.rows)]
	if typical {
		*known = int32(sight + 1)
	}
	return sight
}

// encode returns the step from a baseline to a sight of a region.
func (e *encoder[O]) encode(r *region[O], base *delta.Section, sight int, tick int64) *cachedStep {
	cache := &r.cache
	for i := range cache.steps {
		if known := &cache.steps[i]; known.base == base && known.sight == sight {
			return known
		}
	}
	s, start := cachedStep{base: base.Retain(), sight: sight}, len(e.bytes)
	e.bytes, s.Next = e.codec.Encode(e.bytes, base, r.rows, r.sight(sight), tick)
	if s.Next.Equal(e.codec.OrEmpty(base)) {
		e.bytes = e.bytes[:start]
		s.replace(base)
	} else {
		s.Data = e.bytes[start:]
	}
	s.settled = s.Next.Settled()

	// Clients that came different ways to the same section share from now on.
	same := func(other *delta.Section) bool { return other != nil && s.Next != nil && other.Equal(s.Next) }
	if i := slices.IndexFunc(cache.steps, func(known cachedStep) bool { return known.sight == sight && same(known.Next) }); i >= 0 {
		s.replace(cache.steps[i].Next)
	} else if s.settled && same(cache.settled) {
		s.replace(cache.settled)
	} else if s.settled {
		cache.settled.Release()
		cache.settled = s.Next.Retain()
	}
	cache.steps = append(cache.steps, s)
	return &cache.steps[len(cache.steps)-1]
}

func (s *Step) replace(next *delta.Section) {
	next.Retain()
	s.Next.Release()
	s.Next = next
}

// EndTick forgets the tick's encodings.
func (a *Atlas[O]) EndTick(tick int64) {
	if a.changed {
		a.changed, a.busyAt = false, tick
	}
	for _, r := range a.encoded {
		for _, s := range r.cache.steps {
			s.base.Release()
			s.Next.Release()
		}
		r.cache = stepCache{visibility: r.cache.visibility[:0], steps: r.cache.steps[:0], settled: r.cache.settled}
	}
	a.encoded, a.bytes = a.encoded[:0], a.bytes[:0]
}
