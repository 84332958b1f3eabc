// Package tiled reads levels from the maps of the Tiled editor, and writes a
// room as one. docs/reference/maps.md says what becomes of each part of a map.
//
// [Load] decodes the files (file.go, cells.go), and flattens layers, templates,
// tiles and classes into items (collect.go). It decides what each is (role.go),
// and makes it bodies (shape.go, body.go), a joint or the spout. Painted cells
// are items too, whose bodies are merged (paint.go, merge.go).
package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
)

//go:generate go run ./compile ../../../../assets/levels

type loader struct {
	path      string
	file      *mapFile
	types     map[string]*customType
	templates map[string]*template
	tilesets  map[string]*tileset
	noTileset tileset // of a tile that is in none
	polygons  map[string][]part
	unread    error // of the first tileset that a cell needs, and that cannot be read

	// What has been spent of each limit.
	bytes                                          int64
	cells                                          float64
	elements, drawn, corners, propCorners, stamped int

	items   []*item
	sheets  []*sheet
	level   rules.Level
	props   []*item          // beside level.Props
	numbers map[int]rules.ID // of every body, by its object's ID; 0 if static
	pieces  int              // of the props, until they are parted from them
	blocks  []*item
	joints  []*item
	spout   *item
	skipped [len(omissions)]tally
}

// Load reads a map in Tiled's XML or JSON format. The summary is one line that
// counts what was used and names what was skipped. An error names the file, and
// the object or cell if one is at fault.
func Load(path string) (m *rules.Map, summary string, err error) {
	l := &loader{
		path: path, types: map[string]*customType{}, templates: map[string]*template{}, tilesets: map[string]*tileset{},
		polygons: map[string][]part{}, numbers: map[int]rules.ID{},
	}
	for _, step := range []func() error{
		l.readMap, l.readProject, l.collectAll, l.addObjects, l.addCells, l.fitArena, l.addJoints, l.partBuild, l.checkContent, l.placeSpout, l.readSpawning,
	} {
		if err = step(); err != nil {
			break
		}
	}
	if err == nil {
		l.level.Skipped = l.phrases()
		m, err = rules.NewMap(l.level)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot load the map %s: %w", path, err)
	}
	size := l.level.Arena.Max
	return m, fmt.Sprintf("%s: %g × %g px, with %d static and %d dynamic bodies; skipped %s",
		path, size.X, size.Y, len(l.level.Solids)+len(l.blocks), len(l.props), cmp.Or(strings.Join(l.level.Skipped, ", "), "nothing")), nil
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
	slices.SortStableFunc(l.file.Tilesets, func(a, b tileset) int { return cmp.Compare(a.FirstGID, b.FirstGID) })
	return nil
}

func (l *loader) collectAll() error {
	err := l.collect(&l.file.layer, &context{})
	// The two formats give layers in different orders, and must give one level.
	slices.SortStableFunc(l.items, func(a, b *item) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(l.sheets, func(a, b *sheet) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.name, b.name)) })
	return err
}

// readSpawning reads the properties of the map itself.
func (l *loader) readSpawning() error {
	read, seconds := reader{settings: l.defaults(l.file.Class).with(l.settings(l.file.Properties))}, 0.0
	read.number(spawnRate, &l.level.SpawnRate)
	read.flag(rain, &l.level.Rain)
	switch read.number(lifetime, &seconds); {
	case read.err != nil || read.settings[lifetime] == "":
	case seconds != 0 && !(seconds >= 0.005 && seconds <= 1e7):
		return fmt.Errorf("%s must be 0 (for ever) or from 0.005 to 10,000,000 seconds, not %g", lifetime, seconds)
	default:
		l.level.Lifetime = new(time.Duration(seconds * float64(time.Second)))
	}
	return read.err
}
