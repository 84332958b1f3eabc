package rules

import (
	"errors"
	"fmt"
	"math"
)

// A JointKind is a way to join two bodies. The numbers are in maps, saved worlds
// and replays: append new ones.
type JointKind uint8

// The kinds of joint.
const (
	Hinge      JointKind = iota // holds two points together, free to turn
	Weld                        // holds them together, and stops them turning
	Rope                        // keeps them at most Length apart
	Spring                      // pulls or pushes them to Length apart
	Motor                       // a hinge that turns A while its driver holds a key
	Slider                      // lets A's point run along Axis, without turning
	Suspension                  // a wheel A on B: it turns, and runs along Axis on a spring
)

var jointNames = [...]string{"hinge", "weld", "rope", "spring", "motor", "slider", "suspension"}

// Valid reports whether there is such a kind.
func (k JointKind) Valid() bool { return int(k) < len(jointNames) }

func (k JointKind) String() string {
	if !k.Valid() {
		return "joint"
	}
	return jointNames[k]
}

// A Joint says how a body A is joined to a body B, or to the arena.
type Joint struct {
	Kind JointKind
	// AtA and AtB are relative to each body's pose. With no B, AtB is a point of the arena.
	AtA, AtB Vec
	// Angle is A's angle less B's, as it was made. A weld or a slider keeps it.
	Angle float64
	// Axis is the direction of a slider or a suspension, in radians from B's x axis.
	Axis float64
	// Min and Max limit a hinge's or a motor's turn from Angle, in radians, or the
	// travel along Axis, in pixels. If they are equal there is no limit.
	Min, Max float64
	// Length is a rope's, or a spring's at rest.
	Length float64
	// Stiffness is a spring's or a suspension's force for each pixel, and Damping
	// for each pixel a second. A box weighs Gravity.
	Stiffness, Damping float64
	// Speed, in radians a second, and Torque are the most that a motor or a
	// suspension gives.
	Speed, Torque float64
	// Break is the force that breaks the joint. With 0, none does.
	Break float64
}

// Usual returns a joint of this kind with the strength that suits planks and crates.
func (k JointKind) Usual() Joint {
	j := Joint{Kind: k}
	switch k {
	case Spring:
		j.Stiffness, j.Damping = 60, 4
	case Motor:
		j.Speed, j.Torque = 10, 600_000
	case Suspension:
		j.Axis, j.Min, j.Max, j.Stiffness, j.Damping = math.Pi/2, -20, 20, 200, 15
	}
	return j
}

// rigid reports whether the bodies of such a joint may overlap.
func (k JointKind) rigid() bool { return k != Rope && k != Spring }

// SamePin reports whether two joints of the same bodies pin them at one point.
func (j Joint) SamePin(other Joint) bool {
	return j.Kind.rigid() && other.Kind.rigid() && j.AtA.Sub(other.AtA).Len() < 12
}

// Check returns an error if the joint is not safe to simulate.
func (j Joint) Check() error {
	switch {
	case !j.Kind.Valid():
		return errors.New("it is of an unknown kind")
	case !(j.AtA.Len() <= farthest && j.AtB.Len() <= farthest):
		return fmt.Errorf("it is more than %d px from its bodies", farthest)
	case j.Min > j.Max:
		return errors.New("its min is above its max")
	}
	for _, n := range [...]struct {
		name             string
		value, low, high float64
	}{
		{"angle", j.Angle, -4 * math.Pi, 4 * math.Pi},
		{"axis", j.Axis, -4 * math.Pi, 4 * math.Pi},
		{"min", j.Min, -farthest, farthest},
		{"max", j.Max, -farthest, farthest},
		{"length", j.Length, 0, farthest},
		{"stiffness", j.Stiffness, 0, 1e6},
		{"damping", j.Damping, 0, 1e6},
		{"speed", j.Speed, -200, 200},
		{"torque", j.Torque, 0, 1e10},
		{"breaking force", j.Break, 0, 1e10},
	} {
		if !(n.value >= n.low && n.value <= n.high) {
			return fmt.Errorf("its %s must be from %.6g to %.6g, not %g", n.name, n.low, n.high, n.value)
		}
	}
	return nil
}
