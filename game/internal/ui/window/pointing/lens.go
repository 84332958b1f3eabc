package pointing

import (
	"cmp"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/boxfall/boxfall/game/internal/client/view"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/gui"
	"github.com/boxfall/boxfall/netsync/lab/picture"
)

// A Lens is how far the player has panned and zoomed. It is kept relative to
// the home view, so that it means the same after the window is resized. The
// zero value is the home view.
type Lens struct {
	shift rules.Vec
	Zoom  float64 // as a power of two

	// See Hand.Lead.
	driving bool
	follow  *rules.Vec
}

var LensHelp = []gui.Command{
	{Cap: "Wheel", Help: "zoom; so do + and −, and a pinch"},
	{Cap: "Arrows", Help: "pan, as does dragging the sky; 0 resets"},
}

// LevelOf returns a room's level, and the usual one until the room arrives.
func LevelOf(s *rules.Snapshot) *rules.Level {
	room := s.Room
	room.Width = cmp.Or(room.Width, rules.DefaultWidth)
	return new(room.Level())
}

// Camera returns the lens's view of an arena in an area of the screen.
func (l Lens) Camera(area picture.Rect, level *rules.Level) picture.Camera {
	camera := view.Home(area, level)
	camera.Focus = camera.Focus.Add(l.shift)
	return camera.Move(area.Center(), math.Exp2(l.Zoom), picture.Point{}, level.Size())
}

// Steer applies the wheel, the keys and any pinch. One press pans only if sky
// is true, since it may be dragging something else.
func (l *Lens) Steer(c *gui.Canvas, area picture.Rect, level *rules.Level, sky bool) {
	const panSpeed, zoomSpeed = 900, 1.5 // screen units, and doublings, a second
	axis := func(less, more ebiten.Key) float64 {
		step := min(c.Elapsed.Seconds(), 0.1)
		switch {
		case c.IsHeld(less):
			return -step
		case c.IsHeld(more):
			return step
		}
		return 0
	}
	about := area.Center()
	drag := picture.Point{X: panSpeed * axis(ebiten.KeyArrowRight, ebiten.KeyArrowLeft), Y: panSpeed * axis(ebiten.KeyArrowDown, ebiten.KeyArrowUp)}
	if l.driving {
		drag.X = 0
	}
	if l.follow != nil {
		at, middle := l.Camera(area, level).ToScreen(*l.follow), area.Pad(area.W/3, area.H/20)
		catchUp := min(8*c.Elapsed.Seconds(), 1)
		drag.X += catchUp * (min(max(at.X, middle.X), middle.X+middle.W) - at.X)
		drag.Y += catchUp * (min(max(at.Y, middle.Y), middle.Y+middle.H) - at.Y)
	}
	doublings := zoomSpeed * axis(ebiten.KeyMinus, ebiten.KeyEqual)
	if c.PointsAt(area) && c.Wheel != (picture.Point{}) {
		// At most a notch a frame, since some wheels and trackpads report several.
		about, doublings = c.Pointer, min(max(c.Wheel.Y, -1), 1)/6
		drag.X += 30 * min(max(c.Wheel.X, -1), 1)
	}

	switch presses := c.PressesOn(area); {
	case len(presses) >= 2:
		a, b := presses[0], presses[1]
		span := a.At.Sub(b.At)
		before := span.Sub(a.Moved.Sub(b.Moved))
		about = picture.Point{X: (a.At.X + b.At.X) / 2, Y: (a.At.Y + b.At.Y) / 2}
		drag = picture.Point{X: (a.Moved.X + b.Moved.X) / 2, Y: (a.Moved.Y + b.Moved.Y) / 2}
		doublings = math.Log2(max(span.Len(), 1) / max(before.Len(), 1))
	case len(presses) == 1 && sky:
		drag = presses[0].Moved
	case c.MiddleHeld:
		drag = c.Moved
	}

	home, camera := view.Home(area, level), l.Camera(area, level).Move(about, math.Exp2(doublings), drag, level.Size())
	*l = Lens{shift: camera.Focus.Sub(home.Focus), Zoom: math.Log2(camera.Zoom / home.Zoom)}
	if c.WasHit(ebiten.KeyDigit0) {
		*l = Lens{}
	}
}

// ScrollBar shows which part of the arena is in view, when that is not all.
func ScrollBar(c *gui.Canvas, camera picture.Camera, level *rules.Level) {
	seen, area, width := camera.Visible(), camera.Area, level.Width
	if c.Bare || seen.Max.X-seen.Min.X >= width-1 {
		return
	}
	track := picture.Around(picture.Point{X: area.Center().X, Y: area.Y + area.H - 9}, area.W/3, 4)
	thumb := picture.Rect{X: track.X + track.W*seen.Min.X/width, Y: track.Y, W: max(track.W*(seen.Max.X-seen.Min.X)/width, 4), H: track.H}
	c.Add(picture.Panel(track, 2, picture.Surface), picture.Panel(thumb, 2, picture.Muted))
}
