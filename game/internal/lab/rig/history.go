package rig

import (
	"cmp"
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// historyTicks is how far back the truth is known.
const historyTicks = 4 * rules.TickRate

// A history is the server's recent poses, in a ring indexed by tick.
type history [historyTicks]tickPoses

type tickPoses struct {
	tick  rules.Tick
	poses []bodyPose // in order of id
}

type bodyPose struct {
	id   rules.ID
	pose rules.Pose
}

func (h *history) slot(tick rules.Tick) *tickPoses { return &h[uint64(tick)%historyTicks] }

func (h *history) add(snap *rules.Snapshot) {
	m := h.slot(snap.Tick)
	m.tick, m.poses = snap.Tick, m.poses[:0]
	for i := range snap.Bodies {
		m.poses = append(m.poses, bodyPose{snap.Bodies[i].ID, snap.Bodies[i].Pose})
	}
}

func (h *history) at(id rules.ID, tick rules.Tick) (rules.Pose, bool) {
	m := h.slot(tick)
	i, found := slices.BinarySearchFunc(m.poses, id, func(p bodyPose, id rules.ID) int { return cmp.Compare(p.id, id) })
	if m.tick != tick || !found {
		return rules.Pose{}, false
	}
	return m.poses[i].pose, true
}

// pose interpolates between two ticks. A step moves a body along a straight
// line, so that is where it was.
func (h *history) pose(id rules.ID, at float64) (rules.Pose, bool) {
	whole, part := math.Modf(at)
	from, ok := h.at(id, rules.Tick(whole))
	if !ok || part == 0 {
		return from, ok
	}
	to, ok := h.at(id, rules.Tick(whole)+1)
	if !ok {
		return rules.Pose{}, false
	}
	return rules.Pose{
		X:     from.X + (to.X-from.X)*part,
		Y:     from.Y + (to.Y-from.Y)*part,
		Angle: from.Angle + math.Remainder(to.Angle-from.Angle, 2*math.Pi)*part,
	}, true
}
