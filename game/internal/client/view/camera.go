package view

import "github.com/boxfall/boxfall/game/internal/rules"

// Zooms are in screen units to a world pixel.
const (
	maxZoom   = 4
	touchZoom = 0.6
)

// A Camera shows part of the arena in an area of the screen.
type Camera struct {
	Area  Rect
	Focus rules.Vec // the place that is in the middle of Area
	Zoom  float64   // screen units to a world pixel
}

// Fit returns a camera that shows all of an arena of the given size.
func Fit(area Rect, size rules.Vec) Camera {
	zoom := min(area.W/max(size.X, 1), area.H/max(size.Y, 1))
	return Camera{Area: area, Focus: size.Scale(0.5), Zoom: max(zoom, 1e-3)}
}

// Home returns the camera that a player starts with. It shows all of an ordinary
// arena or of a map, and of a very large one the part around the spout. On a phone
// held upright it gives up the sides too, or boxes would be too small to touch.
func Home(area Rect, level *rules.Level) Camera {
	size, most := level.Size(), rules.Vec{X: rules.DefaultWidth, Y: rules.Height}
	if level.Scene.HasMap() {
		most = most.Scale(4)
	}
	c := Fit(area, rules.Vec{X: min(size.X, most.X), Y: min(size.Y, most.Y)})
	if c.Focus = level.Spout; area.H > area.W {
		c.Zoom = max(c.Zoom, min(area.H/size.Y, touchZoom))
	}
	return c.Move(area.Center(), 1, Point{}, size)
}

// ToScreen returns where a place in the world is drawn.
func (c Camera) ToScreen(v rules.Vec) Point {
	mid := c.Area.Center()
	return Point{X: mid.X + (v.X-c.Focus.X)*c.Zoom, Y: mid.Y + (v.Y-c.Focus.Y)*c.Zoom}
}

// ToWorld is the inverse of ToScreen.
func (c Camera) ToWorld(p Point) rules.Vec {
	mid := c.Area.Center()
	return rules.Vec{X: c.Focus.X + (p.X-mid.X)/c.Zoom, Y: c.Focus.Y + (p.Y-mid.Y)/c.Zoom}
}

// Visible returns the part of the world that the camera shows.
func (c Camera) Visible() rules.Rect {
	a := c.Area
	return rules.Rect{Min: c.ToWorld(Point{X: a.X, Y: a.Y}), Max: c.ToWorld(Point{X: a.X + a.W, Y: a.Y + a.H})}
}

// Move returns the camera zoomed by a factor about a point, and then with the
// picture dragged by a distance. It stays within an arena of that size.
func (c Camera) Move(about Point, factor float64, drag Point, size rules.Vec) Camera {
	fixed := c.ToWorld(about)
	c.Zoom = max(min(c.Zoom*factor, maxZoom), Fit(c.Area, size).Zoom)
	c.Focus = c.Focus.Add(fixed.Sub(c.ToWorld(Point{X: about.X + drag.X, Y: about.Y + drag.Y})))

	within := func(focus, shown, size float64) float64 {
		half := min(shown/c.Zoom, size) / 2
		return min(max(focus, half), size-half)
	}
	c.Focus = rules.Vec{X: within(c.Focus.X, c.Area.W, size.X), Y: within(c.Focus.Y, c.Area.H, size.Y)}
	return c
}

// rect returns where a rectangle of the world is drawn.
func (c Camera) rect(r rules.Rect) Rect {
	a, b := c.ToScreen(r.Min), c.ToScreen(r.Max)
	return Rect{X: a.X, Y: a.Y, W: b.X - a.X, H: b.Y - a.Y}
}
