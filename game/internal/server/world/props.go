package world

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// maxPlaced bounds the props that players have placed in a room.
const maxPlaced = 500

// onBuild places a prop. It stays until the scene changes, and a reset stands
// it where it was placed.
func (w *World) onBuild(p *player, build rules.Stand) error {
	switch {
	case !w.allow(p.edits):
		return fmt.Errorf("too fast: the limit is %d edits a second", w.limits.EditsPerSecond)
	case !slices.Contains(rules.BuildKinds, build.Kind):
		return errors.New("there is no such prop")
	case len(w.placed) >= maxPlaced:
		return fmt.Errorf("the room is full of props: the limit is %d", maxPlaced)
	}
	b, fits := w.snap.Stand(build.Kind, build.Cell)
	tooNewForSnapshot := func(other rules.Body) bool {
		return w.snap.Body(other.ID) == nil && b.OverlapWith(&other).Len() > 1
	}
	if !fits || slices.ContainsFunc(w.placed, tooNewForSnapshot) {
		return fmt.Errorf("there is no room for a %v there", build.Kind)
	}
	b.ID = w.spawn(b)
	w.placed = append(w.placed, b)
	return nil
}

// standPlaced spawns the players' props anew, after a reset. One place may have been
// used for any number of them in turn, and together they would be a heap. So only the
// first goes back there, and the others stay where they were.
func (w *World) standPlaced() {
	const deep = 8 // pixels; a prop placed on another that had settled overlaps it by less
	var stood []rules.Body
	for i, prop := range w.placed {
		taken := slices.ContainsFunc(stood, func(other rules.Body) bool { return prop.OverlapWith(&other).Len() > deep })
		if last := w.snap.Body(prop.ID); taken && last != nil {
			prop.Pose = last.Pose
		} else {
			stood = append(stood, prop)
		}
		w.placed[i].ID = w.spawn(prop)
	}
}

func (w *World) onDismantle(p *player, d rules.Dismantle) error {
	o, i := rules.Boxes.Get(w.server, d.Body), slices.IndexFunc(w.placed, func(b rules.Body) bool { return b.ID == d.Body })
	switch {
	case !w.allow(p.edits):
		return fmt.Errorf("too fast: the limit is %d edits a second", w.limits.EditsPerSecond)
	case o == nil:
		return nil // it has gone already
	case i < 0:
		return errors.New("only what a player placed can be removed")
	}
	w.placed = slices.Delete(w.placed, i, i+1)
	return o.Destroy()
}
