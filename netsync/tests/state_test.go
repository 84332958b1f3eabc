package tests

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/netsync"
)

type (
	vector struct{ X, Y, Z float32 }
	colour struct{ R, G, B, A uint8 }

	// everything has a field of each kind that syncs exactly.
	everything struct {
		On       bool
		Small    int8
		Big      int64
		Unsigned uint64
		Exact    float64
		Text     string
		Bytes    []byte
		Position vector
		Rotation [4]float32
		Tint     colour
		Path     []vector
		Words    [][]string
		Own      serial
	}

	// A serial brings its own encoding.
	serial struct{ n uint32 }
)

func (s serial) MarshalBinary() ([]byte, error) { return binary.BigEndian.AppendUint32(nil, s.n), nil }

func (s *serial) UnmarshalBinary(data []byte) error {
	if len(data) < 4 {
		return io.ErrUnexpectedEOF
	}
	s.n = binary.BigEndian.Uint32(data)
	return nil
}

func sample() everything {
	return everything{
		On: true, Small: math.MinInt8, Big: math.MinInt64, Unsigned: math.MaxUint64, Exact: math.Pi,
		Text: "箱\x00", Bytes: []byte{0, 255}, Position: vector{1.5, -1e30, 0.1}, Rotation: [4]float32{0, 0.6, 0, 0.8},
		Tint: colour{1, 2, 3, 255}, Path: []vector{{X: 1}, {Y: 2}}, Words: [][]string{{"a", ""}, {"b"}}, Own: serial{77},
	}
}

// same compares by printing, which takes an empty slice for a nil one.
func same[T any](r *room, what string, got, want T) {
	r.Helper()
	equal(r, what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
}

func TestEveryKindOfFieldSyncs(t *testing.T) {
	onEachLink(t, func(r *room) {
		things := netsync.Register[everything](r.schema, "thing", netsync.ClientsSpawn, netsync.OwnerWrites)
		a, b := r.join(), r.join()
		state := sample()
		mine := spawnWith(r, things, a.Client, state, netsync.Origin{Owner: a.Player()})
		theirs := seen(r, things, b.Client, mine.ID())
		same(r, "initial state", theirs.State(), state)

		// Each field changes alone, to zero and then back.
		fields := reflect.ValueOf(&state).Elem()
		for _, target := range []everything{{}, sample()} {
			for i := range fields.NumField() {
				fields.Field(i).Set(reflect.ValueOf(target).Field(i))
				r.ok(mine.Set(state))
				r.settle()
				same(r, fields.Type().Field(i).Name, theirs.State(), state)
				same(r, "view", theirs.View(), state)
			}
		}
	})
}

func TestSliceChangedInPlaceSyncs(t *testing.T) {
	onEachLink(t, func(r *room) {
		things := netsync.Register[everything](r.schema, "thing")
		o := spawn(r, things, r.server, sample())
		copied := seen(r, things, r.join().Client, o.ID())
		before := copied.State()
		state := o.State()
		state.Path[1].Y, state.Bytes[0] = 9, 9
		r.ok(o.Set(state))
		r.settle()
		same(r, "state", copied.State(), state)
		same(r, "a state read earlier", before, sample())
	})
}

func TestLocalAndInitialFieldsDoNotSync(t *testing.T) {
	type sprite struct {
		N      int
		Kind   int `net:"init"`
		Cache  int `net:"-"`
		hidden int
	}
	onEachLink(t, func(r *room) {
		sprites := netsync.Register[sprite](r.schema, "sprite")
		o := spawn(r, sprites, r.server, sprite{1, 1, 1, 1})
		early := seen(r, sprites, r.join().Client, o.ID())
		r.ok(o.Set(sprite{2, 2, 2, 2}))
		r.settle()
		equal(r, "early joiner", early.State(), sprite{N: 2, Kind: 1})
		equal(r, "late joiner", seen(r, sprites, r.join().Client, o.ID()).State(), sprite{N: 2, Kind: 1})
	})
}

// turn returns the shortest way from one angle to another.
func turn(from, to float64) float64 { return math.Remainder(to-from, 2*math.Pi) }

// near checks that a body is within half a quantum of another.
func near(r *room, got, want body) {
	r.Helper()
	const slack = 1e-9
	if max(math.Abs(got.X-want.X), math.Abs(got.Y-want.Y)) > pixelStep/2+slack || math.Abs(turn(got.Angle, want.Angle)) > math.Pi/4096+slack {
		r.Fatalf("got %+v, want %+v to half a quantum", got, want)
	}
}

func TestEveryFrameIsExactToHalfAQuantum(t *testing.T) {
	for name, motion := range map[string]func(n float64) body{
		"creeping": func(n float64) body { return body{X: n * pixelStep / 50, Y: -n * pixelStep / 7, Angle: n * 1e-5} },
		"tumbling": func(n float64) body { return body{X: 5000 * math.Sin(n/40), Y: math.Mod(n*n, 1e6), Angle: -n / 3} },
	} {
		t.Run(name, func(t *testing.T) {
			onEachLink(t, func(r *room) {
				bodies := netsync.Register[body](r.schema, "body")
				o := spawn(r, bodies, r.server, motion(0))
				r.simulate = func() { r.ok(o.Set(motion(float64(r.server.Tick())))) }
				a := r.join()
				copied := seen(r, bodies, a.Client, o.ID())
				a.frame = func() { near(r, copied.State(), motion(float64(a.Tick()))) }
				r.run(60_000 * ms)
				if frames := a.Stats().Frames; frames < 500 {
					r.Errorf("only %d frames were checked", frames)
				}
			})
		})
	}
}

func TestAngleOnlyAndPositionOnlyUpdatesShareAFrame(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies := netsync.Register[body](r.schema, "body")
		a := r.join()
		turning, sliding := spawn(r, bodies, r.server, body{}), spawn(r, bodies, r.server, body{})
		r.settle()
		r.ok(turning.Set(body{Angle: 1}))
		r.ok(sliding.Set(body{X: 1}))
		r.settle()
		near(r, bodies.Get(a.Client, turning.ID()).State(), body{Angle: 1})
		near(r, bodies.Get(a.Client, sliding.ID()).State(), body{X: 1})
	})
}

func TestLostLastUpdateIsRepaired(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies := netsync.Register[body](r.schema, "body", netsync.OwnerWrites)
		a, b := r.join(), r.join()
		servers := spawn(r, bodies, r.server, body{})
		owners := seen(r, bodies, a.Client, spawnWith(r, bodies, r.server, body{}, netsync.Origin{Owner: a.Player()}).ID())
		r.settle()
		blackout := r.conditions
		blackout.Loss = 1
		a.path.Set(blackout)
		b.path.Set(blackout)
		r.ok(servers.Set(body{X: 5}))
		r.ok(owners.Set(body{X: 6}))
		r.settle()
		a.path.Set(r.conditions)
		b.path.Set(r.conditions)
		r.settle()
		near(r, bodies.Get(b.Client, servers.ID()).View(), body{X: 5})
		near(r, bodies.Get(b.Client, owners.ID()).View(), body{X: 6})
	})
}

func TestLateJoinerSeesTheWorldAsItLiesNow(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies := netsync.Register[body](r.schema, "body")
		r.join()
		o := spawn(r, bodies, r.server, body{})
		r.during(500*ms, func() { r.ok(o.Set(body{Y: o.State().Y + 3})) })
		r.run(5000 * ms)
		copied := seen(r, bodies, r.join().Client, o.ID())
		near(r, copied.State(), o.State())
		near(r, copied.View(), o.State())
	})
}

func TestUnsendableStateIsAnErrorToTheSender(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites, netsync.ClientsSpawn)
		bodies := netsync.Register[body](r.schema, "body", netsync.OwnerWrites, netsync.ClientsSpawn)
		a, b := r.join(), r.join()
		large, tooLarge := note{Text: strings.Repeat("x", 16000)}, note{Text: strings.Repeat("x", 16<<10+1)}
		for _, n := range []netsync.Node{r.server, a.Client} {
			mine := netsync.Origin{Owner: n.Player()}
			_, err := notes.SpawnWith(n, tooLarge, mine)
			r.fails(err, "note", "16")
			o := spawnWith(r, notes, n, note{}, mine)
			r.ok(o.Set(large))
			r.fails(o.Set(tooLarge), "note", "16")

			moving := spawnWith(r, bodies, n, body{X: 1}, mine)
			for _, bad := range []float64{math.NaN(), math.Inf(1), -1e300} {
				r.fails(moving.Set(body{X: 2, Y: bad}), "Y")
			}
			r.fails(moving.Set(body{Angle: math.NaN()}), "Angle")
			r.settle()
			equal(r, "the large state arrived", notes.Get(b.Client, o.ID()).State() == large, true)
			equal(r, "state after bad writes", bodies.Get(b.Client, moving.ID()).State(), body{X: 1})
		}
	})
}

func TestManyLargeWritesInOneUpdate(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites, netsync.ClientsSpawn)
		a := r.join()
		a.link.sent = func(packet []byte, _ bool) {
			equal(r, "within MaxClientPacket", len(packet) <= netsync.MaxClientPacket, true)
		}
		for range 12 {
			spawnWith(r, notes, a.Client, note{Text: strings.Repeat("x", 16000)}, netsync.Origin{Owner: a.Player()})
		}
		r.settle()
		for o := range notes.All(a.Client) {
			r.ok(o.Set(note{N: 1, Text: strings.Repeat("y", 16000)}))
		}
		r.settle()
		sum := 0
		for o := range notes.All(r.server) {
			sum += o.State().N
		}
		equal(r, "writes that arrived", sum, 12)
	})
}

// A greedy value reads more than it writes, as a decoder with a bug would.
type greedy struct{ n uint32 }

func (g greedy) MarshalBinary() ([]byte, error) { return make([]byte, 4-g.n), nil }

func (g *greedy) UnmarshalBinary(data []byte) error {
	g.n = binary.BigEndian.Uint32(data[:4])
	return nil
}

func TestOwnEncodingThatReadsPastItsEnd(t *testing.T) {
	type parcel struct{ Contents greedy }
	onEachLink(t, func(r *room) {
		parcels := netsync.Register[parcel](r.schema, "parcel")
		a := r.join()
		_, err := parcels.Spawn(r.server, parcel{greedy{2}})
		if err == nil {
			r.settle()
			err = a.err
		}
		r.fails(err, "parcel", "Contents")
	})
}
