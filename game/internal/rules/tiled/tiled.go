// Package tiled reads levels from the maps of the Tiled editor, and writes a
// room as one. docs/levels.md says what becomes of each part of a map.
//
// [Load] decodes the files (file.go), flattens layers, templates and tiles into
// a list of items (collect.go), and makes each a body (body.go), a hinge
// (hinge.go) or the spout.
package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

//go:generate go run ./compile ../../../../assets/levels

type loader struct {
	path      string
	file      *mapFile
	templates map[string]*template
	tilesets  map[string]*tileset
	bytes     int64 // read so far

	items   []*item
	level   rules.Level
	props   []*item                  // beside level.Props
	numbers map[int]rules.PropNumber // of every body, by its object's ID; 0 if static
	hinges  []*item
	spout   *item

	skipped, tileLayers, imageLayers int
}

// Load reads a map in Tiled's XML or JSON format. The summary is one line that
// counts what was used and what was skipped. An error names the file, and the
// object if one is at fault.
func Load(path string) (m *rules.Map, summary string, err error) {
	l := &loader{path: path, templates: map[string]*template{}, tilesets: map[string]*tileset{}, numbers: map[int]rules.PropNumber{}}
	for _, step := range []func() error{l.readMap, l.addBodies, l.fitArena, l.placeSpout, l.addHinges} {
		if err = step(); err != nil {
			break
		}
	}
	if err == nil {
		m, err = rules.NewMap(l.level)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot load the map %s: %w", path, err)
	}
	return m, l.summary(), nil
}

func (l *loader) readMap() (err error) {
	switch l.file, err = read[mapFile](l, l.path); {
	case err != nil:
		return err
	case l.file.Orientation == "":
		return errors.New("it has no orientation, so it is not a map: Tiled saves those as .tmx or .tmj")
	case fold(l.file.Orientation) != "orthogonal":
		return fmt.Errorf("it is %.40s, and only orthogonal maps can be played: see Map > Map Properties in Tiled", l.file.Orientation)
	}
	name := []rune(strings.TrimSuffix(filepath.Base(l.path), filepath.Ext(l.path)))
	l.level.Name = string(name[:min(len(name), rules.MaxName)])
	err = l.collect(&l.file.layer, rules.Vec{}, settings{})
	// The two formats give layers in different orders, and must give one level.
	slices.SortStableFunc(l.items, func(a, b *item) int { return cmp.Compare(a.ID, b.ID) })
	return err
}

func (l *loader) addBodies() error {
	typed := slices.ContainsFunc(l.items, func(it *item) bool { return it.values[bodyType] != "" })
	corners := 0
	for _, it := range l.items {
		marker := bool(it.Point) || it.Polygon == nil && it.size == (rules.Vec{})
		var err error
		switch how := it.values[bodyType]; {
		case it.is("spout") && (marker || how == ""):
			if l.spout != nil {
				err = fmt.Errorf("a map has one spout, and object %d is one too", l.spout.ID)
			}
			l.spout = it
		case marker && (it.is("pin") || it.is("hinge")):
			l.hinges = append(l.hinges, it)
		case how == "static" || how == "dynamic" || !typed && it.plain():
			if it.Polygon != nil {
				corners += len(*it.Polygon)
			}
			err = l.addBody(it, how == "dynamic")
		case how == "" || how == "none":
			l.skipped++
		default:
			err = fmt.Errorf("%s must be static, dynamic or none, not %.40q", bodyType, how)
		}
		switch {
		case err != nil:
			return it.blame(err)
		case len(l.level.Solids) > rules.MaxSolids || len(l.level.Props) > rules.MaxProps || corners > rules.MaxMapCorners:
			return it.blame(fmt.Errorf("it is over the limit of %d static bodies, %d dynamic ones and %d corners of polygons",
				rules.MaxSolids, rules.MaxProps, rules.MaxMapCorners))
		}
	}
	return nil
}

func (l *loader) addBody(it *item, dynamic bool) error {
	b, err := it.body(dynamic)
	if err != nil {
		return err
	}
	if dynamic {
		b.Prop = rules.PropNumber(len(l.props)&math.MaxUint16) + 1
		l.level.Props, l.props = append(l.level.Props, b), append(l.props, it)
	} else {
		l.level.Solids = append(l.level.Solids, b)
	}
	l.numbers[it.ID] = b.Prop
	return rules.CheckSolid(&b)
}

// fitArena gives the arena the map's size. That of an infinite map grows to
// hold every body, and its top left corner moves to the origin.
func (l *loader) fitArena() error {
	f := l.file
	arena := rules.Rect{Max: rules.Vec{X: f.Width * f.TileWidth, Y: f.Height * f.TileHeight}}
	if f.Infinite {
		hold := func(r rules.Rect) {
			arena.Min = rules.Vec{X: min(arena.Min.X, math.Floor(r.Min.X)), Y: min(arena.Min.Y, math.Floor(r.Min.Y))}
			arena.Max = rules.Vec{X: max(arena.Max.X, math.Ceil(r.Max.X)), Y: max(arena.Max.Y, math.Ceil(r.Max.Y))}
		}
		for _, b := range slices.Concat(l.level.Solids, l.level.Props) {
			hold(b.Bounds())
		}
		if l.spout != nil {
			hold(rules.Rect{Min: l.spout.origin, Max: l.spout.origin}.Grow(rules.BoxSize))
		}
		for _, it := range l.items {
			it.origin = it.origin.Sub(arena.Min)
		}
		for _, bodies := range [...][]rules.Body{l.level.Solids, l.level.Props} {
			for i := range bodies {
				bodies[i].Pose.X -= arena.Min.X
				bodies[i].Pose.Y -= arena.Min.Y
			}
		}
	}
	l.level.Arena.Max = arena.Max.Sub(arena.Min)
	if err := rules.CheckArena(l.level.Arena.Max); err != nil {
		return err
	}
	for i, it := range l.props {
		if err := l.level.CheckProp(&l.level.Props[i]); err != nil {
			return it.blame(err)
		}
	}
	return nil
}

// placeSpout puts the spout where the map says, or else in the highest open
// place near the middle.
func (l *loader) placeSpout() error {
	level := &l.level
	blocked := func(p rules.Vec, gap float64) bool {
		return slices.ContainsFunc(level.Solids, func(b rules.Body) bool {
			return p.Sub(b.Pose.Pos()).Len() < b.Radius+gap && b.Distance(p) < gap
		})
	}
	if it := l.spout; it != nil {
		at := it.origin.Add(it.corner).Add(it.size.Scale(0.5))
		if level.Spout = level.SpawnArea().Clamp(at); !level.Arena.Contains(at) || blocked(level.Spout, 0) {
			return it.blame(errors.New("the spout must be inside the map, and not inside a static body"))
		}
		return nil
	}
	area := level.SpawnArea()
	level.Spout = rules.Vec{X: level.Arena.Max.X / 2, Y: rules.SpoutDepth}
	for y := level.Spout.Y; y <= area.Max.Y; y += rules.BlockSize {
		for _, x := range [...]float64{4, 3, 5, 2, 6, 1, 7} {
			if at := area.Clamp(rules.Vec{X: level.Arena.Max.X * x / 8, Y: y}); !blocked(at, rules.BoxSize) {
				level.Spout = at
				return nil
			}
		}
	}
	return nil
}

func (l *loader) summary() string {
	var skipped []string
	for i, n := range [...]int{l.skipped, l.tileLayers, l.imageLayers} {
		what := [...]string{"object%s of decoration", "tile layer%s", "image layer%s"}[i]
		if n > 0 {
			skipped = append(skipped, fmt.Sprintf("%d "+what, n, "s"[:min(n-1, 1)]))
		}
	}
	size := l.level.Arena.Max
	return fmt.Sprintf("%s: %g × %g px, with %d static and %d dynamic bodies; skipped %s",
		l.path, size.X, size.Y, len(l.level.Solids), len(l.level.Props), cmp.Or(strings.Join(skipped, ", "), "nothing"))
}
