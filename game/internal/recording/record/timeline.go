package record

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/client/typeface"
	"github.com/boxfall/boxfall/game/internal/lab"
	"github.com/boxfall/boxfall/game/internal/recording/shot"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

const (
	timelineHeight = 150 // at a scale of 1
	timelineSpan   = time.Second
)

// watch has the trial's shots carry the lab's timeline, if it has a player on a network.
func (t *trial) watch() {
	if t.player == nil {
		return
	}
	own := t.player.Player
	name := func(id rules.PlayerID) string { return typeface.Name(&own.Frame().Snapshot, id) }
	probe := lab.Game.Watch(own.Client(), t.player.Path, t.rig.History(), name)
	t.afterStep = func() {
		drawn := *own.Drawn()
		if own.Mode() == player.Off && len(drawn.Bodies) > 0 { // each body has its own age
			drawn.Moment = 0
			for i := range drawn.Bodies {
				drawn.Moment += drawn.Bodies[i].At / float64(len(drawn.Bodies))
			}
		}
		probe.Updated(t.rig.Now(), t.Server().Tick, &drawn, t.tick%2 == 0)
	}
	t.camera.OnTake = func(s *shot.Shot) { s.Timeline = probe.Timeline.Clone() }
}

// drawTimeline fills an area of an empty picture.
func drawTimeline(pic *picture.Picture, s *shot.Shot, area picture.Rect, scale float64) {
	// The timeline has one size of text, so it is drawn at that and then scaled.
	pic.Fill(picture.Rect{W: area.W / scale, H: area.H/scale + 1}, picture.Surround)
	s.Timeline.Draw((*picture.Picture)(pic), picture.Rect{Y: gutter, W: area.W / scale, H: area.H/scale - gutter}, timelineSpan, "")
	place := func(p *picture.Point) { *p = picture.Point{X: area.X + p.X*scale, Y: area.Y + p.Y*scale} }
	for _, polygon := range pic.Polygons {
		for i := range polygon.Points {
			place(&polygon.Points[i])
		}
	}
	for i := range pic.Shapes {
		shape := &pic.Shapes[i]
		place(&shape.Center)
		for _, length := range []*float64{&shape.W, &shape.H, &shape.Radius, &shape.Border} {
			*length *= scale
		}
	}
	for i := range pic.Labels {
		place(&pic.Labels[i].At)
		pic.Labels[i].Size *= scale
	}
}
