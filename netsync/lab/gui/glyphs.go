package gui

import (
	"image"
	"image/draw"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// maxGlyphs is more than any screen uses. Resizing a window runs through more.
const maxGlyphs = 8192

// glyphs keeps the image of each character in each size in use.
//
// Ebitengine's package text has such a cache. But it links a shaper and readers
// of SVG, TIFF and JPEG, for which the browser's download has no room.
type glyphs map[glyphKey]glyph

type glyphKey struct {
	character rune
	pixels    float64 // to an em
	bold      bool
	shift     fixed.Int26_6 // of the origin, to the right of a whole pixel
}

type glyph struct {
	image  *ebiten.Image // nil for a space
	corner image.Point   // from the origin
}

// get returns a character's image and where its left edge goes, for an origin at
// x. That is placed to a quarter of a pixel, which keeps the spacing even.
func (g glyphs) get(character rune, pixels float64, bold bool, x float64) (glyph, float64) {
	whole := math.Floor(x)
	key := glyphKey{character, math.Round(pixels*8) / 8, bold, fixed.Int26_6((x-whole)*4) * 16}
	found, ok := g[key]
	if !ok {
		if len(g) == maxGlyphs {
			clear(g)
		}
		found = rasterise(key)
		g[key] = found
	}
	return found, whole + float64(found.corner.X)
}

func rasterise(key glyphKey) glyph {
	// At 72 dots an inch a point is a pixel. NewFace has no way to fail.
	face, _ := opentype.NewFace(font.Font(key.bold), &opentype.FaceOptions{Size: key.pixels, DPI: 72})
	bounds, mask, from, _, ok := face.Glyph(fixed.Point26_6{X: key.shift}, key.character)
	if !ok || bounds.Empty() {
		return glyph{}
	}
	white := image.NewRGBA(image.Rectangle{Max: bounds.Size()})
	draw.Draw(white, white.Rect, mask, from, draw.Src)
	return glyph{ebiten.NewImageFromImage(white), bounds.Min}
}
