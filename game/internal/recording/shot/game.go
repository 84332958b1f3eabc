package shot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/lab/instrument"
)

// A Game is a rig, and the client in it whose frames are wanted.
type Game struct {
	Rig *rig.Rig
	// Player is the client on the network, if there is one. Client is the one that is
	// measured: the same, unless the frames come from [Game.DrawWith].
	Player, Client *rig.Client
	Frame          *player.Frame // the last that Client drew
	Tick           rules.Tick    // the last that was run; the first is 0

	// OnSnapshot, if set, sees each of the server's ticks that Player learns of.
	OnSnapshot func(*rules.Snapshot)
	// Timeline, if set, is copied into each shot.
	Timeline *instrument.Timeline
	// BytesUnknown says that on this tick Player was not sent all that its mode would be.
	BytesUnknown bool

	afterTick []func() error
	samples   []rig.Sample // scored on this tick, of this frame or of earlier ones
	shots     []*Shot      // the last that was asked for, and those since
}

// Join adds a player to a rig. Others may follow before Start.
func Join(r *rig.Rig, config rig.ClientConfig) *Game {
	g := &Game{Rig: r, Tick: -1}
	config.OnSample = g.scored
	config.Player.OnSnapshot = func(s *rules.Snapshot) {
		if g.OnSnapshot != nil {
			g.OnSnapshot(s)
		}
	}
	g.Player = r.Join(config)
	g.Client, g.Frame = g.Player, g.Player.Player.Frame()
	return g
}

// Start gives the player time in an empty room to join, get into its mode and size its
// buffers. That time is the same for every mode, and so is their luck on the network.
func (g *Game) Start() error {
	g.Rig.Run(time.Second + 4*g.Player.Net.RTT)
	if g.Rig.Start(); !g.Frame.Joined {
		return fmt.Errorf("a player cannot join over this network: %s", experiment.NetworkWords(g.Player.Net))
	}
	return nil
}

// DrawWith measures other frames in place of the player's. Draw fills in each
// tick's, and reports whether it is a new one.
func (g *Game) DrawWith(draw func(*player.Frame) (fresh bool)) {
	if g.Player != nil {
		g.Player.OnSample = nil
	}
	g.Client, g.Frame = g.Rig.Spectate(), new(player.Frame)
	g.Client.OnSample = g.scored
	g.AfterTick(func() error {
		fresh := draw(g.Frame)
		if g.Client.Drew(g.Frame); fresh && g.Client.OnFrame != nil {
			g.Client.OnFrame(g.Frame)
		}
		return nil
	})
}

// AfterTick adds to what is done on each tick. An error stops the game.
func (g *Game) AfterTick(f func() error) { g.afterTick = append(g.afterTick, f) }

func (g *Game) scored(sample rig.Sample) { g.samples = append(g.samples, sample) }

// Shot runs the game until a tick's shot is complete. Ticks must be asked for in order.
func (g *Game) Shot(ctx context.Context, tick rules.Tick) (*Shot, error) {
	g.shots = slices.DeleteFunc(g.shots, func(s *Shot) bool { return s.Tick < tick })
	for len(g.shots) == 0 || !g.shots[0].complete(g.Rig.Server().Tick) {
		before := g.received()
		if err := cmp.Or(ctx.Err(), g.step()); err != nil {
			return nil, err
		}
		if g.Tick >= tick {
			g.take(g.received() - before)
		}
	}
	return g.shots[0], nil
}

func (g *Game) step() error {
	g.samples, g.Tick = g.samples[:0], g.Tick+1
	g.Rig.Step()
	for _, f := range g.afterTick {
		if err := f(); err != nil {
			return err
		}
	}
	if p := g.Player; p != nil && p.Err != nil {
		return fmt.Errorf("the player with sync %v could not stay connected over this network: %w", p.Player.Mode(), p.Err)
	}
	return nil
}

func (g *Game) received() float64 {
	if g.Player == nil {
		return math.NaN()
	}
	return float64(g.Player.Path.Down().Bytes)
}

// take adds this tick's shot, and gives each sample to the shot that it is of.
func (g *Game) take(bytes float64) {
	taken := newShot(g.Tick, g.Rig.Server(), g.Frame)
	if taken.Bytes = bytes; g.BytesUnknown {
		taken.Bytes = math.NaN()
	}
	if g.Timeline != nil {
		taken.Timeline = g.Timeline.Clone()
	}
	g.shots = append(g.shots, taken)
	for _, s := range g.shots {
		for i := range g.samples {
			if g.samples[i].Tick == s.Server.Tick {
				s.add(&g.samples[i])
			}
		}
	}
}
