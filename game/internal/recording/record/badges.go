package record

import (
	"fmt"
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// stripHeight is that of a row of badges, at a scale of 1.
const stripHeight = 28

// badges writes labels in what is left of a strip, so that they cover nothing.
type badges struct {
	picture *picture.Picture
	area    picture.Rect
	scale   float64
}

func newBadges(p *picture.Picture, strip picture.Rect, scale float64) badges {
	p.Fill(strip, picture.Surface)
	strip.X, strip.W = strip.X+10*scale, strip.W-20*scale
	return badges{p, strip, scale}
}

func (b *badges) label(text string, ink color.NRGBA) picture.Label {
	return picture.Label{Text: text, At: picture.Point{X: b.area.X, Y: b.area.Center().Y}, Size: 16 * b.scale, Bold: true, Color: ink}
}

// name writes on the left.
func (b *badges) name(text string) { b.picture.Write(b.label(text, picture.Text).Fit(b.area.W)) }

// figure writes on the right, in a place as wide as the widest that it could be.
func (b *badges) figure(text, widest string, ink color.NRGBA) {
	l := b.label(text, ink)
	l.At.X, l.Align = b.area.X+b.area.W, picture.Right
	b.picture.Write(l)
	b.area.W -= max(l.Width(), b.label(widest, ink).Width()) + 14*b.scale
}

// figures gives error and delay the same weight, since each mode trades one for the other.
func (b *badges) figures(s *shot.Shot) {
	if len(s.Frame.Ghosts) == 0 {
		return // nothing has been measured
	}
	delay, ms := "%.0f ms behind", math.Round(float64(s.Delay.Milliseconds())/5)*5
	if ms < 0 {
		delay = "%.0f ms ahead"
	}
	b.figure(fmt.Sprintf(delay, math.Abs(ms)), "000 ms behind", grade(ms, 50, 150))
	text := fmt.Sprintf("%.0f px out", s.Frame.ErrorPx)
	if s.Frame.ErrorPx < 1 {
		text = "within 1 px"
	}
	b.figure(text, "within 1 px", grade(s.Frame.ErrorPx, 1, rules.BoxSize/2))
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
