package world

import (
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// The size of a region, in pixels. Smaller ones fit a view more closely, but each
// adds to every frame. They are tall, so that a falling box stays in one.
const regionWidth, regionHeight = 512, 1024

func regionAt(p rules.Vec) netsync.Region {
	const farthest = 1 << 20 // a view comes from a client, and may be anywhere
	return netsync.Region{X: int32(min(max(p.X/regionWidth, 0), farthest)), Y: int32(min(max(p.Y/regionHeight, 0), farthest))}
}

// partition sorts boxes and blocks into regions. A map's props may be of any size,
// or hinged to one in view, so they are kept apart, in the rows below 0.
func (w *World) partition() {
	rules.Blocks.Partition(w.server, func(o *block) netsync.Region { return regionAt(o.State().Cell.Centre()) })
	rules.Boxes.Partition(w.server, func(o *box) netsync.Region {
		r := regionAt(o.State().Pose().Pos())
		if o.Name() != "" {
			r.Y = ^r.Y
		}
		return r
	})
}

// regionRule sends the regions that two areas touch, and a map's props wherever they are.
func regionRule(near, far rules.Rect) func(netsync.Region) netsync.Interest {
	touches := func(area rules.Rect, r netsync.Region) bool {
		first, last := regionAt(area.Min), regionAt(area.Max)
		return first.X <= r.X && r.X <= last.X && first.Y <= r.Y && r.Y <= last.Y
	}
	return func(r netsync.Region) netsync.Interest {
		props := r.Y < 0
		if props {
			r.Y = ^r.Y
		}
		switch {
		case touches(near, r):
			return netsync.Near
		case props || touches(far, r):
			return netsync.Far
		}
		return netsync.Hidden
	}
}
