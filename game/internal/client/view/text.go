package view

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// lastGlyph bounds the search for the font's characters: the Go fonts cover
// Latin, Greek, Cyrillic and a few symbols, all below it.
const lastGlyph = 0x2700

// missing stands in for a character that the font lacks.
const missing = '□'

var (
	regularWidths = sync.OnceValue(func() map[rune]float64 { return widths(goregular.TTF) })
	boldWidths    = sync.OnceValue(func() map[rune]float64 { return widths(gobold.TTF) })
)

// widths returns the advance, in ems, of each printable character of a font.
func widths(ttf []byte) map[rune]float64 {
	const em = 1024
	f, err := sfnt.Parse(ttf)
	if err != nil {
		panic(err) // the font is compiled in
	}
	var buf sfnt.Buffer
	table := map[rune]float64{}
	for r := range rune(lastGlyph) {
		glyph, err := f.GlyphIndex(&buf, r)
		if err != nil || glyph == 0 || !unicode.IsPrint(r) {
			continue
		}
		if advance, err := f.GlyphAdvance(&buf, glyph, fixed.I(em), font.HintingNone); err == nil {
			table[r] = float64(advance) / float64(fixed.I(em))
		}
	}
	return table
}

// Width returns how wide the label is when painted.
func (l Label) Width() float64 {
	table := regularWidths()
	if l.Bold {
		table = boldWidths()
	}
	sum := 0.0
	for _, r := range l.Text {
		w, ok := table[r]
		if !ok {
			w = table[missing]
		}
		sum += w
	}
	return sum * l.Size
}

// Fit returns the label, cut short with an ellipsis if it is wider than width.
func (l Label) Fit(width float64) Label {
	runes := []rune(l.Text)
	for w := l.Width(); w > width && len(runes) > 0; w = l.Width() {
		keep := min(len(runes)-1, int(float64(len(runes))*max(width, 0)/w)+1)
		runes = runes[:keep]
		l.Text = strings.TrimRight(string(runes), " ") + "…"
	}
	return l
}

// Wrap breaks the label into lines no wider than width, each one step below
// the last. A word too long for a line, such as a path, is split.
func (l Label) Wrap(width, step float64) []Label {
	var lines []Label
	rest := []rune(l.Text)
	for len(rest) > 0 {
		end, space, used := 0, 0, 0.0
		for ; end < len(rest); end++ {
			if rest[end] == ' ' {
				space = end
			}
			l.Text = string(rest[end])
			if used += l.Width(); used > width && end > 0 {
				if space > 0 {
					end = space
				}
				break
			}
		}
		l.Text = string(rest[:end])
		lines = append(lines, l)
		l.At.Y += step
		rest = []rune(strings.TrimLeft(string(rest[end:]), " "))
	}
	return lines
}

// Legible returns text with a box in place of each character that the font
// cannot show, control characters included.
func Legible(text string) string {
	table := regularWidths()
	return strings.Map(func(r rune) rune {
		if _, ok := table[r]; !ok {
			return missing
		}
		return r
	}, text)
}

// playerName returns what to call a player on screen. Rows of empty boxes would
// all look alike, so a name that the font cannot spell keeps the part that it
// can, and gains the player's number.
func playerName(name string, number uint32) string {
	legible := Legible(name)
	if legible == name && name != "" {
		return name
	}
	kept := strings.Join(strings.Fields(strings.ReplaceAll(legible, string(missing), "")), " ")
	if !strings.ContainsFunc(kept, unicode.IsLetter) {
		return fmt.Sprintf("Player %d", number)
	}
	return fmt.Sprintf("%s #%d", kept, number)
}
