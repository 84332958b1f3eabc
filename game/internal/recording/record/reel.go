package record

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/recording/record/flipbook"
	"github.com/boxfall/boxfall/game/internal/recording/record/folder"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A reel is one GIF: a grid of panels under headings, and a caption below.
type reel struct {
	gif    *flipbook.Writer
	sheet  *canvas
	scale  float64 // of text and margins; 1 at the default size
	panels []*panel
	region rules.Rect // of the arena to show; zero for all of it
	clock  view.Rect
}

// A column is a stack of panels. It has a heading if its first panel has one.
type column []*panel

// Sizes at a scale of 1.
const (
	headingHeight = 46
	captionHeight = 28
	gutter        = 6
)

// newReels lays out the three GIFs.
func newReels(ctx context.Context, o *Options, trials []*trial, out *folder.Folder) ([]*reel, error) {
	region, err := framing(ctx, o)
	if err != nil {
		return nil, err
	}
	worst, best := trials[0], trials[len(trials)-1]
	var comparison []column
	for _, t := range slices.Compact([]*trial{best, worst}) {
		comparison = append(comparison, column{{trial: t, shows: showServer, heading: syncHeading(t.mode)}, {trial: t, shows: showClient}})
	}
	overlay := []column{{{trial: worst, shows: showOverlay, heading: overlayHeading(worst.mode)}}}
	modes := make([]column, min(len(trials), 2))
	for i, t := range trials {
		modes[i%2] = append(modes[i%2], &panel{trial: t, shows: showOverlay, heading: modeHeading(t.mode)})
	}

	reels := make([]*reel, 3)
	for i, columns := range [][]column{comparison, overlay, modes} {
		file := []string{ComparisonFile, OverlayFile, ModesFile}[i]
		if reels[i], err = newReel(out.Writer(file), o, columns); err != nil {
			return nil, err
		}
		reels[i].region = region
	}
	return reels, nil
}

// newReel places the panels, and paints all that stays the same around them.
func newReel(w io.Writer, o *Options, columns []column) (*reel, error) {
	gif, err := flipbook.NewWriter(w, o.Size)
	if err != nil {
		return nil, err
	}
	width, height, usual := float64(o.Size.X), float64(o.Size.Y), DefaultOptions().Size
	// Text shrinks more slowly than the picture, so that it stays legible.
	scale := min(width/float64(usual.X), height/float64(usual.Y))
	r := &reel{gif: gif, sheet: newCanvas(o.Size), scale: max(scale, math.Sqrt(scale))}
	gap, head, foot := math.Round(gutter*r.scale), math.Round(headingHeight*r.scale), math.Round(captionHeight*r.scale)

	var p view.Picture
	p.Fill(view.Rect{W: width, H: height}, view.Surround)
	free := height - foot + gap // for panels, each with a gap below it
	for _, panel := range columns[0] {
		if panel.heading.title != "" {
			free -= head
		}
	}
	size := image.Pt(int((width+gap)/float64(len(columns))-3*gap), int(free/float64(len(columns[0]))-gap))
	for i, column := range columns {
		x, y := gap+float64(i)*(float64(size.X)+3*gap), 0.0
		for _, panel := range column {
			if panel.heading.title != "" {
				panel.heading.draw(&p, view.Rect{X: x, Y: y, W: float64(size.X), H: head}, r.scale)
				y += head
			}
			panel.at, panel.canvas = image.Pt(int(x), int(y)), newCanvas(size)
			r.panels = append(r.panels, panel)
			y += float64(size.Y) + gap
		}
	}

	r.clock = view.Rect{X: width - 64*r.scale, Y: height - foot, W: 64 * r.scale, H: foot}
	caption := view.Label{
		Text: "Boxfall · " + o.subject() + " · " + describe(o.Network),
		At:   view.Point{X: 2 * gap, Y: r.clock.Center().Y}, Size: 13 * r.scale, Color: view.Muted,
	}
	p.Write(caption.Fit(r.clock.X - caption.At.X))
	r.sheet.paint(&p)
	return r, nil
}

// shoot adds the trials as they are now, at a time of the game, for a while.
func (r *reel) shoot(at, lasts time.Duration) error {
	for _, panel := range r.panels {
		img := panel.paint(r.region, r.scale)
		draw.Draw(r.sheet.image, img.Rect.Add(panel.at), img, image.Point{}, draw.Src)
	}
	var p view.Picture
	p.Fill(r.clock, view.Surround)
	p.Write(view.Label{
		Text: fmt.Sprintf("%.1f s", at.Truncate(100*time.Millisecond).Seconds()),
		At:   view.Point{X: r.clock.X + r.clock.W - 2*gutter*r.scale, Y: r.clock.Center().Y},
		Size: 13 * r.scale, Align: view.Right, Color: view.Muted,
	})
	r.sheet.paint(&p)
	return r.gif.Add(r.sheet.image, lasts)
}

// A heading is a title with a line of explanation beside or under it.
type heading struct {
	title, detail string
	mode          player.Mode
}

func syncHeading(mode player.Mode) heading {
	if mode == player.Off {
		return heading{"Sync off", "same physics and spawns, no correction", mode}
	}
	return heading{"Sync on", "the client follows the server (" + mode.String() + ")", mode}
}

func overlayHeading(mode player.Mode) heading {
	return heading{"Sync " + mode.String(), "solid: the client's boxes; outlined: the server's, at the same age", mode}
}

func modeHeading(mode player.Mode) heading {
	does, _ := mode.Explain()
	return heading{mode.String(), does, mode}
}

func (h heading) draw(p *view.Picture, area view.Rect, scale float64) {
	at := view.Point{X: area.X + gutter*scale, Y: area.Center().Y}
	title := view.Label{Text: h.title, At: at, Size: 24 * scale, Bold: true, Color: h.mode.Color()}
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
	for _, line := range lines[:min(len(lines), 2)] {
		p.Write(line)
	}
}
