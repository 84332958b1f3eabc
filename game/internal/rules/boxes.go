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

// A Spawn is a player's box.
type Spawn struct {
	At    Vec     `net:"step=0.0625"`
	Angle float64 `net:"angle=4096"`
	Hue   Hue
}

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

// spawnBoxes adds the players' boxes, and the scene's that are due.
func spawnBoxes(w *World) {
	s, level := &w.State, w.State.Room.Arena()
	box := func(at Vec, angle float64, hue Hue) Body {
		return Body{Def: KindBox.Def(), Hue: hue, Pose: Pose{X: at.X, Y: at.Y, Angle: angle}, Born: w.Tick}
	}
	for c := range Spawns.In(w) {
		b := box(level.SpawnArea().Clamp(c.Value.At), c.Value.Angle, c.Value.Hue)
		data := b.Data()
		data.By = c.Player
		if _, err := w.AddAs(c.ID, b.BodyDef(), data); err == nil {
			s.Boxes++
		}
	}
	// A box follows from the seed and its number alone, whenever the scene began.
	for n := s.spawnedBy(w.Tick - 1); n < s.spawnedBy(w.Tick) && s.Boxes < s.Allowance.Boxes; n++ {
		random := rand.New(rand.NewPCG(s.Seed, n))
		b := box(level.Drop(random), random.Float64()*2*math.Pi, Hue(random.UintN(256)))
		if at := b.Pose.Pos(); s.Allowance.SpoutTaken && at == level.Spout || Crowding(w, at) >= sceneHeap {
			continue
		}
		if _, err := w.Add(0, b.BodyDef(), b.Data()); err == nil {
			s.Boxes++
		}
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
