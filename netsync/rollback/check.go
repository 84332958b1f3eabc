package rollback

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A Tester is a player in [Game.Check]. It is a [Sender], so it may send commands: the
// server's too, which then come from Nobody.
type Tester struct {
	*rand.Rand
	Player netsync.PlayerID
	Tick   netsync.Tick
	// Bodies are those that there are, to choose from.
	Bodies []ID

	sender func(k *messageKind, data string) ID
}

func (t *Tester) send(k *messageKind, data string) (ID, error) { return t.sender(k, data), nil }

func (g *gameCore[S, B, I]) Check(ticks int, state S, play func(*Tester) I) error {
	const seed = 1
	began := time.Now()
	c := checker[S, B, I]{gameCore: g, random: rand.New(rand.NewPCG(seed, 0)), rows: newInputRows[I](g.input), play: play}
	var worlds [2]*World[S, B]
	for i := range worlds {
		var err error
		if worlds[i], err = g.NewWorld(state, seed); err != nil {
			return err
		}
	}
	once, twice := worlds[0], worlds[1]
	if d := g.compare(twice, once); d != nil {
		return d
	}
	var turns []*turn[I]
	var states []S
	for range ticks {
		t := c.nextTurn(once)
		if err := g.advance(once, t, true); err != nil {
			return fmt.Errorf("tick %d: %w", t.tick, err)
		}
		var err error
		if twice, err = c.rerun(twice, once, t, turns); err != nil {
			return err
		}
		t.checksum = g.checksum(&c.summer, once)
		turns, states = append(turns, t), append(states, g.state.Clone(&once.State))
	}

	time.Sleep(time.Until(began.Add(time.Second)))
	later, err := g.NewWorld(state, seed)
	for i := 0; i < len(turns) && err == nil; i++ {
		err = g.advance(later, turns[i], true)
		if d := g.compareStates(&later.State, &states[i], later.Tick); d != nil {
			return d
		}
		if g.checksum(&c.summer, later) != turns[i].checksum {
			return &Desync{Tick: later.Tick, Field: "the bodies differ when the game is played again later"}
		}
	}
	return err
}

type checker[S any, B, I comparable] struct {
	*gameCore[S, B, I]
	random *rand.Rand
	rows   inputRows[I]
	play   func(*Tester) I
	last   []Input[I]
	ids    [5]commandIDs // by maker
	saved  checkpoint[S, B]
	summer summer
}

func (c *checker[S, B, I]) nextTurn(w *World[S, B]) *turn[I] {
	t := &turn[I]{tick: w.Tick + 1, inputs: slices.Clone(carry(c.last))}
	seat := c.random.IntN(min(len(c.ids)-1, c.rules.MaxPlayers))
	i, present := seatOf(t.inputs, seat)
	if !present && (len(t.inputs) < 2 || c.random.IntN(60) == 0) {
		t.inputs = slices.Insert(t.inputs, i, Input[I]{Player: netsync.PlayerID(seat + 1), Seat: seat, Joined: true})
	} else if present && c.random.IntN(300) == 0 {
		t.inputs[i].Left = true
	}

	tester := &Tester{Rand: c.random, Tick: t.tick}
	for _, b := range w.bodies {
		tester.Bodies = append(tester.Bodies, b.ID)
	}
	for i := range t.inputs {
		in := &t.inputs[i]
		if !in.Joined && c.random.IntN(12) != 0 {
			continue
		}
		tester.Player = in.Player
		tester.sender = func(k *messageKind, data string) ID {
			from, maker := in.Player, in.Seat+1
			if c.commands[k.id] == nil {
				from, maker = netsync.Nobody, 0
			}
			id := c.ids[maker].next(t.tick, maker)
			t.commands = append(t.commands, command{id, from, k.id, data})
			return id
		}
		in.Value = c.rows.round(c.play(tester))
	}
	c.last = t.inputs
	return t
}

// rerun takes a world through a turn the hard way, and compares it with one that has had it.
func (c *checker[S, B, I]) rerun(w, want *World[S, B], t *turn[I], past []*turn[I]) (_ *World[S, B], err error) {
	if c.random.IntN(20) == 0 {
		if w, err = c.load(c.snapshot(w), w.seed); err != nil {
			return nil, fmt.Errorf("tick %d: the world cannot be copied: %w", t.tick, err)
		}
	}
	c.save(w, &c.saved)
	for n := c.random.IntN(4); n > 0 && err == nil; n-- {
		wrong := &turn[I]{inputs: slices.Clone(carry(t.inputs))}
		if len(past) > 0 {
			for _, old := range past[c.random.IntN(len(past))].inputs {
				if i, found := seatOf(wrong.inputs, old.Seat); found {
					wrong.inputs[i].Value = old.Value
				}
			}
		}
		if w.Tick < t.tick {
			wrong.inputs = append(wrong.inputs[:0], t.inputs...) // so that the rules see who joins and leaves
		}
		err = c.advance(w, wrong, c.random.IntN(2) == 0)
	}
	if err == nil {
		c.restore(w, &c.saved)
		err = c.advance(w, t, true)
	}
	if err != nil {
		return nil, fmt.Errorf("tick %d: %w", w.Tick, err)
	}
	if d := c.compare(w, want); d != nil {
		return nil, d
	}
	if !slices.Equal(w.effects, want.effects) {
		return nil, &Desync{Tick: t.tick, Field: "the effects differ"}
	}
	return w, nil
}
