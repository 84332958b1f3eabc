package record

import (
	"context"
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// A panel is one view of a trial.
type panel struct {
	trial   *trial
	shows   content
	heading heading

	at      image.Point
	canvas  *film.Canvas
	picture view.Picture
}

type content uint8

const (
	showServer  content = iota
	showClient          // what the player draws
	showOverlay         // that, and the server's bodies as ghosts
)

func (p *panel) paint(region rules.Rect, scale float64) *image.RGBA {
	img, pic := p.canvas.Image, &p.picture
	server := p.trial.rig.Server()
	frame, gauge := p.trial.picture()
	area := view.Rect{W: float64(img.Rect.Dx()), H: float64(img.Rect.Dy())}
	camera := aim(area, region, server.Room.Level().Size())
	style := view.Style{Unnamed: camera.Zoom < 0.6}

	pic.Reset()
	if p.shows == showServer {
		pic.World(camera, server, style)
	} else {
		// Effects are left out: the server has none, and the two must look alike.
		style.Me = frame.Me
		pic.World(camera, &frame.Snapshot, style)
	}
	if p.shows == showOverlay {
		p.ghosts(camera, frame.Bodies)
	}
	// The faint grid would cost bytes wherever a box uncovers it.
	pic.Polygons = slices.DeleteFunc(pic.Polygons, func(p view.Polygon) bool { return p.Color == view.Grid })
	draw.Draw(img, img.Rect, image.NewUniform(view.Background), image.Point{}, draw.Src)
	p.canvas.Paint(pic)

	pic.Reset()
	if left := camera.ToScreen(rules.Vec{}).X; left > 0 && area.W-2*left > 320*scale {
		area.X, area.W = left, area.W-2*left // the arena, without the bars beside it
	}
	b := badges{pic, area.Inset(8 * scale), min(scale, area.W/320)}
	switch p.shows {
	case showServer:
		b.name("Server")
	case showClient:
		b.name("Client")
		b.gauge(gauge)
	case showOverlay:
		b.gauge(gauge)
	}
	p.canvas.Paint(pic)
	return img
}

// ghosts outlines where the server had each body at the same age, if that is
// somewhere else, and ties the one that is furthest out to its outline. The
// ghost of a prediction is where the server has got to so far.
func (p *panel) ghosts(camera view.Camera, bodies []rules.Body) {
	var tie []view.Shape
	furthest, now := rules.BoxSize, float64(p.trial.rig.Server().Tick)
	for _, b := range bodies {
		drawn := b.Pose
		var known bool
		if b.Pose, known = p.trial.rig.Truth(b.ID, min(b.At, now)); !known {
			continue
		}
		apart := drawn.Pos().Sub(b.Pose.Pos()).Len()
		if apart > 1 || math.Abs(math.Remainder(drawn.Angle-b.Pose.Angle, 2*math.Pi)) > 0.05 {
			p.picture.Ghosts(camera, []rules.Body{b})
		}
		if apart > furthest && b.At <= now {
			from, to := camera.ToScreen(drawn.Pos()), camera.ToScreen(b.Pose.Pos())
			furthest, tie = apart, append(tie[:0], view.Line(from, to, 2, view.Text), view.Disc(from, 4, view.Text), view.Disc(to, 4, view.Text))
		}
	}
	p.picture.Add(tie...)
}

// aim returns a camera that shows a region, or else the whole arena, with the
// floor at the bottom.
func aim(area view.Rect, region rules.Rect, whole rules.Vec) view.Camera {
	if region == (rules.Rect{}) {
		return view.Fit(area, whole)
	}
	size := region.Max.Sub(region.Min)
	zoom := min(area.W/size.X, area.H/size.Y)
	return view.Camera{Area: area, Zoom: zoom, Focus: rules.Vec{X: region.Min.X + size.X/2, Y: region.Max.Y - area.H/zoom/2}}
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
