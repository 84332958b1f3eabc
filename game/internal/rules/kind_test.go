package rules_test

import (
	"math"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

func TestKindsKeepTheNumbersThatReplaysStore(t *testing.T) {
	for number, name := range []string{"box", "crate", "domino", "seesaw", "ball"} {
		if got := rules.Kind(number).String(); got != name {
			t.Errorf("kind %d is the %s, and was the %s", number, got, name)
		}
	}
}

// The physics, picking and overlap each have their own geometry, and must agree.
func TestEveryKindRestsOnTheFloorAndIsPickedByItsOutline(t *testing.T) {
	for kind := rules.Kind(0); kind.Valid(); kind++ {
		def := *kind.Def()
		def.Pinned = false
		w := opening(t, rules.DefaultSettings(rules.Empty))
		snap := rules.Snapshot{Bodies: []rules.Body{{ID: 1, Def: &def, Pose: rules.Pose{X: 640, Y: rules.FloorY - def.Radius - 5, Angle: 0.7}}}}
		b, level := &snap.Bodies[0], w.State.Room.Level()
		live, err := w.Add(0, b.BodyDef(), rules.Data{Kind: rules.KindShape})
		if err != nil {
			t.Fatal(err)
		}
		ticksToRest(t, w, 30*rules.TickRate)
		b.Pose = live.Pose()
		if gap := rules.FloorY - b.Bounds().Max.Y; math.Abs(gap) > 1 || level.Overlap(b, nil).Len() > 1 {
			t.Errorf("the %v rests %.1f px above the floor, and overlaps it by %v", kind, gap, level.Overlap(b, nil))
		}
		area := b.Bounds().Grow(8)
		for x := area.Min.X; x < area.Max.X; x += 3 {
			for y := area.Min.Y; y < area.Max.Y; y += 3 {
				p := rules.Vec{X: x, Y: y}
				picked, solid := snap.BodyAt(p, 0) != nil, w.Space.Occupied(rules.Rect{Min: p, Max: p}.Grow(0.1))
				if picked != solid && math.Abs(b.Distance(p)) > 0.7 {
					t.Fatalf("the %v at %v: picked is %v, and solid is %v", kind, b.Pose.ToLocal(p), picked, solid)
				}
			}
		}
	}
}
