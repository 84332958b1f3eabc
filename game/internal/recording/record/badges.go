package record

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// badgesHeight is that of a row of them, at a scale of 1. They have a strip of their
// own above an arena, so that they cover nothing.
const badgesHeight = 28

// paintBadges writes a name on the left and, given a shot, its figures on the right.
// Error and delay have the same weight, since each mode trades one for the other.
func paintBadges(c *film.Canvas, strip image.Rectangle, scale float64, name string, s *shot.Shot) {
	c.Paint(strip, picture.Surface, scale, func(p *picture.Picture, area picture.Rect) {
		area = area.Pad(10, 0)
		label := func(text string, x float64, ink color.NRGBA) picture.Label {
			return picture.Label{Text: text, At: picture.Point{X: x, Y: area.Center().Y}, Size: 16, Bold: true, Color: ink}
		}
		// A figure has a place as wide as the widest that it could be.
		figure := func(text, widest string, ink color.NRGBA) {
			l := label(text, area.X+area.W, ink).Aligned(picture.Right)
			p.Write(l)
			area.CutRight(max(l.Width(), label(widest, 0, ink).Width()) + 14)
		}
		if s != nil && s.Bodies > 0 {
			delay, ms := "%.0f ms behind", math.Round(s.Delay*1000/rules.TickRate/5)*5
			if ms < 0 {
				delay = "%.0f ms ahead"
			}
			figure(fmt.Sprintf(delay, math.Abs(ms)), "000 ms behind", grade(ms, 50, 150))
			switch px := s.Frame.ErrorPx; {
			case s.Frame.ErrorUnknown:
				figure("error unknown", "", picture.Muted)
			case px < 1:
				figure("within 1 px", "", picture.Good)
			default:
				figure(fmt.Sprintf("%.0f px out", px), "within 1 px", grade(px, 1, rules.BoxSize/2))
			}
		}
		p.Write(label(name, area.X, picture.Text).Fit(area.W))
	})
}

func grade(v, warn, bad float64) color.NRGBA {
	switch {
	case v < warn:
		return picture.Good
	case v < bad:
		return picture.Warn
	}
	return picture.Bad
}
