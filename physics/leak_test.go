package physics

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jakecoffman/cp/v2"
)

func TestRemoveLeavesNothingBehind(t *testing.T) {
	s, err := NewSpace(Config{StepRate: 120, Bounds: Rect{}.Grow(100), MaxSpeed: 100})
	if err != nil {
		t.Fatal(err)
	}
	b, err := s.Add(BodyDef{Shape: Circle(5), Mass: 1, Brake: 1, Pinned: true})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := b.Grip(Vec{}); err != nil {
		t.Fatal(err)
	}
	for !b.Asleep() {
		s.Step()
	}
	b.Remove()
	s.space.EachBody(func(*cp.Body) { t.Error("a body is left") })
	if len(s.space.AppendShapes(nil, cp.BB{L: -100, B: -100, R: 100, T: 100})) > 0 {
		t.Error("a shape is left")
	}
	s.space.StaticBody.EachConstraint(func(*cp.Constraint) { t.Error("a joint is left") })
}

func TestSaveRefusesAJointThatItDoesNotKnow(t *testing.T) {
	s, _ := NewSpace(Config{StepRate: 120, Bounds: Rect{}.Grow(100), MaxSpeed: 100})
	b, _ := s.Add(BodyDef{Shape: Circle(5), Mass: 1})
	s.space.AddConstraint(cp.NewGearJoint(s.space.StaticBody, b.body, 0, 1))
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "unknown type *cp.GearJoint") {
			t.Errorf("Save ended with %s", got)
		}
	}()
	s.Save(new(Checkpoint))
}
