package splitscreen

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/ui/window/hud"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// controls draws the caption, and under it the network's sliders.
func (s *Screen) controls(c *gui.Canvas, area picture.Rect) {
	c.Layer(area)
	pad, rowHeight := min(max(area.H/12, gui.Margin), 24, area.W/30), min(max(area.H/10.5, 18), 30)
	area = area.Pad(max(pad, gui.Margin), pad/2)

	net := s.tunedNet()
	sliders := area.CutBottom(3 * rowHeight)
	rtt := gauge(c, sliders.CutTop(rowHeight), "Round trip", "%.0f ms", net.RTT.Seconds()*1000, 500, 1)
	jitter := gauge(c, sliders.CutTop(rowHeight), "Jitter", "%.0f ms", net.Jitter.Seconds()*1000, 100, 1)
	loss := gauge(c, sliders, "Loss", "%.1f%%", net.Loss*100, 20, 0.1)
	if rtt.moved {
		net.RTT = time.Duration(rtt.value) * time.Millisecond
	}
	if jitter.moved {
		net.Jitter = time.Duration(jitter.value) * time.Millisecond
	}
	if loss.moved {
		net.Loss = math.Round(loss.value*10) / 1000
	}
	area.CutBottom(rowHeight / 6)
	row := area.CutBottom(min(rowHeight+8, 28))
	s.chooseTuned(c, row.CutLeft(gaugeTitle))
	if net = s.presets(c, row, net); net != s.tunedNet() {
		s.tune(net)
	}
	s.caption(c, area)
}

// presets draws a button for each or, if those do not fit, one that steps through
// them. It returns the network chosen.
func (s *Screen) presets(c *gui.Canvas, row picture.Rect, net simnet.Conditions) simnet.Conditions {
	need := 0.0
	for _, preset := range simnet.Presets() {
		need += c.Width(gui.Button{Text: preset.String()}) + gui.ButtonGap
	}
	if need > row.W {
		if c.NextButton(&row, gui.Button{Text: hud.NetworkName(net) + " ›"}) {
			return s.networks.After(net)
		}
		return net
	}
	for _, preset := range simnet.Presets() {
		if c.NextButton(&row, gui.Button{Text: preset.String(), On: net == preset.Conditions()}) {
			net = preset.Conditions()
		}
	}
	return net
}

const gaugeTitle = 80

type reading struct {
	value float64
	moved bool
}

// gauge draws a slider from 0 to most, with its title and value. Its scale is
// stretched at the low end, where the interesting values are.
func gauge(c *gui.Canvas, row picture.Rect, title, format string, value, most, step float64) reading {
	y := row.Center().Y
	c.Write(picture.NewLabel(title, row.CutLeft(gaugeTitle).X, y, picture.Muted))
	c.Write(picture.NewLabel(fmt.Sprintf(format, value), row.X+row.W, y, picture.Text).Strong().Aligned(picture.Right))
	row.CutRight(56)
	share, moved := c.Slider(row, math.Sqrt(value/most))
	return reading{math.Round(share*share*most/step) * step, moved}
}

// caption draws the lesson in the largest text that fits.
func (s *Screen) caption(c *gui.Canvas, area picture.Rect) {
	count, index := len(lab.Lessons()), s.Lesson()
	title, words := s.Caption()
	next := gui.Button{Key: "Enter", Text: "take the tour"}
	if index >= 0 {
		title = fmt.Sprintf("%d/%d  %s", index+1, count, title)
		next.Text, next.On = "next", true
	}
	if index == count-1 {
		next.Text, next.On = "again", false
	}
	titleSize, head := 20.0, 30.0
	if area.W < 480 || area.H < 90 {
		titleSize, head, next.Key = picture.BodyText+1, 26, ""
	}
	row := area.CutTop(head)
	if c.LastButton(&row, next) {
		s.teach(index + 1)
	}
	if index > 0 && c.LastButton(&row, gui.Button{Text: "back"}) {
		s.teach(index - 1)
	}
	c.Write(picture.Label{Text: title, At: picture.Point{X: row.X, Y: row.Center().Y}, Size: titleSize, Bold: true, Color: picture.Text}.Fit(row.W))
	area.CutTop(head - 24)
	text := picture.Label{Text: words, Size: titleSize - 2, Color: picture.Mix(picture.Muted, picture.Text, 0.5)}
	lines := func() int { return max(int(area.H/picture.Leading(text.Size)), 1) }
	for text.Size > picture.SmallText && len(text.Wrap(area.W, 0)) > lines() {
		text.Size--
	}
	text.At = picture.Point{X: area.X, Y: area.Y + text.Size*0.7}
	c.Paragraph(text, area.W, lines())
}
