package pointing

import (
	"math"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A use is what a tool does with a press.
type use uint8

const (
	layBlocks use = iota
	placePiece
	pin  // a joint at one point
	link // a joint between two
	hold
	remove
)

type tool struct {
	name   string
	use    use
	kind   rules.Kind
	joint  rules.JointKind
	hint   string
	recipe string // of a machine that it is good for
}

const (
	placeHint = "Click to place it, or drag to turn it first. It waits until you press go."
	linkHint  = "Drag from one piece to another, or to the background."

	car      = "Car: a plank, a wheel on each end, a motor on each wheel, go."
	crane    = "Crane: an upright plank with a weld, an arm on a motor, a crate on a rope."
	catapult = "Catapult: a plank with a hinge at one end, a domino welded to the other, and a spring up to the background. Load it, and pull down."
)

var tools = []tool{
	{name: "block", use: layBlocks, hint: "Click or drag to lay blocks.", recipe: car},
	{name: "plank", use: placePiece, kind: rules.KindPlank, hint: placeHint, recipe: car},
	{name: "crate", use: placePiece, kind: rules.KindCrate, hint: placeHint, recipe: crane},
	{name: "wheel", use: placePiece, kind: rules.KindWheel, hint: "Place it over a plank. Then give it a motor, or a hinge.", recipe: car},
	{name: "domino", use: placePiece, kind: rules.KindDomino, hint: placeHint, recipe: catapult},
	{name: "motor", use: pin, joint: rules.Motor, hint: "Click a wheel, or where two pieces overlap. You drive it once you press go.", recipe: car},
	{name: "hinge", use: pin, joint: rules.Hinge, hint: "Click where two pieces overlap, or on one to pin it to the background.", recipe: catapult},
	{name: "weld", use: pin, joint: rules.Weld, hint: "Click where two pieces overlap, or on one to fix it to the background.", recipe: crane},
	{name: "rope", use: link, joint: rules.Rope, hint: linkHint, recipe: crane},
	{name: "spring", use: link, joint: rules.Spring, hint: linkHint, recipe: catapult},
	{name: "hold", use: hold, hint: "Click a machine to hold it still while you work on it, and again to free it."},
	{name: "remove", use: remove, hint: "Click a joint, a piece or a block."},
}

// Building reports whether the palette is open.
func (h *Hand) Building() bool { return h.builder.on }

// Controls draws the palette while the player builds, and the buttons of any motors
// that they hold. They float over the arena.
func (h *Hand) Controls(c *gui.Canvas, arena picture.Rect, f *player.Frame) {
	c.Layer(arena)
	if h.builder.on {
		h.builder.palette(c, arena)
	}
	h.pedal = 0
	mine := Driven(f)
	if !h.builder.on && slices.ContainsFunc(f.Joints, func(j rules.BodyJoint) bool { return j.Torque > 0 && j.Driver != f.Me }) {
		offer := picture.NewLabel(worded(c, "Click a machine to drive it"), arena.X+gui.Margin, arena.Y+arena.H-16, picture.Warn).Strong()
		if mine != nil { // it goes between the buttons, or after them
			offer.Text, offer.At.X = worded(c, "Click another to drive that"), offer.At.X+2*(pedalWidth+gui.Margin)
			if c.Touch {
				offer.At.X, offer.Align = arena.Center().X, picture.Center
			}
		}
		c.Write(offer)
	}
	if mine == nil || mine.Still {
		return
	}
	const width, height = pedalWidth, pedalHeight
	for i, b := range [...]gui.Button{{Key: "A", Text: "left"}, {Key: "D", Text: "right"}} {
		way := int8(2*i - 1)
		r := picture.Rect{X: arena.X + gui.Margin + float64(i)*(width+gui.Margin), Y: arena.Y + arena.H - 29, W: width, H: 26}
		if c.Touch { // one for each thumb
			r.X, r.Y, r.H = arena.X+gui.Margin+float64(i)*(arena.W-width-2*gui.Margin), arena.Y+arena.H-height-gui.Margin, height
		}
		b.On = h.drive == way
		c.Floats(r)
		c.Add(picture.Panel(r, 6, picture.Warn).Grow(2))
		if c.Button(r, b); len(c.PressesIn(r)) > 0 {
			h.pedal += way
		}
	}
}

const pedalWidth, pedalHeight = 76, 44 // the height is under a finger

// Above returns the part of the arena that is clear of the buttons that drive, for messages.
func Above(c *gui.Canvas, arena picture.Rect, f *player.Frame) picture.Rect {
	switch {
	case c.Touch && Driven(f) != nil:
		arena.H -= pedalHeight + gui.Margin
	case slices.ContainsFunc(f.Joints, func(j rules.BodyJoint) bool { return j.Torque > 0 }):
		arena.H -= 29
	}
	return arena
}

func worded(c *gui.Canvas, hint string) string {
	if c.Touch {
		return strings.Replace(hint, "Click", "Tap", 1)
	}
	return hint
}

// Driven returns a body whose motor the player holds, or nil.
func Driven(f *player.Frame) *rules.Body {
	if i := slices.IndexFunc(f.Joints, func(j rules.BodyJoint) bool { return j.Driver == f.Me }); i >= 0 && f.Me != 0 {
		return f.Body(f.Joints[i].A)
	}
	return nil
}

// steer returns which way the keys or the buttons drive.
func (h *Hand) steer(c *gui.Canvas) int8 {
	way := h.pedal
	if c.IsHeld(ebiten.KeyA) || c.IsHeld(ebiten.KeyArrowLeft) {
		way--
	}
	if c.IsHeld(ebiten.KeyD) || c.IsHeld(ebiten.KeyArrowRight) {
		way++
	}
	return min(max(way, -1), 1)
}

func (b *builder) palette(c *gui.Canvas, arena picture.Rect) {
	const side, pad = 52, 5
	count, columns := len(tools)+2, len(tools)+2
	if arena.W < float64(count)*44+2*pad {
		columns = count / 2
	}
	width := min(side, (arena.W-4*pad)/float64(columns))
	hint := picture.NewLabel(tools[b.tool].hint, 0, 0, picture.Text).Aligned(picture.Center)
	if b.complaint.Left -= c.Elapsed; b.complaint.Left > 0 && b.complaint.Text != "" {
		hint.Text, hint.Color = b.complaint.Text, picture.Warn
	}
	hint.Text = worded(c, hint.Text)
	leading := picture.Leading(hint.Size)
	recipe := picture.NewLabel(tools[b.tool].recipe, 0, 0, picture.Muted).Small().Aligned(picture.Center)
	lines := append(hint.Wrap(width*float64(columns), leading), recipe.Wrap(width*float64(columns), leading)...)
	card := picture.Rect{Y: arena.Y + pad, W: width*float64(columns) + 2*pad, H: float64(count/columns)*side + float64(len(lines))*leading + 3*pad}
	card.X = arena.Center().X - card.W/2
	c.Card(card, 0.96)
	for i, line := range lines {
		line.At = picture.Point{X: card.Center().X, Y: card.Y + card.H - pad - (float64(len(lines)-i)-0.5)*leading}
		c.Write(line)
	}

	for i := range count {
		r := picture.Rect{X: card.X + pad + float64(i%columns)*width, Y: card.Y + pad + float64(i/columns)*side, W: width, H: side}
		name, fill, ink := "undo", picture.Surface, picture.Muted
		switch {
		case i == count-1:
			name, fill, ink = "go", picture.Good, picture.Surround
		case i == b.tool:
			name, fill, ink = tools[i].name, picture.Ground, picture.Text
			c.Add(picture.Panel(r, 8, picture.Accent))
		case i < len(tools):
			name = tools[i].name
		}
		if c.Hovers(r) {
			fill, c.Cursor = picture.Mix(fill, picture.Text, 0.14), ebiten.CursorShapePointer
		}
		c.Add(picture.Panel(r.Inset(2), 6, fill))
		c.Write(picture.NewLabel(name, r.Center().X, r.Y+r.H-11, ink).Small().Aligned(picture.Center))
		centre := picture.Point{X: r.Center().X, Y: r.Y + 19}
		if i < len(tools) {
			tools[i].icon(c, centre)
		} else {
			arrow(c, centre, name == "go")
		}
		switch {
		case !c.Clicked(r):
		case i < len(tools):
			b.tool, b.complaint = i, gui.Toast{}
		case name == "go":
			b.toggle()
		default:
			b.undos++
		}
	}
}

// icon draws what the tool makes, as it is drawn in the arena.
func (t tool) icon(c *gui.Canvas, centre picture.Point) {
	p := view.On(c.Picture, picture.Camera{Area: picture.Around(centre, 0, 0), Zoom: 0.9})
	switch t.use {
	case layBlocks:
		p.Zoom, p.Focus = 0.55, rules.Cell{}.Centre()
		c.Add(p.Cell(rules.Cell{}))
	case placePiece, hold:
		piece := rules.Body{Def: t.kind.Def(), Hue: 140, Placed: true}
		if t.use == hold {
			piece = rules.Body{Def: rules.KindCrate.Def(), Still: true, Placed: true}
		}
		if p.Zoom = 24 / piece.Size.Y; t.kind == rules.KindPlank {
			p.Zoom, piece.Pose.Angle = 0.4, -0.45
			piece.Def = &rules.Def{Kind: t.kind, Shape: rules.Rectangle(95, 16)}
		}
		p.Body(&piece)
	case pin, link:
		j := rules.BodyJoint{A: 1, B: 1, Joint: rules.Joint{Kind: t.joint}}
		if t.use == link {
			j.AtA, j.AtB, j.Length = rules.Vec{X: -18, Y: -4}, rules.Vec{X: 18, Y: -4}, 46
		} else if t.joint != rules.Motor {
			p.Zoom = 1.5
		}
		p.Joint(&rules.Snapshot{Bodies: []rules.Body{{ID: 1}}}, &j)
	case remove:
		for _, d := range [...]float64{-8, 8} {
			c.Add(picture.Line(picture.Point{X: centre.X - 8, Y: centre.Y - d}, picture.Point{X: centre.X + 8, Y: centre.Y + d}, 3, picture.Bad))
		}
	}
}

// arrow points forwards for go, and back for undo.
func arrow(c *gui.Canvas, centre picture.Point, forwards bool) {
	way, ink := -10.0, picture.Text
	if forwards {
		way, ink = 10, picture.Surround
	}
	tip := picture.Point{X: centre.X + way, Y: centre.Y}
	for _, dy := range [...]float64{-7, 0, 7} {
		c.Add(picture.Line(tip, picture.Point{X: centre.X - way + math.Abs(dy)*way/6, Y: centre.Y + dy}, 3, ink))
	}
}
