package picture

import (
	"image/color"
	"strings"

	"github.com/boxfall/boxfall/netsync/lab/picture/font"
)

// A Label is one line of text.
type Label struct {
	Text  string
	At    Point   // Y is the middle of the line; X is as Align says
	Size  float64 // of the em square
	Align Align
	Bold  bool
	Color color.NRGBA
}

// Align says which part of a label is at its X.
type Align uint8

// The alignments. Half of one's value is the share of the text left of X.
const (
	Left Align = iota
	Center
	Right
)

// Text comes in few sizes, in screen units.
const (
	SmallText = 11
	BodyText  = 13
	TitleText = 16
	LineStep  = 17 // between lines of body text
)

// Leading returns the step between lines of text of that size.
func Leading(size float64) float64 { return size * LineStep / BodyText }

// NewLabel returns body text that starts at x, y.
func NewLabel(text string, x, y float64, c color.NRGBA) Label {
	return Label{Text: text, At: Point{x, y}, Size: BodyText, Color: c}
}

// Small returns the label in small text.
func (l Label) Small() Label { l.Size = SmallText; return l }

// Strong returns the label in bold.
func (l Label) Strong() Label { l.Bold = true; return l }

// Aligned returns the label with another part of it at its X.
func (l Label) Aligned(a Align) Label { l.Align = a; return l }

// Width returns how wide the label is when painted.
func (l Label) Width() float64 { return font.Width(l.Text, l.Bold) * l.Size }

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

// Paragraph writes wrapped text of at most so many lines.
func (p *Picture) Paragraph(l Label, width float64, most int) {
	lines := l.Wrap(width, Leading(l.Size))
	if len(lines) > most {
		lines[most-1].Text += " " + lines[most].Text
		lines[most-1] = lines[most-1].Fit(width)
		lines = lines[:most]
	}
	p.Labels = append(p.Labels, lines...)
}
