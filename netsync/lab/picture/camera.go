package picture

import "github.com/boxfall/boxfall/physics"

// A Camera shows part of a game's world in an area of the screen.
type Camera struct {
	Area  Rect
	Focus physics.Vec // the place that is in the middle of Area
	Zoom  float64     // screen units to one of the world's
}

// Fit returns a camera that shows all of a world of the given size.
func Fit(area Rect, size physics.Vec) Camera {
	zoom := min(area.W/max(size.X, 1), area.H/max(size.Y, 1))
	return Camera{Area: area, Focus: size.Scale(0.5), Zoom: max(zoom, 1e-3)}
}

// ToScreen returns where a place in the world is drawn.
func (c Camera) ToScreen(v physics.Vec) Point {
	mid := c.Area.Center()
	return Point{X: mid.X + (v.X-c.Focus.X)*c.Zoom, Y: mid.Y + (v.Y-c.Focus.Y)*c.Zoom}
}

// ToWorld is the inverse of ToScreen.
func (c Camera) ToWorld(p Point) physics.Vec {
	mid := c.Area.Center()
	return physics.Vec{X: c.Focus.X + (p.X-mid.X)/c.Zoom, Y: c.Focus.Y + (p.Y-mid.Y)/c.Zoom}
}

// Visible returns the part of the world that the camera shows.
func (c Camera) Visible() physics.Rect {
	a := c.Area
	return physics.Rect{Min: c.ToWorld(Point{X: a.X, Y: a.Y}), Max: c.ToWorld(Point{X: a.X + a.W, Y: a.Y + a.H})}
}

// Move returns the camera zoomed by a factor about a point, and then with the
// picture dragged by a distance. It stays within a world of that size.
func (c Camera) Move(about Point, factor float64, drag Point, size physics.Vec) Camera {
	const maxZoom = 4
	fixed := c.ToWorld(about)
	c.Zoom = max(min(c.Zoom*factor, maxZoom), Fit(c.Area, size).Zoom)
	c.Focus = c.Focus.Add(fixed.Sub(c.ToWorld(Point{X: about.X + drag.X, Y: about.Y + drag.Y})))

	within := func(focus, shown, size float64) float64 {
		half := min(shown/c.Zoom, size) / 2
		return min(max(focus, half), size-half)
	}
	c.Focus = physics.Vec{X: within(c.Focus.X, c.Area.W, size.X), Y: within(c.Focus.Y, c.Area.H, size.Y)}
	return c
}
