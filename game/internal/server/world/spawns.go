package world

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/netsync"
)

// Every box, a player's or the scene's, must pass admitBox. Contacts are what a
// tick costs, so it keeps boxes out of heaps and bounds their number.

// A spawner is a player, or the scene as netsync.Nobody.
type spawner struct {
	boxes int // that it made, and that are still there

	// A spawn that was held back claims room, or its place, until these ticks.
	roomUntil, placeUntil rules.Tick
	place                 rules.Vec
}

func (w *World) spawner(id rules.PlayerID) *spawner {
	if w.spawners[id] == nil {
		w.spawners[id] = new(spawner)
	}
	return w.spawners[id]
}

func (w *World) countBox(creator rules.PlayerID, n int) {
	w.boxes += n
	w.spawner(creator).boxes += n
	w.forgetSpawner(creator)
}

func (w *World) forgetSpawner(id rules.PlayerID) {
	if w.players[id] == nil && w.spawner(id).boxes == 0 {
		delete(w.spawners, id)
	}
}

// SetBudget tells the room how many boxes it can simulate at full pace. Boxes that
// are there already stay. Without a budget a room depends on no clock.
func (w *World) SetBudget(boxes int) { w.budget = boxes }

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

// roomClaim is how long a claim to room outlasts its spawner's last try. It must span
// the pause between two clicks, or only those who pour would gain by it.
const roomClaim = 5 * rules.TickRate

// admitBox reports why a box may not appear at a point on this tick.
func (w *World) admitBox(by rules.PlayerID, at rules.Vec) error {
	s, capacity, tick := w.spawner(by), min(w.limits.Boxes, arenaHolds(w.level.Arena, len(w.blocks))), w.server.Tick()
	limit := min(capacity, w.budget)
	reserved, claimed := w.claimsAgainst(s, at)
	switch {
	case w.boxes >= limit-min(reserved, limit/4):
		s.roomUntil, w.claimsUntil = tick+roomClaim, tick+roomClaim
		if limit < capacity {
			return errBusy
		}
		return fmt.Errorf("the room is full of boxes: the limit is %d", limit)
	case claimed || w.inHeap(at, by == netsync.Nobody):
		s.place, s.placeUntil, w.claimsUntil = at, tick+2*rules.PourInterval, tick+roomClaim
		return errHeap
	}
	if s.placeUntil = 0; tick < s.roomUntil {
		s.roomUntil, w.claimsUntil = tick+roomClaim, tick+roomClaim
	}
	return nil
}

// claimsAgainst returns what a spawner must leave to those who have fewer boxes and
// were held back: room for a second's pouring each, and perhaps the place itself.
// Without this the order of the connections would decide who pours.
func (w *World) claimsAgainst(s *spawner, at rules.Vec) (room int, place bool) {
	tick := w.server.Tick()
	if tick >= w.claimsUntil {
		return 0, false
	}
	for _, other := range w.spawners {
		if other.boxes+1 >= s.boxes {
			continue
		}
		if tick < other.roomUntil {
			room += rules.TickRate/rules.PourInterval + 1
		}
		place = place || tick < other.placeUntil && other.place.Sub(at).Len() < rules.BoxSize
	}
	return room, place
}

// A point is in a heap if the boxes over it weigh this much. A box that has only
// just appeared is falling clear and counts 1, and any other body counts 2. So two
// players can pour together, and nobody can spawn into a pile.
const (
	heapWeight = 5
	// A scene scatters its boxes, and some always fall close together by chance.
	sceneHeapWeight = 6
	freshTicks      = rules.TickRate / 2
)

func (w *World) inHeap(at rules.Vec, scene bool) bool {
	const fresh, settled = rules.BoxSize, 1.25 * rules.BoxSize // between centres
	weight := 0
	for _, o := range w.changes.unborn {
		if o.State().Pose().Pos().Sub(at).Len() < fresh {
			weight++
		}
	}
	for i := range w.snap.Bodies {
		b := &w.snap.Bodies[i]
		if dx := b.Pose.X - at.X; dx > settled || dx < -settled {
			continue
		}
		switch d := b.Pose.Pos().Sub(at).Len(); {
		case b.Born+freshTicks <= w.server.Tick() && d < settled:
			weight += 2
		case d < fresh:
			weight++
		}
	}
	return weight >= sceneHeapWeight || !scene && weight >= heapWeight
}
