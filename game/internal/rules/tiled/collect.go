package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A context is what a layer, and the groups around it, give to all that is on it.
type context struct {
	name     string
	offset   rules.Vec
	settings settings
	hint     hint
	hidden   bool
}

// An item is an object or a painted cell, with all that it takes from its
// template, its tile and its class.
type item struct {
	object
	in     *context
	own    settings
	tile   *tile     // or nil
	origin rules.Vec // in the map; the object turns about it
	size   rules.Vec
	// corner is the top left of its rectangle, from the origin, before it turns.
	corner rules.Vec
}

func (it *item) reader() *reader { return &reader{settings: it.in.settings.with(it.own)} }

// angle is in radians.
func (it *item) angle() float64 {
	return math.Remainder(*cmp.Or(it.Rotation, new(float64)), 360) * degree
}

// centre is that of the item's rectangle, in the map.
func (it *item) centre() rules.Vec {
	return it.origin.Add(it.corner.Add(it.size.Scale(0.5)).Rotate(it.angle()))
}

// marker reports whether the item is a place or a text, and not a shape.
func (it *item) marker() bool {
	return bool(it.Point || it.Text) || it.Polygon == nil && it.Polyline == nil && it.size == rules.Vec{}
}

// label is what to call the item in a list.
func (it *item) label() string { return cmp.Or(it.class(), it.Name, it.in.name) }

func (it *item) blame(err error) error {
	name := ""
	if it.Name != "" {
		name = fmt.Sprintf(" %.40q", it.Name)
	}
	return fmt.Errorf("object %d%s on layer %.40q: %w", it.ID, name, it.in.name, err)
}

// maxObjects bounds a map's objects, bodies or not.
const maxObjects = 100_000

// collect gathers the objects and cells of a layer and of those inside it, hidden
// or not: people hide their collision layer to see the art.
func (l *loader) collect(in *layer, around *context) error {
	c := &context{
		name:     in.Name,
		offset:   around.offset.Add(rules.Vec{X: in.OffsetX, Y: in.OffsetY}),
		settings: around.settings.with(l.defaults(in.Class)).with(l.settings(in.Properties)),
		hint:     in.hint(around.hint),
		hidden:   around.hidden || in.Visible != nil && !*in.Visible,
	}
	switch in.Type {
	case "imagelayer":
		l.skip(imageLayers, in.Name, 1)
	case "tilelayer":
		if err := l.addSheet(in, c); err != nil {
			return fmt.Errorf("tile layer %.40q: %w", in.Name, err)
		}
	}
	if len(l.items)+len(in.Objects) > maxObjects {
		return fmt.Errorf("it has more than %d objects, which is the limit", maxObjects)
	}
	for _, o := range in.Objects {
		it := &item{object: o, in: c, origin: c.offset.Add(rules.Vec{X: o.X, Y: o.Y})}
		if err := l.resolve(it); err != nil {
			return it.blame(err)
		}
		l.items = append(l.items, it)
	}
	for i := range in.TileLayers {
		in.TileLayers[i].Type = "tilelayer"
	}
	for i := range in.ImageLayers {
		in.ImageLayers[i].Type = "imagelayer"
	}
	for _, layers := range [...][]layer{in.Layers, in.ObjectLayers, in.TileLayers, in.ImageLayers} {
		for i := range layers {
			if err := l.collect(&layers[i], c); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve applies an object's template, tile and class. Its own properties
// override the template's, those the tile's, and those the class's.
func (l *loader) resolve(it *item) error {
	hasTile := it.GID != 0
	shared, t, err := l.applyTemplate(it, l.path)
	if err != nil {
		return err
	}
	switch {
	case it.GID == 0:
	case !hasTile && t.Tileset != nil:
		sets := []tileset{*t.Tileset}
		it.tile, err = l.tile(it.GID, beside(l.path, it.Template), sets)
		*t.Tileset = sets[0] // now open
	default:
		it.tile, err = l.tile(it.GID, l.path, l.file.Tilesets)
	}
	if err != nil {
		return err
	}
	it.size = it.sizeOr(rules.Vec{})
	if it.tile != nil {
		it.Class, shared = cmp.Or(it.class(), it.tile.class), it.tile.settings.with(shared)
		it.size = it.sizeOr(it.tile.size)
		anchor := it.tile.anchor()
		it.corner = rules.Vec{X: -anchor.X * it.size.X, Y: -anchor.Y * it.size.Y}
	}
	it.own = l.defaults(it.class()).with(shared).with(l.settings(it.Properties))
	return nil
}

// sizeOr returns the object's size. Tiled writes none, or 0, for a tile at its own.
func (o *object) sizeOr(usual rules.Vec) rules.Vec {
	var none float64
	return rules.Vec{X: cmp.Or(*cmp.Or(o.Width, &none), usual.X), Y: cmp.Or(*cmp.Or(o.Height, &none), usual.Y)}
}

// applyTemplate fills in an object of a file from its template, if it has one,
// and returns the template's settings.
func (l *loader) applyTemplate(o *item, file string) (settings, *template, error) {
	if o.Template == "" {
		return nil, nil, nil
	}
	path := beside(file, o.Template)
	t, err := readOnce(l, l.templates, path)
	if err == nil && t.Object == nil {
		err = errors.New("it holds no object")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("its template %s: %w", path, err)
	}
	from := t.Object
	if t.settings == nil {
		t.settings = settings{}.with(l.settings(from.Properties))
	}
	o.Name, o.Class, o.GID = cmp.Or(o.Name, from.Name), cmp.Or(o.class(), from.class()), cmp.Or(o.GID, from.GID)
	o.Width, o.Height, o.Rotation = cmp.Or(o.Width, from.Width), cmp.Or(o.Height, from.Height), cmp.Or(o.Rotation, from.Rotation)
	if !slices.Contains([]mark{o.Ellipse, o.Capsule, o.Point, o.Text, o.Polyline != nil, o.Polygon != nil}, true) {
		o.Ellipse, o.Capsule, o.Point, o.Text, o.Polyline, o.Polygon = from.Ellipse, from.Capsule, from.Point, from.Text, from.Polyline, from.Polygon
	}
	return t.settings, t, nil
}
