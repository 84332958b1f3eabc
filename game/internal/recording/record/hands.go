package record

import (
	"context"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/bot"
	"github.com/boxfall/boxfall/game/internal/recording/replay"
	"github.com/boxfall/boxfall/game/internal/rules"
)

// hands are what the two players of the sandbox do on each tick. That scene
// spawns nothing by itself, and it is where dragging can be compared.
type hands struct{ lead, rival []player.Input }

// rehearse plays the scripts once and writes their input down. A script aims at
// what it sees, which depends on the mode, and every trial must get the same.
func rehearse(ctx context.Context, o *Options) (*hands, error) {
	if o.From != nil || o.Settings.Scene != rules.Sandbox {
		return nil, nil
	}
	h := new(hands)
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
	t.client.Input, t.rival.Input = note(bot.Lead(), &h.lead), note(bot.Rival(), &h.rival)
	return h, t.runTo(ctx, rules.Ticks(bot.Tour.Length()+time.Second))
}

// perform gives the inputs in turn, and then the last for ever.
func perform(inputs []player.Input) func(time.Time, *player.Frame) player.Input {
	var in player.Input
	return func(time.Time, *player.Frame) player.Input {
		if len(inputs) > 0 {
			in, inputs = inputs[0], inputs[1:]
		}
		return in
	}
}
