package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/physics"
)

// plain reports whether the item is a shape with an inside, and not a picture.
func (it *item) plain() bool { return it.GID == 0 && !bool(it.Point || it.Text || it.Polyline) }

// shape returns the item's shape about its centroid, and where that is from its
// origin before it turns.
func (it *item) shape() (shape rules.Shape, centre rules.Vec, err error) {
	size, centre := rules.Round(it.size), it.corner.Add(it.size.Scale(0.5))
	var corners []rules.Vec
	switch {
	case bool(it.Point || it.Text || it.Polyline):
		return shape, centre, errors.New("a point, a line or a text has no area, and cannot be a body")
	case it.Polygon != nil:
		corners = *it.Polygon
		centre = rules.Round(physics.Outline(corners...).Centroid())
	case !(size.X > 0 && size.Y > 0):
		return shape, centre, fmt.Errorf("it has no area: it is %g × %g px", it.size.X, it.size.Y)
	case bool(it.Ellipse || it.Capsule) && size.X == size.Y:
		return rules.Circle(size.X), centre, nil
	case bool(it.Ellipse || it.Capsule):
		corners = oval(centre, size.Scale(0.5), bool(it.Capsule))
	default:
		return rules.Rectangle(size.X, size.Y), centre, nil
	}
	outline := make([]rules.Vec, len(corners))
	for i, c := range corners {
		outline[i] = rules.Round(c.Sub(centre))
	}
	return rules.Polygon(outline...), centre, nil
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

// body returns the body that the item stands for.
func (it *item) body(dynamic bool) (rules.Body, error) {
	shape, centre, err := it.shape()
	if err != nil {
		return rules.Body{}, err
	}
	angle := math.Remainder(*cmp.Or(it.Rotation, new(float64)), 360) * math.Pi / 180
	at := it.origin.Add(centre.Rotate(angle))
	b := rules.Solid(shape, at)
	b.Pose.Angle = angle
	if dynamic {
		it.makeDynamic(&b)
	}
	it.number(friction, &b.Friction)
	it.number(bounce, &b.Bounce)
	return b, it.err
}

// makeDynamic starts from the kind that the item's class names.
func (it *item) makeDynamic(b *rules.Body) {
	usual := rules.KindShape.Def()
	for kind := rules.KindBox + 1; kind.Valid(); kind++ {
		if it.class() == kind.String() {
			usual = kind.Def()
		}
	}
	def := *usual
	def.Shape, b.Def = b.Shape, &def
	if def.Kind == rules.KindShape && def.Form == rules.FormCircle {
		def.Brake = rules.KindBall.Def().Brake // or it would roll for ever
	}
	weight, degrees := densityOf(usual), float64(it.ID%360*47)
	if it.number(density, &weight); weight <= 0 {
		it.err = cmp.Or(it.err, fmt.Errorf("the density of a dynamic body must be above 0, not %g", weight))
	}
	def.Mass = weight * def.Area() / rules.DensityUnit
	it.number(brake, &def.Brake)
	it.number(drag, &def.Drag)
	it.flag(pinned, &def.Pinned)
	it.flag(ownerSimulated, &def.OwnerSimulated)
	it.number(hue, &degrees)
	b.Hue = rules.Hue(int(math.Round(math.Mod(degrees, 360)*256/360)) & 0xff)
}

func densityOf(def *rules.Def) float64 { return def.Mass * rules.DensityUnit / def.Area() }
