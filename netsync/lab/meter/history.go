package meter

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// maxGap is the most ticks over which a moving body's pose is interpolated.
const maxGap = 12

// A History is the server's recent poses. The zero value is empty.
type History struct {
	// Span is how many ticks back it goes.
	Span  netsync.Tick
	ticks []tickPoses // oldest first
	found int         // the index that was last looked up
}

type tickPoses struct {
	tick  netsync.Tick
	poses []bodyPose // in order of ID
	next  int        // after the one that was last looked up
}

type bodyPose struct {
	id   rollback.ID
	pose physics.Pose
}

// Newest returns the last tick that it has.
func (h *History) Newest() netsync.Tick {
	if len(h.ticks) == 0 {
		return 0
	}
	return h.ticks[len(h.ticks)-1].tick
}

// Add notes a tick's bodies, in order of ID, in place of any that are not earlier.
func (h *History) Add(tick netsync.Tick, bodies iter.Seq[Place]) {
	t := h.open(tick)
	for b := range bodies {
		t.poses = append(t.poses, bodyPose{b.ID, b.Pose})
	}
}

// Rest notes that nothing has moved up to a tick.
func (h *History) Rest(tick netsync.Tick) {
	if n := len(h.ticks); n > 0 && tick > h.Newest() {
		last := h.ticks[n-1].poses
		t := h.open(tick)
		t.poses = append(t.poses, last...)
	}
}

func (h *History) open(tick netsync.Tick) *tickPoses {
	for len(h.ticks) > 0 && h.Newest() >= tick {
		h.ticks = h.ticks[:len(h.ticks)-1]
	}
	var memory []bodyPose
	for len(h.ticks) > 1 && h.ticks[1].tick <= tick-h.Span {
		memory, h.ticks = h.ticks[0].poses[:0], h.ticks[1:]
	}
	// Left to append, every tick's memory would double as a room passed 128 bodies, and stay so.
	if len(h.ticks) > 0 {
		if bodies := len(h.ticks[len(h.ticks)-1].poses); cap(memory) < bodies || cap(memory) > bodies*3/2+16 {
			memory = make([]bodyPose, 0, bodies+bodies/8+8)
		}
	}
	h.ticks = append(h.ticks, tickPoses{tick: tick, poses: memory})
	return &h.ticks[len(h.ticks)-1]
}

// pose is quickest when it is asked for one body after another.
func (t *tickPoses) pose(id rollback.ID) (physics.Pose, bool) {
	if t.next >= len(t.poses) || t.poses[t.next].id != id {
		var found bool
		if t.next, found = slices.BinarySearchFunc(t.poses, id, func(p bodyPose, id rollback.ID) int { return cmp.Compare(p.id, id) }); !found {
			return physics.Pose{}, false
		}
	}
	t.next++
	return t.poses[t.next-1].pose, true
}

// Pose is a Meter's Truth. A step moves a body along a straight line, so between two
// ticks that is where it was.
func (h *History) Pose(id rollback.ID, at float64) (physics.Pose, bool) {
	i := h.found // a frame's bodies are mostly of one moment
	if i == 0 || i >= len(h.ticks) || at <= float64(h.ticks[i-1].tick) || at > float64(h.ticks[i].tick) {
		i, _ = slices.BinarySearchFunc(h.ticks, at, func(t tickPoses, at float64) int { return cmp.Compare(float64(t.tick), at) })
		h.found = i
	}
	switch {
	case i < len(h.ticks) && float64(h.ticks[i].tick) == at:
		return h.ticks[i].pose(id)
	case i == 0 || i == len(h.ticks):
		return Withheld, false
	}
	before, after := &h.ticks[i-1], &h.ticks[i]
	from, was := before.pose(id)
	to, is := after.pose(id)
	if from != to && after.tick-before.tick > maxGap {
		return Withheld, was && is
	}
	part := (at - float64(before.tick)) / float64(after.tick-before.tick)
	return physics.Pose{
		X:     from.X + (to.X-from.X)*part,
		Y:     from.Y + (to.Y-from.Y)*part,
		Angle: from.Angle + math.Remainder(to.Angle-from.Angle, 2*math.Pi)*part,
	}, was && is
}
