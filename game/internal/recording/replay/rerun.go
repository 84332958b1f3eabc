package replay

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
)

// A rerun is the simulation behind a stage's stream of causes. It follows the
// recorded causes, which from the start of a scene give the recorded game again.
//
// They cannot if the recording begins in mid-game, lacks ticks, or was made by a
// build that rounds differently. The rest of such a round is then Driven by the
// recorded poses: lockstep keeps its true timing, but is sent far more bytes.
type rerun struct {
	feed   *world.Feed
	sim    rules.Sim
	snap   rules.Snapshot
	driven bool
	drove  bool // it has been driven at some time
}

func (r *rerun) tick(server *netsync.Server) error {
	if r.feed.Wanted() {
		round := r.snap.Room.Round
		r.snap.Capture(server, rules.Viewed)
		r.sim.Step()
		r.driven = r.driven && r.snap.Room.Round == round || slices.ContainsFunc(r.snap.Bodies, r.strays)
		r.drove = r.drove || r.driven
		for i := range r.snap.Bodies {
			r.snap.Bodies[i].Driven = r.snap.Bodies[i].Driven || r.driven
		}
		r.sim.Follow(&r.snap)
	}
	return r.feed.Tick(&r.sim, &r.snap)
}

// strays reports whether the sim will not have a body where the recording does.
func (r *rerun) strays(b rules.Body) bool {
	body := r.sim.Body(b.ID)
	if body == nil {
		return b.Born < r.snap.Tick
	}
	return !b.Driven && body.Pose().Pos().Sub(b.Pose.Pos()).Len() > 2*rules.Quantum
}
