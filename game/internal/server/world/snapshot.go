package world

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// changes are what the snapshot has yet to show. Following these, and not capturing
// the room anew, is what makes a box or block that is already there cost nothing.
type changes struct {
	unborn []*box // a player may date a box's birth ahead
	gone   []rules.ID
	blocks bool
}

// follow brings the snapshot, and then the physics, up to date with the objects. It
// reads them rounded, as the clients will, so that nothing is simulated from numbers
// that only the server has.
func (w *World) follow() {
	w.config.OnPhase(Capturing)
	s, c := &w.snap, &w.changes
	s.CaptureRoom(w.server, rules.Viewed)
	if c.blocks {
		s.CaptureBlocks(w.server, rules.Viewed)
	}
	w.dropGone()
	c.unborn = slices.DeleteFunc(c.unborn, func(o *box) bool {
		born := o.State().Born <= s.Tick
		if born && o.Alive() {
			s.CaptureBox(o, rules.Viewed)
		}
		return born || !o.Alive()
	})
	s.CaptureBalls(w.server, rules.Viewed)
	c.blocks = false

	w.config.OnPhase(Rules)
	w.sim.Follow(s)
	w.sim.Read(s)
}

// dropGone takes the bodies that have gone out of the snapshot, and dates the others.
func (w *World) dropGone() {
	gone, bodies, kept := w.changes.gone, w.snap.Bodies, 0
	slices.Sort(gone)
	for i := range bodies {
		for len(gone) > 0 && gone[0] < bodies[i].ID {
			gone = gone[1:]
		}
		if len(gone) == 0 || gone[0] != bodies[i].ID {
			bodies[kept] = bodies[i]
			bodies[kept].At = float64(w.snap.Tick)
			kept++
		}
	}
	w.snap.Bodies, w.changes.gone = bodies[:kept], w.changes.gone[:0]
}
