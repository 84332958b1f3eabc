package rollback

import (
	"github.com/boxfall/boxfall/netsync"
)

// A client runs several histories of the room, each at its own tick:
//
//	exact ────▶ confirmed inputs only, every tick: the server's very bits
//	followed ─▶ in its place, when that cannot be: corrected from the server's poses
//	     └─ next ·····▶ a new prediction, forked from one of those, catching up
//	shown ─────────────────▶ the prediction on screen, until next overtakes it
//
// They take turns in one World. The others wait as checkpoints.
type timelines[S any, B, I comparable] struct {
	world  *World[S, B]
	loaded *timeline[S, B, I]

	exact, followed timeline[S, B, I]
	shown, next     *prediction[S, B, I] // never nil, and not always alive

	spare []*result[S, B]

	followedSent ID // the last of the player's commands that the followed timeline has had

	head      float64      // the moment that the prediction shows
	capped    bool         // by maxLead
	restarted bool         // the prediction does not follow on from the last frame's
	wrongAt   netsync.Tick // the last tick that was guessed wrong
}

type timeline[S any, B, I comparable] struct {
	checkpoint[S, B]
	picture   picture[S, B]
	alive     bool
	dirty     bool // the world is ahead of the checkpoint
	snapshots int  // counts the times that it has begun again
}

// use puts a timeline into the world.
func (c *clientCore[S, B, I]) use(t *timeline[S, B, I]) *World[S, B] {
	if c.loaded != t {
		c.park()
		c.game.restore(c.world, &t.checkpoint)
		c.loaded = t
	}
	return c.world
}

func (c *clientCore[S, B, I]) park() {
	if t := c.loaded; t != nil && t.dirty {
		c.game.save(c.world, &t.checkpoint)
		t.dirty = false
	}
}

// fork makes one timeline carry on from another.
func (c *clientCore[S, B, I]) fork(to, from *timeline[S, B, I]) {
	c.use(from)
	c.park()
	c.loaded, to.alive, to.dirty, to.tick = to, true, true, from.tick
}

// begin makes a timeline an empty world.
func (c *clientCore[S, B, I]) begin(t *timeline[S, B, I]) {
	c.drop(t)
	t.checkpoint, t.alive = checkpoint[S, B]{level: new(level)}, true
}

// jumped follows the replacing of a timeline's checkpoint. It has no tick before to draw from.
func (t *timeline[S, B, I]) jumped() {
	t.alive, t.picture.Joined, t.picture.before = true, false, t.state
}

func (c *clientCore[S, B, I]) drop(t *timeline[S, B, I]) {
	if t.alive, t.dirty = false, false; c.loaded == t {
		c.loaded = nil
	}
}

// advance runs a timeline's next tick.
func (c *clientCore[S, B, I]) advance(t *timeline[S, B, I], turn *turn[I], move bool) {
	w := c.use(t)
	if move || w.owed >= maxStride {
		c.move(w)
	}
	if c.game.state.Lerps() {
		t.picture.before = c.game.state.Clone(&w.State)
	}
	_ = c.game.advance(w, turn, false) // the server reports a panic in the rules
	t.dirty, t.tick = true, w.Tick
}

// move runs the physics that a world owes, and counts the cost.
func (c *clientCore[S, B, I]) move(w *World[S, B]) {
	if w.owed > 0 {
		c.stats.Steps++
		c.budget.spend(w.load(), w.move)
	}
}

func (c *clientCore[S, B, I]) takePicture(t *timeline[S, B, I]) {
	w, p := c.use(t), &t.picture
	c.game.capture(&p.Frame, w)
	p.span, p.next = max(w.owed, 1), p.next[:0]
	c.move(w)
	for i, b := range w.bodies {
		p.next = append(p.next, b.Pose())
		p.Bodies[i].Motion = b.Motion()
	}
	t.dirty = true
}
