package tiled

import (
	"errors"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// fitArena gives the arena the map's size. That of an infinite map grows to
// hold every body, and its top left corner moves to the origin.
func (l *loader) fitArena() error {
	f := l.file
	arena := rules.Rect{Max: rules.Vec{X: f.Width * f.TileWidth, Y: f.Height * f.TileHeight}}
	if f.Infinite {
		for _, b := range slices.Concat(l.level.Solids, l.level.Props) {
			arena = union(arena, b.Bounds())
		}
		for _, it := range l.blocks {
			arena = union(arena, spanning(it.centre(), it.centre()).Grow(rules.BlockSize))
		}
		if it := l.spout; it != nil {
			arena = union(arena, spanning(it.origin, it.origin).Grow(rules.BoxSize))
		}
		arena.Min = rules.Vec{X: math.Floor(arena.Min.X), Y: math.Floor(arena.Min.Y)}
		arena.Max = rules.Vec{X: math.Ceil(arena.Max.X), Y: math.Ceil(arena.Max.Y)}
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

// placeSpout puts the spout where the map says. If it does not say, or that is
// inside the scenery, it takes the highest open place near the middle.
func (l *loader) placeSpout() error {
	level, area := &l.level, l.level.SpawnArea()
	bounds := make([]rules.Rect, len(level.Solids))
	for i := range bounds {
		bounds[i] = level.Solids[i].Bounds().Grow(rules.BoxSize)
	}
	open := func(p rules.Vec, gap float64) bool {
		for i := range bounds {
			if bounds[i].Contains(p) && level.Solids[i].Distance(p) < gap {
				return false
			}
		}
		return true
	}
	level.Spout = rules.Vec{X: level.Arena.Max.X / 2, Y: rules.SpoutDepth}
	if it := l.spout; it != nil {
		if !level.Arena.Contains(it.centre()) {
			return it.blame(errors.New("the spout must be inside the map"))
		}
		level.Spout = area.Clamp(it.centre())
		for _, beside := range [...]rules.Vec{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: 1}} { // it may be on a seam
			if open(level.Spout.Add(beside), 0) {
				return nil
			}
		}
	}
	for y := float64(rules.SpoutDepth); y <= area.Max.Y; y += rules.BlockSize {
		for _, x := range [...]float64{4, 3, 5, 2, 6, 1, 7} {
			if at := area.Clamp(rules.Vec{X: level.Arena.Max.X * x / 8, Y: y}); open(at, rules.BoxSize) {
				if level.Spout = at; l.spout != nil {
					l.skip(buriedSpout, "", 1)
				}
				return nil
			}
		}
	}
	return nil
}
