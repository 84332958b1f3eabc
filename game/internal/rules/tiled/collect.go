package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// An item is an object with all that it takes from its template, its tile and
// its layers.
type item struct {
	object
	settings
	layer  string
	origin rules.Vec // in the map; the object turns about it
	size   rules.Vec
	// corner is the top left of its rectangle, from the origin, before it turns.
	corner rules.Vec
}

func (it *item) blame(err error) error {
	name := ""
	if it.Name != "" {
		name = fmt.Sprintf(" %.40q", it.Name)
	}
	return fmt.Errorf("object %d%s on layer %.40q: %w", it.ID, name, it.layer, err)
}

// maxObjects bounds a map's objects, bodies or not.
const maxObjects = 100_000

// collect gathers the objects of a layer and of those inside it, hidden or not:
// people hide their collision layer to see the art.
func (l *loader) collect(in *layer, offset rules.Vec, inherited settings) error {
	offset, inherited = offset.Add(rules.Vec{X: in.OffsetX, Y: in.OffsetY}), inherited.with(in.Properties)
	l.tileLayers, l.imageLayers = l.tileLayers+len(in.TileLayers), l.imageLayers+len(in.ImageLayers)
	switch in.Type {
	case "tilelayer":
		l.tileLayers++
	case "imagelayer":
		l.imageLayers++
	}
	if len(l.items)+len(in.Objects) > maxObjects {
		return fmt.Errorf("it has more than %d objects, which is the limit", maxObjects)
	}
	for _, o := range in.Objects {
		it := &item{object: o, settings: inherited, layer: in.Name, origin: offset.Add(rules.Vec{X: o.X, Y: o.Y})}
		if err := l.resolve(it); err != nil {
			return it.blame(err)
		}
		l.items = append(l.items, it)
	}
	for _, inner := range slices.Concat(in.Layers, in.ObjectLayers) {
		if err := l.collect(&inner, offset, inherited); err != nil {
			return err
		}
	}
	return nil
}

// resolve applies an object's template and tile. Its own properties override
// the template's, those the tile's, and those the layers'.
func (l *loader) resolve(it *item) error {
	var shared object
	home, tilesets := l.path, l.file.Tilesets
	if it.Template != "" {
		path := beside(l.path, it.Template)
		t, err := readOnce(l, l.templates, path)
		if err == nil && t.Object == nil {
			err = errors.New("it holds no object")
		}
		if err != nil {
			return fmt.Errorf("its template %s: %w", path, err)
		}
		if shared = *t.Object; it.GID == 0 && t.Tileset != nil {
			home, tilesets = path, []tileset{*t.Tileset}
		}
		it.inherit(&shared)
	}
	if it.GID != 0 {
		if err := l.resolveTile(it, home, tilesets); err != nil {
			return err
		}
	}
	it.size = rules.Vec{X: *cmp.Or(it.Width, &it.size.X), Y: *cmp.Or(it.Height, &it.size.Y)}
	it.corner = rules.Vec{X: it.corner.X * it.size.X, Y: it.corner.Y * it.size.Y}
	it.settings = it.with(shared.Properties).with(it.Properties)
	return nil
}

func (o *object) inherit(from *object) {
	o.Name, o.Class, o.GID = cmp.Or(o.Name, from.Name), cmp.Or(o.class(), from.class()), cmp.Or(o.GID, from.GID)
	o.Width, o.Height, o.Rotation = cmp.Or(o.Width, from.Width), cmp.Or(o.Height, from.Height), cmp.Or(o.Rotation, from.Rotation)
	if o.Ellipse || o.Capsule || o.Point || o.Text || o.Polyline || o.Polygon != nil {
		return
	}
	o.Ellipse, o.Capsule, o.Point, o.Text, o.Polyline, o.Polygon = from.Ellipse, from.Capsule, from.Point, from.Text, from.Polyline, from.Polygon
}

// resolveTile leaves the item's corner as a share of its size.
func (l *loader) resolveTile(it *item, home string, tilesets []tileset) (err error) {
	const flips = 0xf << 28 // which leave the rectangle as it is
	gid, set := it.GID&^flips, new(tileset)
	for i := range tilesets {
		if first := tilesets[i].FirstGID; first <= gid && first > set.FirstGID {
			set = &tilesets[i]
		}
	}
	id := gid - set.FirstGID
	if set.Source != "" {
		path := beside(home, set.Source)
		if set, err = readOnce(l, l.tilesets, path); err != nil {
			return fmt.Errorf("its tileset %s: %w", path, err)
		}
	}
	if i := slices.IndexFunc(set.Tiles, func(t tile) bool { return t.ID == id }); i >= 0 {
		t := &set.Tiles[i]
		it.settings, it.Class = it.with(t.Properties), cmp.Or(it.class(), t.Class, t.Type)
	}
	it.size = rules.Vec{X: set.TileWidth, Y: set.TileHeight}

	alignment := cmp.Or(strings.TrimPrefix(set.Alignment, "unspecified"), "bottomleft")
	share := func(near, far string) float64 {
		switch {
		case strings.Contains(alignment, near):
			return 0
		case strings.Contains(alignment, far):
			return -1
		}
		return -0.5
	}
	it.corner = rules.Vec{X: share("left", "right"), Y: share("top", "bottom")}
	return nil
}
