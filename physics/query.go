package physics

import (
	"cmp"
	"slices"

	"github.com/jakecoffman/cp/v2"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// Layers is a set of the 16 collision layers, one for each bit.
type Layers uint16

// AllLayers has every layer.
const AllLayers = ^Layers(0)

// A Hit is where a ray meets a body.
type Hit struct {
	Body          *Body
	Point, Normal Vec     // the normal points out of the body
	Fraction      float64 // of the ray's length that comes before Point
}

// Ray returns the first body of those layers on the way from one point to
// another. It passes through sensors, one-way bodies from behind, and any body that
// it starts in.
func (s *Space) Ray(from, to Vec, in Layers) (Hit, bool) {
	if !sane(from.X, from.Y, to.X, to.Y) || from == to {
		return Hit{}, false
	}
	var hits []Hit
	var around []*Body
	s.space.SegmentQuery(cp.Vector(from), cp.Vector(to), 0, in.filter(), func(shape *cp.Shape, point, normal cp.Vector, alpha float64, _ any) {
		if b := bodyOf(shape.Body()); alpha == 0 {
			around = append(around, b)
		} else if !b.def.Sensor && b.solidFrom(Vec(normal)) {
			hits = append(hits, Hit{b, Vec(point), Vec(normal), alpha})
		}
	}, nil)
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return slices.Contains(around, h.Body) })
	if len(hits) == 0 {
		return Hit{}, false
	}
	return slices.MinFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.Fraction, b.Fraction), cmp.Compare(a.Body.id, b.Body.id), cmp.Compare(a.Normal.X, b.Normal.X), cmp.Compare(a.Normal.Y, b.Normal.Y))
	}), true
}

// Overlapping returns the bodies of those layers, sensors too, that a shape would
// touch at that pose. A shape that fails [Shape.Check] touches nothing.
func (s *Space) Overlapping(shape Shape, at Pose, in Layers) []*Body {
	probes, err := shape.build(s.space.StaticBody)
	if err != nil || !saneState(at, Motion{}) {
		return nil
	}
	var found []*Body
	for _, probe := range probes {
		probe.Update(cp.NewTransformRigid(cp.Vector(at.Pos()), at.Angle))
		s.near(probe.BB(), in, func(b *Body, other *cp.Shape) {
			if s.overlap(probe, other) && !slices.Contains(found, b) {
				found = append(found, b)
			}
		})
	}
	return found
}

// Occupied reports whether any body that can move, other than a sensor, reaches
// into the area.
func (s *Space) Occupied(area Rect) bool {
	size, centre := area.Max.Sub(area.Min), area.Min.Add(area.Max).Scale(0.5)
	if !sane(size.X, size.Y, centre.X, centre.Y) || size.X <= 0 || size.Y <= 0 {
		return false
	}
	probe := cp.NewBox(s.space.StaticBody, size.X, size.Y, 0)
	found := false
	s.near(probe.Update(cp.NewTransformTranslate(cp.Vector(centre))), AllLayers, func(b *Body, other *cp.Shape) {
		found = found || b.def.Type != Fixed && !b.def.Sensor && s.overlap(probe, other)
	})
	return found
}

// A Contact is another body that a body touches.
type Contact struct {
	Other         *Body
	Point, Normal Vec     // the normal points towards Other
	Depth         float64 // of the overlap
	// Impulse is how hard the last step pushed the two apart, as mass times
	// speed. It is 0 for a sensor, and between bodies that are not dynamic.
	Impulse float64
}

// Contacts returns what the body touches now, asleep or awake, with one entry for
// each other body. It leaves out those that it passes through, other than sensors.
func (b *Body) Contacts() []Contact {
	if b.Removed() {
		return nil
	}
	var contacts []Contact
	for _, shape := range b.def.shapes {
		b.space.near(shape.BB(), AllLayers, func(other *Body, theirs *cp.Shape) {
			if cp.QueryReject(shape, theirs) || slices.ContainsFunc(contacts, func(c Contact) bool { return c.Other == other }) {
				return
			}
			set, touching := b.space.space.Collide(shape, theirs)
			if touching && b.space.smooth(shape, theirs, &set) && !b.space.passes(b, other, Vec(set.Normal)) {
				contacts = append(contacts, Contact{other, middle(&set), Vec(set.Normal), depthOf(&set), chipmunk.Impulse(b.body, other.body)})
			}
		})
	}
	return contacts
}

func (s *Space) overlap(a, b *cp.Shape) bool {
	_, touching := s.space.Collide(a, b)
	return touching
}

func (l Layers) filter() cp.ShapeFilter {
	return cp.NewShapeFilter(cp.NO_GROUP, cp.ALL_CATEGORIES, uint(l))
}

// near visits the shapes of those layers whose bounding boxes touch bb, oldest first.
func (s *Space) near(bb cp.BB, in Layers, visit func(*Body, *cp.Shape)) {
	s.found = s.space.AppendShapes(s.found[:0], bb)
	for _, shape := range s.found {
		if !shape.Filter.Reject(in.filter()) {
			visit(bodyOf(shape.Body()), shape)
		}
	}
}
