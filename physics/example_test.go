package physics_test

import (
	"fmt"
	"log"

	"github.com/boxfall/boxfall/physics"
)

// A box falls on a floor, and is then picked up.
func Example() {
	space, err := physics.NewSpace(physics.Config{
		StepRate: 120,
		Gravity:  physics.Vec{Y: 900},
		Bounds:   physics.Rect{Max: physics.Vec{X: 800, Y: 600}},
		MaxSpeed: 2400,
	})
	if err != nil {
		log.Fatal(err)
	}
	floor := physics.BodyDef{Type: physics.Fixed, Shape: physics.Box(800, 200), Pose: physics.Pose{X: 400, Y: 600}}
	if _, err := space.Add(floor); err != nil {
		log.Fatal(err)
	}
	box, err := space.Add(physics.BodyDef{Shape: physics.Box(32, 32), Pose: physics.Pose{X: 400, Y: 100}, Mass: 1})
	if err != nil {
		log.Fatal(err)
	}
	settle := func() {
		for !box.Asleep() {
			space.Step()
		}
		fmt.Printf("at rest at %.0f\n", box.Pose().Pos())
	}
	settle()

	grip, err := box.Grip(physics.Vec{})
	if err != nil {
		log.Fatal(err)
	}
	if err := grip.Aim(physics.Vec{X: 200, Y: 150}); err != nil {
		log.Fatal(err)
	}
	settle()
	// Output:
	// at rest at {400 484}
	// at rest at {200 150}
}
