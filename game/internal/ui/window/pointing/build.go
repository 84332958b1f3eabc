package pointing

import (
	"image/color"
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

// A builder is build mode: it turns presses into edits.
type builder struct {
	on   bool
	tool int // in tools

	pressed  bool      // and not cancelled by a second finger
	from, to rules.Vec // where this press began, and where it is
	erasing  bool      // this stroke removes blocks
	stroked  rules.Cell

	edits []rules.Edit  // yet to be sent
	rest  time.Duration // until the next may be
	undos int

	complaint gui.Toast // why the last press did nothing
}

// toggle starts or stops building. Stopping lets go of what the player holds still.
func (b *builder) toggle() {
	if b.on = !b.on; !b.on {
		b.pressed, b.edits = false, append(b.edits, rules.Edit{Action: rules.FreeAll})
	}
}

func (b *builder) commands() []gui.Command {
	return []gui.Command{
		{Key: ebiten.KeyB, Button: "build", Help: "build machines; again to let them go", On: b.on, Do: b.toggle},
		{Key: ebiten.KeyV, Help: "next piece, joint or tool", Do: func() {
			if b.on || b.tool == 0 {
				b.tool = (b.tool + 1) % len(tools)
			}
			b.on = true
		}},
		{Key: ebiten.KeyQ, Help: "undo your last edit; so does Ctrl+Z", Do: func() { b.undos++ }},
	}
}

// A workplace is the room as the player sees it.
type workplace struct {
	*rules.Snapshot
	zoom  float64
	reach float64 // how far from a thing a press is still on it, in pixels of the arena
}

func workplaceOf(c *gui.Canvas, camera picture.Camera, room *rules.Snapshot) workplace {
	if c.Touch {
		return workplace{room, camera.Zoom, 14 / camera.Zoom}
	}
	return workplace{room, camera.Zoom, 8 / camera.Zoom}
}

// press follows the presses on the arena while building. Blocks are laid as the press
// moves. All else is done as it ends, so that a finger can see the preview first.
func (b *builder) press(c *gui.Canvas, camera picture.Camera, room workplace) {
	presses, use := c.PressesOn(camera.Area), tools[b.tool].use
	switch {
	case len(presses) > 1:
		b.pressed = false
	case len(presses) == 1:
		b.to = camera.ToWorld(presses[0].At)
		if presses[0].Fresh {
			b.pressed, b.from = true, b.to
			b.erasing = use == remove || room.Block(rules.CellAt(b.to)) != nil
		}
		if b.pressed && (use == layBlocks || use == remove) {
			b.stroke(rules.CellAt(b.to), presses[0].Fresh)
		}
	case b.pressed:
		b.pressed = false
		e, why := room.plan(tools[b.tool], b.from, b.to)
		if b.complaint = gui.Mention(why); why == "" && e.Action != rules.NoEdit {
			b.edits = append(b.edits, e)
		}
	case (c.RightClick || c.RightHeld) && c.PointsAt(camera.Area):
		at := camera.ToWorld(c.Pointer)
		if e := room.removal(at); c.RightClick && e.Action != rules.NoEdit {
			b.edits = append(b.edits, e)
		}
		b.erasing = true
		b.stroke(rules.CellAt(at), c.RightClick)
	}
}

// plan returns the edit that a press makes with a tool, or why it makes none.
func (room workplace) plan(t tool, from, to rules.Vec) (e rules.Edit, why string) {
	ok := true
	switch t.use {
	case placePiece:
		piece, fits := room.PlanPiece(t.kind, rules.Pose{X: from.X, Y: from.Y, Angle: room.aim(from, to)})
		e, ok = rules.Edit{Action: rules.PlacePiece, Kind: t.kind, Pose: piece.Pose}, fits
		why = "There is no room for a " + t.name + " there"
	case pin:
		e, ok = room.PlanPin(t.joint, to, room.reach)
		why = "A " + t.name + " goes on a piece that a player has placed"
	case link:
		e, ok = room.PlanLink(t.joint, from, to, room.reach)
		why = "Drag from a piece that a player has placed, to somewhere else"
	case hold:
		pieces := room.PiecesAt(to, room.reach)
		if ok, why = len(pieces) > 0, "Only pieces that players have placed can be held still"; ok {
			if e = (rules.Edit{Action: rules.Hold, A: pieces[0].ID}); pieces[0].Still {
				e.Action = rules.Free
			}
		}
	case remove:
		if room.Block(rules.CellAt(from)) == nil && to.Sub(from).Len() < 2*room.reach {
			e = room.removal(to)
		}
	case layBlocks:
	}
	if ok {
		return e, ""
	}
	return e, why
}

// aim returns the angle to which a drag turns a piece. It clings to the multiples of 45°.
func (room workplace) aim(from, to rules.Vec) float64 {
	const still, cling = 14, 0.07 // screen units, and radians
	way := to.Sub(from)
	if way.Len()*room.zoom < still {
		return 0
	}
	angle := math.Atan2(way.Y, way.X)
	if off := math.Remainder(angle, math.Pi/4); math.Abs(off) < cling {
		return angle - off
	}
	return angle
}

// removal returns the edit that removes the joint at a point, or else the piece.
func (room workplace) removal(at rules.Vec) rules.Edit {
	if j := room.JointAt(at, room.reach); j != nil {
		return rules.Edit{Action: rules.RemoveJoint, A: j.ID}
	}
	if pieces := room.PiecesAt(at, room.reach); len(pieces) > 0 && room.Block(rules.CellAt(at)) == nil {
		return rules.Edit{Action: rules.RemovePiece, A: pieces[0].ID}
	}
	return rules.Edit{}
}

// stroke queues every cell between the last of the stroke and this one, so that
// a quick stroke leaves no gaps and a slow one edits each cell once.
func (b *builder) stroke(to rules.Cell, fresh bool) {
	const longest = 256
	action := rules.Place
	if b.erasing {
		action = rules.Remove
	}
	from := b.stroked.Centre()
	steps := int(to.Centre().Sub(from).Len() / (rules.BlockSize / 2))
	if fresh {
		from, steps = to.Centre(), 1
	}
	for i := 1; i <= steps && len(b.edits) < longest; i++ {
		if cell := rules.CellAt(from.Add(to.Centre().Sub(from).Scale(float64(i) / float64(steps)))); fresh || cell != b.stroked {
			b.edits, b.stroked = append(b.edits, rules.Edit{Action: action, Cell: cell}), cell
		}
	}
}

// send gives the input the next queued edit that would change something.
func (b *builder) send(in *player.Input, room *rules.Snapshot, elapsed time.Duration) {
	const pace = time.Second / 40 // inside the server's limit, at any frame rate
	b.rest -= min(elapsed, b.rest)
	for b.rest == 0 && len(b.edits) > 0 {
		e := b.edits[0]
		b.edits = b.edits[1:]
		taken := room.Block(e.Cell) != nil
		if e.Action == rules.Remove && !taken || e.Action == rules.Place && (taken || !room.Room.Level().Buildable(e.Cell)) {
			continue
		}
		in.Edit, b.rest = e, pace
	}
	if b.rest == 0 && b.undos > 0 {
		in.Undo, b.undos, b.rest = true, b.undos-1, pace
	}
}

// touch is a press on a body while not building. It frees a machine that is held
// still, and takes its motors.
func (b *builder) touch(room *rules.Snapshot, body *rules.Body, me rules.PlayerID) {
	if body.Still {
		b.edits = append(b.edits, rules.Edit{Action: rules.Free, A: body.ID})
	}
	if slices.ContainsFunc(room.Machine(body.ID), func(j rules.BodyJoint) bool { return j.Torque > 0 && j.Driver != me }) {
		b.edits = append(b.edits, rules.Edit{Action: rules.TakeMotors, A: body.ID})
	}
}

// preview shows what the press would do if it ended now, or one at the pointer.
func (b *builder) preview(c *gui.Canvas, camera picture.Camera, room workplace) {
	from, to, t, p := b.from, b.to, tools[b.tool], view.On(c.Picture, camera)
	if !b.pressed && !c.PointsAt(camera.Area) {
		return
	} else if !b.pressed {
		from, to = camera.ToWorld(c.Pointer), camera.ToWorld(c.Pointer)
	}
	outline := func(ink color.NRGBA, bodies ...rules.ID) {
		for _, id := range bodies {
			if body := room.Body(id); body != nil {
				p.Outline(body, 3, 2, ink)
			}
		}
	}
	switch e, why := room.plan(t, from, to); {
	case e.Action == rules.PlacePiece:
		piece := rules.Body{Def: e.Kind.Def(), Pose: e.Pose, Placed: true}
		piece.Unsaved, piece.Still = true, why == ""
		if p.Body(&piece); why != "" {
			p.Outline(&piece, 1, 2, picture.Bad)
		}
		if b.pressed {
			c.Add(picture.Line(camera.ToScreen(from), camera.ToScreen(to), 1.5, picture.Accent))
		}
	case e.Action == rules.Join:
		outline(picture.Text, e.A, e.B)
		p.Joint(room.Snapshot, &rules.BodyJoint{A: e.A, B: e.B, Joint: e.Joint})
	case e.Action == rules.RemoveJoint:
		c.Add(picture.Disc(camera.ToScreen(to), 14, picture.Bad).Outline(2, picture.Bad))
	case e.Action == rules.RemovePiece:
		outline(picture.Bad, e.A)
	case e.Action != rules.NoEdit:
		outline(picture.Text, e.A)
	case t.use == link:
		if pieces := room.PiecesAt(from, room.reach); len(pieces) > 0 {
			outline(picture.Text, pieces[0].ID)
		}
		c.Add(picture.Line(camera.ToScreen(from), camera.ToScreen(to), 2, picture.Muted))
	case room.Block(rules.CellAt(to)) != nil && (t.use == layBlocks || t.use == remove):
		c.Add(p.Cell(rules.CellAt(to)).Grow(1).Outline(2, picture.Bad))
	case t.use == layBlocks && room.Room.Level().Buildable(rules.CellAt(to)):
		shape := p.Cell(rules.CellAt(to))
		shape.Color = picture.Fade(shape.Color, 0.5)
		c.Add(shape, shape.Outline(1.5, picture.Accent))
	}
}
