// Package font is the one font of pictures: what it can draw, and how wide that is.
//
// The files are Roboto 2.138 (copyright Google, under the LICENSE beside them),
// cut down for the browser's sake to Latin, Greek and Cyrillic with fontTools:
//
//	pyftsubset Roboto-Regular.ttf --name-IDs='*' --layout-features= --drop-tables+=GPOS,GSUB,GDEF \
//	  --unicodes=20-2FF,370-52F,1E00-1EFF,2010-2027,2030-203A,20A0-20BF,2116,2122,2190-2265,25A0-25FF,FFFD
package font

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"

	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

var (
	//go:embed Roboto-Regular.ttf
	regularFile []byte
	//go:embed Roboto-Bold.ttf
	boldFile []byte

	regular = sync.OnceValue(func() weight { return load(regularFile) })
	heavy   = sync.OnceValue(func() weight { return load(boldFile) })
)

// Missing stands in for a character that the font lacks. It is the font's last.
const Missing = unicode.ReplacementChar

type weight struct {
	font     *sfnt.Font
	advances map[rune]float64 // in ems, of each printable character
}

func load(file []byte) weight {
	const em = 1024
	f, err := sfnt.Parse(file)
	if err != nil {
		panic(err) // the font is compiled in
	}
	var buf sfnt.Buffer
	w := weight{f, map[rune]float64{}}
	for r := range Missing + 1 {
		glyph, err := f.GlyphIndex(&buf, r)
		if err != nil || glyph == 0 || !unicode.IsPrint(r) {
			continue
		}
		if advance, err := f.GlyphAdvance(&buf, glyph, fixed.I(em), imagefont.HintingNone); err == nil {
			w.advances[r] = float64(advance) / float64(fixed.I(em))
		}
	}
	return w
}

func choose(bold bool) weight {
	if bold {
		return heavy()
	}
	return regular()
}

// Font returns the bold or the regular font.
func Font(bold bool) *sfnt.Font { return choose(bold).font }

// Advance returns the width in ems of a character of Legible text.
func Advance(r rune, bold bool) float64 { return choose(bold).advances[r] }

// Width returns the width of text in ems, once it is Legible.
func Width(text string, bold bool) (sum float64) {
	advances := choose(bold).advances
	for _, r := range Legible(text) {
		sum += advances[r]
	}
	return sum
}

// Legible returns text as it is drawn: with accents composed, and a mark in
// place of each character that the font lacks, control characters included.
func Legible(text string) string {
	advances := regular().advances
	return strings.Map(func(r rune) rune {
		if _, ok := advances[r]; !ok {
			return Missing
		}
		return r
	}, norm.NFC.String(text))
}

// Spells reports whether the font has all of text.
func Spells(text string) bool { return !strings.ContainsRune(Legible(text), Missing) }
