package window

import (
	"image/color"
	"slices"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
)

const (
	cornerRadius = 6
	buttonGap    = 4
	buttonPad    = 7
	fieldTitle   = 72
)

// A button does what its key does, and so is both the reminder of that key and,
// on a touch screen, its stand-in.
type button struct {
	key  string // as printed on its cap; may be empty
	text string
	on   bool        // drawn lit: dark text on its tint
	tint color.NRGBA // zero for the accent colour
}

func (b button) label() view.Label { return bold(view.Label{Text: b.text, Size: bodyText - 1}) }

func capWidth(key string) float64 { return max(bold(small(view.Label{Text: key})).Width()+8, 16) }

// width returns the room that the button wants.
func (c *canvas) width(b button) float64 {
	w := b.label().Width() + 2*buttonPad
	if b.key != "" && !c.touch {
		w += capWidth(b.key) + 3
	}
	return w
}

// button draws b in r and reports whether it was clicked.
func (c *canvas) button(r view.Rect, b button) bool {
	if b.tint.A == 0 {
		b.tint = view.Accent
	}
	fill, ink := view.Surface, view.Text
	if b.on {
		fill, ink = b.tint, view.Surround
	}
	if c.hovers(r) {
		c.cursor = ebiten.CursorShapePointer
	}
	if c.hovers(r) || len(c.pressesIn(r)) > 0 {
		fill = view.Mix(fill, view.Text, 0.14)
	}
	c.Add(view.Panel(r, cornerRadius, fill))

	if c.width(b) > r.W+1 {
		b.key = "" // the words matter more
	}
	inside := padded(r, max((r.W-c.width(b))/2+buttonPad, 2), 0)
	if b.key != "" && !c.touch {
		c.keycap(b.key, inside.X-2, r.Center().Y, ink)
		cutLeft(&inside, capWidth(b.key)+3)
	}
	l := b.label().Fit(inside.W + 1)
	l.At, l.Color = view.Point{X: inside.X, Y: r.Center().Y}, ink
	c.Write(l)
	return c.clicked(r)
}

// keycap draws a key that starts at x.
func (c *canvas) keycap(key string, x, y float64, ink color.NRGBA) {
	r := view.Rect{X: x, Y: y - 8, W: capWidth(key), H: 16}
	c.Add(view.Panel(r, 4, view.Fade(ink, 0.16)))
	c.Write(aligned(view.Center, bold(small(label(key, r.Center().X, y, ink)))))
}

// nextButton cuts room for b off the left of row, and draws it there.
func (c *canvas) nextButton(row *view.Rect, b button) bool {
	r := cutLeft(row, c.width(b))
	cutLeft(row, buttonGap)
	return c.button(r, b)
}

// lastButton is nextButton from the right.
func (c *canvas) lastButton(row *view.Rect, b button) bool {
	r := cutRight(row, c.width(b))
	cutRight(row, buttonGap)
	return c.button(r, b)
}

const sliderKnob = 7 // its radius

// slider draws a track filled to share, from 0 to 1. While it is dragged it
// returns the share under the pointer, and true.
func (c *canvas) slider(r view.Rect, share float64) (float64, bool) {
	track := padded(r, sliderKnob, 0)
	presses := c.pressesIn(r)
	if len(presses) > 0 && track.W > 0 {
		share = (presses[0].at.X - track.X) / track.W
	}
	if c.hovers(r) {
		c.cursor = ebiten.CursorShapePointer
	}
	share = min(max(share, 0), 1)
	at := func(share float64) view.Point { return view.Point{X: track.X + share*track.W, Y: r.Center().Y} }
	c.Add(view.Line(at(0), at(1), 4, view.Ground), view.Line(at(0), at(share), 4, view.Accent), view.Disc(at(share), sliderKnob, view.Text))
	return share, len(presses) > 0
}

// A field is a line of text that can be edited.
type field struct {
	title, hint string
	secret      bool
	limit       int // in characters
	text        []rune
	tail        int // how many characters follow the caret
}

func (f *field) String() string { return string(f.text) }

func newPasswordField(text string) field {
	return field{title: "Password", limit: 200, text: []rune(text), secret: true}
}

func (f *field) set(text string) {
	f.text, f.tail = nil, 0
	f.insert(text)
}

func (f *field) insert(text string) {
	for _, r := range text {
		if len(f.text) < f.limit && !unicode.IsControl(r) {
			f.text = slices.Insert(f.text, len(f.text)-f.tail, r)
		}
	}
}

// edit applies the keys. Its error is the clipboard's.
func (f *field) edit(c *canvas) error {
	if c.paste {
		text, err := c.pasted()
		f.insert(text)
		return err
	}
	f.insert(string(c.typed))
	switch caret := len(f.text) - f.tail; {
	case c.repeats(ebiten.KeyBackspace) && caret > 0:
		f.text = slices.Delete(f.text, caret-1, caret)
	case c.repeats(ebiten.KeyDelete) && f.tail > 0:
		f.text = slices.Delete(f.text, caret, caret+1)
		f.tail--
	case c.repeats(ebiten.KeyArrowLeft) && caret > 0:
		f.tail++
	case c.repeats(ebiten.KeyArrowRight) && f.tail > 0:
		f.tail--
	case c.wasHit(ebiten.KeyHome):
		f.tail = len(f.text)
	case c.wasHit(ebiten.KeyEnd):
		f.tail = 0
	}
	return nil
}

// field draws f in r, with its title on the left, and reports whether it was clicked.
func (c *canvas) field(r view.Rect, f *field, focused bool) bool {
	y := r.Center().Y
	c.Write(label(f.title, cutLeft(&r, fieldTitle).X, y, view.Muted))
	box := view.Panel(r, cornerRadius, view.Surface)
	c.Add(box)
	if c.hovers(r) {
		c.cursor = ebiten.CursorShapeText
	}
	inside := padded(r, margin, 0)
	shown := f.text
	if f.secret {
		shown = slices.Repeat([]rune{'•'}, len(shown))
	}
	width := func(text []rune) float64 { return label(string(text), 0, 0, view.Text).Width() }
	for width(shown[:len(shown)-f.tail]) > max(inside.W-bodyText, 0) {
		shown = shown[1:] // scroll, to keep the caret in sight
	}
	if len(shown) == 0 {
		c.Write(label(f.hint, inside.X, y, view.Steel).Fit(inside.W))
	}
	c.Write(label(string(shown), inside.X, y, view.Text).Fit(inside.W))
	if focused {
		caret := view.Rect{X: inside.X + width(shown[:len(shown)-f.tail]) - 0.5, Y: y - 8, W: 1.5, H: 16}
		c.Add(box.Outline(1.5, view.Accent), view.Panel(caret, 0, view.Text))
	}
	return c.clicked(r)
}
