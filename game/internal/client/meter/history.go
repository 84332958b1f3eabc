package meter

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// maxGap is the most ticks over which a moving body's pose is interpolated.
const maxGap = 12

// A History is the server's recent poses. The zero value is empty.
type History struct {
	// Span is how many ticks back it goes.
	Span  rules.Tick
	ticks []tickPoses // oldest first
}

type tickPoses struct {
	tick  rules.Tick
	poses []bodyPose // in order of ID
}

type bodyPose struct {
	id   rules.ID
	pose rules.Pose
}

// Newest returns the last tick that it has.
func (h *History) Newest() rules.Tick {
	if len(h.ticks) == 0 {
		return 0
	}
	return h.ticks[len(h.ticks)-1].tick
}

// Add notes a tick, in place of any that are not earlier.
func (h *History) Add(tick rules.Tick, bodies []rules.Body) {
	t := h.open(tick)
	for i := range bodies {
		t.poses = append(t.poses, bodyPose{bodies[i].ID, bodies[i].Pose})
	}
}

// Rest notes that nothing has moved up to a tick.
func (h *History) Rest(tick rules.Tick) {
	if n := len(h.ticks); n > 0 && tick > h.Newest() {
		last := h.ticks[n-1].poses
		t := h.open(tick)
		t.poses = append(t.poses, last...)
	}
}

func (h *History) open(tick rules.Tick) *tickPoses {
	for len(h.ticks) > 0 && h.Newest() >= tick {
		h.ticks = h.ticks[:len(h.ticks)-1]
	}
	var memory []bodyPose
	for len(h.ticks) > 1 && h.ticks[1].tick <= tick-h.Span {
		memory, h.ticks = h.ticks[0].poses[:0], h.ticks[1:]
	}
	h.ticks = append(h.ticks, tickPoses{tick, memory})
	return &h.ticks[len(h.ticks)-1]
}

func (t *tickPoses) pose(id rules.ID) (rules.Pose, bool) {
	i, found := slices.BinarySearchFunc(t.poses, id, func(p bodyPose, id rules.ID) int { return cmp.Compare(p.id, id) })
	if !found {
		return rules.Pose{}, false
	}
	return t.poses[i].pose, true
}

// Pose is a Meter's Truth. A step moves a body along a straight line, so between two
// ticks that is where it was.
func (h *History) Pose(id rules.ID, at float64) (rules.Pose, bool) {
	i, exact := slices.BinarySearchFunc(h.ticks, at, func(t tickPoses, at float64) int { return cmp.Compare(float64(t.tick), at) })
	switch {
	case exact:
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
	return rules.Pose{
		X:     from.X + (to.X-from.X)*part,
		Y:     from.Y + (to.Y-from.Y)*part,
		Angle: from.Angle + math.Remainder(to.Angle-from.Angle, 2*math.Pi)*part,
	}, was && is
}
