package film

import (
	"image"
	"image/draw"
	"math"

	"github.com/fogleman/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/boxfall/boxfall/netsync/lab/picture"
	typeface "github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// A Canvas paints view pictures with no display.
type Canvas struct {
	Image *image.RGBA
	pen   *gg.Context
	faces map[textStyle]font.Face
	words map[word]*image.Alpha
}

type textStyle struct {
	size float64
	bold bool
}

// A word is a label's text in a typeface. Most are the same on every frame,
// and rasterising them costs more than all the boxes, so their masks are kept.
type word struct {
	text string
	textStyle
}

const maxWords = 512

// NewCanvas returns a transparent canvas.
func NewCanvas(size image.Point) *Canvas {
	img := image.NewRGBA(image.Rectangle{Max: size})
	pen := gg.NewContextForRGBA(img)
	pen.SetFillRuleEvenOdd() // so that one outline inside another is a ring
	return &Canvas{Image: img, pen: pen, faces: make(map[textStyle]font.Face), words: make(map[word]*image.Alpha)}
}

// Paint adds the picture to what the canvas shows.
func (c *Canvas) Paint(p *picture.Picture) {
	for _, polygon := range p.Polygons {
		for _, point := range polygon.Points {
			c.pen.LineTo(point.X, point.Y)
		}
		c.pen.ClosePath()
		c.pen.SetColor(polygon.Color)
		c.pen.Fill()
	}
	for _, shape := range p.Shapes {
		c.shape(shape)
	}
	for _, label := range p.Labels {
		c.label(label)
	}
}

func (c *Canvas) shape(s picture.Shape) {
	size, reach := c.Image.Rect.Max, (s.W+s.H)/2
	if visible := s.Center.X > -reach && s.Center.X < float64(size.X)+reach &&
		s.Center.Y > -reach && s.Center.Y < float64(size.Y)+reach; !visible || s.Color.A == 0 {
		return
	}
	c.pen.Translate(s.Center.X, s.Center.Y)
	c.pen.Rotate(s.Angle)
	defer c.pen.Identity()

	inside := s.Grow(-s.Border)
	if !s.Hollow {
		// The middle reaches half-way under an opaque border, or the
		// background would show through the seam between them.
		if s.Color.A == 0xff {
			c.outline(s.Grow(-s.Border / 2))
		} else {
			c.outline(inside)
		}
		c.pen.SetColor(s.Color)
		c.pen.Fill()
		s.Color = picture.Shade(s.Color)
	}
	if s.Border > 0 {
		c.outline(s)
		c.outline(inside)
		c.pen.SetColor(s.Color)
		c.pen.Fill()
	}
}

// outline adds a shape's edge, centred on the origin, to the path.
func (c *Canvas) outline(s picture.Shape) {
	r := min(s.Radius, s.W/2, s.H/2)
	steps := 1 + int(math.Sqrt(r)*1.5) // keeps each chord within a seventh of a pixel of its arc
	c.pen.NewSubPath()
	for corner, side := range [4]picture.Point{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		for i := range steps + 1 {
			sin, cos := math.Sincos((float64(corner) + float64(i)/float64(steps)) * math.Pi / 2)
			c.pen.LineTo(side.X*(s.W/2-r)+r*cos, side.Y*(s.H/2-r)+r*sin)
		}
	}
	c.pen.ClosePath()
}

func (c *Canvas) label(l picture.Label) {
	mask := c.mask(word{typeface.Legible(l.Text), textStyle{l.Size, l.Bold}})
	left := l.At.X - float64(mask.Rect.Dx())*float64(l.Align)/2
	const capHeight = 0.72 // in ems
	baseline := image.Pt(int(math.Round(left)), int(math.Round(l.At.Y+l.Size*capHeight/2)))
	draw.DrawMask(c.Image, mask.Rect.Add(baseline), image.NewUniform(l.Color), image.Point{}, mask, mask.Rect.Min, draw.Over)
}

// mask returns a word's coverage, with the start of its baseline at the origin.
func (c *Canvas) mask(w word) *image.Alpha {
	if mask := c.words[w]; mask != nil {
		return mask
	}
	if len(c.words) == maxWords {
		clear(c.words)
	}
	face := c.face(w.textStyle)
	metrics := face.Metrics()
	mask := image.NewAlpha(image.Rect(0, -metrics.Height.Ceil(), font.MeasureString(face, w.text).Ceil(), metrics.Descent.Ceil()))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.Point26_6{}}).DrawString(w.text)
	c.words[w] = mask
	return mask
}

func (c *Canvas) face(t textStyle) font.Face {
	if c.faces[t] == nil {
		c.faces[t] = must(opentype.NewFace(typeface.Font(t.bold), &opentype.FaceOptions{Size: t.size, DPI: 72}))
	}
	return c.faces[t]
}

// must is for failures that only a broken build can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
