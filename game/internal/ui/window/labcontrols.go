package window

import (
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// controls draws the caption, and under it the network's sliders.
func (s *labScreen) controls(c *canvas, area view.Rect) {
	c.layer(area)
	pad, rowHeight := min(max(area.H/12, margin), 24, area.W/30), min(max(area.H/10.5, 18), 30)
	area = padded(area, max(pad, margin), pad/2)

	net := s.tunedNet()
	sliders := cutBottom(&area, 3*rowHeight)
	rtt := c.gauge(cutTop(&sliders, rowHeight), "Round trip", "%.0f ms", net.RTT.Seconds()*1000, 500, 1)
	jitter := c.gauge(cutTop(&sliders, rowHeight), "Jitter", "%.0f ms", net.Jitter.Seconds()*1000, 100, 1)
	loss := c.gauge(sliders, "Loss", "%.1f%%", net.Loss*100, 20, 0.1)
	if rtt.moved {
		net.RTT = time.Duration(rtt.value) * time.Millisecond
	}
	if jitter.moved {
		net.Jitter = time.Duration(jitter.value) * time.Millisecond
	}
	if loss.moved {
		net.Loss = math.Round(loss.value*10) / 1000
	}
	cutBottom(&area, rowHeight/6)
	row := cutBottom(&area, min(rowHeight+8, 28))
	s.chooseTuned(c, cutLeft(&row, gaugeTitle))
	if net = s.presets(c, row, net); net != s.tunedNet() {
		s.tune(net)
	}
	s.caption(c, area)
}

// presets draws a button for each or, if those do not fit, one that steps through
// them. It returns the network chosen.
func (s *labScreen) presets(c *canvas, row view.Rect, net simnet.Conditions) simnet.Conditions {
	need := 0.0
	for _, preset := range simnet.Presets() {
		need += c.width(button{text: preset.String()}) + buttonGap
	}
	if need > row.W {
		if c.nextButton(&row, button{text: networkName(net) + " ›"}) {
			return s.networks.after(net)
		}
		return net
	}
	for _, preset := range simnet.Presets() {
		if c.nextButton(&row, button{text: preset.String(), on: net == preset.Conditions()}) {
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
func (c *canvas) gauge(row view.Rect, title, format string, value, most, step float64) reading {
	y := row.Center().Y
	c.Write(label(title, cutLeft(&row, gaugeTitle).X, y, view.Muted))
	c.Write(aligned(view.Right, bold(label(fmt.Sprintf(format, value), row.X+row.W, y, view.Text))))
	cutRight(&row, 56)
	share, moved := c.slider(row, math.Sqrt(value/most))
	return reading{math.Round(share*share*most/step) * step, moved}
}

// caption draws the lesson in the largest text that fits.
func (s *labScreen) caption(c *canvas, area view.Rect) {
	count, index := len(lab.Lessons()), s.Lesson()
	title, words := s.Caption()
	next := button{key: "Enter", text: "take the tour"}
	if index >= 0 {
		title = fmt.Sprintf("%d/%d  %s", index+1, count, title)
		next.text, next.on = "next", true
	}
	if index == count-1 {
		next.text, next.on = "again", false
	}
	titleSize, head := 20.0, 30.0
	if area.W < 480 || area.H < 90 {
		titleSize, head, next.key = bodyText+1, 26, ""
	}
	row := cutTop(&area, head)
	if c.lastButton(&row, next) {
		s.teach(index + 1)
	}
	if index > 0 && c.lastButton(&row, button{text: "back"}) {
		s.teach(index - 1)
	}
	c.Write(view.Label{Text: title, At: view.Point{X: row.X, Y: row.Center().Y}, Size: titleSize, Bold: true, Color: view.Text}.Fit(row.W))
	cutTop(&area, head-24)
	text := view.Label{Text: words, Size: titleSize - 2, Color: view.Mix(view.Muted, view.Text, 0.5)}
	lines := func() int { return max(int(area.H/leading(text.Size)), 1) }
	for text.Size > smallText && len(text.Wrap(area.W, 0)) > lines() {
		text.Size--
	}
	text.At = view.Point{X: area.X, Y: area.Y + text.Size*0.7}
	c.paragraph(text, area.W, lines())
}
