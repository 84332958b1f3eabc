package rig

import (
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// SeatConfig describes a player and their network.
type SeatConfig struct {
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

// A Seat is one player in a rig. Every and the callbacks may be changed between
// steps.
type Seat struct {
	SeatConfig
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
func (r *Rig) Join(c SeatConfig) *Seat {
	connect := r.Network.Stream
	if c.Datagram {
		connect = r.Network.Datagram
	}
	s := &Seat{SeatConfig: c, Path: connect(c.Net), rig: r}
	r.host.Accept(s.Path.Server())
	s.Player = player.New(s.Path.Client(), c.Player)
	s.ResetScore()
	r.seats = append(r.seats, s)
	return s
}

func (s *Seat) step(now time.Time) {
	s.scorePredictions()
	if s.Paused || s.Err != nil || s.rig.steps%rules.Tick(max(s.Every, 1)) != 0 {
		return
	}
	var input player.Input
	if s.Input != nil {
		input = s.Input(now, s.Player.Frame())
	}
	if s.Err = s.Player.Update(now, input); s.Err != nil {
		return
	}
	s.scoreFrame()
	if s.OnFrame != nil {
		s.OnFrame(s.Player.Frame())
	}
}
