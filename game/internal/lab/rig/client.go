package rig

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// ClientConfig describes a player and their network.
type ClientConfig struct {
	Player player.Config
	Net    simnet.Conditions
	// Datagram joins over a link that loses and reorders, not one that stalls.
	Datagram bool

	// Every is the number of ticks from one update to the next: 2 draws at 60
	// Hz. 0 is every tick.
	Every int
	// Input gives the input for an update, from the frame before it. If it is
	// nil the player only watches.
	Input func(now time.Time, f *player.Frame) player.Input
	// OnFrame sees the frame after each update.
	OnFrame func(f *player.Frame)
	// OnSample sees each drawn body as it is scored: at once, or for a
	// prediction when the server has caught up with it.
	OnSample func(Sample)
}

// A Client is a player and its link in a rig. Every and the callbacks may be changed between
// steps.
type Client struct {
	ClientConfig
	Player *player.Player
	Path   *simnet.Path
	// Paused stops the player's updates, as hiding a browser tab does.
	Paused bool
	// Err is why the player's connection ended. It gets no more updates.
	Err error

	rig *Rig
	scorer
}

// Join adds a player, who starts to connect on the next step.
func (r *Rig) Join(config ClientConfig) *Client {
	connect := r.Network.Stream
	if config.Datagram {
		connect = r.Network.Datagram
	}
	c := &Client{ClientConfig: config, Path: connect(config.Net), rig: r}
	r.host.Accept(c.Path.Server())
	c.Player = player.New(c.Path.Client(), config.Player)
	c.ResetScore()
	r.clients = append(r.clients, c)
	return c
}

// Spectate adds a client with no Player and no Path, which scores the frames that
// its caller passes to Drew after each step.
func (r *Rig) Spectate() *Client { return &Client{rig: r} }

// Drew scores a frame that was drawn on this step, by a player of some other time.
func (c *Client) Drew(f *player.Frame) {
	if c.meter.Truth == nil {
		c.meter = player.NewMeter(&c.rig.past)
		c.meter.OnSample = c.count
	}
	c.meter.Drew(c.rig.server.Tick, f.Bodies)
	c.score()
}

func (c *Client) step(now time.Time) {
	c.score()
	if c.Paused || c.Err != nil || c.rig.steps%rules.Tick(max(c.Every, 1)) != 0 {
		return
	}
	var input player.Input
	if c.Input != nil {
		input = c.Input(now, c.Player.Frame())
	}
	if c.Err = c.Player.Update(now, input); c.Err != nil {
		return
	}
	c.Drew(c.Player.Frame())
	if c.OnFrame != nil {
		c.OnFrame(c.Player.Frame())
	}
}
