package record

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A reel is one picture being filmed: panels under headings, and a caption below.
type reel struct {
	film    film.Film
	sheet   *film.Canvas
	scale   float64 // of text and margins; 1 at the default size
	large   float64 // of headings and badges
	panels  []*panel
	region  rules.Rect // of the arena to show; zero for all of it
	start   time.Duration
	caption string
	foot    picture.Rect
	cells   []image.Rectangle // each heading with the panels under it

	serversDiffer bool
}

// Sizes at a scale of 1.
const (
	headingHeight = 46
	stackedHeight = 70 // of a heading with its detail under its title
	captionHeight = 28
	gutter        = 6
)

// newReel places the panels, and paints their headings.
func newReel(o *Options, l layout, region rules.Rect) *reel {
	width, height, usual := float64(o.Size.X), float64(o.Size.Y), DefaultOptions().Size
	// Text shrinks more slowly than the picture, so that it stays legible.
	scale := min(width/float64(usual.X), height/float64(usual.Y))
	r := &reel{
		film:   film.Film{Size: o.Size, FPS: o.FPS, Length: o.Duration, Formats: o.Formats},
		scale:  max(scale, math.Sqrt(scale)),
		region: region, start: o.Start, caption: "Boxfall · " + o.subject(),
	}
	if l.network != nil {
		r.caption += " · " + describe(*l.network)
	}
	gap, foot := math.Round(gutter*r.scale), math.Round(captionHeight*r.scale)
	columnWidth := math.Floor((width+gap)/float64(len(l.columns)) - 3*gap)
	if r.large = r.scale; len(l.columns) == 1 && len(l.columns[0]) == 1 {
		r.large = max(1.8*scale, r.scale) // a phone shrinks a lone panel the most
	}
	head := math.Round(headingHeight * r.large)
	stacked := columnWidth < 400*r.scale && height > 400*r.scale
	if stacked {
		head = math.Round(stackedHeight * r.scale)
	}

	timeline := math.Round(timelineHeight * min(r.large, columnWidth/300))

	var p picture.Picture
	free := height - foot + gap // for panels, each with a gap below it
	for _, panel := range l.columns[0] {
		if panel.heading.title != "" {
			free -= head
		}
		if o.Timeline && panel.shows != showServer {
			r.film.Size.Y += int(timeline)
		}
	}
	r.sheet = film.NewCanvas(r.film.Size)
	r.foot = picture.Rect{Y: float64(r.film.Size.Y) - foot, W: width, H: foot}
	p.Fill(picture.Rect{W: width, H: float64(r.film.Size.Y)}, picture.Surround)
	size := image.Pt(int(columnWidth), int(free/float64(len(l.columns[0]))-gap))
	for i, column := range l.columns {
		x, y := gap+float64(i)*(columnWidth+3*gap), 0.0
		for _, panel := range column {
			size := size
			if o.Timeline && panel.shows != showServer {
				panel.below = timeline
				size.Y += int(timeline)
			}
			cell := picture.Rect{X: x, Y: y, W: columnWidth, H: head}
			if panel.trial == nil || panel.heading.title != "" {
				r.cells = append(r.cells, image.Rectangle{Min: image.Pt(int(x), int(y))})
				y += head
			}
			panel.at = image.Pt(int(x), int(y))
			r.cells[len(r.cells)-1].Max = panel.at.Add(size)
			y += float64(size.Y) + gap
			if panel.trial == nil {
				cell.H += float64(size.Y)
				legend(&p, cell, r.scale)
				continue
			}
			panel.heading.draw(&p, cell, r.large, stacked)
			panel.canvas = film.NewCanvas(size)
			r.panels = append(r.panels, panel)
		}
	}
	slices.SortStableFunc(r.cells, func(a, b image.Rectangle) int { return a.Min.Y - b.Min.Y })
	r.sheet.Paint(&p)
	return r
}

// shoot adds the trials as they are now.
func (r *reel) shoot(frame film.Frame) error {
	for _, panel := range r.panels {
		img := panel.paint(r.region, r.large)
		draw.Draw(r.sheet.Image, img.Rect.Add(panel.at), img, image.Point{}, draw.Src)
		r.serversDiffer = r.serversDiffer || serversDiffer(r.panels[0].trial, panel.trial)
	}
	var p picture.Picture
	p.Fill(r.foot, picture.Surround)
	margin := 2 * gutter * r.scale
	label := picture.Label{
		Text: fmt.Sprintf("%.1f s", (r.start + frame.At).Seconds()),
		At:   picture.Point{X: r.foot.W - margin, Y: r.foot.Center().Y}, Size: 13 * r.scale, Align: picture.Right, Color: picture.Muted,
	}
	p.Write(label)
	label.At.X -= 56 * r.scale
	if r.serversDiffer {
		warning := label
		warning.Text, warning.Color = "The servers are playing different games", picture.Warn
		p.Write(warning)
		label.At.X -= warning.Width() + margin
	}
	room := label.At.X - margin
	label.Text, label.At.X, label.Align = r.caption, margin, picture.Left
	p.Write(label.Fit(room))
	r.sheet.Paint(&p)
	return r.film.Add(r.sheet.Image, frame)
}

// serversDiffer reports whether two servers could be told apart by eye. They come
// to differ when a hand acts at another moment, or aims at a body that its
// client draws elsewhere. Those of a replay all act out one game.
func serversDiffer(a, b *trial) bool {
	const visible = 4 // pixels
	return a.show == nil && !slices.EqualFunc(a.shot.Server.Bodies, b.shot.Server.Bodies, func(a, b rules.Body) bool {
		return a.Pose.Pos().Sub(b.Pose.Pos()).Len() < visible
	})
}
