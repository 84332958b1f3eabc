package tiled

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A role is what becomes of a shape, a tile object or a painted cell.
type role uint8

const (
	unmarked role = iota // a tile that nothing calls solid or not
	static
	dynamic
	decoration
	gameLogic // a trigger, an exit, a coin
	mistyped  // its bodyType is none of ours
)

func (r role) body() bool { return r == static || r == dynamic }

// role returns what the settings say outright.
func (s settings) role() role {
	switch s[bodyType] {
	case "static":
		return static
	case "dynamic":
		return dynamic
	case "none":
		return decoration
	case "":
	default:
		return mistyped
	}
	if is, _ := strconv.ParseBool(s[sensor]); is {
		return gameLogic
	}
	switch is, err := strconv.ParseBool(s[solid]); {
	case err != nil: // other engines give these names other values
		return unmarked
	case is:
		return static
	}
	return decoration
}

// role decides from the item's properties, and then from its class, its layer
// and its name. If wary, a shape of a class that is not known here is no body.
func (it *item) role(wary bool) role {
	own, layers := it.own.role(), it.in.settings.role()
	class := hintOf(it.class())
	switch {
	case own != unmarked:
		return own
	case class == hintsLogic && layers != dynamic:
		return gameLogic
	case layers != unmarked:
		return layers
	}
	for _, h := range [...]hint{class, it.in.hint} {
		switch h {
		case hintsSolid:
			return static
		case hintsLogic:
			return gameLogic
		case hintsDecoration:
			return decoration
		}
	}
	switch {
	case it.class() == "" && hintOf(it.Name) == hintsLogic:
		return gameLogic
	case it.tile != nil && !it.tile.shaped:
		return unmarked
	case it.tile == nil && wary && it.class() != "" && class == noHint && it.in.hint == noHint:
		return gameLogic
	}
	return static
}

// A hint is what the name of a class, a layer or an object says of it.
type hint uint8

const (
	noHint       hint = iota
	hintsScenery      // its shapes are solid, but its tiles may be only a picture
	hintsSolid
	hintsDecoration
	hintsLogic
)

var hints = [...][]string{
	hintsScenery: strings.Fields(`ground floor wall ceiling platform ledge slope ramp terrain block obstacle barrier boundary
		fixture body static oneway crate plank domino seesaw ball wheel`),
	hintsSolid:      strings.Fields(`solid collision collider collidable`),
	hintsDecoration: strings.Fields(`background backdrop bg sky parallax decoration decor deco`),
	hintsLogic: strings.Fields(`trigger sensor exit entrance goal finish start spawn spawner spawnpoint checkpoint portal teleport teleporter warp
		location camera marker waypoint path event effect player hero npc enemy enemies coin pickup item collectible ladder water`),
}

// hintOf goes by the last word, as in "LevelExit", "kill_zones" or "Collision Layer 2".
// An area is what the word before it says: a "collision area" is solid.
func hintOf(name string) hint {
	if len(name) > 100 {
		return noHint
	}
	var spaced []rune
	for i, r := range []rune(name) {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(spaced[len(spaced)-1]) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, r)
	}
	words := strings.FieldsFunc(strings.ToLower(string(spaced)), func(r rune) bool { return !unicode.IsLetter(r) })
	vague := noHint
	for _, word := range slices.Backward(words) {
		switch singular := strings.TrimSuffix(word, "s"); singular {
		case "layer", "object", "tile":
		case "area", "zone", "region":
			vague = hintsLogic
		case "box", "shape", "bound":
			vague = hintsScenery
		default:
			for h, list := range hints {
				if slices.Contains(list, singular) || slices.Contains(list, word) {
					return hint(h)
				}
			}
			return vague
		}
	}
	return vague
}

// hint returns what a layer's parallax, class or name says, or else its group's.
// A layer that scrolls at its own pace is in no one place, so nothing can touch it.
func (in *layer) hint(group hint) hint {
	if in.ParallaxX != nil && *in.ParallaxX != 1 || in.ParallaxY != nil && *in.ParallaxY != 1 {
		return hintsDecoration
	}
	if own := max(hintOf(in.Class), hintOf(in.Name)); own != noHint && (own != hintsScenery || group == noHint) {
		return own
	}
	return group
}
