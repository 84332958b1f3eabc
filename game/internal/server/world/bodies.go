package world

import (
	"errors"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

type (
	box  = netsync.Object[rules.BoxState]
	ball = netsync.Object[rules.BallState]
)

func (w *World) handleBodies() {
	w.partition()
	count := func(o *box, n int) {
		if o.State().Kind == rules.KindBox {
			w.countBox(o.Creator(), n)
		}
		w.countOwned(o.Owner(), n)
	}
	rules.Boxes.Handle(w.server, netsync.Hooks[rules.BoxState]{
		Loaded: func(o *box) {
			count(o, +1)
			w.changes.unborn = append(w.changes.unborn, o)
		},
		Destroyed: func(o *box, _ netsync.Cause) {
			count(o, -1)
			w.changes.gone = append(w.changes.gone, o.ID())
		},
		CheckSpawn: w.checkSpawn,
		Allow:      w.allowGrab,
		OwnerChanged: func(o *box, previous rules.PlayerID) {
			w.countOwned(previous, -1)
			w.countOwned(o.Owner(), +1)
			if b := w.snap.Body(o.ID()); b != nil {
				b.Owner = o.Owner()
			}
		},
	})
	rules.Balls.Handle(w.server, netsync.Hooks[rules.BallState]{
		CheckWrite: w.checkBall,
		Destroyed:  func(o *ball, _ netsync.Cause) { w.changes.gone = append(w.changes.gone, o.ID()) },
	})
}

// maxNotice is how many ticks ahead a player may date the birth of a box.
const maxNotice = rules.TickRate / 4

// checkSpawn validates a player's box. They have drawn it already, so its colour
// and angle are theirs to choose: the server's box is then the same box.
func (w *World) checkSpawn(from rules.PlayerID, state *rules.BoxState, origin netsync.Origin) error {
	p := w.players[from]
	switch {
	case p == nil || state.Kind != rules.KindBox || state.Prop != 0:
		return errors.New("players can spawn only boxes")
	case origin.Owner != netsync.Nobody || origin.Group != 0 || origin.Name != "":
		return errors.New("a new box cannot have an owner, a group or a name")
	case !w.allow(p.spawns):
		return fmt.Errorf("too fast: the limit is %d boxes a second", w.limits.SpawnsPerSecond)
	}
	at := w.level.SpawnArea().Clamp(state.Pose().Pos())
	state.X, state.Y = at.X, at.Y
	state.Born = min(max(state.Born, w.server.Tick()), w.server.Tick()+maxNotice)
	return w.admitBox(from, at)
}

// checkBall keeps the ball in the arena and under the speed limit, whatever its
// owner says. That is all that a server can do under owner authority.
func (w *World) checkBall(o *ball, state *rules.BallState) error {
	size := w.current.Map.Def(rules.KindBall, o.State().Prop).Size
	at := w.level.Arena.Grow(-min(size.X, size.Y) / 4).Clamp(state.Pose().Pos()) // it sinks a little as it bounces
	state.X, state.Y = at.X, at.Y
	if speed := state.Motion.Velocity.Len(); speed > rules.MaxSpeed {
		state.Motion.Velocity = state.Motion.Velocity.Scale(rules.MaxSpeed / speed)
	}
	return nil
}

// publishPoses copies the result of a step to the objects. netsync works out
// which have changed by as much as a quantum.
func (w *World) publishPoses() {
	w.sim.Read(&w.snap)
	bodies := w.snap.Bodies // in the same order as the objects
	for o := range rules.Boxes.All(w.server) {
		for len(bodies) > 0 && bodies[0].ID < o.ID() {
			bodies = bodies[1:]
		}
		// A player's box has no body until the end of its first tick.
		if state := o.State(); len(bodies) > 0 && bodies[0].ID == o.ID() && bodies[0].Pose != state.Pose() {
			w.logError(o.Set(state.At(bodies[0].Pose)))
		}
	}
	for o := range rules.Balls.All(w.server) {
		// On the tick that its owner lets go, their last write still stands.
		if body := w.snap.Body(o.ID()); body != nil && !body.Driven && o.Owner() == netsync.Nobody {
			w.logError(o.Set(o.State().At(body.Pose, body.Motion)))
		}
	}
}

// expire removes the boxes whose time is up, held or not.
func (w *World) expire() {
	for i := range w.snap.Bodies {
		if b := &w.snap.Bodies[i]; b.Expires != 0 && b.Expires <= w.server.Tick() {
			if o := rules.Boxes.Get(w.server, b.ID); o != nil {
				w.logError(o.Destroy())
			}
		}
	}
}

// spawn adds one of the server's own bodies, and returns its ID.
func (w *World) spawn(b rules.Body) rules.ID {
	var err error
	born, origin := w.server.Tick(), netsync.Origin{}
	if origin.ID = w.server.Reserve(); b.OwnerSimulated {
		_, err = rules.Balls.SpawnWith(w.server, rules.BallState{Prop: b.Prop, Hue: b.Hue, Born: born}.At(b.Pose, rules.Motion{}), origin)
	} else {
		_, err = rules.Boxes.SpawnWith(w.server, rules.BoxState{Kind: b.Kind, Prop: b.Prop, Hue: b.Hue, Born: born}.At(b.Pose), origin)
	}
	w.logError(err)
	return origin.ID
}

// clear removes every box, and the props too if asked.
func (w *World) clear(props bool) {
	for o := range rules.Boxes.All(w.server) {
		if props || o.State().Kind == rules.KindBox {
			w.logError(o.Destroy())
		}
	}
	if props {
		for o := range rules.Balls.All(w.server) {
			w.logError(o.Destroy())
		}
	}
}
