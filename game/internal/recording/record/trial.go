package record

import (
	"cmp"
	"context"
	"fmt"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// A trial is the game as one player sees it, in one mode over one network. It is
// always played from the start, and only the part that was asked for is measured.
type trial struct {
	source  replay.Source
	network replay.Network
	seed    uint64
	rig     *rig.Rig
	client  *rig.Client
	rival   *rig.Client  // nil but in the sandbox
	show    *replay.Show // nil if the game is live

	next  rules.Tick // to be run, counted from the first of the part
	first rules.Tick // the server's number for that first one

	errors       []tickError // for each tick of the part
	spread       rig.Spread
	delay        float64 // the sum over the spread, in ticks
	bytes        int64   // received in the part
	meter        *feel.Meter
	feel         feel.Figures // the meter's, at the end of the part
	grabbedApart bool         // the grab response is from grabApart
	detective    *detective   // only with sync off
}

// A tickError sums up the bodies drawn on one tick, in pixels.
type tickError struct {
	bodies       int
	sum, largest float64
}

func (e tickError) mean() float64 { return e.sum / float64(max(e.bodies, 1)) }

// newTrial joins the player, and leaves the game about to begin.
func newTrial(o *Options, source replay.Source, network replay.Network) (t *trial, err error) {
	t = &trial{source: source, network: network, seed: o.Settings.Seed, next: -rules.Ticks(o.Start), errors: make([]tickError, o.ticks())}
	var onSnapshot func(*rules.Snapshot)
	if source.Mode() == player.Off {
		t.detective, onSnapshot = new(detective), t.onSnapshot
	}
	if o.From == nil {
		err = t.goLive(o, rig.ClientConfig{
			Player: player.Config{Hello: rules.Hello{Name: "Client"}, Mode: source.Mode(), Seed: o.Settings.Seed, OnSnapshot: onSnapshot},
			Net:    network.Conditions, Datagram: network.Datagram,
		})
	} else if t.show, err = replay.NewShow(o.From, replay.ShowConfig{Source: source, Network: network, Seed: o.Settings.Seed, OnSnapshot: onSnapshot}); err == nil {
		t.rig, t.client = t.show.Rig, t.show.Client
	}
	if err != nil {
		return nil, err
	}
	t.client.OnSample = t.onSample
	return t, nil
}

// goLive plays a scene. A rival, if there is one, is synced in every trial.
func (t *trial) goLive(o *Options, client rig.ClientConfig) (err error) {
	if t.rig, err = rig.New(rig.Config{World: world.Config{Settings: o.Settings}, Seed: o.Settings.Seed}); err != nil {
		return err
	}
	t.client = t.rig.Join(client)
	if o.hands != nil && o.hands.rival != nil {
		client.Player = player.Config{Hello: rules.Hello{Name: "Rival"}, Mode: player.Smooth, Seed: o.Settings.Seed + 1}
		t.rival = t.rig.Join(client)
	}
	if t.rig.Start(); !t.client.Player.Frame().Joined {
		return fmt.Errorf("a player cannot join over this network: %s", t.network.Describe())
	}
	if o.hands != nil {
		t.client.Input = perform(o.hands.lead)
	}
	if t.rival != nil {
		t.rival.Input = perform(o.hands.rival)
	}
	return nil
}

// runTo steps until the server has run a tick, counted from the first of the part.
func (t *trial) runTo(ctx context.Context, tick rules.Tick) error {
	for ; t.next <= tick; t.next++ {
		if t.next == 0 {
			t.bytes, t.meter = -t.received(), feel.Watch(t.rig, t.client)
		}
		if err := cmp.Or(ctx.Err(), t.step()); err != nil {
			return err
		}
		if int(t.next) == len(t.errors)-1 {
			t.bytes, t.feel = t.bytes+t.received(), t.meter.Figures
			t.first = t.rig.Server().Tick - t.next
		}
	}
	return nil
}

// finish runs past the end of the part, until its last predictions are scored.
func (t *trial) finish(ctx context.Context) error {
	err := t.runTo(ctx, rules.Tick(len(t.errors))+rules.Ticks(t.network.RTT+t.network.Jitter)+rules.TickRate/4)
	if err == nil && t.show == nil && len(t.feel.Responses) == 0 {
		err = t.grabApart(ctx)
	}
	return err
}

func (t *trial) step() error {
	if t.show != nil {
		return t.show.Step()
	}
	if t.rig.Step(); t.client.Err != nil {
		return fmt.Errorf("the player with sync %v could not stay connected over this network: %w", t.source, t.client.Err)
	}
	return nil
}

func (t *trial) received() int64 {
	if t.client.Path == nil {
		return 0
	}
	return t.client.Path.Down().Bytes
}

// picture returns what the player draws, and the figures that go with it.
func (t *trial) picture() (*player.Frame, rig.Gauge) {
	if t.show != nil {
		return t.show.Frame(), t.show.Gauge()
	}
	return t.client.Player.Frame(), t.client.Gauge
}

func (t *trial) onSnapshot(s *rules.Snapshot) {
	if t.rig != nil { // a show has joined before its rig is known, with nothing on stage
		t.detective.hear(t.rig.Server().Tick, s)
	}
}

func (t *trial) onSample(s rig.Sample) {
	i := t.next - (t.rig.Server().Tick - s.Tick)
	if int(i) >= len(t.errors) {
		return
	}
	if i >= 0 {
		e := &t.errors[i]
		e.bodies, e.sum, e.largest = e.bodies+1, e.sum+s.Error, max(e.largest, s.Error)
		t.spread.Add(s.Error)
		t.delay += float64(s.Tick) - s.Body.At
	}
	if t.detective != nil {
		t.detective.examine(s)
	}
}
