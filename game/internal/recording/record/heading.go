package record

import (
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A heading is a title with an explanation beside or under it.
type heading struct {
	title, detail string
	source        replay.Source
}

func (h heading) draw(p *picture.Picture, area picture.Rect, scale float64, stacked bool) {
	if h.title == "" {
		return
	}
	title := picture.Label{Text: h.title, At: picture.Point{X: area.X + 4*scale, Y: area.Center().Y}, Size: 24 * scale, Bold: true, Color: h.source.Color()}
	detail := picture.Label{Text: h.detail, At: title.At, Size: 15 * scale, Color: picture.Text}
	step := 17 * scale
	if stacked {
		title.At.Y, title.Size = area.Y+19*scale, 22*scale
		detail.At.Y = area.Y + 41*scale
	} else {
		detail.At.X += title.Width() + 12*scale
		detail.At.Y -= 6 * scale
	}
	p.Write(title.Fit(area.W))
	lines := detail.Wrap(area.X+area.W-detail.At.X, step)
	if len(lines) > 2 {
		return // it is better left out than cut short or made too small to read
	}
	if len(lines) == 1 && !stacked {
		lines[0].At.Y = title.At.Y + 3*scale
	}
	for _, line := range lines {
		p.Write(line)
	}
}

// legend says how to read the panels beside it.
func legend(p *picture.Picture, area picture.Rect, scale float64) {
	scale = min(scale, area.W/300, area.H/270)
	p.Write(picture.Label{Text: "How to read it", At: picture.Point{X: area.X + 4*scale, Y: area.Y + 19*scale}, Size: 22 * scale, Bold: true, Color: picture.Text})
	at := picture.Point{X: area.X + 34*scale, Y: area.Y + 20*scale}
	row := func(text string) {
		at.Y += 45 * scale
		l := picture.Label{Text: text, At: picture.Point{X: area.X + 74*scale, Y: at.Y}, Size: 15 * scale, Color: picture.Text}
		lines := l.Wrap(area.W-78*scale, 17*scale)
		for _, line := range lines {
			line.At.Y -= float64(len(lines)-1) * 17 * scale / 2
			p.Write(line)
		}
	}
	box := func() picture.Shape {
		return picture.Shape{Center: at, W: 26 * scale, H: 26 * scale, Angle: 0.2, Radius: 3 * scale, Border: 2.5 * scale, Color: picture.Accent}
	}
	word := func(text string) {
		p.Write(picture.Label{Text: text, At: at, Size: 16 * scale, Align: picture.Center, Bold: true, Color: picture.Warn})
	}
	row("What the client draws")
	p.Add(box())
	row("Where the server has that box at the same age, if elsewhere")
	p.Add(box().Outline(1.5*scale, picture.Ghost))
	row("Joins the box that is furthest out to its outline")
	tie(p, picture.Point{X: at.X - 20*scale, Y: at.Y}, picture.Point{X: at.X + 20*scale, Y: at.Y}, 1.5*scale)
	row("How far out that box is, in this very frame")
	word("px")
	row("How far the picture is behind the server, or ahead of it")
	word("ms")
}
