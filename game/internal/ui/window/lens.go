package window

import (
	"cmp"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// A lens is how far the player has panned and zoomed. It is kept relative to
// the home view, so that it means the same after the window is resized. The
// zero value is the home view.
type lens struct {
	shift rules.Vec
	zoom  float64 // as a power of two
}

var lensHelp = []command{
	{cap: "Wheel", help: "zoom; so do + and −, and a pinch"},
	{cap: "Arrows", help: "pan, as does dragging the sky; 0 resets"},
}

// levelOf returns a room's level, and the usual one until the room arrives.
func levelOf(s *rules.Snapshot) *rules.Level {
	room := s.Room
	room.Width = cmp.Or(room.Width, rules.DefaultWidth)
	return new(room.Level())
}

// camera returns the lens's view of an arena in an area of the screen.
func (l lens) camera(area view.Rect, level *rules.Level) view.Camera {
	camera := view.Home(area, level)
	camera.Focus = camera.Focus.Add(l.shift)
	return camera.Move(area.Center(), math.Exp2(l.zoom), view.Point{}, level.Size())
}

// steer applies the wheel, the keys and any pinch. One press pans only if sky
// is true, since it may be dragging something else.
func (l *lens) steer(c *canvas, area view.Rect, level *rules.Level, sky bool) {
	const panSpeed, zoomSpeed = 900, 1.5 // screen units, and doublings, a second
	axis := func(less, more ebiten.Key) float64 {
		step := min(c.elapsed.Seconds(), 0.1)
		switch {
		case c.isHeld(less):
			return -step
		case c.isHeld(more):
			return step
		}
		return 0
	}
	about := area.Center()
	drag := view.Point{X: panSpeed * axis(ebiten.KeyArrowRight, ebiten.KeyArrowLeft), Y: panSpeed * axis(ebiten.KeyArrowDown, ebiten.KeyArrowUp)}
	doublings := zoomSpeed * axis(ebiten.KeyMinus, ebiten.KeyEqual)
	if c.pointsAt(area) && c.wheel != (view.Point{}) {
		// At most a notch a frame, since some wheels and trackpads report several.
		about, doublings = c.pointer, min(max(c.wheel.Y, -1), 1)/6
		drag.X += 30 * min(max(c.wheel.X, -1), 1)
	}

	switch presses := c.pressesOn(area); {
	case len(presses) >= 2:
		a, b := presses[0], presses[1]
		span := minus(a.at, b.at)
		before := minus(span, minus(a.moved, b.moved))
		about = view.Point{X: (a.at.X + b.at.X) / 2, Y: (a.at.Y + b.at.Y) / 2}
		drag = view.Point{X: (a.moved.X + b.moved.X) / 2, Y: (a.moved.Y + b.moved.Y) / 2}
		doublings = math.Log2(max(length(span), 1) / max(length(before), 1))
	case len(presses) == 1 && sky:
		drag = presses[0].moved
	case c.middleHeld:
		drag = c.moved
	}

	home, camera := view.Home(area, level), l.camera(area, level).Move(about, math.Exp2(doublings), drag, level.Size())
	*l = lens{shift: camera.Focus.Sub(home.Focus), zoom: math.Log2(camera.Zoom / home.Zoom)}
	if c.wasHit(ebiten.KeyDigit0) {
		*l = lens{}
	}
}

func length(p view.Point) float64 { return math.Hypot(p.X, p.Y) }

// scrollBar shows which part of the arena is in view, when that is not all.
func (c *canvas) scrollBar(camera view.Camera, level *rules.Level) {
	seen, area, width := camera.Visible(), camera.Area, level.Width
	if c.bare || seen.Max.X-seen.Min.X >= width-1 {
		return
	}
	track := around(view.Point{X: area.Center().X, Y: area.Y + area.H - 9}, area.W/3, 4)
	thumb := view.Rect{X: track.X + track.W*seen.Min.X/width, Y: track.Y, W: max(track.W*(seen.Max.X-seen.Min.X)/width, 4), H: track.H}
	c.Add(view.Panel(track, 2, view.Surface), view.Panel(thumb, 2, view.Muted))
}
