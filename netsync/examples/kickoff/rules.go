//go:build !js

package main

import (
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// This file is what the server and the clients agree on.

type vec = physics.Vec

const (
	tickRate      = 60
	width, height = 900, 540
	goalDepth     = 24
	goalWidth     = 180
	avatarRadius  = 18
	ballRadius    = 12
	runSpeed      = 260 // pixels a second
	reloadTicks   = 40
	stunTicks     = 60
)

var (
	centre = vec{X: width / 2, Y: height / 2}
	pitch  = physics.Rect{Max: vec{X: width, Y: height}}
)

// A control is what a player is doing on one tick.
type control struct {
	Up, Down, Left, Right, Fire bool
	// Where the last click was, and the moment that was on the screen then.
	Aim  vec `net:"step=1"`
	Seen time.Duration
}

type avatar struct {
	Pos          vec `net:"step=0.01,lerp"`
	Velocity     vec `net:"step=0.01"`
	Reload, Stun int // ticks left
	Beam         vec `net:"step=1"` // where the last shot ended
	Team         int `net:"init"`
}

// A match is the ball and the score.
type match struct {
	Ball  vec `net:"step=0.01,lerp"`
	Goals [2]int
}

var (
	schema   = new(netsync.Schema)
	controls = netsync.RegisterInput[control](schema, "control")
	avatars  = netsync.Register[avatar](schema, "avatar", netsync.OnView, netsync.Rewindable, netsync.KeepOnLeave)
	matches  = netsync.Register[match](schema, "match", netsync.OnView, netsync.Rewindable)
)

// step is one tick of an avatar. The server runs it once, and the avatar's player
// runs it ahead of the server.
func step(a avatar, c control) avatar {
	a.Reload, a.Stun = max(a.Reload-1, 0), max(a.Stun-1, 0)
	heading := vec{X: axis(c.Left, c.Right), Y: axis(c.Up, c.Down)}
	if a.Stun > 0 {
		heading = vec{}
	} else if c.Fire && a.Reload == 0 {
		a.Reload, a.Beam = reloadTicks, pitch.Clamp(c.Aim)
	}
	wanted := heading.Scale(runSpeed / max(heading.Len(), 1))
	a.Velocity = a.Velocity.Add(wanted.Sub(a.Velocity).Scale(0.25))
	a.Pos = pitch.Grow(-avatarRadius).Clamp(a.Pos.Add(a.Velocity.Scale(1.0 / tickRate)))
	return a
}

func axis(back, forward bool) (direction float64) {
	if back {
		direction--
	}
	if forward {
		direction++
	}
	return direction
}

// newClient makes the client for each attempt to connect.
func newClient(link netsync.Link, token string) *netsync.Client {
	client := netsync.NewClient(schema, link, netsync.ClientConfig{Token: token})
	netsync.Predict(client, avatars, controls, step)
	return client
}

// goal returns the middle of the goal that a team defends.
func goal(team int) vec { return vec{X: goalDepth/2 + float64(team)*(width-goalDepth), Y: centre.Y} }
