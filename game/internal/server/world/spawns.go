package world

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Contacts are what a tick costs, so boxes are kept out of heaps and their number is
// bounded. A player's box must pass checkSpawn, and the scene has an allowance.

// spawning is how the room shares out its boxes.
type spawning struct {
	budget          int // see SetBudget
	capacity        int // as of the last edit or scene
	round, revision uint32

	coming []rules.Vec // the boxes that have been allowed on this tick

	// counts has the boxes of each maker, with the scene as netsync.Nobody. It is
	// taken on a tick that needs it.
	counts    map[rules.PlayerID]int
	countedAt rules.Tick
}

// A spawner is a player's part in that.
type spawner struct {
	heldBack bool // the last box of their stream was refused

	// A spawn that was held back reserves room, or its place, until these ticks.
	roomUntil, placeUntil rules.Tick
	place                 rules.Vec
}

// SetBudget tells the room how many boxes it can simulate at full pace. Boxes that
// are there already stay. Without a budget a room depends on no clock.
func (w *World) SetBudget(boxes int) { w.spawning.budget = boxes }

// arenaHolds is how many boxes fit beside so many blocks. More would be crushed into
// each other, where they never rest and each costs many times as much.
func arenaHolds(arena rules.Rect, blocks int) int {
	const packing = 0.7
	size := arena.Max.Sub(arena.Min)
	open := size.X*size.Y - float64(blocks)*rules.BlockSize*rules.BlockSize
	return max(int(packing*open/(rules.BoxSize*rules.BoxSize)), 0)
}

// CheckSpawnRate returns an error with the limit if, within a span, a scene would keep
// its room full to the brim. Boxes that last for ever may fill it, as they come to rest.
func CheckSpawnRate(s rules.Settings, span time.Duration) error {
	holds, lasts := min(arenaHolds(s.Room().Level().Arena, 0), DefaultLimits().Boxes), min(s.Lifetime, span).Seconds()
	if s.SpawnRate*lasts <= float64(holds) {
		return nil
	}
	return fmt.Errorf("--spawn-rate %g makes %.0f boxes at once, and the room holds %d: the limit is %g a second, or more with a shorter --lifetime or a greater --width",
		s.SpawnRate, s.SpawnRate*lasts, holds, math.Floor(10*float64(holds)/lasts)/10)
}

var (
	errHeap = errors.New("there are too many boxes in the way")
	errBusy = errors.New("the server is busy: new boxes are held back until some have gone")
)

// reservation is how long room stays reserved after a player's last try. It must span
// the pause between two clicks, or only those who pour would gain by it.
const reservation = 5 * rules.TickRate

func (w *World) checkSpawn(p *player, spawn *rules.Spawn) error {
	if !w.allow(p.spawns) {
		return fmt.Errorf("too fast: the limit is %d boxes a second", w.limits.SpawnsPerSecond)
	}
	if w.boxesOf(p.id) >= w.limits.BoxesPerPlayer {
		return fmt.Errorf("you have too many boxes: the limit is %d", w.limits.BoxesPerPlayer)
	}
	at, tick := w.state().Room.Level().SpawnArea().Clamp(spawn.At), w.server.Tick()
	s := &w.spawning
	boxes, crowding := w.state().Boxes+len(s.coming), rules.Crowding(w.server.World(), at)
	for _, place := range s.coming {
		if place.Sub(at).Len() < rules.BoxSize {
			crowding++
		}
	}
	limit, taken := w.leftFor(p.id, at)
	switch {
	case boxes >= limit:
		p.roomUntil = tick + reservation
		if s.budget < s.capacity {
			return errBusy
		}
		return fmt.Errorf("the room is full of boxes: the limit is %d", s.capacity)
	case taken || crowding >= rules.Heap:
		p.place, p.placeUntil = at, tick+2*rules.PourInterval
		return errHeap
	}
	if tick < p.roomUntil {
		p.roomUntil = tick + reservation
	}
	p.placeUntil, s.coming = 0, append(s.coming, at)
	s.counts[p.id]++
	return nil
}

// mayPour judges each box of a stream on its tick. A stream that is refused stays stopped
// between boxes, so that the other players do not predict it.
func (w *World) mayPour(p *player, beat rules.Beat) bool {
	if beat == 0 {
		p.heldBack = false
	} else if beat == rules.BeatOf(w.server.Tick()) {
		err := w.checkSpawn(p, &rules.Spawn{At: w.state().Room.Level().Spout})
		if p.heldBack = err != nil; p.heldBack {
			w.refuse(p, fmt.Errorf("pouring is held back: %w", err))
		}
	}
	return !p.heldBack
}

// allowScene tells the step what is left for the scene's own boxes, if that has changed.
func (w *World) allowScene() {
	s, state := &w.spawning, w.state()
	if s.capacity == 0 || s.round != state.Room.Round || s.revision != state.Workshop.Revision {
		s.round, s.revision = state.Room.Round, state.Workshop.Revision
		blocks, _, _ := rules.Census(w.server.World())
		s.capacity = min(w.limits.Boxes, arenaHolds(state.Room.Level().Arena, blocks))
	}
	var allowance rules.Allowance
	allowance.Boxes, allowance.SpoutTaken = w.leftFor(netsync.Nobody, state.Room.Level().Spout)
	// No player can predict this command, so a limit that is far off is left as it was.
	const mostInATick = rules.MaxSpawnRate/rules.TickRate + 1
	near := state.Boxes+mostInATick >= min(allowance.Boxes, state.Allowance.Boxes)
	matters := state.Room.SpawnRate > 0 && (near || allowance.SpoutTaken != state.Allowance.SpoutTaken)
	if allowance != state.Allowance && (matters || state.Allowance.Boxes == 0) {
		command(w, rules.Allowances, allowance)
	}
}

// leftFor returns how many boxes a maker may bring the room up to, and whether they must
// leave a place to another. Those who have fewer boxes and were held back each reserve
// room for a second's pouring, or their place. Without this the order of the connections
// would decide who pours.
func (w *World) leftFor(maker rules.PlayerID, at rules.Vec) (limit int, taken bool) {
	s, tick := &w.spawning, w.server.Tick()
	limit, reserved := min(s.capacity, s.budget), 0
	for _, other := range w.players {
		if tick >= max(other.roomUntil, other.placeUntil) || w.boxesOf(other.id)+1 >= w.boxesOf(maker) {
			continue
		}
		if tick < other.roomUntil {
			reserved += rules.TickRate/rules.PourInterval + 1
		}
		taken = taken || tick < other.placeUntil && other.place.Sub(at).Len() < rules.BoxSize
	}
	return limit - min(reserved, limit/4), taken
}

// boxesOf returns how many boxes a player, or the scene, has made and still has.
func (w *World) boxesOf(maker rules.PlayerID) int {
	s, now := &w.spawning, w.server.World()
	if s.countedAt != now.Tick {
		s.countedAt = now.Tick
		clear(s.counts)
		for b := range now.Bodies() {
			if b.Data.IsBox() {
				s.counts[b.Data.By]++
			}
		}
	}
	return s.counts[maker]
}
