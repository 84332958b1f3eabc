package record

import (
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// hands are what the players do on each tick. Only the sandbox has a rival.
type hands struct{ lead, rival []player.Input }

// maxRehearsal bounds how long the hands play.
const maxRehearsal = 5 * time.Minute

// rehearse plays the scripts once and writes their input down. A script aims at
// what it sees, which depends on the mode, and every trial must get the same.
// Pour and rain have no hands, so that every mode's server plays the same game.
func rehearse(ctx context.Context, o *Options) (*hands, error) {
	h, scene := new(hands), o.Settings.Scene
	lead, length := bot.Demo(o.Settings.SpawnRate == 0), min(o.Start+o.Duration, maxRehearsal)
	switch {
	case o.From != nil || scene == rules.Pour || scene == rules.Rain:
		return nil, nil
	case scene == rules.Sandbox:
		lead, length, h.rival = bot.Lead(), bot.Tour.Length(), []player.Input{}
	}
	rehearsal := *o
	rehearsal.hands, rehearsal.Start = h, 0
	t, err := newTrial(&rehearsal, replay.Source(player.Predict), o.Networks[0])
	if err != nil {
		return nil, err
	}
	start := t.rig.Now()
	note := func(script bot.Behaviour, inputs *[]player.Input) func(time.Time, *player.Frame) player.Input {
		return func(now time.Time, f *player.Frame) player.Input {
			in := script.Next(now.Sub(start), f)
			*inputs = append(*inputs, in)
			return in
		}
	}
	if t.client.Input = note(lead, &h.lead); t.rival != nil {
		t.rival.Input = note(bot.Rival(), &h.rival)
	}
	return h, t.runTo(ctx, rules.Ticks(length+time.Second))
}

// perform gives the inputs in turn, and then lets go.
func perform(inputs []player.Input) func(time.Time, *player.Frame) player.Input {
	return func(time.Time, *player.Frame) (in player.Input) {
		if len(inputs) > 0 {
			in, inputs = inputs[0], inputs[1:]
		}
		return in
	}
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
	err = apart.runTo(ctx, o.ticks())
	t.feel.Response, t.feel.Responses, t.grabbedApart = apart.feel.Response, apart.feel.Responses, true
	return err
}
