package instrument

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// drawRuler draws the present as a row of ticks, with the server's in the middle.
// From left to right they are spent, in the buffer, on their way, and yet to happen.
// A prediction spans the last two with its inputs.
func (t *Timeline) drawRuler(p *picture.Picture, area picture.Rect) {
	f := t.Now()
	var above picture.Rect
	if area.H >= 34 {
		above = area.CutTop(min(area.H/3, 14))
	}
	below := area.CutBottom(14)
	cells := area.Pad(0, area.H/8)
	width := cells.W / (2*t.reach + 1)
	x := func(tick float64) float64 { // of the end of a tick's cell
		return cells.X + min(max(cells.W/2+(tick-float64(f.Server))*width, 0), cells.W)
	}
	newest, server := float64(f.Newest), float64(f.Server)
	for tick := server - math.Floor(t.reach); tick <= server+t.reach+1; tick++ {
		ink := picture.Grid
		switch {
		case tick <= newest && tick > f.Playhead:
			ink = snapshotInk
		case tick <= newest:
			ink = picture.Ground
		case f.Predicts && tick <= math.Ceil(f.Playhead):
			ink = inputInk
		case tick <= server:
			ink = picture.Mix(picture.Grid, snapshotInk, 0.16)
		}
		p.Add(picture.Panel(picture.Rect{X: x(tick - 1), Y: cells.Y, W: max(x(tick)-x(tick-1)-min(width/4, 1.5), 0), H: cells.H}, 1.5, ink))
	}

	mark := func(tick, width float64, ink color.NRGBA) {
		p.Add(picture.Panel(picture.Rect{X: x(tick) - width/2 - 0.5, Y: area.Y - 1, W: width, H: area.H + 2}, 1, ink))
	}
	mark(server, 2, picture.Muted)
	mark(f.Playhead, 3, picture.Text)
	note := func(tick float64, ink color.NRGBA, format string, args ...any) picture.Label {
		return picture.NewLabel(fmt.Sprintf(format, args...), x(tick), 0, ink).Small().Strong()
	}
	marks := []picture.Label{note(server, picture.Muted, "server")}
	var spans []picture.Label
	if ms := 1000 / float64(t.TickRate); f.Predicts {
		mark(newest, 2, snapshotInk)
		marks = append(marks, note(newest, snapshotInk, "confirmed %d", f.Newest), note(f.Playhead, picture.Text, "predicted head"))
		spans = append(spans, note((newest+f.Playhead)/2, inputInk, "%.0f inputs not yet confirmed", math.Ceil(f.Playhead)-newest))
	} else {
		playhead := note(f.Playhead, picture.Text, "playhead")
		if above.H > 0 || area.W > 300 {
			playhead.Text += fmt.Sprintf(", %.0f ms behind", max(server-f.Playhead, 0)*ms)
		}
		marks = append(marks, playhead)
		spans = append(spans, note((newest+f.Playhead)/2, snapshotInk, "%.0f in the buffer", math.Ceil(f.Buffered())))
	}
	if above.H == 0 && !f.Predicts {
		marks = append(marks, spans...)
	}
	spread(p, above, spans)
	spread(p, below, marks)
}

// spread writes labels along a row, each as near to its X as the others allow.
func spread(p *picture.Picture, row picture.Rect, labels []picture.Label) {
	const gap = 8
	if row.H == 0 {
		return
	}
	slices.SortStableFunc(labels, func(a, b picture.Label) int { return int(a.At.X - b.At.X) })
	edge := row.X
	for i := range labels {
		l := &labels[i]
		l.At = picture.Point{X: max(l.At.X-l.Width()/2, edge), Y: row.Center().Y}
		edge = l.At.X + l.Width() + gap
	}
	edge = row.X + row.W
	for _, l := range slices.Backward(labels) {
		if l.At.X = min(l.At.X, edge-l.Width()); l.At.X >= row.X {
			p.Write(l)
		}
		edge = l.At.X - gap
	}
}
