package window

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/opentype"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
)

// maxFaces is more than any screen uses. Resizing a window runs through more.
const maxFaces = 64

// fonts keeps a face, with its glyphs' images, for each size in use.
//
// Ebitengine's own GoTextFace would need no such cache. But it links a shaper
// and an SVG renderer, which our text has no use for, and which would add a
// megabyte to the browser's download.
type fonts map[fontStyle]*text.GoXFace

type fontStyle struct {
	pixels float64
	bold   bool
}

func (f fonts) face(pixels float64, bold bool) *text.GoXFace {
	style := fontStyle{math.Round(pixels*8) / 8, bold}
	if f[style] == nil {
		if len(f) == maxFaces {
			clear(f)
		}
		// At 72 dots an inch a point is a pixel. NewFace has no way to fail.
		face, _ := opentype.NewFace(typeface.Font(bold), &opentype.FaceOptions{Size: style.pixels, DPI: 72})
		f[style] = text.NewGoXFace(face)
	}
	return f[style]
}
