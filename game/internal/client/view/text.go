package view

import (
	"strings"

	"github.com/boxfall/boxfall/game/internal/client/typeface"
)

// Width returns how wide the label is when painted.
func (l Label) Width() float64 { return typeface.Width(l.Text, l.Bold) * l.Size }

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
