package record

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/film"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A panel is one view of a shot, under a strip of badges. Its value is its name there.
type panel string

const (
	serverPanel  panel = "Server"
	clientPanel  panel = "Client" // what the player draws
	overlayPanel panel = ""       // that, and the server's bodies as ghosts
)

func (kind panel) paint(c *film.Canvas, place image.Rectangle, scale float64, s *shot.Shot, region rules.Rect) {
	// Effects are left out: the server has none, and the two must look alike.
	room, me, measured := &s.Frame.Snapshot, s.Frame.Me, s
	if kind == serverPanel {
		room, me, measured = &s.Server, 0, nil
	}
	paintBadges(c, cutTop(&place, pixels(badgesHeight*scale)), min(scale, float64(place.Dx())/280), string(kind), measured)
	c.Paint(place, picture.Background, 1, func(p *picture.Picture, area picture.Rect) {
		camera := aim(area, region, s.Server.Room.Level().Size())
		drawRoom(p, camera, room, view.Style{Me: me, Unnamed: camera.Zoom < 0.6})
		if kind == overlayPanel {
			ghosts(p, camera, &s.Frame)
		}
	})
}

// drawRoom leaves out the faint grid, which would cost bytes wherever a box uncovers it.
func drawRoom(p *picture.Picture, camera picture.Camera, room *rules.Snapshot, style view.Style) {
	view.On(p, camera).World(room, style)
	p.Polygons = slices.DeleteFunc(p.Polygons, func(p picture.Polygon) bool { return p.Color == picture.Grid })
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
