package record

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A reel is one picture being filmed: panels under headings, and a caption below.
type reel struct {
	film    film.Film
	sheet   *film.Canvas
	scale   float64 // of text and margins; 1 at the default size
	panels  []*panel
	region  rules.Rect // of the arena to show; zero for all of it
	start   time.Duration
	caption string
	foot    view.Rect

	serversDiffer bool
}

// Sizes at a scale of 1.
const (
	headingHeight = 46
	captionHeight = 28
	gutter        = 6
)

// newReel places the panels, and paints their headings.
func newReel(o *Options, l layout, region rules.Rect) *reel {
	width, height, usual := float64(o.Size.X), float64(o.Size.Y), DefaultOptions().Size
	// Text shrinks more slowly than the picture, so that it stays legible.
	scale := min(width/float64(usual.X), height/float64(usual.Y))
	r := &reel{
		film:  film.Film{Size: o.Size, FPS: o.FPS, Length: o.Duration, Formats: o.Formats},
		sheet: film.NewCanvas(o.Size), scale: max(scale, math.Sqrt(scale)),
		region: region, start: o.Start, caption: "Boxfall · " + o.subject(),
	}
	if l.network != nil {
		r.caption += " · " + describe(*l.network)
	}
	gap, head, foot := math.Round(gutter*r.scale), math.Round(headingHeight*r.scale), math.Round(captionHeight*r.scale)
	r.foot = view.Rect{Y: height - foot, W: width, H: foot}

	var p view.Picture
	p.Fill(view.Rect{W: width, H: height}, view.Surround)
	free := height - foot + gap // for panels, each with a gap below it
	for _, panel := range l.columns[0] {
		if panel.heading.title != "" {
			free -= head
		}
	}
	size := image.Pt(int((width+gap)/float64(len(l.columns))-3*gap), int(free/float64(len(l.columns[0]))-gap))
	for i, column := range l.columns {
		x, y := gap+float64(i)*(float64(size.X)+3*gap), 0.0
		for _, panel := range column {
			if panel.heading.title != "" {
				panel.heading.draw(&p, view.Rect{X: x, Y: y, W: float64(size.X), H: head}, r.scale)
				y += head
			}
			panel.at, panel.canvas = image.Pt(int(x), int(y)), film.NewCanvas(size)
			r.panels = append(r.panels, panel)
			y += float64(size.Y) + gap
		}
	}
	r.sheet.Paint(&p)
	return r
}

// shoot adds the trials as they are now.
func (r *reel) shoot(frame film.Frame) error {
	for _, panel := range r.panels {
		img := panel.paint(r.region, r.scale)
		draw.Draw(r.sheet.Image, img.Rect.Add(panel.at), img, image.Point{}, draw.Src)
		r.serversDiffer = r.serversDiffer || serversDiffer(r.panels[0].trial, panel.trial)
	}
	var p view.Picture
	p.Fill(r.foot, view.Surround)
	margin := 2 * gutter * r.scale
	label := view.Label{
		Text: fmt.Sprintf("%.1f s", (r.start + frame.At).Seconds()),
		At:   view.Point{X: r.foot.W - margin, Y: r.foot.Center().Y}, Size: 13 * r.scale, Align: view.Right, Color: view.Muted,
	}
	p.Write(label)
	label.At.X -= 56 * r.scale
	if r.serversDiffer {
		warning := label
		warning.Text, warning.Color = "The servers are playing different games", view.Warn
		p.Write(warning)
		label.At.X -= warning.Width() + margin
	}
	room := label.At.X - margin
	label.Text, label.At.X, label.Align = r.caption, margin, view.Left
	p.Write(label.Fit(room))
	r.sheet.Paint(&p)
	return r.film.Add(r.sheet.Image, frame)
}

// serversDiffer reports whether two servers could be told apart by eye. They come
// to differ when the same input acts at other moments, or misses a body that one
// client draws elsewhere. Those of a replay all act out one game.
func serversDiffer(a, b *trial) bool {
	const visible = 4 // pixels
	return a.show == nil && !slices.EqualFunc(a.rig.Server().Bodies, b.rig.Server().Bodies, func(a, b rules.Body) bool {
		return a.Pose.Pos().Sub(b.Pose.Pos()).Len() < visible
	})
}

// A heading is a title with a line of explanation beside or under it.
type heading struct {
	title, detail string
	source        replay.Source
}

func (h heading) draw(p *view.Picture, area view.Rect, scale float64) {
	scale *= min(max(area.W/scale/460, 0.8), 1) // a narrow column needs room for the detail
	at := view.Point{X: area.X + gutter*scale, Y: area.Center().Y}
	title := view.Label{Text: h.title, At: at, Size: 24 * scale, Bold: true, Color: h.source.Color()}
	p.Write(title)
	at.X, at.Y = at.X+title.Width()+12*scale, at.Y+3*scale
	detail := view.Label{Text: h.detail, At: at, Size: 15 * scale, Color: view.Text}
	room := area.X + area.W - at.X
	if detail.Width() > room {
		detail.Size, detail.At.Y = 12*scale, at.Y-10*scale
	}
	lines := detail.Wrap(room, 14*scale)
	if len(lines) == 1 {
		lines[0].At.Y = at.Y
	}
	if len(lines) > 2 {
		lines[1].Text += " " + lines[2].Text
		lines = append(lines[:1], lines[1].Fit(room))
	}
	for _, line := range lines {
		p.Write(line)
	}
}
