package record

import (
	"fmt"
	"image/color"
	"math"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// badges draws a row of labels along the top of what is left of an area.
type badges struct {
	picture *view.Picture
	area    view.Rect
	scale   float64
}

func (b *badges) name(text string) { b.add(text, view.Left, view.Text) }

// gauge gives error and delay the same weight, since each mode trades one for the other.
func (b *badges) gauge(g rig.Gauge) {
	if !g.Known {
		return
	}
	ms := math.Round(float64(g.Delay.Milliseconds())/5) * 5
	if text, ink := fmt.Sprintf("%.0f ms behind", math.Abs(ms)), grade(ms, 50, 150); ms < 0 {
		b.add(fmt.Sprintf("%.0f ms ahead", -ms), view.Right, ink)
	} else {
		b.add(text, view.Right, ink)
	}
	text := fmt.Sprintf("%.0f px out", g.ErrorPx)
	if g.ErrorPx < 1 {
		text = "within 1 px"
	}
	b.add(text, view.Right, grade(g.ErrorPx, 1, rules.BoxSize/2))
}

func grade(v, warn, bad float64) color.NRGBA {
	switch {
	case v < warn:
		return view.Good
	case v < bad:
		return view.Warn
	}
	return view.Bad
}

func (b *badges) add(text string, side view.Align, ink color.NRGBA) {
	label := view.Label{Text: text, Size: 15 * b.scale, Align: view.Center, Bold: true, Color: ink}
	box := view.Rect{X: math.Round(b.area.X), Y: b.area.Y, W: math.Round(label.Width() + 16*b.scale), H: math.Round(25 * b.scale)}
	taken := box.W + 5*b.scale
	if side == view.Right {
		box.X = math.Round(b.area.X + b.area.W - box.W)
	} else {
		b.area.X += taken
	}
	b.area.W -= taken
	label.At = box.Center()
	b.picture.Add(view.Panel(box, 6*b.scale, view.Surround))
	b.picture.Write(label)
}
