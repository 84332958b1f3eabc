package window

import (
	"errors"
	"math"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// maxFaces is more than any screen uses. Resizing a window runs through more.
const maxFaces = 64

// fonts keeps a face, with its glyphs' images, for each size in use.
//
// Ebitengine's own GoTextFace would need no such cache. But it links a shaper
// and an SVG renderer, which the Go fonts have no use for, and which would add a
// megabyte to the browser's download.
type fonts struct {
	regular, bold *opentype.Font
	faces         map[fontStyle]*text.GoXFace
}

type fontStyle struct {
	pixels float64
	bold   bool
}

func loadFonts() (*fonts, error) {
	regular, regularErr := opentype.Parse(goregular.TTF)
	bold, boldErr := opentype.Parse(gobold.TTF)
	return &fonts{regular, bold, map[fontStyle]*text.GoXFace{}}, errors.Join(regularErr, boldErr)
}

func (f *fonts) face(pixels float64, bold bool) *text.GoXFace {
	style := fontStyle{math.Round(pixels*8) / 8, bold}
	if f.faces[style] == nil {
		if len(f.faces) == maxFaces {
			clear(f.faces)
		}
		font := f.regular
		if bold {
			font = f.bold
		}
		// At 72 dots an inch a point is a pixel. NewFace has no way to fail.
		face, _ := opentype.NewFace(font, &opentype.FaceOptions{Size: style.pixels, DPI: 72})
		f.faces[style] = text.NewGoXFace(face)
	}
	return f.faces[style]
}
