package rollback

import "github.com/boxfall/boxfall/netsync"

// While its guesses are right, a prediction has done the exact timeline's work already. So it
// keeps what each tick gave, and a checkpoint now and then, and once the server's turns bear
// those out the exact timeline takes them over. A player who is alone runs each tick once.

// keepEvery is the time in seconds between a prediction's checkpoints.
const keepEvery = 0.05

// A result is what the exact timeline gives out for a tick.
type result[S any, B comparable] struct {
	tick     netsync.Tick
	effects  []effect
	checksum uint32      // or 0 if the server sends none
	frame    Frame[S, B] // if anybody wants it
	world    checkpoint[S, B]
}

// note fills a result from the world, just after a tick's rules.
func (c *clientCore[S, B, I]) note(r *result[S, B], w *World[S, B]) {
	r.tick, r.effects, r.checksum, r.frame.Joined = w.Tick, append(r.effects[:0], w.effects...), 0, false
	if w.Tick%c.game.ticks(checksumEvery) == 0 {
		r.checksum = c.game.checksum(&c.summer, w)
	}
	if c.OnConfirmed != nil {
		c.game.capture(&r.frame, w)
	}
}

// keep notes the tick that a prediction has just run, unless it is unlikely to be right.
func (c *clientCore[S, B, I]) keep(p *prediction[S, B, I]) {
	if !c.inputs.live || p.base != c.exact.snapshots || p.coarse || p.wrong != nil || c.newestTick()-c.wrongAt < c.game.ticks(keepEvery) {
		return
	}
	r := new(result[S, B])
	if n := len(c.spare); n > 0 {
		r, c.spare = c.spare[n-1], c.spare[:n-1]
	}
	if c.note(r, c.world); r.tick%c.game.ticks(keepEvery) == 0 {
		c.game.save(c.world, &r.world)
	}
	p.results = append(p.results, r)
}

// promote moves the exact timeline to the prediction's last checkpoint that has proved right,
// up to a tick.
func (c *clientCore[S, B, I]) promote(goal netsync.Tick) {
	p, t, every := c.shown, &c.exact, c.game.ticks(keepEvery)
	goal = min(goal, p.right) / every * every
	n := int(goal - t.tick)
	if !p.alive || p.base != t.snapshots || c.inputs.divergedAt != 0 || n <= 0 || n > len(p.results) || p.results[n-1].tick != goal {
		return
	}
	for _, r := range p.results[:n] {
		c.publish(r)
	}
	c.drop(t)
	last := p.results[n-1]
	t.checkpoint, last.world = last.world, t.checkpoint
	t.jumped()
	c.inputs.turns.forget(goal)
}
