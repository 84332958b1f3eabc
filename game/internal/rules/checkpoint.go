package rules

import "github.com/boxfall/boxfall/physics"

// A Checkpoint is a Sim at one moment, to go back to. The zero value holds the
// zero Sim. Reuse it: once it has grown to fit, nothing is allocated.
type Checkpoint struct {
	sim   Sim // with lists of its own
	space physics.Checkpoint
}

// Save records the sim in the checkpoint.
func (s *Sim) Save(c *Checkpoint) {
	c.sim.copyFrom(s)
	if s.space != nil {
		s.space.Save(&c.space)
	}
}

// Restore puts the sim back as it was when it saved the checkpoint, bit for bit,
// even if that was in another round. Checkpoints may be restored in any order and
// any number of times, but only by the sim that saved them.
func (s *Sim) Restore(c *Checkpoint) {
	s.copyFrom(&c.sim)
	if s.space != nil {
		_ = s.space.Restore(&c.space) // this is the space that saved it
	}
}

// copyFrom makes s refer to the same space and bodies, in its own lists.
func (s *Sim) copyFrom(from *Sim) {
	s.room, s.space = from.room, from.space
	s.blocks = append(s.blocks[:0], from.blocks...)
	s.bodies = append(s.bodies[:0], from.bodies...)
	s.grips = append(s.grips[:0], from.grips...)
}
