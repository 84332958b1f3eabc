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
	prop                     rules.Kind // to build with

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
	return append([]command{
		toggle(ebiten.KeyK, "keep hold", "keep hold after the button is let go", &h.keep),
		toggle(ebiten.KeyO, "hand over", "hand over when asked, or refuse", &h.handOver),
	}, h.buildCommands()...)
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

	h.build(c, &in, room, fresh)
	return in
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
	switch at := camera.ToWorld(c.pointer); {
	case f.Block(rules.CellAt(at)) != nil && h.gesture != grabbing:
		c.Add(camera.Cell(rules.CellAt(at)).Grow(1).Outline(1.5, view.Text))
		c.cursor = ebiten.CursorShapePointer
	case h.building:
		h.preview(c, camera, &f.Snapshot, at)
	case style.Hover != 0:
		c.cursor = ebiten.CursorShapePointer
	}
}
