package record

import (
	"context"
	"fmt"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/lab/rig"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
)

// goLive plays a scene. Each hand follows a script, and aims at what its own client
// draws, as a person would. Only the sandbox has a rival, who is always synced.
func (t *trial) goLive(o *Options, onSnapshot func(*rules.Snapshot)) (err error) {
	if t.rig, err = rig.New(rig.Config{World: world.Config{Settings: o.Settings}, Seed: t.seed}); err != nil {
		return err
	}
	join := func(c player.Config) *rig.Client {
		return t.rig.Join(rig.ClientConfig{Player: c, Net: t.network.Conditions, Datagram: t.network.Datagram})
	}
	t.client = join(player.Config{Hello: rules.Hello{Name: "Client"}, Mode: t.source.Mode(), Seed: t.seed, OnSnapshot: onSnapshot})
	t.player = t.client
	var rival *rig.Client
	if o.Settings.Scene == rules.Sandbox {
		rival = join(player.Config{Hello: rules.Hello{Name: "Rival"}, Mode: player.Smooth, Seed: t.seed + 1})
	}
	t.rig.Run(t.network.Settling())
	if t.rig.Start(); !t.Frame().Joined {
		return fmt.Errorf("a player cannot join over this network: %s", t.network.Describe())
	}
	t.client.OnSample = t.onSample
	switch {
	case rival != nil:
		feel.Perform(t.rig, t.client, bot.Lead())
		feel.Perform(t.rig, rival, bot.Rival())
	case o.scripted():
		feel.Perform(t.rig, t.client, bot.Demo(o.Settings.SpawnRate == 0))
	}
	return nil
}

// grabApart measures the grab response for a trial that had no grab, in a short
// game of its own with the same mode and network: a hand lifts a box.
func (t *trial) grabApart(ctx context.Context) error {
	o := Options{Settings: rules.DefaultSettings(rules.Empty), Duration: 3*time.Second + 6*t.network.RTT}
	o.Settings.Seed = t.seed
	apart, err := newTrial(&o, t.source, t.network)
	if err != nil {
		return err
	}
	feel.Perform(apart.rig, apart.client, bot.Demo(false))
	err = apart.runTo(ctx, apart.to)
	t.feel.Response, t.feel.Responses, t.grabbedApart = apart.feel.Response, apart.feel.Responses, true
	return err
}
