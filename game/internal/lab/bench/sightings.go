package bench

import (
	"math"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A benchmark checks that what it has timed was right, by comparing poses.

// sightings are the poses that somebody had, by tick.
type sightings map[rules.Tick]map[rules.ID]rules.Pose

// add keeps a snapshot's poses, unless the sightings are nil.
func (s sightings) add(snapshot *rules.Snapshot) {
	if s == nil {
		return
	}
	poses := make(map[rules.ID]rules.Pose, len(snapshot.Bodies))
	for _, b := range snapshot.Bodies {
		poses[b.ID] = b.Pose
	}
	s[snapshot.Tick] = poses
}

// rounding is how many quanta a pose that was sent may be from the server's.
const rounding = 0.5001

// compare counts, on the ticks that both have, the poses that are within so many quanta
// of each other, those that are not, and the bodies that only one of the two has.
func (s sightings) compare(other sightings, quanta float64) (same, different, lone int) {
	for tick, ours := range s {
		theirs, both := other[tick]
		if !both {
			continue
		}
		lone += len(ours) + len(theirs)
		for id, a := range ours {
			b, found := theirs[id]
			if !found {
				continue
			}
			lone -= 2
			if max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y)) <= quanta*rules.Quantum &&
				math.Abs(math.Remainder(a.Angle-b.Angle, 2*math.Pi)) <= quanta*rules.AngleQuantum {
				same++
			} else {
				different++
			}
		}
	}
	return same, different, lone
}
