package window

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A gesture is what a press in the arena is for. It is settled as the press
// begins, by what lies under it.
type gesture uint8

const (
	idle gesture = iota
	grabbing
	panning
	punching
	placing
	removing
)

// A hand turns the pointer and the switches into a player's input.
type hand struct {
	keep, handOver, building bool

	gesture gesture
	travel  float64      // of this press, in screen units
	reach   rules.Vec    // from this press to the body that it is taken to be on
	next    player.Input // what commands have asked for since the last frame

	stroked rules.Cell    // the last cell of this stroke of building
	edits   []rules.Edit  // yet to be sent
	rest    time.Duration // until the next may be
}

// basics returns the controls that a newcomer needs first.
func (h *hand) basics() []command {
	return []command{
		{cap: "Drag", help: "grab and throw; click a block to punch it"},
		{cap: "Right click", help: "drop a box there (by touch: tap the sky)"},
		{key: ebiten.KeyW, button: "pour", help: "drop a box from the spout; hold to pour", repeats: true, do: func() { h.next.Pour = true }},
	}
}

// switches returns the controls that change what a press does.
func (h *hand) switches() []command {
	return []command{
		toggle(ebiten.KeyK, "keep hold", "keep hold after the button is let go", &h.keep),
		toggle(ebiten.KeyO, "hand over", "hand over when asked, or refuse", &h.handOver),
		toggle(ebiten.KeyB, "build", "build: click to place or remove blocks", &h.building),
	}
}

// powers returns the controls that the server obeys only from the master.
func (h *hand) powers() []command {
	return []command{
		{key: ebiten.KeyC, button: "clear", help: "clear the boxes (master only)", do: func() { h.next.Clear = true }},
		{key: ebiten.KeyM, button: "scene", help: "next scene (master only)", do: func() { h.next.NextScene = true }},
	}
}

// input returns what the player is doing to the room that the camera shows.
func (h *hand) input(c *canvas, camera view.Camera, room *rules.Snapshot) player.Input {
	const tap = 8 // the furthest that a finger may slip, and not be dragging
	in := h.next
	h.next = player.Input{}
	in.Keep, in.HandOver = h.keep, h.handOver

	presses := c.pressesOn(camera.Area)
	in.Pointer, in.Pointing = camera.ToWorld(c.pointer), c.pointsAt(camera.Area)
	fresh := false
	if len(presses) > 0 {
		p := presses[0]
		in.Pointer, in.Pointing, fresh = camera.ToWorld(p.at), true, p.fresh
		if fresh {
			h.reach = rules.Vec{}
			if c.touch && !h.building {
				h.reach = reach(room, in.Pointer, fingerRadius/camera.Zoom)
			}
			h.gesture, h.travel = h.choose(room, in.Pointer.Add(h.reach)), 0
		}
		in.Pointer = in.Pointer.Add(h.reach)
		h.travel += length(p.moved) + tap*float64(len(presses)-1)
	} else {
		// A finger has no right button.
		if c.touch && h.gesture == panning && h.travel < tap {
			in.Pointing, in.Spawn = true, true
		}
		h.gesture = idle
	}

	in.Grab = h.gesture == grabbing
	in.Punch = h.gesture == punching && fresh
	in.Spawn = in.Spawn || c.rightClick && in.Pointing && !h.building

	if erasing := h.gesture == removing || h.building && c.rightHeld && in.Pointing; erasing || h.gesture == placing {
		h.extend(rules.CellAt(in.Pointer), erasing, fresh || c.rightClick)
	}
	h.edit(&in, room, c.elapsed)
	return in
}

// extend queues every cell between the last of the stroke and this one, so that
// a quick stroke leaves no gaps and a slow one edits each cell once.
func (h *hand) extend(to rules.Cell, erasing, fresh bool) {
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
func (h *hand) edit(in *player.Input, room *rules.Snapshot, elapsed time.Duration) {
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

// fingerRadius is half of the 44 units that a target for a finger should measure.
const fingerRadius = 22

// reach returns the way from a press to the edge of the nearest body within a
// radius, if the press is on nothing.
func reach(room *rules.Snapshot, at rules.Vec, radius float64) (way rules.Vec) {
	b := room.BodyAt(at, radius)
	if b == nil || room.Block(rules.CellAt(at)) != nil {
		return way
	}
	distance := b.Distance(at)
	if distance <= 0 {
		return way
	}
	// The distance to a shape falls fastest towards its nearest point.
	slope := func(step rules.Vec) float64 { return b.Distance(at.Add(step)) - b.Distance(at.Sub(step)) }
	return rules.Vec{X: slope(rules.Vec{X: 0.5}), Y: slope(rules.Vec{Y: 0.5})}.Scale(-distance)
}

func (h *hand) choose(room *rules.Snapshot, at rules.Vec) gesture {
	const near = 24 // more than the player's own reach, which has the last word
	block := room.Block(rules.CellAt(at)) != nil
	switch {
	case h.building && block:
		return removing
	case h.building:
		return placing
	case block:
		return punching
	case room.BodyAt(at, near) != nil:
		return grabbing
	}
	return panning
}

// draw shows a player's room, and what a press at the pointer would do there.
func (h *hand) draw(c *canvas, camera view.Camera, f *player.Frame, style view.Style) {
	style.Building = h.building
	over := c.pointsAt(camera.Area)
	if over && !h.building && f.Held == 0 {
		style.Hover = f.Hover
	}
	c.Frame(camera, f, style)
	if !over {
		return
	}
	cell := rules.CellAt(camera.ToWorld(c.pointer))
	switch shape := camera.Cell(cell); {
	case f.Block(cell) != nil && h.gesture != grabbing:
		c.Add(shape.Grow(1).Outline(1.5, view.Text))
		c.cursor = ebiten.CursorShapePointer
	case h.building && f.Room.Level().Buildable(cell):
		shape.Color = view.Fade(shape.Color, 0.5)
		c.Add(shape, shape.Outline(1.5, view.Accent))
	case style.Hover != 0:
		c.cursor = ebiten.CursorShapePointer
	}
}
