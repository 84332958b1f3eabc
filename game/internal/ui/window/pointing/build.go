package pointing

import (
	"math"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// buildCommands returns the controls of build mode.
func (h *Hand) buildCommands() []gui.Command {
	choose := gui.Command{Key: ebiten.KeyV, Help: "build with blocks, crates, planks, dominoes", Do: func() {
		order := append([]rules.Kind{noProp}, rules.BuildKinds...)
		if h.building || h.prop == noProp {
			h.prop = order[(slices.Index(order, h.prop)+1)%len(order)]
		}
		h.building = true
	}}
	if h.building {
		choose.Button = "block"
		if h.prop != noProp {
			choose.Button = h.prop.String()
		}
	}
	return []gui.Command{gui.Toggle(ebiten.KeyB, "build", "build: click to place or remove", &h.building), choose}
}

// noProp is the choice to build with blocks.
const noProp rules.Kind = 0

// build turns a press in build mode into input.
func (h *Hand) build(c *gui.Canvas, in *player.Input, room *rules.Snapshot, fresh bool) {
	cell, erasing := rules.CellAt(in.Pointer), h.Gesture == removing || h.building && c.RightHeld && in.Pointing
	if fresh = fresh || c.RightClick; h.building && fresh && in.Pointing {
		// A press on a prop removes it, unless another can be stacked there.
		if b := propAt(room, in.Pointer); b != nil && (c.RightClick || !h.fits(room, cell)) {
			in.Dismantle, h.Gesture = b.ID, idle
		}
	}
	switch {
	case erasing || h.Gesture == placing && h.prop == noProp:
		h.extend(cell, erasing, fresh)
	case h.Gesture == placing:
		// A stroke lays a level row, with a gap between each two.
		apart := math.Abs(float64(cell.X-h.stroked.X))*rules.BlockSize > h.prop.Def().Size.X+rules.BlockSize/2
		if !fresh {
			cell.Y = h.stroked.Y
		}
		if fresh || apart && h.fits(room, cell) {
			h.stroked, in.Pointer, in.Place, in.Prop = cell, cell.Centre(), true, h.prop
			return
		}
	}
	h.edit(in, room, c.Elapsed)
}

// fits reports whether the chosen prop, if there is one, can stand in a cell.
func (h *Hand) fits(room *rules.Snapshot, cell rules.Cell) bool {
	if h.prop == noProp {
		return false
	}
	_, fits := room.Stand(h.prop, cell)
	return fits
}

// propAt returns the body at a point, if a player may have placed it.
func propAt(room *rules.Snapshot, at rules.Vec) *rules.Body {
	if b := room.BodyAt(at, 2); b != nil && b.Prop == 0 && slices.Contains(rules.BuildKinds, b.Kind) {
		return b
	}
	return nil
}

// extend queues every cell between the last of the stroke and this one, so that
// a quick stroke leaves no gaps and a slow one edits each cell once.
func (h *Hand) extend(to rules.Cell, erasing, fresh bool) {
	const longest = 256
	action := rules.Place
	if erasing {
		action = rules.Remove
	}
	from := h.stroked.Centre()
	steps := int(to.Centre().Sub(from).Len() / (rules.BlockSize / 2))
	if fresh {
		from, steps = to.Centre(), 1
	}
	for i := 1; i <= steps && len(h.edits) < longest; i++ {
		if cell := rules.CellAt(from.Add(to.Centre().Sub(from).Scale(float64(i) / float64(steps)))); fresh || cell != h.stroked {
			h.edits, h.stroked = append(h.edits, rules.Edit{Action: action, Cell: cell}), cell
		}
	}
}

// edit takes the hand to the next queued cell that needs changing.
func (h *Hand) edit(in *player.Input, room *rules.Snapshot, elapsed time.Duration) {
	const pace = time.Second / 40 // inside the server's limit, at any frame rate
	h.rest -= min(elapsed, h.rest)
	for h.rest == 0 && len(h.edits) > 0 {
		e := h.edits[0]
		h.edits = h.edits[1:]
		if taken := room.Block(e.Cell) != nil; taken == (e.Action == rules.Remove) && room.Room.Level().Buildable(e.Cell) {
			in.Pointer, in.Pointing, in.Place, in.Remove = e.Cell.Centre(), true, !taken, taken
			h.rest = pace
		}
	}
}

// preview shows what a press at a point would place or remove.
func (h *Hand) preview(c *gui.Canvas, camera view.Camera, room *rules.Snapshot, at rules.Vec) {
	cell, level := rules.CellAt(at), room.Room.Level()
	switch b, fits := room.Stand(h.prop, cell); {
	case h.prop != noProp && fits:
		view.On(c.Picture).Outline(camera, &b, 0, 2, picture.Accent)
	case propAt(room, at) != nil:
		view.On(c.Picture).Outline(camera, propAt(room, at), 1, 1.5, picture.Text)
		c.Cursor = ebiten.CursorShapePointer
	case h.prop != noProp && level.Arena.Contains(at):
		view.On(c.Picture).Outline(camera, &b, 0, 2, picture.Fade(picture.Bad, 0.6))
	case h.prop == noProp && level.Buildable(cell):
		shape := camera.Cell(cell)
		shape.Color = picture.Fade(shape.Color, 0.5)
		c.Add(shape, shape.Outline(1.5, picture.Accent))
	}
}
