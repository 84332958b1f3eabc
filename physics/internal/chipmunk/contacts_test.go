package chipmunk

import (
	"testing"

	"github.com/jakecoffman/cp/v2"
)

func TestShapesThatPartAsTheyFallAsleepMeetAgainAsStrangers(t *testing.T) {
	const dt = 1.0 / 120
	shapes := map[*cp.Body][]Shape{}
	s, err := NewSpace(func(*cp.Arbiter) bool { return true }, func(b *cp.Body) []Shape { return shapes[b] })
	if err != nil {
		t.Fatal(err)
	}
	s.SetGravity(cp.Vector{Y: 900})
	s.IdleSpeedThreshold, s.SleepTimeThreshold, s.Iterations = 100, 100, 1
	floor, box := s.AddBody(cp.NewStaticBody()), s.AddBody(cp.NewBody(1, 170))
	for _, shape := range []*cp.Shape{cp.NewBox2(floor, cp.BB{L: -100, B: 15.9, R: 100, T: 100}, 0), cp.NewBox(box, 32, 32, 0)} {
		s.AddShape(shape)
		shapes[shape.Body()] = []Shape{{shape, shape.HashId()}}
	}
	steps := func(n int) {
		for range n {
			s.Space.Step(dt)
		}
	}
	steps(10)
	box.SetPosition(cp.Vector{Y: -2})
	*bodyIdle.of(box) = s.SleepTimeThreshold
	if steps(10); !box.IsSleeping() || (*spaceCache.of(s.Space)).Count() != 1 {
		t.Fatal("cp no longer keeps such an arbiter, so carryImpulses need not forget it")
	}

	var state State
	s.Save(&state)
	land := func() cp.Vector {
		box.SetPosition(cp.Vector{})
		steps(1)
		return box.Velocity()
	}
	want := land()
	if s.Restore(&state); land() != want {
		t.Errorf("the box lands at %v, and after a restore at %v", want, box.Velocity())
	}
}
