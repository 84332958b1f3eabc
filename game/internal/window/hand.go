package window

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/view"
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
	travel  float64    // of this press, in screen units
	edited  rules.Cell // the last cell that this stroke has dealt with
	next    player.Input
}

// commands returns the hand's controls.
func (h *hand) commands() []command {
	return []command{
		{cap: "Drag", help: "grab and throw; click a block to punch it"},
		{cap: "Right click", help: "drop a box there (by touch: tap the sky)"},
		{key: ebiten.KeyW, button: "pour", help: "drop a box from the spout; hold to pour", repeats: true, do: func() { h.next.Pour = true }},
		toggle(ebiten.KeyK, "keep hold", "keep hold after the button is let go", &h.keep),
		toggle(ebiten.KeyO, "hand over", "hand over when asked, or refuse", &h.handOver),
		toggle(ebiten.KeyB, "build", "build: click to place or remove blocks", &h.building),
		{key: ebiten.KeyC, help: "clear the boxes (master only)", do: func() { h.next.Clear = true }},
		{key: ebiten.KeyM, help: "next scene (master only)", do: func() { h.next.NextScene = true }},
	}
}

// input returns what the player is doing to the room that the camera shows.
func (h *hand) input(c *canvas, camera view.Camera, room *rules.Snapshot) player.Input {
	const tap = 8 // the furthest that a finger may slip, and not be dragging
	in := h.next
	h.next = player.Input{}
	in.Keep, in.HandOver = h.keep, h.handOver

	presses := c.pressesIn(camera.Area)
	in.Pointer, in.Pointing = camera.ToWorld(c.pointer), c.hovers(camera.Area)
	fresh := false
	if len(presses) > 0 {
		p := presses[0]
		in.Pointer, in.Pointing, fresh = camera.ToWorld(p.at), true, p.fresh
		if fresh {
			h.gesture, h.travel = h.choose(room, in.Pointer), 0
		}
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

	// A stroke edits each cell once, however long the server takes to answer.
	cell := rules.CellAt(in.Pointer)
	if h.building && in.Pointing && (fresh || c.rightClick || cell != h.edited) {
		taken := room.Block(cell) != nil
		in.Place = h.gesture == placing && !taken
		in.Remove = (h.gesture == removing || c.rightHeld) && taken
		h.edited = cell
	}
	return in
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
	over := c.hovers(camera.Area)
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
