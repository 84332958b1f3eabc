package tiled

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A merger joins upright rectangles of one material into as few as it simply can:
// first along rows, so that a level floor has no seam, and then down columns.
type merger struct {
	slabs  []slab
	others []rules.Body
}

type slab struct {
	friction, bounce float64
	oneWay           bool
	// The edges along the direction of merging, and those across it.
	from, to, near, far float64
}

// maxSlabs bounds the runs of cells before they are merged with those of other rows and layers.
const maxSlabs = 500_000

func (m *merger) add(b *rules.Body, at rules.Vec) error {
	if len(m.slabs) > maxSlabs || len(m.others) > rules.MaxSolids {
		return fmt.Errorf("the painted cells cannot be merged into the limit of %d static bodies", rules.MaxSolids)
	}
	centre := b.Pose.Pos().Add(at)
	if b.Form != rules.FormRectangle || b.Pose.Angle != 0 {
		m.others = append(m.others, rules.Body{Def: b.Def, Pose: rules.Pose{X: centre.X, Y: centre.Y, Angle: b.Pose.Angle}})
		return nil
	}
	// Edges are on every second step of a map's precision, so that centres are on one.
	edge := func(v float64) float64 { return math.Floor(v/(2*rules.Quantum)+0.5) * 2 * rules.Quantum }
	half := b.Size.Scale(0.5)
	m.slabs = extend(m.slabs, slab{b.Friction, b.Bounce, b.OneWay, edge(centre.X - half.X), edge(centre.X + half.X), edge(centre.Y - half.Y), edge(centre.Y + half.Y)})
	return nil
}

// line is equal for slabs that are one where they meet.
func (s slab) line() [5]float64 {
	line := [5]float64{s.near, s.far, s.friction, s.bounce}
	if s.oneWay {
		line[4] = 1
	}
	return line
}

// extend adds a slab to the last one if it can, and otherwise to the list.
func extend(slabs []slab, s slab) []slab {
	if n := len(slabs) - 1; n >= 0 && slabs[n].line() == s.line() && slabs[n].from <= s.from && s.from <= slabs[n].to {
		slabs[n].to = max(slabs[n].to, s.to)
		return slabs
	}
	return append(slabs, s)
}

// merge joins the slabs along their direction, and turns them to the other.
func merge(slabs []slab, joins func(slab) bool) (merged []slab) {
	slices.SortFunc(slabs, func(a, b slab) int {
		first, second := a.line(), b.line()
		return cmp.Or(slices.Compare(first[:], second[:]), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	for _, s := range slabs {
		if joins(s) {
			merged = extend(merged, s)
		} else {
			merged = append(merged, s)
		}
	}
	for i, s := range merged {
		merged[i].from, merged[i].to, merged[i].near, merged[i].far = s.near, s.far, s.from, s.to
	}
	return merged
}

func (m *merger) bodies() []rules.Body {
	rows := merge(m.slabs, func(slab) bool { return true })
	var bodies []rules.Body
	for _, s := range merge(rows, func(s slab) bool { return !s.oneWay }) { // each row of those is a floor
		if s.to > s.from && s.far > s.near && len(bodies) <= rules.MaxSolids {
			b := rules.Solid(rules.Rectangle(s.to-s.from, s.far-s.near), rules.Vec{X: (s.from + s.to) / 2, Y: (s.near + s.far) / 2})
			b.Friction, b.Bounce, b.OneWay = s.friction, s.bounce, s.oneWay
			bodies = append(bodies, b)
		}
	}
	slices.SortStableFunc(m.others, func(a, b rules.Body) int {
		return cmp.Or(cmp.Compare(a.Pose.Y, b.Pose.Y), cmp.Compare(a.Pose.X, b.Pose.X))
	})
	return append(bodies, m.others...)
}
