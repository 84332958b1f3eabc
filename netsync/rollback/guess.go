package rollback

import (
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// guessHistory is how many ticks of a player's input a guess may look at.
const guessHistory = 8

// A guesser keeps the last inputs that the server has told of.
type guesser[I comparable] struct {
	tick      netsync.Tick
	recent    [][]Input[I] // a tick each, up to that one
	histories []I          // guessHistory values for each of the newest; empty until needed
}

func (g *guesser[I]) hear(tick netsync.Tick, inputs []Input[I]) {
	if tick <= g.tick {
		return
	}
	for range min(tick-g.tick, guessHistory) { // a frame may stand for several ticks
		g.recent = append(g.recent[max(len(g.recent)+1-guessHistory, 0):], inputs)
	}
	g.tick, g.histories = tick, g.histories[:0]
}

func (g *guesser[I]) newest() []Input[I] {
	if len(g.recent) == 0 {
		return nil
	}
	return carry(g.recent[len(g.recent)-1])
}

// history returns the last inputs of the ith of the newest.
func (g *guesser[I]) history(i int) []I {
	if len(g.histories) == 0 {
		for _, in := range g.newest() {
			values := make([]I, 0, guessHistory)
			for back := range guessHistory {
				then := g.recent[max(len(g.recent)-1-back, 0)]
				if j, found := seatOf(then, in.Seat); found && then[j].Player == in.Player {
					in.Value = then[j].Value
				}
				values = append(values, in.Value)
			}
			slices.Reverse(values)
			g.histories = append(g.histories, values...)
		}
	}
	return slices.Clip(g.histories[i*guessHistory:][:guessHistory])
}

// guessTurn makes the turn of a tick that the server has yet to tell of. The player's own
// input and commands are known. The others' inputs are guessed, and their commands cannot be.
func (c *clientCore[S, B, I]) guessTurn(tick netsync.Tick, sent ID) *turn[I] {
	t, guess := &turn[I]{tick: tick, inputs: slices.Clone(c.guess.newest())}, c.game.rules.Guess
	for i := range t.inputs {
		switch in := &t.inputs[i]; {
		case in.Player == c.net.Player():
			in.Value, _ = c.game.net.input.At(c.net, in.Player, tick)
		case c.Tuning.NoGuessing && guess == nil:
			in.Value = *new(I)
		case !c.Tuning.NoGuessing && guess != nil && tick > c.guess.tick:
			// Another player's input may make it panic, and then their last stands.
			_ = catch(func() { in.Value = guess(c.guess.history(i), int(tick-c.guess.tick)) })
		}
	}
	if i, found := seatOf(t.inputs, c.seat); !found && c.Taking != 0 { // the seats are on their way
		own, _ := c.game.net.input.At(c.net, c.net.Player(), tick)
		t.inputs = slices.Insert(t.inputs, i, Input[I]{Player: c.net.Player(), Seat: c.seat, Value: own})
	}
	for i := range t.inputs { // as the server does, or a guess could equal its input and play differently
		c.game.input.UnsignZeros(layout.RefTo(&t.inputs[i].Value))
	}
	for _, cmd := range c.pending {
		if cmd.id > sent && cmd.id.tick() <= tick {
			t.commands = append(t.commands, cmd)
		}
	}
	return t
}
