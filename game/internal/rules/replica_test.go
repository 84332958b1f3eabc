package rules_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// A host is a server's sim, in a room where every kind of cause occurs at random.
type host struct {
	random *rand.Rand
	sim    rules.Sim
	said   rules.Snapshot // as the sim follows it
	exact  rules.Snapshot
	teller rules.Teller
	lastID rules.ID
}

func newHost(seed uint64) *host {
	h := &host{random: rand.New(rand.NewPCG(seed, 0))}
	h.startScene(rules.Sandbox)
	h.tick()
	return h
}

func (h *host) add(b rules.Body) {
	h.lastID++
	at := rules.Round(b.Pose.Pos())
	b.Pose = rules.Pose{X: at.X, Y: at.Y, Angle: float64(int(b.Pose.Angle/rules.AngleQuantum)) * rules.AngleQuantum}
	b.ID, b.Born = h.lastID, h.said.Tick
	h.said.Bodies = append(h.said.Bodies, b)
}

func (h *host) startScene(scene rules.Scene) {
	room := rules.DefaultSettings(scene).Room()
	room.Round, room.Lifetime = h.said.Room.Round+1, 150
	h.said.Room, h.said.Bodies, h.said.Grips = room, nil, nil
	for _, prop := range room.Level().Props {
		h.add(prop)
	}
}

func (h *host) tick() {
	s, random := &h.said, h.random
	s.Tick++
	s.Bodies = slices.DeleteFunc(s.Bodies, func(b rules.Body) bool { return b.Expires == s.Tick })
	at := rules.Round(rules.Vec{X: 300 + 500*random.Float64(), Y: 300 + 300*random.Float64()})
	some := &s.Bodies[random.IntN(len(s.Bodies))]
	switch n := random.IntN(300); {
	case n < 30:
		h.add(rules.Body{Def: box, Hue: rules.Hue(8 * n), Pose: rules.Pose{X: at.X, Y: at.Y, Angle: 6*random.Float64() - 3}, Expires: s.Tick + s.Room.Lifetime})
	case n < 35 && some.Kind == rules.KindBox:
		s.Bodies = slices.DeleteFunc(s.Bodies, func(b rules.Body) bool { return b.ID == some.ID })
	case n < 38:
		h.lastID++
		s.Blocks = append(s.Blocks[len(s.Blocks)/3:], rules.Block{ID: h.lastID, Cell: rules.CellAt(at), Health: 3})
	case n < 44:
		some.Owner = rules.PlayerID(n)
		s.Grips = append([]rules.Grip{{Player: some.Owner, Body: some.ID, Anchor: rules.Vec{X: 2}, Target: at}}, s.Grips[:min(len(s.Grips), 2)]...)
	case n < 100 && len(s.Grips) > 0:
		s.Grips[0].Target = at
	case n < 115:
		b := &s.Bodies[0]
		b.Driven, b.Pose.X, b.Motion = n < 112, at.X, rules.Motion{Velocity: at, Spin: -2.5}
	case s.Tick%500 == 0:
		h.startScene((s.Room.Scene + rules.Bridge) % (2 * rules.Bridge)) // and back to Sandbox
	}
	h.sim.Step()
	h.sim.Follow(s)
	h.exact.CopyFrom(s)
	h.sim.Read(&h.exact)
}

// batch plays until the teller has a record.
func (h *host) batch() []byte {
	for {
		h.tick()
		if record := h.teller.Tick(&h.sim, &h.exact); record != nil {
			return record
		}
	}
}

func feed(r *rules.Replica, record []byte) error {
	half := len(record) / 2
	err := errors.Join(r.Receive(rules.StreamPiece{Left: len(record) - half, Data: record[:half]}), r.Receive(rules.StreamPiece{Data: record[half:]}))
	for err == nil && r.Ready() {
		err = r.Step()
	}
	return err
}

func TestAReplicaStartedAtAnyMomentStaysExact(t *testing.T) {
	for seed := range uint64(2) {
		h := newHost(seed)
		var replicas [3]rules.Replica
		for i := range 300 {
			if i%13 == 0 {
				if err := feed(&replicas[i%len(replicas)], h.teller.Start(&h.sim, &h.exact)); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
			record := h.batch()
			for j := range replicas {
				r := &replicas[j]
				if err := feed(r, record); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				var got rules.Snapshot
				got.CopyFrom(&r.Told)
				r.Sim.Read(&got)
				same := func(a, b rules.Body) bool {
					sameKind := a.Kind == b.Kind
					a.Def = b.Def
					return sameKind && a == b
				}
				if r.Started() && (got.Tick != h.exact.Tick || !slices.EqualFunc(got.Bodies, h.exact.Bodies, same) ||
					!slices.Equal(got.Blocks, h.exact.Blocks) || !slices.Equal(got.Grips, h.exact.Grips)) {
					t.Fatalf("seed %d:\n got %+v\nwant %+v", seed, got, h.exact)
				}
			}
		}
	}
}

func TestTheChecksumCatchesOneBitWithinABatch(t *testing.T) {
	h := newHost(1)
	var r rules.Replica
	if err := feed(&r, h.teller.Start(&h.sim, &h.exact)); err != nil {
		t.Fatal(err)
	}
	prop := r.Sim.Body(r.Told.Bodies[1].ID)
	pose := prop.Pose()
	pose.X = math.Nextafter(pose.X, 0)
	if err := prop.Place(pose, prop.Motion()); err != nil {
		t.Fatal(err)
	}
	desync, _ := errors.AsType[*rules.Desync](feed(&r, h.batch()))
	if desync == nil || desync.Tick != h.exact.Tick || desync.Server != rules.BuildName() || r.Exact() {
		t.Fatalf("got %+v on tick %d", desync, h.exact.Tick)
	}
	if err := errors.Join(feed(&r, h.batch()), feed(&r, h.teller.Start(&h.sim, &h.exact)), feed(&r, h.batch())); err != nil || !r.Exact() {
		t.Errorf("after a new start: exact %v, error %v", r.Exact(), err)
	}
}

func TestAReplicaBoundsWhatItKeepsAndCleansWhatItShows(t *testing.T) {
	var r rules.Replica
	if err := feed(&r, rules.EndRecord("no\x1b[2J room\n")); err == nil || err.Error() != "no[2J room" {
		t.Errorf("got %q", err)
	}
	var err error
	for i := 0; err == nil && i < 3000; i++ {
		err = r.Receive(rules.StreamPiece{Left: 1, Data: make([]byte, 16<<10)})
	}
	if err == nil || !strings.Contains(err.Error(), "piled up") {
		t.Errorf("an endless record gave %v", err)
	}
}

func FuzzReplica(f *testing.F) {
	h := newHost(1)
	h.said.Bodies = h.said.Bodies[:2]
	for range 3 {
		start := h.teller.Start(&h.sim, &h.exact)
		f.Add(start, h.batch())
		for range 10 {
			h.batch()
		}
	}
	f.Fuzz(func(_ *testing.T, start, batch []byte) {
		var r rules.Replica
		for _, record := range [][]byte{start, batch, batch} {
			if err := feed(&r, record); err != nil && !errors.As(err, new(*rules.Desync)) {
				r.Reset()
			}
		}
	})
}
