package feel

import (
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A Game is the sandbox from its start, with players who draw at 60 Hz and all
// have the same mode and network.
type Game struct {
	Mode     player.Mode
	Net      simnet.Conditions
	Datagram bool
	Players  int
	Seed     uint64
}

// begin joins the players, and lets the scene and the clocks settle.
func (g Game) begin() (*rig.Rig, []*rig.Client, error) {
	const warmUp = 3 * time.Second
	r, err := rig.New(rig.Config{World: world.Config{Settings: rules.DefaultSettings(rules.Sandbox)}, Seed: g.Seed})
	if err != nil {
		return nil, nil, err
	}
	clients := make([]*rig.Client, g.Players)
	for i := range clients {
		clients[i] = r.Join(rig.ClientConfig{
			Player: player.Config{Mode: g.Mode, Seed: g.Seed}, Net: g.Net, Datagram: g.Datagram, Every: rules.TickRate / frameRate,
		})
	}
	r.Start()
	r.Run(warmUp)
	if r.Server().Tick%2 != 0 {
		r.Step() // so that frames fall on the same moments of every game
	}
	return r, clients, nil
}

// A Tally sums up what players drew in any number of games.
type Tally struct {
	Flaws
	Errors    rig.Errors      // of every body in every frame, in pixels
	Responses []time.Duration // as in Figures
	Updates   cpu.Timer       // what each frame cost a player, without drawing
	Down      []float64       // kbit/s, for each player of each game
}

// Play gives every player the unscripted hand, and adds what each draws to a tally.
func (g Game) Play(ctx context.Context, length time.Duration, tally *Tally) error {
	r, clients, err := g.begin()
	if err != nil {
		return err
	}
	pictures, meters := make([]Picture, len(clients)), make([]*Meter, len(clients))
	for i, c := range clients {
		Perform(r, c, bot.Unscripted(g.Seed+uint64(i)<<32))
		c.ResetScore()
		c.OnFrame, c.OnSample = pictures[i].Watch, tally.Errors.Note
		meters[i] = Watch(r, c)
		timeUpdates(c, &tally.Updates)
	}
	err = r.Play(ctx, length)
	for i := range clients {
		tally.Down = append(tally.Down, clients[i].Score().DownKbps)
		tally.Add(pictures[i].Flaws)
		tally.Responses = append(tally.Responses, meters[i].Responses...)
	}
	return err
}

// timeUpdates wraps a client's callbacks, so set them first.
func timeUpdates(c *rig.Client, timer *cpu.Timer) {
	input, onFrame := c.Input, c.OnFrame
	c.Input = func(now time.Time, f *player.Frame) player.Input {
		defer timer.Start()
		return input(now, f)
	}
	c.OnFrame = func(f *player.Frame) {
		timer.Stop()
		onFrame(f)
	}
}
