package rollback

import (
	"errors"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// An inputView is the client's end of the input feed, which drives the exact timeline.
type inputView[S any, B, I comparable] struct {
	turns           turnReader[I]
	batch, snapshot []byte // that are arriving
	asks, received  int    // as in a want
	answered        int    // the last of the asks that the server has answered

	live     bool // the exact timeline has caught up, and may be drawn
	playhead float64
	stalled  bool

	divergedAt  netsync.Tick
	diverged    []byte      // the exact timeline as it was on the tick of the coming snapshot
	desyncs     []time.Time // the last few
	gaveUp      bool        // after maxDesyncs
	noticeUntil time.Time
	deniedUntil time.Time
	slow        bool
}

const (
	// After a desync the client starts again from a snapshot, unless that makes
	// maxDesyncs within desyncMemory. Then it will never agree, and takes the state feed.
	maxDesyncs   = 3
	desyncMemory = time.Minute
	// maxBacklog is how many seconds a live timeline may fall behind, as in a hidden tab,
	// before a snapshot is cheaper than catching up.
	maxBacklog = 2
)

func (c *clientCore[S, B, I]) listenToInputs() {
	net, in := &c.game.net, &c.inputs
	in.turns.rows = newInputRows[I](c.game.input)
	net.answers.Handle(c.net, func(_ *netsync.Object[struct{}], _ netsync.PlayerID, a answer) {
		in.answered, c.done = a.Snapshots, max(c.done, a.Done)
	})
	net.batches.Handle(c.net, func(_ *netsync.Object[struct{}], _ netsync.PlayerID, p piece) {
		// A start may be left over from a subscription that has since been ended and renewed.
		if c.assemble(&in.batch, p) && (in.turns.started || c.asked.Inputs && in.answered == in.asks) {
			c.takeBatch(in.batch)
		}
	})
	net.snapshots.Handle(c.net, func(_ *netsync.Object[struct{}], _ netsync.PlayerID, p piece) {
		in.received += len(p.Data)
		if c.assemble(&in.snapshot, p) {
			c.fail(c.takeSnapshot(in.snapshot))
			in.snapshot = nil
		}
	})
	net.denials.Handle(c.net, func(*netsync.Object[header], netsync.PlayerID, struct{}) {
		in.deniedUntil = c.now.Add(20 * time.Second)
		c.stopInputs()
	})
}

// assemble adds a piece to a message, and reports whether that is whole.
func (c *clientCore[S, B, I]) assemble(message *[]byte, p piece) bool {
	if p.Place&firstPiece != 0 {
		*message = (*message)[:0]
	}
	if len(*message)+len(p.Data) > maxSnapshot {
		c.fail(errors.New("the server's snapshot is too large"))
		return false
	}
	*message = append(*message, p.Data...)
	return p.Place&lastPiece != 0
}

func (c *clientCore[S, B, I]) takeBatch(data []byte) {
	in := &c.inputs
	gaps, known := in.turns.gaps, in.turns.newest
	if err := in.turns.read(data); err != nil {
		c.stopInputs() // too many were waiting for a snapshot, so it starts again
		return
	}
	if in.turns.gaps != gaps {
		c.drop(&c.exact)
		in.live, known = false, in.turns.pinned
	}
	for tick := known + 1; tick <= in.turns.newest; tick++ {
		t := in.turns.at(tick)
		for _, cmd := range t.commands {
			if cmd.player == c.net.Player() {
				c.done = max(c.done, cmd.id)
			}
		}
		c.guess.hear(tick, t.inputs)
	}
}

// takeSnapshot starts the exact timeline, or starts it again.
func (c *clientCore[S, B, I]) takeSnapshot(data []byte) error {
	in := &c.inputs
	if !in.turns.started || in.turns.pinned == 0 || c.header == nil {
		return nil // it is no longer wanted
	}
	w, err := c.game.load(data, c.world.seed)
	if err != nil || w.Tick != in.turns.pinned {
		return err
	}
	if in.divergedAt != 0 {
		c.explainDesync(w)
	}
	reached := c.exact.tick
	c.drop(&c.exact)
	c.game.save(w, &c.exact.checkpoint)
	c.exact.jumped()
	c.exact.snapshots++
	in.turns.pinned = 0
	if in.live = in.live && reached-w.Tick < c.game.ticks(0.5); in.live {
		c.confirm(reached)
	}
	return nil
}

// explainDesync names the field in which the timeline differs from the server's snapshot.
func (c *clientCore[S, B, I]) explainDesync(server *World[S, B]) {
	in := &c.inputs
	if c.exact.alive {
		c.confirm(server.Tick)
	}
	if ours, err := c.game.load(in.diverged, c.world.seed); err == nil && ours.Tick == server.Tick {
		if d := c.game.compare(ours, server); d != nil {
			c.stats.Desync = d
		}
	}
	in.divergedAt, in.diverged, in.noticeUntil = 0, nil, c.now.Add(5*time.Second)
	in.gaveUp = len(in.desyncs) >= maxDesyncs
}

func (c *clientCore[S, B, I]) stopInputs() {
	in := &c.inputs
	if c.asked.Inputs {
		in.asks++
	}
	in.live, in.turns.started, in.turns.queue, in.divergedAt = false, false, nil, 0
	c.drop(&c.exact)
}

// disagrees reports whether this build and the server's compute different games.
func (c *clientCore[S, B, I]) disagrees() bool {
	print := c.header.State().Fingerprint
	return print != 0 && print != physics.Fingerprint() || c.inputs.gaveUp
}

// whyInexact returns why the client cannot have an exact timeline, or "".
func (c *clientCore[S, B, I]) whyInexact() string {
	switch h := c.header.State(); {
	case h.Fingerprint == 0:
		return "this room is played from poses"
	case h.Fingerprint != physics.Fingerprint():
		return fmt.Sprintf("the server (%s) and this build (%s) round differently", h.Build, buildName())
	case c.disagrees():
		return fmt.Sprintf("this build (%s) keeps diverging from the server's (%s), last at %v", buildName(), h.Build, c.stats.Desync)
	case c.now.Before(c.inputs.deniedUntil):
		return "the players' inputs take more bandwidth than the server allows"
	case c.inputs.slow:
		return "this machine cannot keep up with the room's physics"
	}
	return ""
}

// reviewInputs moves the playhead on, and sees whether the machine can keep up.
func (c *clientCore[S, B, I]) reviewInputs() {
	in, rate := &c.inputs, float64(c.game.rules.TickRate)
	// A prediction runs beside the exact timeline, so it needs over half of the time.
	limit := 0.45
	if c.Tuning.Mode != Predict {
		limit = 0.9
	}
	if in.slow {
		limit *= 0.7
	}
	in.slow = c.budget.stepTime(c.header.State().Load)*rate > limit && (c.Tuning.Mode == Predict || c.config.Stopwatch != nil)
	if in.live && in.turns.newest-c.exact.tick > c.game.ticks(maxBacklog) {
		c.drop(&c.exact)
		in.live = false
		in.asks++
	}

	// netsync's view rides out the link's jitter. The inputs wait for their batch too.
	goal := c.moment(c.net.ViewClock()) - float64(c.game.ticks(idleBatch)-1)
	if !in.turns.started {
		in.playhead = goal
		return
	}
	end := float64(in.turns.newest + 1)
	next := min(goal, end)
	if next-in.playhead < c.elapsedTicks()+0.5*rate {
		next = min(next, in.playhead+1.5*c.elapsedTicks()) // after a stall it hurries, and does not jump
	}
	in.playhead, in.stalled = max(in.playhead, next), goal > end
}

// confirmAhead runs the exact timeline as far as a mode needs, within the frame's budget.
func (c *clientCore[S, B, I]) confirmAhead(mode Mode) {
	in, t := &c.inputs, &c.exact
	if !t.alive {
		return
	}
	goal := in.turns.newest
	if c.Tuning.Mode != Predict && mode != Predict {
		goal = min(goal, netsync.Tick(in.playhead))
	}
	if mode == Predict && in.live {
		// It stays behind the predictions, which need the turns that it has yet to take.
		// Changing timelines costs time too, so it waits while nothing needs it.
		patience := c.game.ticks(keepEvery)
		if c.shown.alive {
			goal = min(goal, c.shown.tick)
		}
		if c.next.alive {
			goal, patience = min(goal, c.next.tick), c.game.ticks(0.2)
		}
		if c.promote(goal); goal-t.tick < patience && !c.wantsRollback() {
			return
		}
	}
	most := max(netsync.Tick(2*c.elapsedTicks())+2, netsync.Tick(c.budget.steps()))
	c.confirm(min(goal, t.tick+most))
	in.live = in.live || t.tick >= goal
	if in.live && mode != Predict && (t.picture.Tick != t.tick || !t.picture.Joined) {
		c.takePicture(t)
	}
}

// confirm runs the exact timeline up to a tick.
func (c *clientCore[S, B, I]) confirm(goal netsync.Tick) {
	in, t := &c.inputs, &c.exact
	for t.tick < min(goal, in.turns.newest) {
		turn, w := in.turns.at(t.tick+1), c.use(t)
		c.advance(t, turn, true)
		c.note(&c.truth, w)
		c.publish(&c.truth)
		if in.divergedAt != 0 && w.Tick == in.turns.pinned {
			in.diverged = c.game.snapshot(w)
		}
	}
	in.turns.forget(t.tick)
}

// publish checks a confirmed tick against the server's checksum, and gives it to the game.
func (c *clientCore[S, B, I]) publish(r *result[S, B]) {
	in := &c.inputs
	if want := in.turns.at(r.tick).checksum; want != 0 && r.checksum != 0 && want != r.checksum && in.divergedAt == 0 {
		c.diverge(r.tick)
	}
	if r.tick > c.effectsAt {
		c.confirmSentEffects(r.tick - 1) // those from before a snapshot
		for _, e := range r.effects {
			c.ledger.confirm(e, r.tick)
		}
		c.effectsAt = r.tick
	}
	if c.OnConfirmed != nil && r.frame.Joined && r.tick > c.reported && in.divergedAt == 0 {
		c.report(&r.frame)
	}
}

func (c *clientCore[S, B, I]) report(f *Frame[S, B]) {
	f.Joined, f.Me, c.reported = true, c.net.Player(), f.Tick
	c.OnConfirmed(f)
}

func (c *clientCore[S, B, I]) diverge(tick netsync.Tick) {
	in := &c.inputs
	in.divergedAt = tick
	if in.gaveUp {
		return // the state feed is on its way
	}
	in.asks++
	for len(in.desyncs) > 0 && c.now.Sub(in.desyncs[0]) > desyncMemory {
		in.desyncs = in.desyncs[1:]
	}
	in.desyncs = append(in.desyncs, c.now)
	c.stats.Desyncs++
	c.stats.Desync = &Desync{Tick: in.divergedAt, Field: "the checksum differs"}
}
