// Package rig plays a room on virtual time: a real world and real players,
// joined by simulated networks, one tick at a time and the same way for the same
// seed. Tests, the lab, recordings and benchmarks all run on it.
//
// It sees both ends, so its meters have the server's exact poses.
package rig

import (
	"cmp"
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/lab/meter"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Host is the server's end of a rig. A *world.World is one.
type Host interface {
	Accept(netsync.Link)
	// Update is called once a tick, and runs that tick.
	Update(now time.Time) (next time.Time)
	Snapshot(into *rules.Snapshot)
}

// Config describes a rig.
type Config struct {
	// World is the room. Its arena stays empty until Start.
	World world.Config
	// Host, if set, serves in place of that room.
	Host Host
	// Seed decides every delay and loss.
	Seed uint64
}

// A Rig is a room and its players.
type Rig struct {
	// World is nil if the rig was given another Host.
	World *world.World
	// Network holds the virtual time, and makes paths for clients of your own.
	Network *simnet.Network
	// Paused stops the server, as suspending its process does.
	Paused bool

	host    Host
	clients []*Client
	steps   rules.Tick
	server  rules.Snapshot
	past    meter.History
}

// New returns a rig with no players, or an error if the settings are wrong.
func New(c Config) (*Rig, error) {
	r := &Rig{Network: simnet.New(c.Seed), host: c.Host, past: meter.History{Span: 4 * rules.TickRate}}
	if r.host == nil {
		c.World.Wait = true
		var err error
		if r.World, err = world.New(c.World); err != nil {
			return nil, err
		}
		r.host = r.World
	}
	r.host.Snapshot(&r.server)
	return r, nil
}

// joinLimit is how long Start waits for a player who may have been refused.
const joinLimit = 10 * rules.TickRate

// Start steps until every player so far has joined, and then has the scene begin
// on the next step, so that they all see it from its first tick.
func (r *Rig) Start() {
	for deadline := r.steps + joinLimit; r.steps < deadline && !r.joined(); {
		r.Step()
	}
	if r.World != nil {
		r.World.Start()
	}
}

func (r *Rig) joined() bool {
	for _, c := range r.clients {
		if c.Err == nil && !c.Player.Frame().Joined {
			return false
		}
	}
	return true
}

// Step runs one tick of the server, and then updates the players. So on a
// perfect network they draw that very tick, and their input acts on the next.
func (r *Rig) Step() {
	r.Network.Advance(rules.Duration(r.steps+1) - rules.Duration(r.steps))
	r.steps++
	now := r.Network.Now()
	if !r.Paused {
		r.host.Update(now)
	}
	r.host.Snapshot(&r.server)
	r.past.Add(r.server.Tick, player.Places(r.server.Bodies))
	for _, c := range r.clients {
		c.step(now)
	}
}

// Run steps for that long.
func (r *Rig) Run(d time.Duration) {
	for range rules.Ticks(d) {
		r.Step()
	}
}

// Play is Run, but stops with an error as soon as a player is cut off or ctx ends.
func (r *Rig) Play(ctx context.Context, d time.Duration) error {
	for range rules.Ticks(d) {
		r.Step()
		for _, c := range r.clients {
			if err := cmp.Or(ctx.Err(), c.Err); err != nil {
				return err
			}
		}
	}
	return nil
}

// Now returns the virtual time.
func (r *Rig) Now() time.Time { return r.Network.Now() }

// Server returns the server's exact state. The next step overwrites it.
func (r *Rig) Server() *rules.Snapshot { return &r.server }

// History returns the server's poses of the last four seconds.
func (r *Rig) History() *meter.History { return &r.past }

// Truth returns the server's pose of a body on a tick of the last four seconds,
// which may be fractional, as Body.At is. It is false if the body did not exist
// then, or the server has not got there yet.
func (r *Rig) Truth(id rules.ID, at float64) (rules.Pose, bool) { return r.past.Pose(id, at) }
