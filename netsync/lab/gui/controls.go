package gui

import (
	"image/color"
	"slices"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

const (
	cornerRadius = 6
	ButtonGap    = 4
	buttonPad    = 7
	fieldTitle   = 72
)

// A Button does what its key does, and so is both the reminder of that key and,
// on a touch screen, its stand-in.
type Button struct {
	Key  string // as printed on its cap; may be empty
	Text string
	On   bool        // drawn lit: dark text on its tint
	Tint color.NRGBA // zero for the accent colour
}

func (b Button) label() picture.Label {
	return picture.Label{Text: b.Text, Size: picture.BodyText - 1}.Strong()
}

func capWidth(key string) float64 {
	return max(picture.Label{Text: key}.Small().Strong().Width()+8, 16)
}

func (c *Canvas) showsKey(b Button) bool {
	return b.Key != "" && !c.Touch && (!c.NoKeys || b.Key == "Esc")
}

// Width returns the room that some buttons want, side by side.
func (c *Canvas) Width(buttons ...Button) float64 {
	w := float64(ButtonGap * (len(buttons) - 1))
	for _, b := range buttons {
		if w += b.label().Width() + 2*buttonPad; c.showsKey(b) {
			w += capWidth(b.Key) + 3
		}
	}
	return w
}

// Button draws b in r and reports whether it was clicked.
func (c *Canvas) Button(r picture.Rect, b Button) bool {
	if b.Tint.A == 0 {
		b.Tint = picture.Accent
	}
	fill, ink := picture.Surface, picture.Text
	if b.On {
		fill, ink = b.Tint, picture.Surround
	}
	if c.Hovers(r) {
		c.Cursor = ebiten.CursorShapePointer
	}
	if c.Hovers(r) || len(c.PressesIn(r)) > 0 {
		fill = picture.Mix(fill, picture.Text, 0.14)
	}
	c.Add(picture.Panel(r, cornerRadius, fill))

	if c.Width(b) > r.W+1 {
		b.Key = "" // the words matter more
	}
	inside := r.Pad(max((r.W-c.Width(b))/2+buttonPad, 2), 0)
	if c.showsKey(b) {
		c.keycap(b.Key, inside.X-2, r.Center().Y, ink)
		inside.CutLeft(capWidth(b.Key) + 3)
	}
	l := b.label().Fit(inside.W + 1)
	l.At, l.Color = picture.Point{X: inside.X, Y: r.Center().Y}, ink
	c.Write(l)
	return c.Clicked(r)
}

// keycap draws a key that starts at x.
func (c *Canvas) keycap(key string, x, y float64, ink color.NRGBA) {
	r := picture.Rect{X: x, Y: y - 8, W: capWidth(key), H: 16}
	c.Add(picture.Panel(r, 4, picture.Fade(ink, 0.16)))
	c.Write(picture.NewLabel(key, r.Center().X, y, ink).Small().Strong().Aligned(picture.Center))
}

// NextButton cuts room for b off the left of row, and draws it there.
func (c *Canvas) NextButton(row *picture.Rect, b Button) bool {
	r := row.CutLeft(c.Width(b))
	row.CutLeft(ButtonGap)
	return c.Button(r, b)
}

// LastButton is NextButton from the right.
func (c *Canvas) LastButton(row *picture.Rect, b Button) bool {
	r := row.CutRight(c.Width(b))
	row.CutRight(ButtonGap)
	return c.Button(r, b)
}

// Choice fills the left of row with buttons of which at most one is On or, if they do not
// fit, with one that steps through them. It returns the index of the one chosen, or -1.
func (c *Canvas) Choice(row *picture.Rect, name string, buttons []Button) (chosen int) {
	chosen = -1
	if c.Width(buttons...) <= row.W {
		for i, b := range buttons {
			if c.NextButton(row, b) {
				chosen = i
			}
		}
		return chosen
	}
	on, b := slices.IndexFunc(buttons, func(b Button) bool { return b.On }), Button{Text: name}
	if on >= 0 {
		b = Button{Text: buttons[on].Text, On: true, Tint: buttons[on].Tint}
	}
	if b.Text += " ›"; c.NextButton(row, b) {
		chosen = (on + 1) % len(buttons)
	}
	return chosen
}

// SliderKnob is the radius of a slider's knob.
const SliderKnob = 7

// Slider draws a track filled to share, from 0 to 1. While it is dragged it
// returns the share under the pointer, and true.
func (c *Canvas) Slider(r picture.Rect, share float64) (float64, bool) {
	track := r.Pad(SliderKnob, 0)
	presses := c.PressesIn(r)
	if len(presses) > 0 && track.W > 0 {
		share = (presses[0].At.X - track.X) / track.W
	}
	if c.Hovers(r) {
		c.Cursor = ebiten.CursorShapePointer
	}
	share = min(max(share, 0), 1)
	at := func(share float64) picture.Point { return picture.Point{X: track.X + share*track.W, Y: r.Center().Y} }
	c.Add(picture.Line(at(0), at(1), 4, picture.Ground), picture.Line(at(0), at(share), 4, picture.Accent), picture.Disc(at(share), SliderKnob, picture.Text))
	return share, len(presses) > 0
}

// A Field is a line of text that can be edited.
type Field struct {
	Title, Hint string
	Secret      bool
	Limit       int // in characters
	Text        []rune
	tail        int // how many characters follow the caret
}

func (f *Field) String() string { return string(f.Text) }

// Set replaces the text.
func (f *Field) Set(text string) {
	f.Text, f.tail = nil, 0
	f.Insert(text)
}

// Insert adds text at the caret, less any control characters.
func (f *Field) Insert(text string) {
	for _, r := range text {
		if len(f.Text) < f.Limit && !unicode.IsControl(r) {
			f.Text = slices.Insert(f.Text, len(f.Text)-f.tail, r)
		}
	}
}

// Edit applies the keys. Its error is the clipboard's.
func (f *Field) Edit(c *Canvas) error {
	if c.Paste {
		text, err := c.Pasted()
		f.Insert(text)
		return err
	}
	f.Insert(string(c.Typed))
	switch caret := len(f.Text) - f.tail; {
	case c.repeats(ebiten.KeyBackspace) && caret > 0:
		f.Text = slices.Delete(f.Text, caret-1, caret)
	case c.repeats(ebiten.KeyDelete) && f.tail > 0:
		f.Text = slices.Delete(f.Text, caret, caret+1)
		f.tail--
	case c.repeats(ebiten.KeyArrowLeft) && caret > 0:
		f.tail++
	case c.repeats(ebiten.KeyArrowRight) && f.tail > 0:
		f.tail--
	case c.WasHit(ebiten.KeyHome):
		f.tail = len(f.Text)
	case c.WasHit(ebiten.KeyEnd):
		f.tail = 0
	}
	return nil
}

// Field draws f in r, with its title on the left, and reports whether it was clicked.
func (c *Canvas) Field(r picture.Rect, f *Field, focused bool) bool {
	y := r.Center().Y
	c.Write(picture.NewLabel(f.Title, r.CutLeft(fieldTitle).X, y, picture.Muted))
	box := picture.Panel(r, cornerRadius, picture.Surface)
	c.Add(box)
	if c.Hovers(r) {
		c.Cursor = ebiten.CursorShapeText
	}
	inside := r.Pad(Margin, 0)
	shown := f.Text
	if f.Secret {
		shown = slices.Repeat([]rune{'•'}, len(shown))
	}
	width := func(text []rune) float64 { return picture.NewLabel(string(text), 0, 0, picture.Text).Width() }
	for width(shown[:len(shown)-f.tail]) > max(inside.W-picture.BodyText, 0) {
		shown = shown[1:] // scroll, to keep the caret in sight
	}
	if len(shown) == 0 {
		c.Write(picture.NewLabel(f.Hint, inside.X, y, picture.Steel).Fit(inside.W))
	}
	c.Write(picture.NewLabel(string(shown), inside.X, y, picture.Text).Fit(inside.W))
	if focused {
		caret := picture.Rect{X: inside.X + width(shown[:len(shown)-f.tail]) - 0.5, Y: y - 8, W: 1.5, H: 16}
		c.Add(box.Outline(1.5, picture.Accent), picture.Panel(caret, 0, picture.Text))
	}
	return c.Clicked(r)
}

// Checkbox draws a switch with its text, in line with the fields' boxes.
func (c *Canvas) Checkbox(r picture.Rect, text string, on *bool) {
	r.CutLeft(fieldTitle)
	if c.Clicked(r) {
		*on = !*on
	}
	if c.Hovers(r) {
		c.Cursor = ebiten.CursorShapePointer
	}
	box := picture.Panel(picture.Around(r.CutLeft(18).Center(), 18, 18), 4, picture.Surface)
	if c.Add(box, box.Outline(1, picture.Steel)); *on {
		box.Color = picture.Accent
		c.Add(box.Grow(-4))
	}
	c.Write(picture.NewLabel(text, r.X+8, r.Center().Y, picture.Text).Fit(r.W - 8))
}
