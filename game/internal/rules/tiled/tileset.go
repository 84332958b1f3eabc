package tiled

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A gid is a tile's number among all of a map's tilesets, and how it is flipped.
type gid uint32

const (
	flipX gid = 1 << (31 - iota)
	flipY
	flipDiagonal
	flips gid = 0xf << 28
)

// A tile is what cells and objects take from a tileset.
type tile struct {
	set      *tileset
	class    string
	settings settings
	size     rules.Vec
	// shapes are those drawn in the collision editor. They may all be triggers,
	// and then the tile is shaped and has none.
	shapes []*item
	shaped bool
}

// tile finds a tile among the tilesets of a file, which are in order.
func (l *loader) tile(g gid, file string, sets []tileset) (*tile, error) {
	g &^= flips
	after, _ := slices.BinarySearchFunc(sets, g+1, func(s tileset, g gid) int { return cmp.Compare(s.FirstGID, g) })
	set := &l.noTileset
	if after > 0 {
		set = &sets[after-1]
	}
	if set.plain == nil && set.err == nil {
		set.err = l.open(set, file)
	}
	return cmp.Or(set.tiles[g-set.FirstGID], set.plain), set.err
}

// open gives a tileset its tiles, from its own file if it has one.
func (l *loader) open(set *tileset, file string) error {
	from := set
	if set.Source != "" {
		var err error
		file = beside(file, set.Source)
		if from, err = readOnce(l, l.tilesets, file); err != nil {
			return fmt.Errorf("its tileset %s: %w", file, err)
		}
	}
	if from.plain == nil {
		plain := tile{
			set: from, size: rules.Vec{X: from.TileWidth, Y: from.TileHeight},
			settings: l.defaults(from.Class).with(l.settings(from.Properties)),
		}
		from.tiles = make(map[gid]*tile, len(from.Tiles))
		for i := range from.Tiles {
			t, err := l.newTile(plain, &from.Tiles[i], file)
			if err != nil {
				return fmt.Errorf("tile %d of its tileset in %s: %w", from.Tiles[i].ID, file, err)
			}
			from.tiles[from.Tiles[i].ID] = t
		}
		from.plain = &plain
	}
	set.tiles, set.plain = from.tiles, from.plain
	return nil
}

func (l *loader) newTile(t tile, f *tileFile, file string) (*tile, error) {
	t.class, t.settings = cmp.Or(f.Class, f.Type), t.settings.with(l.settings(f.Properties))
	t.size.X = cmp.Or(f.Width, f.Image.Width, f.ImageWidth, t.size.X)
	t.size.Y = cmp.Or(f.Height, f.Image.Height, f.ImageHeight, t.size.Y)
	if f.Shapes == nil {
		return &t, nil
	}
	for i := range f.Shapes.Objects {
		shape := &item{object: f.Shapes.Objects[i], in: &context{}}
		shared, _, err := l.applyTemplate(shape, file)
		if err != nil {
			return nil, err
		}
		shape.own = l.defaults(shape.class()).with(shared).with(l.settings(shape.Properties))
		shape.origin, shape.size = rules.Vec{X: shape.X, Y: shape.Y}, shape.sizeOr(rules.Vec{})
		if shape.marker() {
			continue
		}
		t.shaped = true
		if shape.role(false).body() {
			t.shapes = append(t.shapes, shape)
		} else {
			l.skip(gameObjects, shape.label(), 1)
		}
	}
	return &t, nil
}

// anchor returns the point of a tile object that is at its position, as shares of its size.
func (t *tile) anchor() rules.Vec {
	alignment := cmp.Or(strings.TrimPrefix(fold(t.set.Alignment), "unspecified"), "bottomleft")
	share := func(near, far string) float64 {
		switch {
		case strings.Contains(alignment, near):
			return 0
		case strings.Contains(alignment, far):
			return 1
		}
		return 0.5
	}
	return rules.Vec{X: share("left", "right"), Y: share("top", "bottom")}
}

// drawn returns how Tiled draws the tile's picture in a rectangle.
func (t *tile) drawn(g gid, corner, size rules.Vec) affine {
	scale := rules.Vec{X: size.X / t.size.X, Y: size.Y / t.size.Y}
	if t.set.FillMode == "preserve-aspect-fit" {
		scale.X = min(scale.X, scale.Y)
		scale.Y = scale.X
	}
	centre := corner.Add(size.Scale(0.5)).Add(rules.Vec{X: t.set.Offset.X * scale.X, Y: t.set.Offset.Y * scale.Y})
	to := affine{x: rules.Vec{X: scale.X}, y: rules.Vec{Y: scale.Y}}
	if g&flipDiagonal != 0 { // the bottom left corner stays where it is
		to.x, to.y = rules.Vec{Y: scale.X}, rules.Vec{X: scale.Y}
		shift := (size.Y - size.X) / 2
		centre = centre.Add(rules.Vec{X: shift, Y: shift})
	}
	if g&flipX != 0 {
		to.x.X, to.y.X = -to.x.X, -to.y.X
	}
	if g&flipY != 0 {
		to.x.Y, to.y.Y = -to.x.Y, -to.y.Y
	}
	to.origin = centre.Sub(to.apply(t.size.Scale(0.5)))
	return to
}
