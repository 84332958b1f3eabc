package record

import "github.com/boxfall/boxfall/netsync/lab/picture"

// heading writes the title, with the detail beside it or stacked under it.
func (c cell) heading(p *picture.Picture, area picture.Rect, stacked bool) {
	title := picture.Label{Text: c.title, At: picture.Point{X: 4, Y: area.H / 2}, Size: 24, Bold: true, Color: c.trial.source.Color()}
	detail := picture.Label{Text: c.detail, At: picture.Point{X: title.Width() + 16, Y: title.At.Y - 6}, Size: 15, Color: picture.Text}
	if stacked {
		title.At.Y, title.Size, detail.At = 19, 22, picture.Point{X: 4, Y: 41}
	}
	p.Write(title.Fit(area.W))
	lines := detail.Wrap(area.W-detail.At.X, picture.LineStep)
	if len(lines) == 1 && !stacked {
		lines[0].At.Y = title.At.Y + 3
	}
	if len(lines) <= 2 { // or it is better left out than cut short or made too small to read
		p.Labels = append(p.Labels, lines...)
	}
}

// legend says how to read the panels beside it.
func legend(p *picture.Picture, area picture.Rect) {
	p.Write(picture.Label{Text: "How to read it", At: picture.Point{X: 4, Y: 19}, Size: 22, Bold: true, Color: picture.Text})
	at := picture.Point{X: 34, Y: 20}
	row := func(text string) {
		at.Y += 45
		lines := picture.Label{Text: text, At: picture.Point{X: 74, Y: at.Y}, Size: 15, Color: picture.Text}.Wrap(area.W-78, picture.LineStep)
		for _, line := range lines {
			line.At.Y -= float64(len(lines)-1) * picture.LineStep / 2
			p.Write(line)
		}
	}
	box := func() picture.Shape {
		return picture.Shape{Center: at, W: 26, H: 26, Angle: 0.2, Radius: 3, Border: 2.5, Color: picture.Accent}
	}
	word := func(text string) {
		p.Write(picture.Label{Text: text, At: at, Size: 16, Align: picture.Center, Bold: true, Color: picture.Warn})
	}
	row("What the client draws")
	p.Add(box())
	row("Where the server has that box at the same age, if elsewhere")
	p.Add(box().Outline(1.5, picture.Ghost))
	row("Joins the box that is furthest out to its outline")
	tie(p, picture.Point{X: at.X - 20, Y: at.Y}, picture.Point{X: at.X + 20, Y: at.Y}, 1.5)
	row("How far out that box is, in this very frame")
	word("px")
	row("How far the picture is behind the server, or ahead of it")
	word("ms")
}
