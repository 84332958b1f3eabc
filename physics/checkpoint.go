package physics

import (
	"errors"

	"github.com/boxfall/boxfall/physics/internal/chipmunk"
)

// A Checkpoint is a space at one moment, to go back to. The zero value is ready
// for [Space.Save]. Reuse it: once it has grown to fit, nothing is allocated.
type Checkpoint struct {
	space   *Space
	state   chipmunk.State
	handled []bool // of each of the state's bodies
}

// Save records the space in the checkpoint, in place of what that held.
func (s *Space) Save(c *Checkpoint) {
	s.space.Save(&c.state)
	c.space, c.handled = s, c.handled[:0]
	for i := range c.state.Bodies {
		c.handled = append(c.handled, bodyOf(c.state.Bodies[i].Body).handled)
	}
}

// Restore puts the space back as it was when it saved the checkpoint, so that
// the same calls give the same results again, bit for bit. Bodies and grips that
// were removed since then are back, and those added since then are removed.
// Checkpoints may be restored in any order and any number of times.
func (s *Space) Restore(c *Checkpoint) error {
	if c.space != s {
		return errors.New("physics: this space did not save the checkpoint")
	}
	s.space.Restore(&c.state, s.dt)
	for i, handled := range c.handled {
		bodyOf(c.state.Bodies[i].Body).handled = handled
	}
	return nil
}
