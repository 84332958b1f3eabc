package record

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A layout is one of a report's pictures. Its value is the name of its files.
type layout string

const (
	comparison  layout = "sync-vs-desync" // servers above their clients
	overlay     layout = "overlay"        // the worst mode's client over its server
	allModes    layout = "modes"          // the same for each mode
	versusModes layout = "modes-versus"   // and over the second network
)

func (l layout) file(f film.Format) string { return string(l) + "." + string(f) }

// A cell is a trial's heading, and the panels under it.
type cell struct {
	trial         *trial
	title, detail string
}

// cells chooses among the trials, which are in the order of the networks and then of the modes.
func (l layout) cells(trials []*trial, modes int) (cells []cell) {
	worst, best := trials[0], trials[modes-1]
	switch {
	case l == comparison && len(trials) > modes:
		for _, t := range []*trial{best, trials[len(trials)-1]} {
			cells = append(cells, cell{t, t.source.String() + " on " + t.network.Name(), t.network.Describe()})
		}
	case l == comparison:
		cells = slices.Compact([]cell{syncCell(best), syncCell(worst)})
	case l == overlay:
		cells = []cell{{worst, syncCell(worst).title, "solid: what the client draws; outline: the server's box at the same age"}}
	default:
		if l == versusModes {
			trials = trials[modes:]
		}
		for _, t := range trials[:modes] {
			cells = append(cells, cell{t, t.source.String(), t.source.Does()})
		}
	}
	return cells
}

func syncCell(t *trial) cell {
	switch t.source {
	case replay.Recorded:
		return cell{t, "As recorded", "with nothing computed"}
	case replay.Source(player.Off):
		return cell{t, "Sync: off", "same physics and spawns, no correction"}
	}
	return cell{t, "Sync: " + t.source.String(), "the client " + t.source.Does()}
}

// A movie is one picture being filmed: a grid of cells, and a caption below.
type movie struct {
	film.Film
	layout  layout
	options *Options
	region  rules.Rect // of the arena to show; zero for all of it
	caption string

	cells  []cell
	places []image.Rectangle // of each cell, and then of the legend if there is room for one
	panels []panel           // of every cell

	scale, large, timelineScale float64 // of the caption; of headings and badges; of timelines

	// In pixels. The arena's height is that of a panel, and counts its badges.
	gap, headingHeight, arenaHeight, timelineHeight, captionHeight int

	serversDiffer bool
}

// Sizes at a scale of 1.
const (
	headingHeight  = 46
	stackedHeight  = 70 // of a heading with its detail under its title
	timelineHeight = 150
	captionHeight  = 28
	gutter         = 6
)

func pixels(length float64) int { return int(math.Round(length)) }

// newMovie places the cells, and paints all that does not change.
func newMovie(o *Options, l layout, trials []*trial, region rules.Rect) *movie {
	m := &movie{layout: l, options: o, region: region, cells: l.cells(trials, len(o.Modes)), panels: []panel{overlayPanel}}
	if l == comparison {
		m.panels = []panel{serverPanel, clientPanel}
	}
	if m.caption = "Boxfall · " + o.subject(); l != comparison || len(o.Networks) == 1 {
		m.caption += " · " + describe(m.cells[0].trial.network)
	}
	columns := min(len(m.cells), max((len(m.cells)+1)/2, 2))
	rows := (len(m.cells) + columns - 1) / columns

	// Text shrinks more slowly than the picture, so that it stays legible.
	scale := min(float64(o.Size.X)/float64(defaultSize.X), float64(o.Size.Y)/float64(defaultSize.Y))
	m.scale = max(scale, math.Sqrt(scale))
	if m.large = m.scale; len(m.cells)*len(m.panels) == 1 {
		m.large = max(1.8*scale, m.scale) // a phone shrinks a lone panel the most
	}
	m.gap, m.headingHeight, m.captionHeight = pixels(gutter*m.scale), pixels(headingHeight*m.large), pixels(captionHeight*m.scale)
	width := (o.Size.X+m.gap)/columns - 3*m.gap
	stacked := float64(width) < 400*m.scale && float64(o.Size.Y) > 400*m.scale
	if stacked {
		m.headingHeight = pixels(stackedHeight * m.scale)
	}
	if m.timelineScale = min(m.large, float64(width)/300); o.Timeline {
		m.timelineHeight = pixels(timelineHeight * m.timelineScale)
	}
	m.arenaHeight = (o.Size.Y-m.captionHeight+m.gap-rows*m.headingHeight)/(rows*len(m.panels)) - m.gap
	pitch := image.Pt(width+3*m.gap, m.headingHeight+len(m.panels)*(m.arenaHeight+m.gap)+m.timelineHeight)

	m.Canvas = film.NewCanvas(o.Size.Add(image.Pt(0, rows*m.timelineHeight)))
	draw.Draw(m.Image, m.Image.Rect, image.NewUniform(picture.Surround), image.Point{}, draw.Src)
	for i := range rows * columns {
		place := image.Rect(0, 0, width, pitch.Y-m.gap).Add(image.Pt(m.gap+i%columns*pitch.X, i/columns*pitch.Y))
		if m.places = append(m.places, place); i == len(m.cells) {
			m.Paint(place, picture.Surround, min(m.scale, float64(width)/300, float64(place.Dy())/270), legend)
			break
		}
		m.Paint(cutTop(&place, m.headingHeight), picture.Surround, m.large, func(p *picture.Picture, area picture.Rect) {
			m.cells[i].heading(p, area, stacked)
		})
	}
	return m
}

// cutTop takes a strip off the top of r and returns it.
func cutTop(r *image.Rectangle, height int) image.Rectangle {
	strip := *r
	r.Min.Y += height
	strip.Max.Y = r.Min.Y
	return strip
}

// addFrame paints the trials as they are now.
func (m *movie) addFrame(frame film.Frame) error {
	for i, c := range m.cells {
		place, s := m.places[i], c.trial.shot
		place.Min.Y += m.headingHeight
		for j, panel := range m.panels {
			if j > 0 {
				place.Min.Y += m.gap
			}
			panel.paint(m.Canvas, cutTop(&place, m.arenaHeight), m.large, s, m.region)
		}
		if m.options.Timeline {
			m.Paint(place, picture.Surround, m.timelineScale, func(p *picture.Picture, area picture.Rect) {
				area.CutTop(gutter)
				s.Timeline.Draw(p, area, time.Second, "")
			})
		}
		m.serversDiffer = m.serversDiffer || m.options.From == nil && differ(&m.cells[0].trial.shot.Server, &s.Server)
	}

	foot := m.Image.Rect
	foot.Min.Y = foot.Max.Y - m.captionHeight
	m.Paint(foot, picture.Surround, m.scale, func(p *picture.Picture, area picture.Rect) {
		area = area.Pad(2*gutter, 0)
		right := func(text string, ink color.NRGBA) picture.Label {
			return picture.NewLabel(text, area.X+area.W, area.Center().Y, ink).Aligned(picture.Right)
		}
		p.Write(right(fmt.Sprintf("%.1f s", (m.options.Start+frame.At).Seconds()), picture.Muted))
		if area.CutRight(56); m.serversDiffer {
			warning := right("The servers are playing different games", picture.Warn)
			p.Write(warning)
			area.CutRight(warning.Width() + 2*gutter)
		}
		p.Write(picture.NewLabel(m.caption, area.X, area.Center().Y, picture.Muted).Fit(area.W))
	})
	return m.Add(frame)
}

// differ reports whether two servers could be told apart by eye. They come to differ when
// a hand acts at another moment, or aims at a body that its client draws elsewhere.
func differ(a, b *rules.Snapshot) bool {
	const visible = 4 // pixels
	return !slices.EqualFunc(a.Bodies, b.Bodies, func(a, b rules.Body) bool { return a.Pose.Pos().Sub(b.Pose.Pos()).Len() < visible })
}
