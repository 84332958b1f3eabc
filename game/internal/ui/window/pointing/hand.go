// Package pointing is the pointer on a room: grabbing, building, panning and zooming.
package pointing

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A gesture is what a press in the arena is for. It is settled as the press
// begins, by what lies under it.
type gesture uint8

const (
	idle gesture = iota
	grabbing
	Panning
	punching
)

// A Hand turns the pointer and the switches into a player's input.
type Hand struct {
	keep, handOver bool
	builder        builder

	Gesture gesture
	travel  float64      // of this press, in screen units
	reach   rules.Vec    // from this press to the body that it is taken to be on
	Next    player.Input // what commands have asked for since the last frame

	pedal, drive int8          // which way the buttons drive, and those with the keys
	coasting     time.Duration // for which the view follows a machine that was driven
}

// Basics returns the controls that a newcomer needs first.
func (h *Hand) Basics() []gui.Command {
	return []gui.Command{
		{Cap: "Drag", Help: "grab and throw; click a block to punch it"},
		{Cap: "Right click", Help: "drop a box there (by touch: tap the sky)"},
		{Key: ebiten.KeyW, Button: "pour", Help: "drop a box from the spout; hold to pour", Repeats: true, Do: func() { h.Next.Pour = true }},
	}
}

// Switches returns the controls that change what a press does.
func (h *Hand) Switches() []gui.Command {
	return append([]gui.Command{
		gui.Toggle(ebiten.KeyK, "keep hold", "keep hold after the button is let go", &h.keep),
		gui.Toggle(ebiten.KeyO, "hand over", "hand over when asked, or refuse", &h.handOver),
		{Cap: "A, D", Help: "drive: click a machine to take its motors"},
	}, h.builder.commands()...)
}

// Powers returns the controls that the server obeys only from the master.
func (h *Hand) Powers() []gui.Command {
	return []gui.Command{
		{Key: ebiten.KeyC, Button: "clear", Help: "clear the boxes (master only)", Do: func() { h.Next.Clear = true }},
		{Key: ebiten.KeyM, Button: "scene", Help: "next scene (master only)", Do: func() { h.Next.NextScene = true }},
	}
}

// Input returns what the player is doing to the room that the camera shows.
func (h *Hand) Input(c *gui.Canvas, camera picture.Camera, f *player.Frame) player.Input {
	const tap = 8 // the furthest that a finger may slip, and not be dragging
	in := h.Next
	h.Next = player.Input{}
	in.Keep, in.HandOver = h.keep, h.handOver

	if h.drive = 0; Driven(f) != nil {
		h.drive = h.steer(c)
	}
	if in.Drive, h.coasting = h.drive, h.coasting-min(c.Elapsed, h.coasting); h.drive != 0 {
		h.coasting = 2 * time.Second
	}
	if c.Undo {
		h.builder.undos++
	}

	room, presses := &f.Snapshot, c.PressesOn(camera.Area)
	in.Pointer, in.Pointing = camera.ToWorld(c.Pointer), c.PointsAt(camera.Area)
	fresh := false
	if len(presses) > 0 {
		p := presses[0]
		in.Pointer, in.Pointing, fresh = camera.ToWorld(p.At), true, p.Fresh
		if fresh {
			h.reach = rules.Vec{}
			if c.Touch && !h.builder.on {
				h.reach = reach(room, in.Pointer, fingerRadius/camera.Zoom)
			}
			h.Gesture, h.travel = h.choose(room, in.Pointer.Add(h.reach)), 0
		}
		in.Pointer = in.Pointer.Add(h.reach)
		h.travel += p.Moved.Len() + tap*float64(len(presses)-1)
	} else {
		// A finger has no right button.
		if c.Touch && h.Gesture == Panning && h.travel < tap {
			in.Pointing, in.Spawn = true, true
		}
		h.Gesture = idle
	}

	in.Grab = h.Gesture == grabbing
	in.Punch = h.Gesture == punching && fresh
	in.Spawn = in.Spawn || c.RightClick && in.Pointing && !h.builder.on

	if h.builder.on {
		h.builder.press(c, camera, workplaceOf(c, camera, room))
	} else if body := room.BodyAt(in.Pointer, 8); fresh && body != nil {
		h.builder.touch(room, body, f.Me)
	}
	h.builder.send(&in, room, c.Elapsed)
	return in
}

// Lead has a lens leave the left and right arrows to a player who holds motors, and
// follow their machine while they drive it.
func (h *Hand) Lead(l *Lens, f *player.Frame) {
	var sum rules.Vec
	motors := 0.0
	for _, j := range f.Joints {
		if b := f.Body(j.A); j.Driver == f.Me && j.Driver != 0 && b != nil {
			sum, motors = sum.Add(b.Pose.Pos()), motors+1
		}
	}
	if l.driving, l.follow = motors > 0, nil; l.driving && h.coasting > 0 && h.Gesture == idle {
		l.follow = new(sum.Scale(1 / motors))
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

func (h *Hand) choose(room *rules.Snapshot, at rules.Vec) gesture {
	const near = 24 // more than the player's own reach, which has the last word
	block := room.Block(rules.CellAt(at)) != nil
	switch {
	case h.builder.on:
		return idle
	case block:
		return punching
	case room.BodyAt(at, near) != nil:
		return grabbing
	}
	return Panning
}

// Draw shows a player's room, and what a press at the pointer would do there.
func (h *Hand) Draw(c *gui.Canvas, camera picture.Camera, f *player.Frame, style view.Style) {
	style.Building = h.builder.on
	over := c.PointsAt(camera.Area)
	if over && !h.builder.on && f.Held == 0 {
		style.Hover = f.Hover
	}
	p := view.On(c.Picture, camera)
	p.Frame(f, style)
	switch at := camera.ToWorld(c.Pointer); {
	case h.builder.on:
		h.builder.preview(c, camera, workplaceOf(c, camera, &f.Snapshot))
	case !over:
	case f.Block(rules.CellAt(at)) != nil && h.Gesture != grabbing:
		c.Add(p.Cell(rules.CellAt(at)).Grow(1).Outline(1.5, picture.Text))
		c.Cursor = ebiten.CursorShapePointer
	case style.Hover != 0:
		c.Cursor = ebiten.CursorShapePointer
	}
}
