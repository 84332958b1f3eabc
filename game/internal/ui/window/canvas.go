package window

import (
	"image/color"
	"slices"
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
	system
	*view.Picture

	bounds  view.Rect // in screen units
	pixel   float64   // device pixels to a screen unit
	now     time.Time
	elapsed time.Duration // since the last frame
	fps     float64
	cursor  ebiten.CursorShapeType
	quit    error // set by a screen, to close the window with that failure

	enlarged float64 // how much larger than usual a screen unit is to be, if over 1
	cramped  bool    // the window has no room to enlarge it further
	bare     bool    // only arenas are to be drawn

	// What floats over the arenas is drawn after they have read the input, so
	// they go by where it was on the last frame.
	floating, floated []view.Rect

	wantsStill bool // of the frame that is being made

	pool []*layer
	used int
}

// begin empties the canvas for a new frame, in a window of that size and with
// that many pixels to each of its units.
func (c *canvas) begin(now time.Time, window view.Rect, scale float64) {
	if !c.now.IsZero() {
		c.elapsed = now.Sub(c.now)
	}
	most := min(window.W/minWidth, window.H/minHeight, 2)
	unit := max(min(c.enlarged, most), 1)
	c.bounds, c.pixel, c.cramped = view.Rect{W: window.W / unit, H: window.H / unit}, scale*unit, unit >= most
	c.now, c.used, c.floating, c.floated = now, 0, c.floated[:0], c.floating
	c.layer(c.bounds)
}

// enlarge steps through larger text and controls, and back to the usual size.
func (c *canvas) enlarge() {
	if c.enlarged = max(c.enlarged, 1) + 0.5; c.cramped {
		c.enlarged = 1
	}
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

// layers returns those that can be seen.
func (c *canvas) layers() []*layer {
	return slices.DeleteFunc(slices.Clone(c.pool[:c.used]), func(l *layer) bool { return l.clip.W <= 0 || l.clip.H <= 0 })
}

// hovers reports whether a mouse is over r.
func (c *canvas) hovers(r view.Rect) bool { return !c.touch && r.Contains(c.pointer) }

// floats keeps the pointer from any arena that lies under r.
func (c *canvas) floats(r view.Rect) { c.floating = append(c.floating, r) }

func (c *canvas) covered(p view.Point) bool {
	return slices.ContainsFunc(c.floated, func(r view.Rect) bool { return r.Contains(p) })
}

// pointsAt is hovers for an arena, and pressesOn is pressesIn: they leave out
// what floats over it.
func (c *canvas) pointsAt(arena view.Rect) bool { return c.hovers(arena) && !c.covered(c.pointer) }

func (c *canvas) pressesOn(arena view.Rect) []press {
	return slices.DeleteFunc(c.pressesIn(arena), func(p press) bool { return c.covered(p.from) })
}

// card draws the backing of something that floats over the arena.
func (c *canvas) card(r view.Rect, opacity float64) {
	panel := view.Panel(r, 10, view.Fade(view.Surround, opacity))
	c.Add(panel, panel.Outline(1, view.Fade(view.Ground, opacity)))
	c.floats(r)
}

// dim starts a layer that darkens r, for a card that needs attention.
func (c *canvas) dim(r view.Rect) {
	c.layer(r)
	c.Fill(r, view.Fade(view.Surround, 0.7))
	c.floats(r)
}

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
