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
	bodies  []*Body      // oldest first
	extras  []bodyState  // of each of the state's bodies
	joints  []jointState // of each of the state's joints, and then of each broken one
	lastID  uint64
	scenery hash
	touching
}

// Save records the space in the checkpoint, in place of what that held.
func (s *Space) Save(c *Checkpoint) {
	s.space.Save(&c.state)
	c.space, c.lastID, c.scenery = s, s.lastID, s.scenery
	c.bodies, c.extras, c.joints = append(c.bodies[:0], s.bodies...), c.extras[:0], c.joints[:0]
	for i := range c.state.Bodies {
		c.extras = append(c.extras, bodyOf(c.state.Bodies[i].Body).bodyState)
	}
	for _, link := range c.state.Joints {
		c.joints = append(c.joints, jointOf(link).jointState)
	}
	for _, j := range s.broken {
		c.joints = append(c.joints, j.jointState)
	}
	c.copyFrom(&s.touching)
}

// Restore puts the space back as it was when it saved the checkpoint, so that
// the same calls give the same results again, bit for bit. Bodies, joints and grips
// that were removed since then are back, and those added since then are removed.
// Checkpoints may be restored in any order and any number of times.
func (s *Space) Restore(c *Checkpoint) error {
	if c.space != s {
		return errors.New("physics: this space did not save the checkpoint")
	}
	s.space.Restore(&c.state)
	s.lastID, s.scenery = c.lastID, c.scenery
	s.restoreList(c.bodies)
	for i := range c.state.Bodies {
		bodyOf(c.state.Bodies[i].Body).bodyState = c.extras[i]
	}
	for i, link := range c.state.Joints {
		jointOf(link).jointState = c.joints[i]
		chipmunk.SetCollide(link, c.joints[i].def.Collide)
	}
	for i, j := range c.broken {
		j.jointState = c.joints[len(c.state.Joints)+i]
	}
	s.copyFrom(&c.touching)
	return nil
}

func (s *Space) restoreList(bodies []*Body) {
	same := 0 // scenery may be large, and seldom changes
	for same < min(len(bodies), len(s.bodies)) && bodies[same] == s.bodies[same] {
		same++
	}
	for _, b := range s.bodies[same:] {
		b.present = false
	}
	for _, b := range bodies[same:] {
		b.present = true
	}
	s.bodies = append(s.bodies[:same], bodies[same:]...)
}
