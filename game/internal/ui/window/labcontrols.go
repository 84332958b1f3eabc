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
	c.Fill(area, view.Surround)
	roomy := area.H >= 280 && area.W >= 440
	pad, rowHeight := float64(margin), 18.0
	if roomy {
		pad, rowHeight = 24, 30
	}
	area = padded(area, pad, pad/2)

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
	if roomy {
		cutBottom(&area, 6)
		row := cutBottom(&area, 26)
		c.Write(label("Network", cutLeft(&row, gaugeTitle).X, row.Center().Y, view.Muted))
		for _, preset := range simnet.Presets() {
			if c.nextButton(&row, button{text: preset.String(), on: net == preset.Conditions()}) {
				net = preset.Conditions()
			}
		}
	}
	if net != s.tunedNet() {
		s.tune(net)
	}
	if roomy {
		cutBottom(&area, 6)
		s.chooseTuned(c, cutBottom(&area, 26))
	}
	s.caption(c, area, roomy)
}

const gaugeTitle = 78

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

func (s *labScreen) caption(c *canvas, area view.Rect, roomy bool) {
	lessons, index := lab.Lessons(), s.Lesson()
	lesson := lab.Lesson{
		Title: "Your own experiment",
		Text:  "Your input goes to both clients. Choose a mode for each and a network, then pour, or drag something.",
	}
	next := button{key: "Enter", text: "take the tour"}
	if index >= 0 {
		lesson = lessons[index]
		lesson.Title = fmt.Sprintf("%d/%d  %s", index+1, len(lessons), lesson.Title)
		next.text, next.on = "next", true
	}
	if index == len(lessons)-1 {
		next.text, next.on = "again", false
	}
	titleSize, textSize, head := float64(bodyText), float64(smallText), 24.0
	if roomy {
		titleSize, textSize, head = 20, min(area.H/11, 17), 30
		cutTop(&area, 10)
	}
	row := cutTop(&area, head)
	if !roomy {
		next.key = ""
	}
	if c.lastButton(&row, next) {
		s.teach(index + 1)
	}
	if index > 0 && c.lastButton(&row, button{text: "back"}) {
		s.teach(index - 1)
	}
	c.Write(view.Label{Text: lesson.Title, At: view.Point{X: row.X, Y: row.Center().Y}, Size: titleSize, Bold: true, Color: view.Text}.Fit(row.W))
	cutTop(&area, head-22)
	text := view.Label{Text: lesson.Text, At: view.Point{X: area.X, Y: area.Y + textSize*0.7}, Size: textSize, Color: view.Mix(view.Muted, view.Text, 0.5)}
	c.paragraph(text, area.W, max(int(area.H/leading(textSize)), 1))
}
