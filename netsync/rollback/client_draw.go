package rollback

import (
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// leap is the jump in seconds, beyond the time that has passed, that bodies glide over.
const leap = 0.125

// simulate does a frame's work, and fills the frame.
func (c *clientCore[S, B, I]) simulate() {
	c.reviewInputs()
	mode, ok := c.chooseMode()
	owning := mode != Predict && c.frame.Joined && c.canPredict() && c.owns(&c.frame)
	if mode == Predict || owning {
		c.extend(mode == Predict)
		c.confirmAhead(mode)
		c.rollBack(mode == Predict)
		c.sendOwned(&c.shown.picture)
	} else {
		c.stopPredicting()
		c.confirmAhead(mode)
	}
	if mode != Off {
		c.off = nil
	}
	c.frame.Status = c.status(mode)
	if ok {
		c.draw(mode, owning)
		c.settleEffects(mode)
	}
}

// chooseMode returns the mode that is asked for if its feed has come, and meanwhile one
// that can be drawn. It reports false if there is none.
func (c *clientCore[S, B, I]) chooseMode() (Mode, bool) {
	live, viewable := c.inputs.live, c.viewable()
	switch asked := c.Tuning.Mode; {
	case asked == Predict && c.canPredict(), asked == Lockstep && live && c.whyInexact() == "":
		return asked, true
	case asked != Predict && asked != Lockstep && viewable:
		return min(asked, Off), true
	case viewable:
		return Smooth, true
	case live && c.mode == Predict:
		return Predict, true
	}
	return Lockstep, live
}

func (c *clientCore[S, B, I]) status(mode Mode) string {
	why := c.whyInexact()
	switch asked := c.Tuning.Mode; {
	case c.now.Before(c.inputs.noticeUntil):
		return "Desync at " + c.stats.Desync.Error() + ". Corrected from the server's state"
	case mode == Predict && c.capped:
		return "The server's news is over a second old: prediction goes no further"
	case asked == Lockstep && why != "":
		return "No lockstep, so this is smooth: " + why
	case asked == Lockstep && mode != Lockstep:
		return "Fetching the server's simulation"
	case asked == Predict && c.disagrees():
		return "Corrected from the server's state: " + why
	}
	return ""
}

// draw fills the frame: the room as the mode has it, then what the player has authority
// over, then the offsets that hide any jumps.
func (c *clientCore[S, B, I]) draw(mode Mode, owning bool) {
	f := &c.frame
	c.easer.remember(f)
	moment, stalled := f.Moment, c.net.Stats().Stalled
	c.stats.Newest, c.stats.Playhead = c.net.Tick(), c.moment(c.net.ViewClock())
	if c.inputs.live {
		c.stats.Newest, c.stats.Playhead = c.inputs.turns.newest, c.inputs.playhead
	}
	switch mode {
	case Predict:
		c.game.draw(f, &c.shown.picture, c.head, true)
		f.Whole, stalled = c.shown.whole, c.capped
	case Lockstep:
		p := &c.exact.picture
		c.game.draw(f, p, min(max(c.inputs.playhead, float64(p.Tick)), float64(p.Tick+1)), false)
		stalled = c.inputs.stalled
	case Smooth:
		if c.mode == Smooth && f.Joined {
			c.easeExtrapolation(f)
		}
		c.readView(f)
	case Snap:
		f.copyRoom(c.newest())
	case Off:
		c.drawUnsynced(f)
	}
	if owning {
		c.drawOwned(f)
	}

	leapt := mode != Snap && mode != Off && f.Moment-moment > c.elapsedTicks()+leap*float64(c.game.rules.TickRate)
	c.easer.glide(f, mode != c.mode || leapt || c.restarted)
	c.easer.apply(c.game.state, f, c.elapsed, c.Tuning.NoEasing)
	c.mode, c.restarted = mode, false
	f.Joined, f.Me, f.Tick = true, c.net.Player(), c.stats.Newest

	s := &c.stats
	s.Exact, s.Stalled = c.inputs.live && c.inputs.divergedAt == 0, stalled
	s.Confirmed = min(s.Newest, netsync.Tick(f.Moment))
	if s.Head = s.Confirmed; mode == Predict {
		s.Confirmed, s.Head = min(c.shown.checked, c.shown.tick), c.shown.tick
	}
	s.Delay, s.Buffered = c.net.Clock()-c.duration(f.Moment), c.duration(max(float64(s.Newest)-f.Moment, 0))
}

// drawOwned takes the player's own bodies, and their grip on one, from the prediction.
func (c *clientCore[S, B, I]) drawOwned(f *Frame[S, B]) {
	p, me := &c.shown.picture, c.net.Player()
	for i := range p.Bodies {
		ahead := &p.Bodies[i]
		b := f.Body(ahead.ID)
		if b == nil || !c.ownsOrTakes(b) || c.game.owner(ahead.Data) != me {
			continue
		}
		b.Pose, b.Motion, b.At, b.Predicted = p.pose(i, c.head), ahead.Motion, c.head, true
		f.Grips = slices.DeleteFunc(f.Grips, func(g Grip) bool { return g.Body == b.ID })
		for _, g := range p.Grips {
			if g.Body == b.ID {
				f.Grips = append(slices.DeleteFunc(f.Grips, func(old Grip) bool { return old.Player == g.Player }), g)
			}
		}
		f.sortGrips()
	}
}

// settleEffects confirms the effects that the state feed has brought, up to the moment on
// show, and cancels those that should have been confirmed by now.
func (c *clientCore[S, B, I]) settleEffects(mode Mode) {
	through := c.effectsAt
	if !c.inputs.live {
		through = max(through, min(c.net.Tick(), netsync.Tick(c.frame.Moment)))
	}
	c.confirmSentEffects(through)
	began := through
	if mode == Predict {
		began = c.shown.began
	}
	c.ledger.settle(through, began)
}

// confirmSentEffects confirms the state feed's effects up to a tick.
func (c *clientCore[S, B, I]) confirmSentEffects(through netsync.Tick) {
	for len(c.state.effects) > 0 && c.state.effects[0].Tick <= through {
		if e := c.state.effects[0]; e.Tick > c.effectsAt {
			c.ledger.confirm(effect{subject{e.Kind, e.About.join()}, e.Data}, e.Tick)
		}
		c.state.effects = c.state.effects[1:]
	}
	c.effectsAt = through
}

// subscribe tells the server what the client needs, if that has changed. It keeps the
// feed that it has until the other can be drawn.
func (c *clientCore[S, B, I]) subscribe() {
	asked, live := c.Tuning.Mode, c.inputs.live
	exact := (asked == Predict || asked == Lockstep) && c.whyInexact() == ""
	w := want{State: !exact || !live, Inputs: exact || live && !c.viewable()}
	if c.state.on != c.asked.State {
		w.State = c.asked.State // one change at a time, or a feed that is ending would pass for a new one
	}
	w.Seats = w.State && (asked == Predict || c.owns(&c.frame))
	if w.Inputs && asked == Predict {
		w.MaxKbps = maxPredictKbps
	}
	if w.State && asked != Off { // with sync off, a missing body would pass for a desync
		w.View = c.viewToAsk()
	}
	if !w.Inputs {
		c.stopInputs()
	}
	w.Snapshots, w.Received = c.inputs.asks, c.inputs.received
	if w != c.asked && c.game.net.wants.Send(c.header, netsync.ToServer, w) == nil {
		if w.View != (physics.Rect{}) {
			c.state.whole = -1
		} else if c.state.whole < 0 {
			c.state.whole = c.stamped + c.game.ticks(1) // by when the server has surely heard
		}
		c.asked = w
	}
}

// maxPredictKbps is the most that a prediction takes of the input feed. In a larger crowd
// the poses around the view are cheaper than everybody's inputs.
const maxPredictKbps = 160

// viewToAsk rounds the view out, so that panning sends a message only now and then.
func (c *clientCore[S, B, I]) viewToAsk() physics.Rect {
	const grid = 64
	v, bounds := c.View.Grow(grid), c.frame.Bounds
	if !(c.View.Min.X < c.View.Max.X && c.View.Min.Y < c.View.Max.Y) || !c.frame.Joined || v.Contains(bounds.Min) && v.Contains(bounds.Max) {
		return physics.Rect{}
	}
	round := func(p physics.Vec) physics.Vec {
		p = bounds.Clamp(p)
		return physics.Vec{X: roundTo(p.X, grid), Y: roundTo(p.Y, grid)}
	}
	return physics.Rect{Min: round(v.Min), Max: round(v.Max)}
}
