package tiled

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A sheet is a tile layer on which something is painted.
type sheet struct {
	*context
	id      int
	patches []patch
	painted int        // cells
	span    rules.Rect // of those, in cells
	used    int        // cells that are bodies
}

func (l *loader) addSheet(in *layer, c *context) (err error) {
	s := &sheet{context: c, id: in.ID}
	if s.patches, err = l.patches(in); err != nil {
		return err
	}
	for at := range s.cells() {
		cell := rules.Rect{Min: at, Max: at.Add(rules.Vec{X: 1, Y: 1})}
		if s.painted++; s.painted == 1 {
			s.span = cell
		}
		s.span = union(s.span, cell)
	}
	if s.painted > 0 {
		l.sheets = append(l.sheets, s)
	}
	return nil
}

// cells yields the column, row and tile of each painted cell.
func (s *sheet) cells() iter.Seq2[rules.Vec, gid] {
	return func(yield func(rules.Vec, gid) bool) {
		for _, p := range s.patches {
			for i, g := range p.cells {
				if g&^flips != 0 && !yield(rules.Vec{X: p.X + float64(i%int(p.Width)), Y: p.Y + float64(i/int(p.Width))}, g) {
					return
				}
			}
		}
	}
}

func union(a, b rules.Rect) rules.Rect {
	return rules.Rect{Min: spanning(a.Min, b.Min).Min, Max: spanning(a.Max, b.Max).Max}
}

// backdrop reports whether a sheet is painted all over. An infinite map has no
// edges, so there it must be a full rectangle, around all else or as large as the map.
func (l *loader) backdrop(s *sheet, all rules.Rect) bool {
	size := s.span.Max.Sub(s.span.Min)
	large := size.X >= l.file.Width && size.Y >= l.file.Height
	behind := l.file.Infinite && len(l.sheets) > 1 && s.span == all && min(size.X*l.file.TileWidth, size.Y*l.file.TileHeight) >= rules.MinArena
	return float64(s.painted) >= size.X*size.Y && (large || behind)
}

// addCells adds the cells that are marked as bodies. If the map then has no
// scenery, it adds the unmarked ones too: of the layers that show, or else of all.
func (l *loader) addCells() error {
	if len(l.sheets) == 0 {
		return nil
	}
	all := l.sheets[0].span
	for _, s := range l.sheets {
		all = union(all, s.span)
	}
	err := l.paint(static, func(*sheet) bool { return true })
	for _, hidden := range [...]bool{false, true} {
		if err == nil && len(l.level.Solids) == 0 {
			err = l.paint(unmarked, func(s *sheet) bool { return s.hidden == hidden && !l.backdrop(s, all) })
		}
	}
	if len(l.level.Solids) == 0 {
		err = cmp.Or(err, l.unread)
	}
	for _, s := range l.sheets {
		if s.used == 0 {
			l.skip(tileLayers, s.name, 1)
		} else {
			l.skip(looseCells, s.name, s.painted-s.used)
		}
	}
	return err
}

// paint adds, from the chosen sheets, the cells with a role. With static, it adds the dynamic ones too.
func (l *loader) paint(wanted role, chosen func(*sheet) bool) error {
	var ground merger
	for _, s := range l.sheets {
		if !chosen(s) {
			continue
		}
		brushes := map[brushKey]*brush{}
		for at, g := range s.cells() {
			t, err := l.tile(g, l.path, l.file.Tilesets)
			if err != nil { // a map with scenery of its own can do without its art
				l.unread = cmp.Or(l.unread, err)
				l.skip(unreadTiles, s.name, 1)
				continue
			}
			key := brushKey{t, g & flips}
			if brushes[key] == nil {
				brushes[key], err = l.newBrush(s, key, wanted)
			}
			if err == nil {
				err = l.stamp(brushes[key], s, rules.Vec{X: at.X * l.file.TileWidth, Y: at.Y * l.file.TileHeight}, &ground)
			}
			if err != nil {
				return fmt.Errorf("cell %g, %g of tile layer %.40q: %w", at.X, at.Y, s.name, err)
			}
		}
	}
	if err := l.addSolids(ground.bodies()...); err != nil {
		return fmt.Errorf("with its cells merged, %w", err)
	}
	return nil
}

// A brush is what one tile, flipped one way, puts in each of its cells on one layer.
type brush struct {
	prop   *item        // if it is dynamic
	solids []rules.Body // in cell 0, 0
}

type brushKey struct {
	tile  *tile
	flips gid
}

func (l *loader) newBrush(s *sheet, key brushKey, wanted role) (b *brush, err error) {
	t, grid := key.tile, rules.Vec{X: l.file.TileWidth, Y: l.file.TileHeight}
	it := &item{
		object: object{Class: t.class, GID: key.flips}, in: s.context, tile: t, own: l.defaults(t.class).with(t.settings),
		origin: s.offset.Add(rules.Vec{Y: grid.Y}), size: t.size,
	}
	if t.set.RenderSize == "grid" || t.size.X <= 0 || t.size.Y <= 0 {
		it.size = grid
	}
	it.corner.Y = -it.size.Y // a large tile stands on its cell's bottom left corner
	b = new(brush)
	switch r := it.role(false); {
	case r == mistyped:
		err = it.mistyped()
	case r == dynamic && wanted == static:
		b.prop = it
	case r == wanted:
		b.solids, err = l.bodies(it, static, true)
	default:
		err = l.draw(1)
	}
	return b, err
}

func (l *loader) stamp(b *brush, s *sheet, at rules.Vec, ground *merger) error {
	if b.prop != nil || len(b.solids) > 0 {
		s.used++
	}
	if l.stamped += len(b.solids); l.stamped > maxCells {
		return fmt.Errorf("a map's painted cells may have %d shapes together", maxCells)
	}
	if b.prop != nil {
		it := *b.prop
		it.origin = it.origin.Add(at)
		return l.addBodies(&it, dynamic)
	}
	for i := range b.solids {
		if err := ground.add(&b.solids[i], at); err != nil {
			return err
		}
	}
	return nil
}
