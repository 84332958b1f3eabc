package player

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	// maxLead is how many ticks beyond the newest snapshot are predicted.
	maxLead = rules.TickRate
	// timelineLength is how many ticks are kept, and so the most that one update
	// can simulate. It covers maxLead, a heartbeat and checkpointEvery.
	timelineLength = 192
	// checkpointEvery bounds how far before a wrong tick a rollback starts.
	checkpointEvery = 16
)

// A timeline is the player's own run of the server's simulation, from the oldest
// snapshot that has yet to be checked to just after the newest input.
//
// It does on each tick what the server does. A tick whose snapshot has arrived is
// confirmed, and takes its spawns, removals and grips from that. Any other is
// guessed (guess.go). While each snapshot agrees with what was simulated for its
// tick, the timeline only grows. When one differs, the sim is restored from a
// checkpoint and run forward again (reconcile.go).
type timeline struct {
	room   *room
	hand   *hand
	easer  *easer // nil if only balls are drawn from it
	budget budget
	region region

	sim rules.Sim
	// next is the tick that the sim has stepped to, and has yet to follow.
	next  rules.Tick
	ticks [timelineLength]tick
	// checked is the last tick that is known to need no rollback.
	checked rules.Tick
	// checkpoints are in order, and the first is no later than checked+1.
	checkpoints []*checkpoint
	spare       []*checkpoint
	undo        rules.Checkpoint
	blocks      []rules.Block // the newest, which ticks share and never change

	rewound bool // and yet to be run forward again
	inexact bool // the sim has taken something from rounded poses
	coarse  bool // a cap has cut down the newest snapshot

	// shown is the room at moment, which is fractional.
	shown  rules.Snapshot
	moment float64
	head   rules.Snapshot // the poses at next
	before rules.Snapshot // memory for another moment
	leapt  bool           // moment has not simply moved on
	capped bool           // by maxLead
	steps  int64          // since the last frame
}

// A tick is what is known of one of the server's ticks. Each snapshot is valid
// only if its Tick is the one asked for, and holds only the region.
type tick struct {
	confirmed  rules.Snapshot // as the server sent it
	tolerances []float64      // for each of its bodies
	simulated  rules.Snapshot // what the sim followed, with the sim's poses
}

// A checkpoint is the sim as it was when tick was next.
type checkpoint struct {
	tick rules.Tick
	rules.Checkpoint
}

func newTimeline(r *room, h *hand, e *easer, bodySteps int) *timeline {
	return &timeline{room: r, hand: h, easer: e, budget: budget{size: bodySteps}}
}

func (t *timeline) slot(at rules.Tick) *tick { return &t.ticks[uint64(at)%timelineLength] }

// confirmed returns the server's snapshot of a tick, or nil.
func (t *timeline) confirmed(at rules.Tick) *rules.Snapshot { return ofTick(&t.slot(at).confirmed, at) }

// simulated returns a tick as it was last simulated, or nil.
func (t *timeline) simulated(at rules.Tick) *rules.Snapshot { return ofTick(&t.slot(at).simulated, at) }

func ofTick(s *rules.Snapshot, at rules.Tick) *rules.Snapshot {
	if s.Tick != at || at == 0 {
		return nil
	}
	return s
}

// confirm keeps a snapshot from the server.
func (t *timeline) confirm(snap *rules.Snapshot) {
	if !slices.Equal(t.blocks, snap.Blocks) {
		t.blocks = slices.Clone(snap.Blocks)
	}
	kept := &t.slot(snap.Tick).confirmed
	kept.Tick, kept.Room, kept.Blocks = snap.Tick, snap.Room, t.blocks
	kept.Bodies = t.region.crop(kept.Bodies[:0], snap.Bodies, t.room.client.Player())
	kept.Grips = append(kept.Grips[:0], snap.Grips...)
	t.allowForCap(t.slot(snap.Tick))
}

// update brings the timeline up to the newest input, and fills shown. The frame
// is the last one drawn, and focus is the middle of the region.
func (t *timeline) update(last *Frame, focus rules.Vec) {
	r := t.room
	t.region.choose(r.newest.Bodies, focus, t.budget.bodies(2*(r.due-r.clock)))
	t.confirm(&r.newest) // again, with the boxes that the player has just spawned
	t.budget.earn(r.step)

	// Input up to due decides the poses of due+2: see rules.HandAt.
	limit := float64(r.newest.Tick + maxLead)
	moment := min(max(r.due+2, float64(r.newest.Tick+1), t.moment), limit)
	end := rules.Tick(math.Ceil(moment))
	t.capped, t.leapt = moment == limit, moment-t.moment > r.step+maxStep/2
	if !t.reaches(end) {
		t.restart(last, end)
	} else if !t.rewound {
		t.reconcile()
	}
	for t.next < end-1 {
		// The next rollback will most likely be to the newest snapshot.
		if t.next%checkpointEvery == 0 || t.next == r.newest.Tick {
			t.save()
		}
		t.step()
	}

	// The last step is taken before its input is known, so it is undone.
	t.sim.Save(&t.undo)
	t.step()
	if t.rewound && t.easer != nil && t.moment >= float64(t.checkpoints[0].tick) {
		t.easeCorrections()
	}
	t.moment, t.rewound = moment, false
	t.sample(&t.shown, moment)
	t.publishBalls()
	t.sim.Restore(&t.undo)
	t.next--
}

// reaches reports whether the timeline can go on to a tick, and still keep all
// that a rollback needs.
func (t *timeline) reaches(end rules.Tick) bool {
	if len(t.checkpoints) == 0 || t.room.newest.Tick < t.checked {
		return false
	}
	oldest := t.checkpoints[0].tick
	return end >= t.next && end-oldest < timelineLength && t.lastConfirmed(oldest) != nil
}

// restart begins again from the newest snapshot alone.
func (t *timeline) restart(last *Frame, end rules.Tick) {
	newest := t.room.newest.Tick
	t.sim, t.next, t.checked, t.leapt, t.rewound = rules.Sim{}, newest, newest, true, false
	t.checkpoints, t.spare = nil, nil
	t.save()
	// A ball that the player simulates carries on from where it is drawn.
	for at := newest; at < end; at++ {
		s := &t.slot(at).simulated
		s.Tick, s.Bodies = at, s.Bodies[:0]
		for _, b := range last.Bodies {
			if b.OwnerSimulated {
				s.Bodies = append(s.Bodies, b)
			}
		}
	}
}

// adopt carries on from the server's own sim, as it was at the end of a recent tick.
func (t *timeline) adopt(sim rules.Sim, at rules.Tick) {
	t.sim, t.next, t.checked = sim, at+1, t.room.client.Tick()-1
	t.checkpoints, t.rewound, t.inexact = nil, true, false
	t.sim.Step()
	t.save()
}

func (t *timeline) save() {
	if n := len(t.checkpoints); n > 0 && t.checkpoints[n-1].tick == t.next {
		return
	}
	if len(t.spare) == 0 {
		t.spare = append(t.spare, new(checkpoint))
	}
	c := t.spare[len(t.spare)-1]
	t.spare, t.checkpoints = t.spare[:len(t.spare)-1], append(t.checkpoints, c)
	c.tick = t.next
	t.sim.Save(&c.Checkpoint)
}

// step does the rest of the server's tick, and then the step that begins its next.
func (t *timeline) step() {
	scene, kept := &t.head, &t.slot(t.next).simulated
	confirmed := t.confirmed(t.next)
	if confirmed != nil {
		t.takeConfirmed(scene, confirmed)
	} else {
		t.guess(scene)
	}
	t.sim.Follow(scene)
	if confirmed != nil {
		t.correct(confirmed)
	}
	t.keepBallsOnPath(scene)
	t.sim.Read(scene)
	*scene, *kept = *kept, *scene

	t.sim.Step()
	t.next++
	t.steps++
}

// sample fills a snapshot with the room at a moment no later than next.
func (t *timeline) sample(into *rules.Snapshot, moment float64) {
	from := t.simulated(min(rules.Tick(moment), t.next-1))
	to := t.simulated(from.Tick + 1)
	if from.Tick+1 == t.next {
		to = &t.head
		to.Tick, to.Bodies = 0, append(to.Bodies[:0], from.Bodies...)
		t.sim.Read(to)
	}
	part := moment - float64(from.Tick)
	into.Bodies, into.Grips = into.Bodies[:0], append(into.Grips[:0], from.Grips...)
	for _, b := range from.Bodies {
		if b.Driven && !b.OwnerSimulated {
			continue // it is at the edge of the region, and only gets in the way
		}
		switch then := to.Body(b.ID); {
		case then == nil:
			b.Pose = coast(b.Pose, b.Motion, part)
		case part == 1:
			b.Pose = then.Pose
		default:
			b.Pose = plus(b.Pose, minus(then.Pose, b.Pose), part)
		}
		b.At = moment
		into.Bodies = append(into.Bodies, b)
	}
}
