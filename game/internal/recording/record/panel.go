package record

import (
	"context"
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A panel is one view of a trial, under a strip of badges.
type panel struct {
	trial   *trial // nil for the legend
	shows   content
	heading heading

	at      image.Point
	below   float64 // the height of its timeline, or 0
	canvas  *film.Canvas
	picture picture.Picture
}

type content uint8

const (
	showServer  content = iota
	showClient          // what the player draws
	showOverlay         // that, and the server's bodies as ghosts
)

func (p *panel) paint(region rules.Rect, scale float64) *image.RGBA {
	img, pic, s := p.canvas.Image, &p.picture, p.trial.shot
	strip := picture.Rect{W: float64(img.Rect.Dx()), H: math.Round(stripHeight * scale)}
	camera := aim(picture.Rect{Y: strip.H, W: strip.W, H: float64(img.Rect.Dy()) - strip.H - p.below}, region, s.Server.Room.Level().Size())
	style := view.Style{Unnamed: camera.Zoom < 0.6}

	pic.Reset()
	if p.shows == showServer {
		view.On(pic, camera).World(&s.Server, style)
	} else {
		// Effects are left out: the server has none, and the two must look alike.
		style.Me = s.Frame.Me
		view.On(pic, camera).World(&s.Frame.Snapshot, style)
	}
	if p.shows == showOverlay {
		ghosts(pic, camera, &s.Frame)
	}
	paintArena(p.canvas, pic)

	if p.below > 0 {
		pic.Reset()
		drawTimeline(pic, s, picture.Rect{Y: float64(img.Rect.Dy()) - p.below, W: strip.W, H: p.below}, p.below/timelineHeight)
		p.canvas.Paint(pic)
	}

	pic.Reset()
	b := newBadges(pic, strip, min(scale, strip.W/280))
	switch p.shows {
	case showServer:
		b.name("Server")
	case showClient:
		b.figures(s)
		b.name("Client")
	case showOverlay:
		b.figures(s)
	}
	p.canvas.Paint(pic)
	return img
}

// paintArena replaces all that a canvas shows.
func paintArena(canvas *film.Canvas, pic *picture.Picture) {
	// The faint grid would cost bytes wherever a box uncovers it.
	pic.Polygons = slices.DeleteFunc(pic.Polygons, func(p picture.Polygon) bool { return p.Color == picture.Grid })
	draw.Draw(canvas.Image, canvas.Image.Rect, image.NewUniform(picture.Background), image.Point{}, draw.Src)
	canvas.Paint(pic)
}

// ghosts outlines where the server had each body at the same age, if that is
// somewhere else, and ties the one that is furthest out to its outline.
func ghosts(pic *picture.Picture, camera picture.Camera, f *player.Frame) {
	var from, to rules.Vec
	for _, ghost := range f.Ghosts {
		drawn := f.Body(ghost.ID)
		if drawn == nil {
			continue
		}
		apart := drawn.Pose.Pos().Sub(ghost.Pose.Pos()).Len()
		if apart > 1 || math.Abs(math.Remainder(drawn.Pose.Angle-ghost.Pose.Angle, 2*math.Pi)) > 0.05 {
			view.On(pic, camera).Ghosts([]rules.Body{ghost})
		}
		if apart > max(from.Sub(to).Len(), rules.BoxSize) {
			from, to = drawn.Pose.Pos(), ghost.Pose.Pos()
		}
	}
	if from != to {
		tie(pic, camera.ToScreen(from), camera.ToScreen(to), min(max(2*camera.Zoom, 1.2), 2))
	}
}

func tie(pic *picture.Picture, from, to picture.Point, width float64) {
	pic.Add(picture.Line(from, to, width, picture.Text), picture.Disc(from, 2*width, picture.Text), picture.Disc(to, 2*width, picture.Text))
}

// aim returns a camera that shows a region, or else the whole arena, with the
// floor at the bottom.
func aim(area picture.Rect, region rules.Rect, whole rules.Vec) picture.Camera {
	if region == (rules.Rect{}) {
		return picture.Fit(area, whole)
	}
	size := region.Max.Sub(region.Min)
	zoom := min(area.W/size.X, area.H/size.Y)
	return picture.Camera{Area: area, Zoom: zoom, Focus: rules.Vec{X: region.Min.X + size.X/2, Y: region.Max.Y - area.H/zoom/2}}
}

// framing returns the part of the arena to show, or zero for all of it. Boxes
// from one spout fill little of an arena, so that scene is rehearsed with no
// player to see where they come to lie.
func framing(ctx context.Context, o *Options) (rules.Rect, error) {
	if o.From != nil || o.Settings.Scene != rules.Pour {
		return rules.Rect{}, nil
	}
	r, err := rig.New(rig.Config{World: world.Config{Settings: o.Settings}})
	if err != nil {
		return rules.Rect{}, err
	}
	r.Start()
	middle := o.Settings.Room().Level().Size().X / 2
	var reach, height rig.Spread
	for tick := rules.Tick(0); tick < rules.Ticks(o.Start+o.Duration) && ctx.Err() == nil; tick++ {
		r.Step()
		for _, b := range r.Server().Bodies {
			if settled := b.Motion.Velocity.Len() < 100 && r.Server().Tick-b.Born > rules.TickRate; settled {
				reach.Add(math.Abs(b.Pose.X - middle))
				height.Add(max(rules.FloorY-b.Pose.Y, 0))
			}
		}
	}
	half := min(max(reach.Quantile(0.99)+rules.BoxSize, 280), middle)
	top := max(rules.FloorY-height.Quantile(0.99)-5*rules.BoxSize, 0)
	return rules.Rect{Min: rules.Vec{X: middle - half, Y: top}, Max: rules.Vec{X: middle + half, Y: rules.FloorY + 14}}, ctx.Err()
}
