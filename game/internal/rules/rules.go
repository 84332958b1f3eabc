// Package rules is what the server and the players of Boxfall agree on: which
// objects exist, what a level looks like, and how bodies move.
//
// It has three main parts.
//
// The prefabs and events ([Boxes], [Hands], [Edits] and the rest) declare what
// crosses the network.
//
// A [Snapshot] is a room at one tick, as plain data. [Snapshot.Capture] fills
// one from a server or a client. Drawing, traces, replays and error measures
// all start from snapshots, and know nothing of the network.
//
// A [Sim] is the physics. It is told what exists by being shown snapshots, so
// the server, a client with sync off and a client's prediction all run the
// same code. Each does this every tick:
//
//	sim.Step()
//	sim.Follow(&snapshot) // add, remove and grip as the snapshot says
//	sim.Read(&snapshot)   // replace its poses with the sim's
//
// Lengths are in pixels with y pointing down, and angles are in radians.
package rules

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// The constants of the world.
const (
	TickRate = 120    // ticks a second
	Gravity  = 900.0  // pixels a second squared
	MaxSpeed = 2400.0 // pixels a second: 20 a tick, too few to pass through anything
	Height   = 720.0  // of every arena
	FloorY   = 680.0  // the top of the floor
	BoxSize  = 32.0   // the side of a spawned box

	// Quantum and AngleQuantum are the precision of poses on the network.
	Quantum      = 1.0 / 16
	AngleQuantum = 2 * math.Pi / 4096

	// PourInterval is the number of ticks between boxes while a player pours.
	PourInterval = 18
)

// The identifiers are those of package netsync.
type (
	// An ID names an object.
	ID = netsync.ID
	// A PlayerID names a player.
	PlayerID = netsync.PlayerID
	// A Tick counts the server's steps.
	Tick = netsync.Tick
)

// The geometry is that of package physics.
type (
	// A Vec is a point or a displacement.
	Vec = physics.Vec
	// A Rect is an upright rectangle.
	Rect = physics.Rect
	// A Pose is a position and an angle.
	Pose = physics.Pose
	// A Motion is a velocity and a spin.
	Motion = physics.Motion
)

// Ticks returns the number of ticks nearest to d.
func Ticks(d time.Duration) Tick { return Tick(math.Round(d.Seconds() * TickRate)) }

// Duration returns how long that many ticks take. It rounds up, so that the
// last of them is due by then.
func Duration(ticks Tick) time.Duration {
	whole, rest := time.Duration(ticks/TickRate), time.Duration(ticks%TickRate)
	return whole*time.Second + (rest*time.Second+TickRate-1)/TickRate
}

// A Hue is a place on the colour wheel, in 256ths of a turn from red.
type Hue uint8
