package gui

import (
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// Margin is the gap between things and the edge of what holds them.
const Margin = 10

// A Layer is a picture that is cut to a rectangle and covers those before it.
type Layer struct {
	picture.Picture
	clip  picture.Rect
	paint func(*ebiten.Image) // under the picture; may be nil
}

// A Canvas is one frame of a window: its input, and the layers drawn so far.
// Drawing goes to the newest layer.
type Canvas struct {
	Input
	System
	*picture.Picture

	Bounds  picture.Rect // in screen units
	Pixel   float64      // device pixels to a screen unit
	Now     time.Time
	Elapsed time.Duration // since the last frame
	FPS     float64
	Cursor  ebiten.CursorShapeType
	Quit    error // set by a screen, to close the window with that failure

	enlarged float64 // how much larger than usual a screen unit is to be, if over 1
	cramped  bool    // the window has no room to enlarge it further
	NoKeys   bool    // the keys are somebody else's, so buttons do not show them
	Bare     bool    // only arenas are to be drawn

	// What floats over the arenas is drawn after they have read the input, so
	// they go by where it was on the last frame.
	Floating, floated []picture.Rect

	wantsStill bool // of the frame that is being made

	pool []*Layer
	used int
}

// Begin empties the canvas for a new frame, in a window of that size and with
// that many pixels to each of its units.
func (c *Canvas) Begin(now time.Time, window picture.Rect, scale float64) {
	if !c.Now.IsZero() {
		c.Elapsed = now.Sub(c.Now)
	}
	most := min(window.W/MinWidth, window.H/MinHeight, 2)
	unit := max(min(c.enlarged, most), 1)
	c.Bounds, c.Pixel, c.cramped = picture.Rect{W: window.W / unit, H: window.H / unit}, scale*unit, unit >= most
	c.Now, c.used, c.Floating, c.floated = now, 0, c.floated[:0], c.Floating
	c.Layer(c.Bounds)
}

// enlarge steps through larger text and controls, and back to the usual size.
func (c *Canvas) enlarge() {
	if c.enlarged = max(c.enlarged, 1) + 0.5; c.cramped {
		c.enlarged = 1
	}
}

// Layer starts a new layer.
func (c *Canvas) Layer(clip picture.Rect) {
	if c.used == len(c.pool) {
		c.pool = append(c.pool, new(Layer))
	}
	l := c.pool[c.used]
	c.used++
	l.Reset()
	l.clip, l.paint, c.Picture = clip, nil, &l.Picture
}

// Paint has a function draw on the screen, in device pixels, over the layers so far. It
// is called once the frame is complete, and is cut to the newest layer's rectangle.
func (c *Canvas) Paint(paint func(screen *ebiten.Image)) {
	c.Layer(c.pool[c.used-1].clip)
	c.pool[c.used-1].paint = paint
}

// Layers returns those that can be seen.
func (c *Canvas) Layers() []*Layer {
	return slices.DeleteFunc(slices.Clone(c.pool[:c.used]), func(l *Layer) bool { return l.clip.W <= 0 || l.clip.H <= 0 })
}

// Hovers reports whether a mouse is over r.
func (c *Canvas) Hovers(r picture.Rect) bool { return !c.Touch && r.Contains(c.Pointer) }

// Floats keeps the pointer from any arena that lies under r.
func (c *Canvas) Floats(r picture.Rect) { c.Floating = append(c.Floating, r) }

// Covered reports whether anything floated over a place on the last frame.
func (c *Canvas) Covered(p picture.Point) bool {
	return slices.ContainsFunc(c.floated, func(r picture.Rect) bool { return r.Contains(p) })
}

// PointsAt is Hovers for an arena: it leaves out what floats over it.
func (c *Canvas) PointsAt(arena picture.Rect) bool { return c.Hovers(arena) && !c.Covered(c.Pointer) }

// PressesOn is PressesIn for an arena, likewise.
func (c *Canvas) PressesOn(arena picture.Rect) []Press {
	return slices.DeleteFunc(c.PressesIn(arena), func(p Press) bool { return c.Covered(p.From) })
}

// Card draws the backing of something that floats over the arena.
func (c *Canvas) Card(r picture.Rect, opacity float64) {
	panel := picture.Panel(r, 10, picture.Fade(picture.Surround, opacity))
	c.Add(panel, panel.Outline(1, picture.Fade(picture.Ground, opacity)))
	c.Floats(r)
}

// Dim starts a layer that darkens r, for a card that needs attention.
func (c *Canvas) Dim(r picture.Rect) {
	c.Layer(r)
	c.Fill(r, picture.Fade(picture.Surround, 0.7))
	c.Floats(r)
}

// Backing keeps the text in r legible over the arena. It has the colour of the
// sky, so it shows only when something passes behind it.
func (c *Canvas) Backing(r picture.Rect, opacity float64) {
	c.Add(picture.Panel(r, cornerRadius, picture.Fade(picture.Background, 0.8*opacity)))
}

// Sentence gives a phrase, such as an error's, a capital letter.
func Sentence(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if !unicode.IsLower(first) {
		return phrase
	}
	return string(unicode.ToUpper(first)) + phrase[size:]
}
