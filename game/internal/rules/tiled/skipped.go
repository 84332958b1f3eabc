package tiled

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// An omission is a sort of thing that is in a map's file and not in its level.
type omission uint8

const (
	gameObjects omission = iota
	tileLayers
	looseCells
	unreadTiles
	decorations
	markers
	imageLayers
	looseJoints
	// The rest are not content.
	unknownClasses
	buriedSpout
)

// omissions has the phrase for one of each, and for several.
var omissions = [...][2]string{
	gameObjects:    {"1 game object", "%d game objects"},
	tileLayers:     {"1 tile layer", "%d tile layers"},
	looseCells:     {"1 cell that is not solid", "%d cells that are not solid"},
	unreadTiles:    {"the tiles of a tileset that cannot be read"},
	decorations:    {"1 object of decoration", "%d objects of decoration"},
	markers:        {"1 marker", "%d markers"},
	imageLayers:    {"1 image layer", "%d image layers"},
	looseJoints:    {"1 joint on no dynamic body", "%d joints on no dynamic body"},
	unknownClasses: {"the defaults of a class that is in no project file"},
	buriedSpout:    {"the spout's place, which is inside a static body"},
}

type tally struct {
	count int
	names map[string]bool
}

func (l *loader) skip(what omission, name string, count int) {
	t := &l.skipped[what]
	if t.names == nil {
		t.names = map[string]bool{}
	}
	if t.count += count; count > 0 && name != "" && len(name) <= rules.MaxPhrase {
		t.names[name] = true
	}
}

// phrases says what was skipped, with the first few names of each sort.
func (l *loader) phrases() (phrases []string) {
	for what, t := range l.skipped {
		if t.count == 0 {
			continue
		}
		phrase := omissions[what][0]
		if several := omissions[what][1]; t.count > 1 && several != "" {
			phrase = fmt.Sprintf(several, t.count)
		}
		var names []string
		for _, name := range slices.Sorted(maps.Keys(t.names)) {
			quoted := fmt.Sprintf("%.30q", name)
			if len(names) == 5 || len(phrase+strings.Join(names, ", ")+quoted) > rules.MaxPhrase-10 {
				names = append(names, "…")
				break
			}
			names = append(names, quoted)
		}
		if len(names) > 0 {
			phrase += " (" + strings.Join(names, ", ") + ")"
		}
		phrases = append(phrases, phrase)
	}
	return phrases
}

// checkContent refuses a map that had things in it, and would be an empty arena.
func (l *loader) checkContent() error {
	content := slices.ContainsFunc(l.skipped[:unknownClasses], func(t tally) bool { return t.count > 0 })
	if !content || len(l.level.Solids)+len(l.props)+len(l.blocks) > 0 {
		return nil
	}
	advice := ""
	if l.skipped[tileLayers].count > 0 {
		advice = "A layer that is painted all over, has parallax or is named as a background is not solid. "
	}
	return fmt.Errorf("all that is in it was skipped: %s. %sIn Tiled, give the tiles, objects or layer that should be solid "+
		"the property %s = static, or draw the ground as rectangles, polygons or lines", strings.Join(l.phrases(), ", "), advice, bodyType)
}
