package player

import (
	"slices"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// tolerance is how many pixels a body may be from a snapshot's and still be
// right. Rounding explains about half of it.
const tolerance = 0.25

// reconcile restores a checkpoint if a snapshot differs from what was simulated
// for its tick and the budget allows.
func (t *timeline) reconcile() {
	// The newest snapshot waits, since a correction needs the one after it.
	wrong, end := false, t.next
	for !wrong && t.checked+1 < min(t.room.newest.Tick, end) {
		confirmed := t.confirmed(t.checked + 1)
		if wrong = confirmed != nil && !t.agree(confirmed, t.simulated(t.checked+1)); !wrong {
			t.checked++
		}
	}
	for len(t.checkpoints) > 1 && t.checkpoints[1].tick <= t.checked+1 {
		t.spare = append(t.spare, t.checkpoints[0])
		t.checkpoints = slices.Delete(t.checkpoints, 0, 1)
	}
	from := t.checkpoints[0]
	if !wrong || !t.budget.spend(int(end-from.tick)*len(t.shown.Bodies)) {
		return
	}
	t.spare, t.checkpoints = append(t.spare, t.checkpoints[1:]...), t.checkpoints[:1]
	t.sim.Restore(&from.Checkpoint)
	t.next, t.checked, t.rewound = from.tick, t.room.newest.Tick-1, true
}

// easeCorrections has the easer take up what a rollback has changed of the
// moment that was last drawn.
func (t *timeline) easeCorrections() {
	t.before, t.shown = t.shown, t.before
	t.sample(&t.shown, t.moment)
	for _, b := range t.shown.Bodies {
		if was := t.before.Body(b.ID); was != nil {
			t.easer.absorb(b.ID, was.Pose, b.Pose)
		}
	}
}

// agree reports whether a tick was simulated as the server's snapshot has it.
func (t *timeline) agree(server, simulated *rules.Snapshot) bool {
	sameGrip := func(a, b rules.Grip) bool { return a.Body == b.Body && a.Anchor == b.Anchor && a.Target == b.Target }
	if server.Room.Round != simulated.Room.Round || !slices.Equal(server.Blocks, simulated.Blocks) ||
		!slices.EqualFunc(server.Grips, simulated.Grips, sameGrip) {
		return false
	}
	rest := simulated.Bodies
	for i := range server.Bodies {
		b := &server.Bodies[i]
		if b.Pending {
			continue
		}
		if len(rest) == 0 || rest[0].ID != b.ID || !t.room.simulates(b) && (b.Driven != rest[0].Driven || t.strayed(rest[0].Pose, server.Tick, i)) {
			return false
		}
		rest = rest[1:]
	}
	return len(rest) == 0
}

// strayed reports whether a pose is wrong for the i'th body of a confirmed tick.
func (t *timeline) strayed(pose rules.Pose, at rules.Tick, i int) bool {
	s := t.slot(at)
	return extent(minus(pose, s.confirmed.Bodies[i].Pose), &s.confirmed.Bodies[i]) > s.tolerances[i]
}

// takeConfirmed makes the scene for a tick out of its snapshot.
func (t *timeline) takeConfirmed(scene, confirmed *rules.Snapshot) {
	scene.Tick, scene.Room, scene.Blocks = confirmed.Tick, confirmed.Room, confirmed.Blocks
	scene.Bodies, scene.Grips = scene.Bodies[:0], append(scene.Grips[:0], confirmed.Grips...)
	for _, b := range confirmed.Bodies {
		switch {
		case b.Pending:
			continue
		case ownedBall(&b):
			b.Driven = !t.room.simulates(&b)
		case b.Born < scene.Tick && !b.Driven && !b.OwnerSimulated && t.sim.Body(b.ID) == nil:
			b.Motion, t.inexact = t.room.motionAfter(b.ID, scene.Tick), true // it is on its way already
			if b.Pinned {
				b.Pose.X, b.Pose.Y = pinOf(&b, &t.room.level)
			}
		}
		scene.Bodies = append(scene.Bodies, b)
	}
}

// pinOf returns where the level pins a body. A sim pins it where it first sees it,
// and a blow may have it off its pin just then.
func pinOf(b *rules.Body, level *rules.Level) (x, y float64) {
	pin := b.Pose.Pos()
	for _, prop := range level.Props {
		if prop.Prop == b.Prop && prop.Kind == b.Kind {
			pin = rules.Round(prop.Pose.Pos())
		}
	}
	return pin.X, pin.Y
}

// correct puts the bodies that have strayed where a snapshot has them. An exact
// sim never needs it. Any other does, since poses are rounded and neither motion
// nor contacts are sent.
func (t *timeline) correct(confirmed *rules.Snapshot) {
	if confirmed.Tick == t.room.newest.Tick {
		return
	}
	for i := range confirmed.Bodies {
		b := &confirmed.Bodies[i]
		if body := t.sim.Body(b.ID); body != nil && !b.Driven && !ownedBall(b) && t.strayed(body.Pose(), confirmed.Tick, i) {
			t.inexact = true
			_ = body.Place(b.Pose, t.motion(b.ID, confirmed.Tick, body.Motion())) // what the physics refuses stays where it was
		}
	}
}
