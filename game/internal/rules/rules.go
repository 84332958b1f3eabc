// Package rules is the game of Boxfall, written once for the server and the players.
//
// [Game] is a state, an input and a step, which package rollback runs. Read in this order:
//
//   - The step: game.go, and then its parts. They are hand.go (grabbing), boxes.go
//     (spawning), and workshop.go, edit.go and machine.go (building).
//   - A room as plain data: snapshot.go. Drawing, traces, replays and error measures all
//     start from a [Snapshot], and know nothing of the network. frame.go converts.
//   - What a room starts with: room.go, level.go and build.go. The map files are their bytes.
//   - What crosses the network beside the game: prefabs.go and hello.go.
//
// Lengths are in pixels with y pointing down, and angles are in radians.
package rules

import (
	"math"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/rollback"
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

// The identifiers are those of packages netsync and rollback.
type (
	// An ID names a body or a joint.
	ID = rollback.ID
	// A Grip is a hand's hold on a body.
	Grip = rollback.Grip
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
