package film

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/fogleman/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"

	"github.com/boxfall/boxfall/netsync/lab/picture"
	typeface "github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// A Canvas is an image on whose parts pictures are painted, with no display.
type Canvas struct {
	Image *image.RGBA

	picture picture.Picture
	pens    map[image.Point]*gg.Context // each has an image of a part's size, which clips it
	words   map[word]*image.Alpha
}

// A word is a label's text in a typeface. Most are the same on every frame,
// and rasterising them costs more than all the boxes, so their masks are kept.
type word struct {
	text string
	size float64
	bold bool
}

const maxWords = 512

// NewCanvas returns a transparent canvas.
func NewCanvas(size image.Point) *Canvas {
	return &Canvas{Image: image.NewRGBA(image.Rectangle{Max: size}), pens: map[image.Point]*gg.Context{}, words: map[word]*image.Alpha{}}
}

// Paint replaces a part of the canvas by a picture on a background. Compose makes the
// picture, in an area that is enlarged by the scale to fill the part.
func (c *Canvas) Paint(part image.Rectangle, background color.NRGBA, scale float64, compose func(p *picture.Picture, area picture.Rect)) {
	c.picture.Reset()
	area := picture.Rect{W: float64(part.Dx()) / scale, H: float64(part.Dy()) / scale}
	compose(&c.picture, area)

	pen := c.pens[part.Size()]
	if pen == nil {
		pen = gg.NewContext(part.Dx(), part.Dy())
		pen.SetFillRuleEvenOdd() // so that one outline inside another is a ring
		c.pens[part.Size()] = pen
	}
	img := pen.Image().(*image.RGBA)
	draw.Draw(img, img.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	pen.Identity()
	pen.Scale(scale, scale)
	for _, polygon := range c.picture.Polygons {
		for _, point := range polygon.Points {
			pen.LineTo(point.X, point.Y)
		}
		pen.ClosePath()
		pen.SetColor(polygon.Color)
		pen.Fill()
	}
	for _, s := range c.picture.Shapes {
		if s.Color.A > 0 && area.Inset(-(s.W+s.H)/2).Contains(s.Center) {
			pen.Identity()
			pen.Scale(scale, scale)
			paintShape(pen, s)
		}
	}
	for _, l := range c.picture.Labels {
		const capHeight = 0.72 // in ems
		mask := c.mask(word{typeface.Legible(l.Text), l.Size * scale, l.Bold})
		left := l.At.X*scale - float64(mask.Rect.Dx())*float64(l.Align)/2
		baseline := image.Pt(int(math.Round(left)), int(math.Round((l.At.Y+l.Size*capHeight/2)*scale)))
		draw.DrawMask(img, mask.Rect.Add(baseline), image.NewUniform(l.Color), image.Point{}, mask, mask.Rect.Min, draw.Over)
	}
	draw.Draw(c.Image, part, img, image.Point{}, draw.Src)
}

func paintShape(pen *gg.Context, s picture.Shape) {
	pen.Translate(s.Center.X, s.Center.Y)
	pen.Rotate(s.Angle)
	inside := s.Grow(-s.Border)
	if !s.Hollow {
		// The middle reaches half-way under an opaque border, or the
		// background would show through the seam between them.
		if s.Color.A == 0xff {
			outline(pen, s.Grow(-s.Border/2))
		} else {
			outline(pen, inside)
		}
		pen.SetColor(s.Color)
		pen.Fill()
		s.Color = picture.Shade(s.Color)
	}
	if s.Border > 0 {
		outline(pen, s)
		outline(pen, inside)
		pen.SetColor(s.Color)
		pen.Fill()
	}
}

// outline adds a shape's edge, centred on the origin, to the path.
func outline(pen *gg.Context, s picture.Shape) {
	r := min(s.Radius, s.W/2, s.H/2)
	steps := 1 + int(math.Sqrt(r)*1.5) // keeps each chord within a seventh of a unit of its arc
	pen.NewSubPath()
	for corner, side := range [4]picture.Point{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		for i := range steps + 1 {
			sin, cos := math.Sincos((float64(corner) + float64(i)/float64(steps)) * math.Pi / 2)
			pen.LineTo(side.X*(s.W/2-r)+r*cos, side.Y*(s.H/2-r)+r*sin)
		}
	}
	pen.ClosePath()
}

// mask returns a word's coverage, with the start of its baseline at the origin.
func (c *Canvas) mask(w word) *image.Alpha {
	if mask := c.words[w]; mask != nil {
		return mask
	}
	if len(c.words) == maxWords {
		clear(c.words)
	}
	face, _ := opentype.NewFace(typeface.Font(w.bold), &opentype.FaceOptions{Size: w.size, DPI: 72}) // it never fails
	metrics := face.Metrics()
	mask := image.NewAlpha(image.Rect(0, -metrics.Height.Ceil(), font.MeasureString(face, w.text).Ceil(), metrics.Descent.Ceil()))
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face}).DrawString(w.text)
	c.words[w] = mask
	return mask
}
