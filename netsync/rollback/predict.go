package rollback

import (
	"math"
	"slices"

	"github.com/boxfall/boxfall/netsync"
)

// A prediction is a timeline that runs ahead of the confirmed ticks, on guesses.
type prediction[S any, B, I comparable] struct {
	timeline[S, B, I]
	run     int             // its number, for the ledger
	began   netsync.Tick    // the confirmed tick that it was forked from
	base    int             // which snapshot of the exact timeline that was, or 0 for the followed one
	stride  int             // ticks to a step of the physics, while it catches up
	coarse  bool            // it has taken a coarse step
	whole   bool            // it has all of the room's bodies
	sent    ID              // the last of the player's commands that it has had
	checked netsync.Tick    // up to here its turns are known to be the server's, or not
	turns   []*turn[I]      // those that it has had since
	right   netsync.Tick    // up to here they all were
	results []*result[S, B] // of the ticks that the exact timeline may take over
	wrong   *Rollback[B, I]
	effects []happening // that it has emitted and not delivered

	report *Rollback[B, I] // of the rollback that it is, until that is done
	trail  [][]Shown[B]    // its recent poses, if anybody wants to hear of rollbacks
}

// Times are in seconds.
const (
	// maxLead is how far beyond the newest tick a prediction goes.
	maxLead = 1
	// calm is how long guesses must have been right before a coarse prediction is done
	// again finely. A player who is alone then sees the server's very bits.
	calm = 0.25
)

// leastPace is how many times faster than the clock a new prediction runs, at the least.
const leastPace = 3

// canPredict reports whether there is a confirmed timeline, and inputs to guess from.
func (c *clientCore[S, B, I]) canPredict() bool {
	if c.inputs.live || c.state.on && c.Taking != 0 {
		return true
	}
	return c.state.on && c.asked.Seats && (c.guess.tick >= c.net.Tick() || len(c.net.Players()) == 0)
}

func (c *clientCore[S, B, I]) newestTick() netsync.Tick {
	if c.inputs.live {
		return c.inputs.turns.newest
	}
	return c.net.Tick()
}

func (c *clientCore[S, B, I]) stopPredicting() {
	c.drop(&c.shown.timeline)
	c.drop(&c.next.timeline)
	c.drop(&c.followed)
	c.head = 0
}

// goal is the tick whose picture has the moment to draw.
func (c *clientCore[S, B, I]) goal() netsync.Tick { return netsync.Tick(math.Ceil(c.head)) - 1 }

// extend runs the prediction that is on show up to the player's newest input.
func (c *clientCore[S, B, I]) extend(drawn bool) {
	// The physics of the tick after an input needs no more input, so it is drawn too.
	head, newest := c.moment(c.net.InputClock())+1, float64(c.newestTick())
	if delay := c.moment(c.Tuning.InputDelay); delay > 0 && drawn && !c.owns(&c.frame) {
		head = min(max(head-delay, c.inputs.playhead), head)
	}
	limit := newest + float64(c.game.ticks(maxLead))
	c.head = min(max(head, c.head), limit)
	c.capped = c.head >= limit

	p := c.shown
	c.check(p)
	c.check(c.next)
	behind := int(c.goal() - p.tick)
	if behind > int(c.game.ticks(2*leap)) || c.inputs.live && p.tick < c.exact.tick {
		c.drop(&p.timeline)
	}
	if !p.alive || behind <= 0 {
		return
	}
	stride := ceilDiv(behind, max(c.budget.stepsPerFrame(), 1))
	for p.tick < c.goal() {
		c.predict(p, c.use(&p.timeline).owed >= stride)
	}
	c.check(p) // the turns that it has just had from the server, before the exact timeline forgets them
	c.show(p, drawn)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// predict runs a prediction's next tick, with the server's turn if that has come.
func (c *clientCore[S, B, I]) predict(p *prediction[S, B, I], move bool) {
	var t *turn[I]
	if c.inputs.live {
		t = c.inputs.turns.at(p.tick + 1)
	}
	if t == nil {
		t = c.guessTurn(p.tick+1, p.sent)
	}
	for _, cmd := range t.commands {
		if cmd.player == c.net.Player() {
			p.sent = max(p.sent, cmd.id)
		}
	}
	p.turns, p.coarse = append(p.turns, t), p.coarse || !move && c.use(&p.timeline).owed > 0
	c.advance(&p.timeline, t, move)
	c.keep(p)
	for _, e := range c.world.effects {
		p.effects = append(p.effects, happening{effect: e, tick: p.tick})
	}
}

// show takes a prediction's picture, and delivers its effects.
func (c *clientCore[S, B, I]) show(p *prediction[S, B, I], drawn bool) {
	c.takePicture(&p.timeline)
	for _, e := range p.effects {
		if drawn {
			c.ledger.predict(e.effect, e.tick, p.run, p.began)
		}
	}
	p.effects = p.effects[:0]
	c.extendTrail(p)
}

// check compares the turns that a prediction has had with those that have since come.
func (c *clientCore[S, B, I]) check(p *prediction[S, B, I]) {
	for len(p.results) > 0 && p.results[0].tick <= c.exact.tick {
		c.spare, p.results = append(c.spare, p.results[0]), p.results[1:]
	}
	for p.alive && len(p.turns) > 0 && p.turns[0].tick <= c.newestTick() {
		guessed := p.turns[0]
		p.checked, p.turns = guessed.tick, p.turns[1:]
		switch actual := c.inputs.turns.at(guessed.tick); {
		case actual == nil:
		case !sameTurn(guessed, actual):
			if c.wrongAt = guessed.tick; p.wrong == nil {
				p.wrong = c.blame(guessed, actual)
			}
		case p.right == guessed.tick-1:
			p.right++
		}
	}
}

func sameTurn[I comparable](a, b *turn[I]) bool {
	return slices.Equal(a.inputs, b.inputs) && slices.Equal(a.commands, b.commands)
}

// reason returns why the prediction on show should be done again, or nil.
func (c *clientCore[S, B, I]) reason() *Rollback[B, I] {
	switch p, live := c.shown, c.inputs.live; {
	case !p.alive || live && p.base != c.exact.snapshots || !live && p.began < c.net.Tick():
		return &Rollback[B, I]{Cause: ServerState, Tick: c.newestTick()}
	case p.wrong != nil:
		return p.wrong
	case live && p.coarse && c.newestTick()-c.wrongAt >= c.game.ticks(calm) && c.budget.stepsPerFrame() >= leastPace*c.ticksPerFrame():
		return &Rollback[B, I]{Cause: Refinement, Tick: c.newestTick()}
	}
	return nil
}

func (c *clientCore[S, B, I]) ticksPerFrame() int {
	return int(math.Ceil(min(max(c.elapsed, usualFrame), leap)*float64(c.game.rules.TickRate) - 0.25))
}

// wantsRollback reports whether a new prediction should begin in this frame.
func (c *clientCore[S, B, I]) wantsRollback() bool {
	return !c.next.alive && (!c.shown.alive || !c.Tuning.NoReconcile && c.budget.allowsRollback() && c.reason() != nil)
}

// rollBack begins a new prediction if one is needed, and gives it what is left of the
// frame's budget. The old one stays on show until the new one has caught up with it.
func (c *clientCore[S, B, I]) rollBack(drawn bool) {
	if t := &c.followed; c.inputs.live {
		c.drop(t)
	} else if t.alive && !c.inputs.slow && c.net.Tick()-t.tick >= c.game.ticks(idleBatch) {
		c.followState()
	}
	if c.next.alive && (c.inputs.live != (c.next.base != 0) || c.inputs.live && c.next.tick < c.exact.tick) {
		c.drop(&c.next.timeline) // its feed has gone
	}
	if c.wantsRollback() {
		c.beginRollback()
	}
	p := c.next
	if !p.alive {
		return
	}
	// It must gain on the head, whatever the budget says.
	steps, left := max(c.budget.steps(), ceilDiv(leastPace*c.ticksPerFrame(), p.stride)), c.budget.left
	for p.tick < c.goal() {
		// Coarse steps end on fixed ticks, so that two predictions make the same errors.
		move := (p.tick+1)%netsync.Tick(p.stride) == 0
		if move && steps <= 0 && c.shown.alive {
			break
		}
		if c.predict(p, move); move {
			steps--
			c.extendTrail(p)
		}
	}
	if p.tick >= c.goal() {
		c.finishRollback(drawn)
	}
	c.budget.credit -= left - c.budget.left
}

func (c *clientCore[S, B, I]) beginRollback() {
	p, base := c.next, &c.exact
	report := c.reason()
	p.base, p.whole = base.snapshots, true
	if !c.inputs.live {
		if base = &c.followed; !base.alive || base.tick < c.net.Tick() {
			c.followState()
		}
		p.base, p.whole = 0, c.newest().Whole
	}
	c.head = max(c.head, float64(base.tick+2))
	c.fork(&p.timeline, base)
	c.runs++
	p.run, p.sent, p.coarse = c.runs, c.done, false
	p.began, p.checked, p.right = base.tick, base.tick, base.tick
	p.turns, p.effects, p.trail = nil, p.effects[:0], nil
	p.wrong, p.report = nil, report
	c.spare, p.results = append(c.spare, p.results...), nil

	// Coarse steps put a pile out by several pixels, and differently each time. So they
	// are the last resort, where fine ones would hardly gain on the head.
	p.stride = min(ceilDiv(leastPace*c.ticksPerFrame(), max(c.budget.stepsPerFrame(), 1)), maxStride)
	if !c.shown.alive { // with nothing to show meanwhile, it must be done in this frame
		p.stride = min(ceilDiv(int(c.goal()-p.tick), max(2*c.budget.stepsPerFrame(), 1)), maxStride)
	}
	if report.Cause == Refinement || c.world.Space == nil {
		p.stride = 1
	}
	c.extendTrail(p)
}

// finishRollback puts the new prediction on show, and has the easer hide the difference.
func (c *clientCore[S, B, I]) finishRollback(drawn bool) {
	old, p := c.shown, c.next
	c.show(p, drawn)
	c.restarted = c.restarted || !old.alive && drawn
	if old.alive {
		c.stats.Rollbacks++
		c.budget.corrected(c.easeRollback(&old.picture, &p.picture, drawn))
		c.reportRollback(old, p)
	}
	c.drop(&old.timeline)
	c.shown, c.next = p, old
}

// easeRollback returns how far the bodies have been moved, in all.
func (c *clientCore[S, B, I]) easeRollback(old, now *picture[S, B], drawn bool) (moved float64) {
	j := 0
	for i := range now.Bodies {
		b := &now.Bodies[i]
		for j < len(old.Bodies) && old.Bodies[j].ID < b.ID {
			j++
		}
		if j < len(old.Bodies) && old.Bodies[j].ID == b.ID && (drawn || c.game.owner(b.Data) == c.net.Player()) {
			from, to := old.pose(j, c.head), now.pose(i, c.head)
			c.easer.absorb(b.ID, from, to)
			moved += from.Pos().Sub(to.Pos()).Len()
		}
	}
	if part := c.head - float64(now.Tick); drawn && c.game.state.Lerps() {
		c.easer.absorbState(c.game.state, c.game.between(&old.before, &old.State, part), c.game.between(&now.before, &now.State, part))
	}
	return moved
}
