package rules

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/physics"
)

// The stream of causes lets a player run the server's very simulation. It is a
// series of records: a start, which is the whole Sim, and then a batch for every
// BatchTicks ticks. A [Teller] writes them, and a [Replica] plays them.
var (
	Subscriptions = netsync.RegisterEvent[Subscription](Hands, "subscribe", netsync.OwnerOnly)
	Reaches       = netsync.RegisterEvent[Reach](Hands, "reach", netsync.OwnerOnly)
	Pieces        = netsync.RegisterEvent[StreamPiece](Rooms, "causes")
	// PosesBacks answers each Subscription that ends NoPoses.
	PosesBacks = netsync.RegisterEvent[struct{}](Rooms, "poses back")
)

// A Subscription says what a player wants of the stream of causes.
type Subscription struct {
	Causes bool
	// Restart asks for a new start, as the first Subscription to Causes does anyway.
	Restart bool
	// NoPoses takes all bodies, blocks and grips out of the player's scope, but
	// for what the player owns or reaches for.
	NoPoses bool
}

// A Reach begins a grab for a player who is sent no poses, and so has no object to
// request. The server gives them the body if it is free, and otherwise sends it.
type Reach struct{ Body ID }

// ReachTicks is how long the server goes on sending a body that was reached for.
const ReachTicks = 4 * TickRate

// A StreamPiece is a run of a record's bytes, of which Left more are to come.
type StreamPiece struct {
	Left int
	Data []byte
}

// BatchTicks is the number of ticks in a batch. A packet costs more than the causes
// in it, so this trades bytes for delay.
const BatchTicks = 4

// The first byte of a record.
const (
	recordStart = iota
	recordBatch
	recordEnd // the server has stopped the stream; the rest is why
)

// A Teller turns a server's ticks into records. The zero value is ready.
type Teller struct {
	told, next Snapshot
	batch      causeCoder
	ticks      uint8 // in the batch
}

// Start returns the record of a sim that has just followed the snapshot. Call it
// before the first Tick, or just after one that returned a batch. It does not
// disturb the sim, so nobody else need know that a player has joined.
func (t *Teller) Start(sim *Sim, snap *Snapshot) []byte {
	sim.tell(snap, &t.told)
	t.batch, t.ticks = causeCoder{}, 0
	c, build, space := causeCoder{coder: coder{data: []byte{recordStart}}}, BuildName(), string(sim.space.Encode())
	integer(&c.coder, &t.told.Tick)
	c.text(&build)
	diff(&Snapshot{Tick: t.told.Tick}, &t.told, func(k cause) { c.cause(&k) })
	c.cause(&cause{op: opEnd})
	c.text(&space)
	c.sim(sim)
	return c.data
}

// Tick notes the causes of the tick that the sim has just followed. It returns a
// record if that completes a batch, and otherwise nil.
func (t *Teller) Tick(sim *Sim, snap *Snapshot) []byte {
	sim.tell(snap, &t.next)
	t.told.expire(snap.Tick)
	diff(&t.told, &t.next, func(k cause) {
		k.tick = t.ticks
		t.batch.cause(&k)
	})
	t.told, t.next = t.next, t.told
	if t.ticks++; t.ticks < BatchTicks {
		return nil
	}
	record := append(binary.LittleEndian.AppendUint16([]byte{recordBatch}, sim.checksum()), t.batch.data...)
	t.batch, t.ticks = causeCoder{}, 0
	return record
}

// EndRecord returns the record that tells a player why their stream has stopped.
func EndRecord(why string) []byte { return append([]byte{recordEnd}, why...) }

// checksum covers every bit of every pose and motion. One batch in 65,536 may hide
// a desync, and then the next one shows it.
func (s *Sim) checksum() uint16 {
	b := make([]byte, 0, 6*8*len(s.bodies))
	for i := range s.bodies {
		p, m := s.bodies[i].body.Pose(), s.bodies[i].body.Motion()
		for _, v := range [...]float64{p.X, p.Y, p.Angle, m.Velocity.X, m.Velocity.Y, m.Spin} {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
		}
	}
	return uint16(crc32.ChecksumIEEE(b))
}

// sim codes what a Sim keeps beside its space and its told snapshot. A reader's
// Sim must have its bodies already.
func (c *causeCoder) sim(s *Sim) {
	for i := range s.bodies {
		if b := &s.bodies[i]; b.driven {
			integer(&c.coder, &b.coast)
		}
	}
	list(&c.coder, &s.grips, "grips", maxTold, func(g *simGrip) {
		var id ID
		if g.body != nil {
			id = ID(g.body.Tag())
		}
		c.id(&id)
		c.vec(&g.anchor)
		g.body = s.Body(id)
	})
}

// loadSim reads the end of a start.
func loadSim(told *Snapshot, c *causeCoder) (Sim, error) {
	s := Sim{room: told.Room}
	for _, b := range told.Bodies {
		s.bodies = append(s.bodies, simBody{id: b.ID, driven: b.Driven, pose: b.Pose, motion: b.Motion})
	}
	for _, b := range told.Blocks {
		s.blocks = append(s.blocks, simBody{id: b.ID})
	}
	var space string
	var err error
	c.text(&space)
	if s.space, err = physics.DecodeSpace([]byte(space)); err != nil {
		return Sim{}, err
	}
	tagged := map[ID]*physics.Body{}
	for b := range s.space.Bodies() {
		tagged[ID(b.Tag())] = b
	}
	for _, members := range [][]simBody{s.bodies, s.blocks} {
		for i := range members {
			if members[i].body = tagged[members[i].id]; members[i].body == nil {
				return Sim{}, errors.New("a body is missing from the physics")
			}
		}
	}
	c.sim(&s)
	grips := slices.Collect(s.space.Grips())
	if len(grips) != len(s.grips) {
		return Sim{}, errors.New("a grip is missing from the physics")
	}
	for i, g := range grips {
		s.grips[i].grip = g
	}
	return s, c.err
}

// BuildName names this program by all that decides how it rounds.
func BuildName() string {
	name := runtime.GOOS + "/" + runtime.GOARCH
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		name = info.Main.Version + " " + name
	}
	if multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 { // the product rounds to 1
		name += " with fused multiply-add"
	}
	return name
}

//go:noinline
func multiplyAdd(x, y, z float64) float64 { return x*y + z }
