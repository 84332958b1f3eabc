package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/physics"
)

// An affine transform moves, turns, flips and stretches: x and y are what its axes become.
type affine struct{ x, y, origin rules.Vec }

func moved(to rules.Vec, angle float64) affine {
	return affine{rules.Vec{X: 1}.Rotate(angle), rules.Vec{Y: 1}.Rotate(angle), to}
}

func (t affine) apply(p rules.Vec) rules.Vec {
	return t.origin.Add(t.x.Scale(p.X)).Add(t.y.Scale(p.Y))
}

// after returns the transform that does first, and then t.
func (t affine) after(first affine) affine {
	linear := affine{x: t.x, y: t.y}
	return affine{linear.apply(first.x), linear.apply(first.y), t.apply(first.origin)}
}

// A part is a shape about its centroid, and where that is from an item's origin
// before the item turns.
type part struct {
	rules.Shape
	pose     rules.Pose
	settings settings // of one of a tile's collision shapes
}

func upright(shape rules.Shape, centre rules.Vec) []part {
	return []part{{Shape: shape, pose: rules.Pose{X: centre.X, Y: centre.Y}}}
}

// parts returns an item's own shape, or its tile's collision shapes. With snap,
// their corners that are nearly on the tile's edge are put on it: people draw
// them by hand, and mean neighbours to meet.
func (l *loader) parts(it *item, snap bool) (parts []part, err error) {
	t := it.tile
	if t == nil || t.size.X <= 0 || t.size.Y <= 0 {
		return l.outline(it, moved(it.corner, 0), nil)
	}
	drawn := t.drawn(it.GID, it.corner, it.size)
	if !t.shaped {
		return l.outline(&item{size: t.size}, drawn, nil)
	}
	var edges *rules.Rect
	if snap {
		edges = new(spanning(drawn.origin, drawn.apply(t.size)))
	}
	for _, shape := range t.shapes {
		more, err := l.outline(shape, drawn.after(moved(shape.origin, shape.angle())), edges)
		if err != nil {
			return nil, fmt.Errorf("its tile's collision shape %d: %w", shape.ID, err)
		}
		for _, p := range more {
			p.settings = shape.own
			parts = append(parts, p)
		}
	}
	return parts, nil
}

func spanning(a, b rules.Vec) rules.Rect {
	return rules.Rect{Min: rules.Vec{X: min(a.X, b.X), Y: min(a.Y, b.Y)}, Max: rules.Vec{X: max(a.X, b.X), Y: max(a.Y, b.Y)}}
}

// maxDrawn bounds the corners of all shapes as they are drawn, before any are merged.
const maxDrawn = 500_000

func (l *loader) draw(corners int) error {
	if l.drawn += max(corners, 1); l.drawn > maxDrawn {
		return fmt.Errorf("the map's shapes and different tiles have more than %d corners, which is the limit", maxDrawn)
	}
	return nil
}

// outline returns the shape that an object draws: one part, or one for each stretch of a line.
func (l *loader) outline(it *item, to affine, edges *rules.Rect) ([]part, error) {
	size := it.size
	across, down := to.x.Scale(size.X), to.y.Scale(size.Y)
	skew := math.Abs(across.Dot(down))
	corners, line := []rules.Vec{{}, {X: size.X}, size, {Y: size.Y}}, it.Polyline != nil
	switch {
	case it.Polyline != nil || it.Polygon != nil:
		corners = *cmp.Or(it.Polyline, it.Polygon)
	case !(size.X >= 0 && size.Y >= 0):
		return nil, fmt.Errorf("it has no area: it is %g × %g px", size.X, size.Y)
	case min(across.Len(), down.Len()) < rules.Quantum/2: // Tiled draws it as a line
		corners, line = []rules.Vec{{}, size}, true
	case bool(it.Ellipse || it.Capsule):
		diameters := rules.Round(rules.Vec{X: across.Len(), Y: down.Len()})
		if diameters.X == diameters.Y && skew < 1e-6 && (bool(it.Ellipse) || math.Abs(size.X-size.Y) < rules.Quantum) {
			return upright(rules.Circle(diameters.X), to.apply(size.Scale(0.5))), l.draw(1)
		}
		corners = oval(size.Scale(0.5), rules.Round(size).Scale(0.5), bool(it.Capsule))
	}
	if err := l.draw(len(corners)); err != nil {
		return nil, err
	}
	placed := make([]rules.Vec, len(corners))
	for i, c := range corners {
		if placed[i] = to.apply(c); edges != nil {
			placed[i] = rules.Vec{X: snap(placed[i].X, edges.Min.X, edges.Max.X), Y: snap(placed[i].Y, edges.Min.Y, edges.Max.Y)}
		}
	}
	switch {
	case line:
		return stretches(placed), nil
	case isRectangle(placed) && (it.Polygon == nil || edges != nil):
		r := spanning(placed[0], placed[2])
		size := rules.Round(r.Max.Sub(r.Min))
		if size.X == 0 || size.Y == 0 {
			return stretches([]rules.Vec{r.Min, r.Max}), nil
		}
		return upright(rules.Rectangle(size.X, size.Y), r.Min.Add(r.Max).Scale(0.5)), nil
	}
	return l.polygon(placed)
}

func snap(v, low, high float64) float64 {
	switch {
	case math.Abs(v-low) < 1:
		return low
	case math.Abs(v-high) < 1:
		return high
	}
	return v
}

// isRectangle reports whether the corners are those of an upright rectangle.
func isRectangle(c []rules.Vec) bool {
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
	return len(c) == 4 && (same(c[0].Y, c[1].Y) && same(c[1].X, c[2].X) && same(c[2].Y, c[3].Y) && same(c[3].X, c[0].X) ||
		same(c[0].X, c[1].X) && same(c[1].Y, c[2].Y) && same(c[2].X, c[3].X) && same(c[3].Y, c[0].Y))
}

// polygon makes each polygon once, since splitting one into convex parts is slow.
func (l *loader) polygon(corners []rules.Vec) ([]part, error) {
	text := fmt.Sprint(corners)
	if parts, ok := l.polygons[text]; ok {
		return parts, nil
	}
	if l.corners += len(corners); l.corners > rules.MaxMapCorners {
		return nil, fmt.Errorf("it is over the limit of %d corners in a map's different polygons", rules.MaxMapCorners)
	}
	centre := rules.Round(physics.Outline(corners...).Centroid())
	for i, c := range corners {
		corners[i] = rules.Round(c.Sub(centre))
	}
	if len(corners) == 0 {
		return nil, errors.New("it has no area")
	}
	l.polygons[text] = upright(rules.Polygon(corners...), centre)
	return l.polygons[text], nil
}

// lineWidth is how thick a line is as ground, in pixels.
const lineWidth = 0.5

// stretches returns a thin rectangle for each straight stretch of a line.
func stretches(line []rules.Vec) (parts []part) {
	for start, end := 0, 1; end < len(line); end++ {
		along := line[end].Sub(line[start])
		if end+1 < len(line) {
			if next := line[end+1].Sub(line[end]); along.Cross(next) == 0 && along.Dot(next) >= 0 {
				continue
			}
		}
		centre, size := line[start].Add(along.Scale(0.5)), rules.Round(rules.Vec{X: along.Len(), Y: lineWidth})
		p := part{pose: rules.Pose{X: centre.X, Y: centre.Y}}
		switch start = end; {
		case size.X == 0:
			continue
		case along.X == 0:
			size.X, size.Y = size.Y, size.X
		default:
			p.pose.Angle = math.Atan(along.Y / along.X) // so its top is up, whichever way it was drawn
		}
		p.Shape = rules.Rectangle(size.X, size.Y)
		parts = append(parts, p)
	}
	return parts
}

// oval returns the corners of an ellipse, or of a rectangle with round ends.
func oval(centre, half rules.Vec, capsule bool) []rules.Vec {
	radii := half
	if r := min(half.X, half.Y); capsule {
		radii = rules.Vec{X: r, Y: r}
	}
	corners := make([]rules.Vec, 32)
	for i := range corners {
		sin, cos := math.Sincos((float64(i) + 0.5) * 2 * math.Pi / float64(len(corners)))
		reach := 1 / math.Cos(math.Pi/float64(len(corners))) // so that the sides touch the object's rectangle
		corners[i] = centre.Add(rules.Vec{
			X: radii.X*cos*reach + math.Copysign(half.X-radii.X, cos),
			Y: radii.Y*sin*reach + math.Copysign(half.Y-radii.Y, sin),
		})
	}
	return corners
}
