package rollback

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/internal/layout"
	"github.com/boxfall/boxfall/netsync/internal/wire"
)

type pointer struct {
	X, Y  float64 `net:"step=0.0625,lerp"`
	Exact float64
	Down  bool
}

func pointerRows() inputRows[pointer] {
	return newInputRows[pointer](must(layout.New(reflect.TypeFor[pointer]()))("the input"))
}

func TestAReaderThatStartsAtAnyBatchGetsTheTurnsThatWereWritten(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := turnWriter[pointer]{rows: pointerRows()}
		var readers []*turnReader[pointer]
		var batch []*turn[pointer]
		var last []Input[pointer]
		for tick := netsync.Tick(1); tick < 400; tick++ {
			next := &turn[pointer]{tick: tick, inputs: slices.Clone(carry(last))}
			if seat := random.IntN(6) * 200; random.IntN(10) == 0 {
				if i, found := seatOf(next.inputs, seat); found {
					next.inputs[i].Left = true
				} else {
					next.inputs = slices.Insert(next.inputs, i, Input[pointer]{Player: netsync.PlayerID(tick), Seat: seat, Joined: true})
				}
			}
			for i := 0; i < len(next.inputs) && tick/40%2 == 0; i++ {
				far := math.Pow(10, float64(random.IntN(12)))
				next.inputs[i].Value = w.rows.round(pointer{far * random.NormFloat64(), float64(tick), random.Float64(), random.IntN(2) == 0})
			}
			if random.IntN(8) == 0 {
				next.commands, next.checksum = []command{{newID(tick, 3, 1), 7, drops.id, "abc"}}, random.Uint32()
			}
			w.write(next)
			if last, batch = next.inputs, append(batch, next); random.IntN(3) > 0 {
				continue
			}

			data := w.flush()
			for _, d := range readers {
				err := d.read(data)
				for _, want := range batch {
					got := d.at(want.tick)
					if err != nil || got == nil || !slices.Equal(got.inputs, want.inputs) || !slices.Equal(got.commands, want.commands) || got.checksum != want.checksum {
						t.Fatalf("seed %d: got %+v and %v, want %+v", seed, got, err, want)
					}
				}
			}
			if batch = nil; random.IntN(20) == 0 {
				readers = append(readers, &turnReader[pointer]{rows: pointerRows()})
				if err := readers[len(readers)-1].read(w.start(tick)); err != nil {
					t.Fatal(err)
				}
			}
		}
		if len(readers) == 0 {
			t.Errorf("seed %d had no reader", seed)
		}
	}
}

func TestAPointerThatMovesSmoothlyTakesUnderTwoBytesATick(t *testing.T) {
	const ticks, players = 600, 16
	w := turnWriter[pointer]{rows: pointerRows()}
	for tick := range netsync.Tick(ticks) {
		next := &turn[pointer]{tick: tick + 1}
		for seat := range players {
			sin, cos := math.Sincos(float64(tick)/40 + float64(seat))
			next.inputs = append(next.inputs, Input[pointer]{Player: 1, Seat: seat, Value: w.rows.round(pointer{X: 300 * cos, Y: 300 * sin})})
		}
		w.write(next)
	}
	if size := float64(len(w.flush())) / ticks / players; size > 2 {
		t.Errorf("it takes %.2f", size)
	}
}

func TestDamagedTurnsAreRefusedOrWellFormed(t *testing.T) {
	w := turnWriter[pointer]{rows: pointerRows()}
	good := w.start(0)
	for tick := range netsync.Tick(8) {
		w.write(&turn[pointer]{tick: tick + 1, inputs: []Input[pointer]{{Seat: 1, Value: pointer{X: float64(tick)}}, {Seat: 900}}})
	}
	good = append(good, w.flush()...)
	random := rand.New(rand.NewPCG(1, 0))
	for range 20000 {
		data := slices.Clone(good)
		data[random.IntN(len(data))], data[random.IntN(len(data))] = byte(random.Uint32()), byte(random.Uint32())
		d := turnReader[pointer]{rows: w.rows}
		_ = d.read(data)
		for i, in := range d.last {
			if in.Seat < 0 || in.Seat >= MaxPlayers || i > 0 && in.Seat <= d.last[i-1].Seat || len(d.queue) > maxQueue {
				t.Fatalf("%x gave %d turns, and the inputs %v", data, len(d.queue), d.last)
			}
		}
	}
}

// A few bytes can stand for many turns, or for many inputs.
func TestFewBytesOfTurnsCannotTakeMuchTimeOrMemory(t *testing.T) {
	w := turnWriter[pointer]{rows: pointerRows()}
	many := append(w.start(0), wire.AppendUint(nil, maxQueue<<opBits|opSame)...)
	if err := (&turnReader[pointer]{rows: w.rows}).read(slices.Repeat(many, 2)); err == nil {
		t.Error("a batch may empty the queue and fill it again, without end")
	}

	crowd := &turn[pointer]{tick: 1}
	for seat := range MaxPlayers {
		crowd.inputs = append(crowd.inputs, Input[pointer]{Seat: seat})
	}
	w.write(crowd)
	d := turnReader[pointer]{rows: w.rows}
	if err := d.read(append(wire.AppendUint(nil, opStart), w.flush()...)); err != nil {
		t.Fatal(err)
	}
	if d.read(wire.AppendUint(nil, maxQueue/2<<opBits|opSame)) == nil {
		t.Errorf("%d turns of %d inputs may wait", len(d.queue), len(d.last))
	}
}
