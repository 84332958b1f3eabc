package window

import (
	"image/color"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
)

// Text comes in few sizes, in screen units.
const (
	smallText = 11
	bodyText  = 13
	titleText = 16
	lineStep  = 17 // between lines of body text
	margin    = 10
)

// A layer is a picture that is cut to a rectangle and covers those before it.
type layer struct {
	view.Picture
	clip view.Rect
}

// A canvas is one frame of a window: its input, and the layers drawn so far.
// Drawing goes to the newest layer.
type canvas struct {
	input
	*view.Picture

	bounds  view.Rect
	now     time.Time
	elapsed time.Duration // since the last frame
	fps     float64
	cursor  ebiten.CursorShapeType
	quit    error // set by a screen, to close the window with that failure

	pool []*layer
	used int
}

// begin empties the canvas for a new frame.
func (c *canvas) begin(now time.Time, bounds view.Rect) {
	if !c.now.IsZero() {
		c.elapsed = now.Sub(c.now)
	}
	c.now, c.bounds, c.used = now, bounds, 0
	c.layer(bounds)
}

// layer starts a new layer.
func (c *canvas) layer(clip view.Rect) {
	if c.used == len(c.pool) {
		c.pool = append(c.pool, new(layer))
	}
	l := c.pool[c.used]
	c.used++
	l.Reset()
	l.clip, c.Picture = clip, &l.Picture
}

func (c *canvas) layers() []*layer { return c.pool[:c.used] }

// hovers reports whether a mouse is over r.
func (c *canvas) hovers(r view.Rect) bool { return !c.touch && r.Contains(c.pointer) }

// label returns body text that starts at x, y.
func label(text string, x, y float64, c color.NRGBA) view.Label {
	return view.Label{Text: text, At: view.Point{X: x, Y: y}, Size: bodyText, Color: c}
}

// small, bold and aligned return a label in another style.
func small(l view.Label) view.Label { l.Size = smallText; return l }
func bold(l view.Label) view.Label  { l.Bold = true; return l }

func aligned(a view.Align, l view.Label) view.Label { l.Align = a; return l }

// paragraph writes wrapped text of at most so many lines.
func (c *canvas) paragraph(l view.Label, width float64, most int) {
	lines := l.Wrap(width, leading(l.Size))
	if len(lines) > most {
		lines[most-1].Text += " " + lines[most].Text
		lines[most-1] = lines[most-1].Fit(width)
		lines = lines[:most]
	}
	c.Labels = append(c.Labels, lines...)
}

// backing keeps the text in r legible over the arena. It has the colour of the
// sky, so it shows only when something passes behind it.
func (c *canvas) backing(r view.Rect, opacity float64) {
	c.Add(view.Panel(r, cornerRadius, view.Fade(view.Background, 0.8*opacity)))
}

// sentence gives a phrase, such as an error's, a capital letter.
func sentence(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if !unicode.IsLower(first) {
		return phrase
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}

// leading returns the step between lines of text of that size.
func leading(size float64) float64 { return size * lineStep / bodyText }

// cutTop and the other cuts take a strip off one side of r and return it. All
// layout is done this way.
func cutTop(r *view.Rect, h float64) view.Rect {
	strip := view.Rect{X: r.X, Y: r.Y, W: r.W, H: min(h, r.H)}
	r.Y, r.H = r.Y+strip.H, r.H-strip.H
	return strip
}

func cutBottom(r *view.Rect, h float64) view.Rect {
	h = min(h, r.H)
	r.H -= h
	return view.Rect{X: r.X, Y: r.Y + r.H, W: r.W, H: h}
}

func cutLeft(r *view.Rect, w float64) view.Rect {
	strip := view.Rect{X: r.X, Y: r.Y, W: min(w, r.W), H: r.H}
	r.X, r.W = r.X+strip.W, r.W-strip.W
	return strip
}

func cutRight(r *view.Rect, w float64) view.Rect {
	w = min(w, r.W)
	r.W -= w
	return view.Rect{X: r.X + r.W, Y: r.Y, W: w, H: r.H}
}

// padded returns r less x on its left and right, and y above and below.
func padded(r view.Rect, x, y float64) view.Rect {
	return view.Rect{X: r.X + x, Y: r.Y + y, W: max(r.W-2*x, 0), H: max(r.H-2*y, 0)}
}

// around returns a rectangle of the given size with p in its middle.
func around(p view.Point, w, h float64) view.Rect {
	return view.Rect{X: p.X - w/2, Y: p.Y - h/2, W: w, H: h}
}
