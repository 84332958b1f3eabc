package meter

import (
	"iter"
	"slices"

	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/physics"
)

// brisk is the least speed, in pixels a frame, from which a body does not stop dead by itself.
const brisk = 0.25

// A Freeze finds the frames in which every body stands still, though one of them
// was moving briskly when they last moved. The zero value is ready.
type Freeze struct {
	last, next map[rollback.ID]physics.Pose
	moving     []rollback.ID
}

// Watch takes the bodies of the next frame. It reports whether any has moved, and
// whether none has though one should have.
func (z *Freeze) Watch(bodies iter.Seq[Place]) (moved, frozen bool) {
	if z.next == nil {
		z.next = map[rollback.ID]physics.Pose{}
	}
	clear(z.next)
	for b := range bodies {
		z.next[b.ID] = b.Pose
		was, ok := z.last[b.ID]
		if !ok || was == b.Pose {
			continue
		}
		if !moved {
			moved, z.moving = true, z.moving[:0]
		}
		if b.Pose.Pos().Sub(was.Pos()).Len() >= brisk {
			z.moving = append(z.moving, b.ID)
		}
	}
	z.last, z.next = z.next, z.last
	remains := func(id rollback.ID) bool { _, ok := z.last[id]; return ok }
	return moved, !moved && slices.ContainsFunc(z.moving, remains)
}
