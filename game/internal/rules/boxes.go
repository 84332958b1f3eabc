package rules

import (
	"math"
	"math/rand/v2"

	"github.com/boxfall/boxfall/netsync/rollback"
)

// The commands that make and remove boxes. A player sends Spawns, which the server
// may refuse. The others are the server's own.
var (
	Spawns     = rollback.NewCommand[Spawn]("spawn")
	Sweeps     = rollback.NewCommand[Clear]("sweep")
	Allowances = rollback.NewCommand[Allowance]("allowance")
)

// A Spawn is a new box.
type Spawn struct {
	At    Vec     `net:"step=0.0625"`
	Angle float64 `net:"angle=4096"`
	Hue   Hue
}

// A Beat is the ticks on which a player pours, one in each PourInterval, or 0 for none.
// As part of the input it lets the others predict the stream.
type Beat uint8

// BeatOf returns the beat that a tick is on.
func BeatOf(tick Tick) Beat { return Beat(tick%PourInterval) + 1 }

// An Allowance is what the server leaves to the scene, of what it can simulate and
// what players have asked for.
type Allowance struct {
	Boxes int
	// SpoutTaken means that a player is waiting for the spout to clear.
	SpoutTaken bool
}

// expiry returns the first tick without a body, or 0 if it is not due to go.
func (d *Data) expiry(lifetime Tick) Tick {
	if !d.IsBox() || lifetime == 0 || d.Holder != 0 {
		return 0
	}
	return d.Born + lifetime + d.Reprieve
}

// IsBox reports whether a body is one of those that are spawned and expire.
func (d *Data) IsBox() bool { return d.Kind == KindBox && !d.Part.Block }

// removeBoxes removes those whose time is up, or all if the master has asked.
func removeBoxes(w *World) {
	all := false
	for range Sweeps.In(w) {
		all = true
	}
	if w.State.Boxes == 0 || !all && w.State.Room.Lifetime == 0 {
		return
	}
	for b := range w.Bodies() {
		expiry := b.Data.expiry(w.State.Room.Lifetime)
		if all && b.Data.IsBox() || expiry != 0 && expiry <= w.Tick {
			b.Remove()
			w.State.Boxes--
		}
	}
}

// spawnBoxes adds the scene's boxes that are due, and the players'. That is the order of
// their IDs, in which a client with sync off adds them.
func spawnBoxes(w *World, inputs []rollback.Input[Input]) {
	s, level := &w.State, w.State.Room.Level()
	// A box follows from the seed and its number alone, whenever the scene began.
	for n := s.spawnedBy(w.Tick - 1); n < s.spawnedBy(w.Tick) && s.Boxes < s.Allowance.Boxes; n++ {
		random := rand.New(rand.NewPCG(s.Seed, n))
		if at := level.Drop(random); (!s.Allowance.SpoutTaken || at != level.Spout) && Crowding(w, at) < sceneHeap {
			addBox(w, w.NewID(0), 0, RandomSpawn(random, at))
		}
	}
	for _, in := range inputs {
		if in.Value.Pour == BeatOf(w.Tick) && Crowding(w, level.Spout) < Heap {
			random := rand.New(rand.NewPCG(s.Seed+uint64(in.Player), ^uint64(w.Tick-s.Started)))
			addBox(w, w.NewID(in.Player), in.Player, RandomSpawn(random, level.Spout))
		}
	}
	for c := range Spawns.In(w) {
		c.Value.At = level.SpawnArea().Clamp(c.Value.At)
		addBox(w, c.ID, c.Player, c.Value)
	}
}

// RandomSpawn returns a box of any colour, at any angle.
func RandomSpawn(random *rand.Rand, at Vec) Spawn {
	return Spawn{At: at, Angle: random.Float64() * 2 * math.Pi, Hue: Hue(random.UintN(256))}
}

func addBox(w *World, id ID, by PlayerID, s Spawn) {
	box := Body{ID: id, Def: KindBox.Def(), Hue: s.Hue, Pose: Pose{X: s.At.X, Y: s.At.Y, Angle: s.Angle}, By: by, Born: w.Tick}
	if _, err := box.AddTo(w); err == nil {
		w.State.Boxes++
	}
}

// spawnedBy returns how many boxes the scene has come to by a tick. Counting from
// the start, with no running remainder, keeps any rate exact.
func (s *State) spawnedBy(tick Tick) uint64 {
	if rate := s.Room.SpawnRate; rate > 0 && rate <= MaxSpawnRate && tick >= s.Started {
		return uint64(float64(tick-s.Started)*rate/TickRate) + 1
	}
	return 0
}

// A point is in a heap if its Crowding is this much. So two players can pour
// together, and nobody can spawn into a pile.
const (
	Heap = 5
	// A scene scatters its boxes, and some always fall close together by chance.
	sceneHeap = 6
)

// Crowding weighs the bodies over a point. A box that has only just appeared is
// falling clear and counts 1, and any other body counts 2.
func Crowding(w *World, at Vec) (weight int) {
	const (
		fresh, settled = BoxSize, 1.25 * BoxSize // between centres
		freshTicks     = TickRate / 2
	)
	for b := range w.Bodies() {
		if b.Data.Part.Block {
			continue
		}
		off := b.Pose().Pos().Sub(at)
		if off.X > settled || off.X < -settled {
			continue
		}
		switch d := off.Len(); {
		case b.Data.Born+freshTicks <= w.Tick && d < settled:
			weight += 2
		case d < fresh:
			weight++
		}
	}
	return weight
}
