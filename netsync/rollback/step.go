package rollback

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// A turn is all that comes into a world on one tick. It never changes once made.
type turn[I comparable] struct {
	tick     netsync.Tick
	inputs   []Input[I] // in order of seat
	commands []command
	checksum uint32 // of the world after it, or 0 if the server sent none
}

func (g *gameCore[S, B, I]) NewWorld(state S, seed uint64) (*World[S, B], error) {
	w := g.emptyWorld(seed)
	w.State = g.state.Clone(&state)
	w.begin()
	if err := w.Reset(); err != nil {
		return nil, err
	}
	var err error
	if g.rules.Start != nil {
		err = catch(func() { g.rules.Start(w) })
	}
	w.end()
	return w, err
}

func (g *gameCore[S, B, I]) emptyWorld(seed uint64) *World[S, B] {
	w := &World[S, B]{describe: g.rules.Space, tickRate: g.rules.TickRate, seed: seed, level: new(level)}
	w.Rand = rand.New(&w.source)
	return w
}

func (g *gameCore[S, B, I]) Advance(w *World[S, B], inputs []Input[I]) error {
	return g.advance(w, &turn[I]{inputs: inputs}, true)
}

// advance runs one tick. The rules always run, but the physics may be put off, to take
// one coarse step for up to maxStride ticks. That is cheaper, and not exact.
func (g *gameCore[S, B, I]) advance(w *World[S, B], t *turn[I], move bool) error {
	if move || w.owed >= maxStride {
		w.move()
	} else if w.owed > 0 && w.Space != nil {
		_ = w.Space.StepCoarse(0) // the rules have seen the last step's touches
	}
	return g.play(w, t)
}

const maxStride = physics.MaxCoarse

// move runs the physics up to the next tick. That needs no input, so a client does
// it early, to have a pose on each side of the moment that it draws.
func (w *World[S, B]) move() {
	switch {
	case w.Space == nil || w.owed == 0:
	case w.owed == 1:
		w.Space.Step()
	default:
		_ = w.Space.StepCoarse(w.owed) // no stride is longer than it takes
	}
	w.owed = 0
}

// play runs the rules of the next tick. A panic ends the tick early, on every machine
// alike, so even that leaves them in agreement.
func (g *gameCore[S, B, I]) play(w *World[S, B], t *turn[I]) error {
	w.Tick++
	w.begin()
	for _, in := range t.inputs {
		w.makers = append(w.makers, maker{player: in.Player, number: in.Seat + 1})
	}
	w.commands = t.commands
	err := catch(func() {
		g.placeOwned(w)
		g.rules.Step(w, slices.Clone(t.inputs))
	})
	w.end()
	return err
}

func catch(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the rules panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	f()
	return nil
}

func (w *World[S, B]) begin() {
	w.source.Seed(scatter(uint64(w.Tick)), w.seed)
	w.makers = append(w.makers[:0], maker{})
	w.gripping, w.effects, w.commands = w.gripping[:0], w.effects[:0], nil
}

func (w *World[S, B]) end() {
	w.prune()
	w.holdGrips(w.gripping)
	w.owed++
}

// prune forgets the bodies and joints that the physics no longer has.
func (w *World[S, B]) prune() {
	w.bodies = slices.DeleteFunc(w.bodies, (*Body[B]).Removed)
	w.joints = slices.DeleteFunc(w.joints, (*Joint[B]).Removed)
}

// holdGrips makes, aims and releases grips until they are the wanted ones.
func (w *World[S, B]) holdGrips(wanted []Grip) {
	slices.SortStableFunc(wanted, func(a, b Grip) int { return cmp.Compare(a.Player, b.Player) })
	wanted = slices.CompactFunc(wanted, func(a, b Grip) bool { return a.Player == b.Player })
	w.grips = slices.DeleteFunc(w.grips, func(held heldGrip[B]) bool {
		i, found := slices.BinarySearchFunc(wanted, held.Player, func(g Grip, p netsync.PlayerID) int { return cmp.Compare(g.Player, p) })
		if found && w.Body(wanted[i].Body) == held.body && wanted[i].Anchor == held.Anchor {
			return false
		}
		held.handle.Release()
		return true
	})
	i := 0
	for _, g := range wanted {
		if i == len(w.grips) || w.grips[i].Player != g.Player {
			body := w.Body(g.Body)
			if body == nil {
				continue
			}
			handle, err := body.Grip(g.Anchor)
			if err != nil {
				continue
			}
			handle.SetTag(uint64(g.Player))
			w.grips = slices.Insert(w.grips, i, heldGrip[B]{Grip{g.Player, g.Body, g.Anchor, handle.Target()}, body, handle})
		}
		if held := &w.grips[i]; held.handle.Aim(g.Target) == nil {
			held.Target = g.Target
		}
		i++
	}
}

// A checkpoint is a world at one moment, to go back to.
type checkpoint[S any, B comparable] struct {
	state  S
	tick   netsync.Tick
	owed   int
	level  *level
	space  *physics.Space
	solver physics.Checkpoint
	bodies []*Body[B]
	joints []*Joint[B]
	data   []B // of the bodies, and then of the joints
	grips  []heldGrip[B]
}

func (g *gameCore[S, B, I]) save(w *World[S, B], c *checkpoint[S, B]) {
	c.state, c.tick, c.owed, c.level, c.space = g.state.Clone(&w.State), w.Tick, w.owed, w.level, w.Space
	c.bodies, c.joints = append(c.bodies[:0], w.bodies...), append(c.joints[:0], w.joints...)
	c.grips, c.data = append(c.grips[:0], w.grips...), c.data[:0]
	for _, b := range w.bodies {
		c.data = append(c.data, b.Data)
	}
	for _, j := range w.joints {
		c.data = append(c.data, j.Data)
	}
	if w.Space != nil {
		w.Space.Save(&c.solver)
	}
}

func (g *gameCore[S, B, I]) restore(w *World[S, B], c *checkpoint[S, B]) {
	w.State, w.Tick, w.owed, w.level, w.Space = g.state.Clone(&c.state), c.tick, c.owed, c.level, c.space
	w.bodies, w.joints = append(w.bodies[:0], c.bodies...), append(w.joints[:0], c.joints...)
	w.grips = append(w.grips[:0], c.grips...)
	for i, b := range w.bodies {
		b.Data = c.data[i]
	}
	for i, j := range w.joints {
		j.Data = c.data[len(w.bodies)+i]
	}
	if w.Space != nil {
		_ = w.Space.Restore(&c.solver) // this very space saved it
	}
}
