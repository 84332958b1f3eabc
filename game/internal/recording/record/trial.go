package record

import (
	"context"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A link is a network, and the kind of connection over it.
type link struct {
	simnet.Conditions
	datagram bool
}

// A trial is the game as one player sees it, in one mode over one link.
type trial struct {
	mode   player.Mode
	rig    *rig.Rig
	client *rig.Client
	rival  *rig.Client  // nil but in the sandbox
	show   *replay.Show // nil if the game is live

	first rules.Tick // the first of the server's ticks to be recorded

	errors    []tickError // for each recorded tick
	meter     *feel.Meter
	detective *detective // only with sync off
}

// A tickError sums up the bodies drawn on one tick, in pixels.
type tickError struct {
	bodies       int
	sum, largest float64
}

func (e tickError) mean() float64 { return e.sum / float64(max(e.bodies, 1)) }

// newTrial joins the player, and leaves the game about to begin.
func newTrial(o *Options, mode player.Mode, over link) (*trial, error) {
	t := &trial{mode: mode, errors: make([]tickError, o.ticks())}
	client := rig.ClientConfig{
		Player: player.Config{Hello: rules.Hello{Name: "Client"}, Mode: mode, Seed: o.Settings.Seed},
		Net:    over.Conditions, Datagram: over.datagram,
	}
	if mode == player.Off {
		t.detective = new(detective)
		client.Player.OnSnapshot = t.onSnapshot
	}
	var warmUp rules.Tick
	var err error
	if o.From == nil {
		warmUp, err = rules.Ticks(o.Start), t.goLive(o, client)
	} else if t.show, err = replay.NewShow(o.From, o.Start, o.Settings.Seed, client); err == nil {
		t.rig, t.client = t.show.Rig, t.show.Client
	}
	if err != nil {
		return nil, err
	}
	t.first = t.rig.Server().Tick + 1 + warmUp
	t.client.OnSample = t.onSample
	return t, nil
}

// goLive plays a scene. A rival, if there is one, is synced in every trial.
func (t *trial) goLive(o *Options, client rig.ClientConfig) (err error) {
	if t.rig, err = rig.New(rig.Config{World: world.Config{Settings: o.Settings}, Seed: o.Settings.Seed}); err != nil {
		return err
	}
	t.client = t.rig.Join(client)
	if o.hands == nil {
		t.rig.Start()
		return nil
	}
	client.Player = player.Config{Hello: rules.Hello{Name: "Rival"}, Mode: player.Smooth, Seed: o.Settings.Seed + 1}
	t.rival = t.rig.Join(client)
	t.rig.Start()
	t.client.Input, t.rival.Input = perform(o.hands.lead), perform(o.hands.rival)
	return nil
}

// cue runs up to the recorded part, from where the measures count.
func (t *trial) cue(ctx context.Context) error {
	err := t.runTo(ctx, -1)
	t.client.ResetScore()
	t.meter = feel.Watch(t.rig, t.client)
	return err
}

// runTo steps until the server has run a tick, counted from the first recorded.
func (t *trial) runTo(ctx context.Context, tick rules.Tick) error {
	for t.rig.Server().Tick < t.first+tick {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.rig.Step()
		if t.show != nil && t.show.Err() != nil {
			return t.show.Err()
		}
		if t.client.Err != nil {
			return fmt.Errorf("the player with sync %v could not stay connected over this network: %w", t.mode, t.client.Err)
		}
	}
	return nil
}

// shownError returns the largest error of the last fifth of a second that has
// passed. A figure that changed with every frame could not be read.
func (t *trial) shownError() (largest float64) {
	const period = rules.TickRate / 5
	end := min(int(t.rig.Server().Tick-t.first)/period*period+1, len(t.errors))
	for _, e := range t.errors[max(end-period, 0):end] {
		largest = max(largest, e.largest)
	}
	return largest
}

func (t *trial) onSnapshot(s *rules.Snapshot) {
	if t.rig != nil { // a show has joined before its rig is known, with nothing on stage
		t.detective.hear(t.rig.Server().Tick, s)
	}
}

func (t *trial) onSample(s rig.Sample) {
	if i := s.Tick - t.first; i >= 0 && int(i) < len(t.errors) {
		e := &t.errors[i]
		e.bodies, e.sum, e.largest = e.bodies+1, e.sum+s.Error, max(e.largest, s.Error)
	}
	if t.detective != nil {
		t.detective.examine(s)
	}
}
