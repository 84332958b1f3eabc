package rollback

import (
	"maps"
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// follow gives a world the state, bodies and joints of a frame from the state feed,
// and some grips. A body that it has already stays where it is.
func (c *clientCore[S, B, I]) follow(w *World[S, B], f *Frame[S, B], grips []Grip) {
	w.State, w.Tick, w.owed = c.game.state.Clone(&f.State), f.Tick, 0
	if w.level.resets != f.level.resets {
		w.level = &level{resets: f.level.resets - 1}
		c.fail(catch(func() { c.fail(w.Reset()) }))
	}
	for b := range w.Bodies() {
		if s := f.Body(b.ID); s == nil || s.model != b.model && s.model.key() != b.model.key() {
			b.Remove()
		} else {
			b.Data, b.model = s.Data, s.model
		}
	}
	w.prune()
	for i := 0; i < len(f.Bodies) && len(w.bodies) < len(f.Bodies); i++ {
		if s := &f.Bodies[i]; w.Body(s.ID) == nil {
			c.addShown(w, s)
		}
	}

	wanted := f.Joints
	for j := range w.Joints() {
		for len(wanted) > 0 && wanted[0].ID < j.ID {
			wanted = wanted[1:]
		}
		if len(wanted) == 0 || wanted[0].ID != j.ID || wanted[0].A != j.a || wanted[0].B != j.b || j.Tune(wanted[0].Def) != nil {
			j.Remove()
		} else {
			j.Data = wanted[0].Data
		}
	}
	for _, s := range f.Joints {
		if a, b := w.Body(s.A), w.Body(s.B); w.Joint(s.ID) == nil && (a != nil || s.A == 0) && (b != nil || s.B == 0) {
			_, _ = w.JoinAs(s.ID, a, b, s.Def, s.Data) // what the physics refuses is left out
		}
	}
	w.gripping = append(w.gripping[:0], grips...)
	w.end()
}

func (c *clientCore[S, B, I]) addShown(w *World[S, B], s *Shown[B]) {
	def := s.model.def
	pin := def.Pose
	def.Pose, def.Motion = s.Pose, c.serverMotion(s, w.level.config.Gravity, nil)
	if def.Pinned { // a blow may have it off its pin just now
		def.Pose.X, def.Pose.Y = pin.X, pin.Y
	}
	if b, err := w.AddAs(s.ID, def, s.Data); err == nil { // what the physics refuses is left out
		b.model = s.model
	}
}

// tolerance is how many pixels a body may be from the server's pose and still be right.
// Rounding explains about half of it.
const tolerance = 0.25

// followState brings the followed timeline up to the newest frame. It is what a client
// predicts from when it cannot be exact: the game runs on, so that contacts stay warm
// and sleepers asleep, and each body that strays is put where the server has it.
func (c *clientCore[S, B, I]) followState() {
	t, f := &c.followed, c.newest()
	grips := f.Grips
	switch gap := f.Tick - t.tick; {
	case !t.alive:
		c.begin(t)
	case !c.inputs.slow && gap <= c.game.ticks(0.5):
		// With the rules, and the player's own input, little strays that nobody else has touched.
		for t.tick < f.Tick {
			turn := c.guessTurn(t.tick+1, c.followedSent)
			for _, cmd := range turn.commands {
				c.followedSent = cmd.id
			}
			c.advance(t, turn, true)
		}
		grips = slices.Clone(c.use(t).gripping)
	default:
		c.use(t).owed = min(int(gap), maxStride)
		c.move(c.world)
	}
	w := c.use(t)
	c.follow(w, f, grips)
	c.followedSent = max(c.followedSent, c.done)
	t.dirty, t.tick = true, w.Tick

	for _, b := range w.bodies {
		s, own := f.Body(b.ID), b.Motion()
		if s == nil || b.model.def.Type == physics.Fixed {
			continue
		}
		// A cap rounds poses further, and then leaves some as they were on an earlier tick.
		// Taken at their word, they would spoil a simulation that knows better.
		steps, interval := s.object.Coarseness()
		age, within := float64(interval-1)/float64(w.tickRate), tolerance*float64(steps)
		if interval > 1 && s.Pose == b.heard {
			continue
		} else if interval > 1 {
			within += b.model.extent(minus(s.Pose, b.heard)) + b.model.extent(coast(physics.Pose{}, own, age))
		}
		if b.heard = s.Pose; b.model.extent(minus(b.Pose(), s.Pose)) > within {
			m := c.serverMotion(s, w.level.config.Gravity, &own)
			_ = b.Correct(coast(s.Pose, m, age/2), m) // what the physics refuses stays where it was
		}
	}
}

// unsynced is the mode Off: the server's physics at the server's step, told what exists
// and what is gripped, and never where anything is.
//
// Nothing here adds error. If every message arrived on the tick that it was sent, and
// the rules did nothing but remove and then add bodies in order of ID, and grip them,
// the result would be the server's, bit for bit. A body that comes one tick late meets a
// different pile, and each collision grows the difference.
type unsynced[S any, B comparable] struct {
	world *World[S, B]
	since float64 // ticks of local time since it began
	steps netsync.Tick
	// offsets has, for each body, the server's tick less steps when it was added. So each
	// body has the age that it has really been given.
	offsets map[ID]netsync.Tick
}

// runUnsynced takes the steps that are due by the local clock, before any frame is read.
func (c *clientCore[S, B, I]) runUnsynced() {
	o := c.off
	if o == nil {
		return
	}
	o.since += min(c.elapsed, 2*leap) * float64(c.game.rules.TickRate)
	for ; float64(o.steps) < math.Round(o.since); o.steps++ {
		o.world.owed = 1
		c.move(o.world)
	}
}

// hearUnsynced acts on the newest frame at once, whichever tick it is from.
func (c *clientCore[S, B, I]) hearUnsynced() {
	o, f := c.off, c.newest()
	c.follow(o.world, f, f.Grips)
	for _, b := range o.world.bodies {
		s := f.Body(b.ID)
		if b.model.def.Type == physics.Kinematic || c.game.owner(b.Data) != netsync.Nobody {
			_ = b.Correct(s.Pose, c.serverMotion(s, o.world.level.config.Gravity, nil)) // the physics is not what moves it
			delete(o.offsets, b.ID)
		}
		if _, known := o.offsets[b.ID]; !known {
			o.offsets[b.ID] = f.Tick - o.steps
		}
	}
	if len(o.offsets) > 2*len(f.Bodies) {
		maps.DeleteFunc(o.offsets, func(id ID, _ netsync.Tick) bool { return f.Body(id) == nil })
	}
}

func (c *clientCore[S, B, I]) drawUnsynced(f *Frame[S, B]) {
	f.copyRoom(c.newest())
	if c.off == nil {
		if c.net.Stats().Frames < 2 && !c.net.Stats().Resting {
			return // it takes two poses to tell how fast a body is going
		}
		c.off = &unsynced[S, B]{world: c.game.emptyWorld(c.world.seed), offsets: map[ID]netsync.Tick{}}
		c.hearUnsynced()
	}
	o := c.off
	// A frame may fall up to half a step to either side of the last one. Any time that a
	// body has lost beyond maxLag, as in a hidden tab, is written off and counts as error.
	between, maxLag := math.Round((o.since-float64(o.steps))*64)/64, c.game.ticks(0.375)
	for i := range f.Bodies {
		s := &f.Bodies[i]
		if b := o.world.Body(s.ID); b != nil {
			o.offsets[s.ID] = max(o.offsets[s.ID], c.net.Tick()-maxLag-o.steps)
			s.Motion, s.At = b.Motion(), float64(o.steps+o.offsets[s.ID])+between
			s.Pose = coast(b.Pose(), s.Motion, between/float64(c.game.rules.TickRate))
		}
	}
}
