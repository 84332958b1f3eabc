package world

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// The size of a region, in pixels. Smaller ones fit a view more closely, but each
// adds to every frame. They are tall, so that a falling box stays in one.
const regionWidth, regionHeight = 512, 1024

func regionAt(p rules.Vec) netsync.Region {
	return netsync.Region{X: max(int32(p.X), 0) / regionWidth, Y: max(int32(p.Y), 0) / regionHeight}
}

// partition sorts boxes and blocks into regions. A map's props may be of any size,
// or hinged to one in view, so they are kept apart, in the rows below 0.
func (w *World) partition() {
	rules.Blocks.Partition(w.server, func(o *block) netsync.Region { return regionAt(o.State().Cell.Centre()) })
	rules.Boxes.Partition(w.server, func(o *box) netsync.Region {
		state := o.State()
		r := regionAt(rules.Vec{X: state.X, Y: state.Y})
		if state.Prop != 0 {
			r.Y = ^r.Y
		}
		return r
	})
}

// regionRule sends the regions that two areas touch, and a map's props wherever they are.
func regionRule(near, far rules.Rect) func(netsync.Region) netsync.Interest {
	bounds := rules.Rect{Max: rules.Vec{X: math.MaxInt32, Y: math.MaxInt32}} // a view comes from a client, and may be anywhere
	touches := func(area rules.Rect, r netsync.Region) bool {
		first, last := regionAt(bounds.Clamp(area.Min)), regionAt(bounds.Clamp(area.Max))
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
