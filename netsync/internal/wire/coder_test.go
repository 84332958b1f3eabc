package wire

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// script codes a seeded mix of everything in c's direction, and returns what was coded.
func script(c *Coder, seed uint64) (meant, coded []int64) {
	random := rand.New(rand.NewPCG(seed, 0))
	note := func(want, got int64) { meant, coded = append(meant, want), append(coded, got) }
	// A decoder must not need the value, so it is given none.
	give := func(v int64) int64 {
		if c.decoding {
			return 0
		}
		return v
	}
	odds, last, trails := Rare, make([]int64, 3), make([]Trail, 3)
	for range random.IntN(200) {
		v := int64(random.Uint64()) >> random.IntN(64)
		switch random.IntN(4) {
		case 0:
			got := int64(0)
			if c.Flag(&odds, give(v&1) == 1) {
				got = 1
			}
			note(v&1, got)
		case 1:
			note(v, c.Int(give(v)))
		case 2:
			n := random.IntN(64)
			note(v&(1<<n-1), int64(c.Bits(n, uint64(give(v)))))
		default:
			pace := Pace{Shift: uint8(random.IntN(MaxShift + 1)), Gap: 1 + random.Int32N(2), LastGap: 1 + random.Int32N(2)}
			want, values := make([]int64, 3), make([]int64, 3)
			for i := range want {
				want[i] = Round(last[i]+int64(random.Uint64())>>(20+random.IntN(44)), pace.Shift)
				values[i] = give(want[i])
			}
			c.Motion(last, values, trails, pace)
			for i := range want {
				note(want[i], last[i])
			}
		}
	}
	return meant, coded
}

func TestWhatIsEncodedIsDecoded(t *testing.T) {
	for seed := range uint64(3000) {
		var c Coder
		c.Encode([]byte{0xff})
		script(&c, seed)
		data := c.Finish()
		if data[0] != 0xff {
			t.Fatalf("seed %d: a carry ran into the bytes before the coder's", seed)
		}
		c.Decode(data[1:])
		if meant, coded := script(&c, seed); c.Err() != nil || !slices.Equal(meant, coded) {
			t.Fatalf("seed %d: error %v\nencoded %v\ndecoded %v", seed, c.Err(), meant, coded)
		}
	}
}

func TestExtremeNumbersSurvive(t *testing.T) {
	numbers := []int64{0, 1, -1, math.MaxInt64, math.MinInt64}
	var c Coder
	c.Encode(nil)
	for _, v := range numbers {
		c.Int(v)
	}
	c.Decode(c.Finish())
	for _, v := range numbers {
		if got := c.Int(0); got != v {
			t.Errorf("decoded %d, want %d", got, v)
		}
	}
}

func TestReadingPastTheEndIsAnError(t *testing.T) {
	var c Coder
	c.Encode(nil)
	c.String("a string of some length", 100)
	data := c.Finish()
	c.Decode(data[:len(data)/2])
	if c.String("", 100); !errors.Is(c.Err(), ErrShort) {
		t.Errorf("half a coded string gave %v", c.Err())
	}
	r := NewReader(AppendBytes(nil, "abc")[:3])
	if r.Bytes(); !errors.Is(r.Err(), ErrShort) {
		t.Errorf("a cut string gave %v", r.Err())
	}
}

func TestEveryTableGivesEveryMissAChance(t *testing.T) {
	if len(model) != Contexts+Tables*tableSize || slices.Max([]byte(model[:Contexts])) >= Tables {
		t.Fatalf("motion.bin, of %d bytes, is for another model: run the trainer", len(model))
	}
	for index := range Tables {
		table, previous := table(index), -1
		for i := 0; i < tableSize; i += 2 {
			edge := int(table[i]) | int(table[i+1])<<8
			if edge <= previous || i == 0 && edge != 0 {
				t.Fatalf("table %d: edge %d after %d", index, edge, previous)
			}
			previous = edge
		}
		if previous != Certain {
			t.Fatalf("table %d sums to %d", index, previous)
		}
	}
}

// Whatever the bytes, decoding ends, and keeps within the sizes asked for.
func FuzzCoder(f *testing.F) {
	for seed := range uint64(4) {
		var c Coder
		c.Encode(nil)
		script(&c, seed)
		f.Add(c.Finish(), seed)
	}
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff}, uint64(1))
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		var c Coder
		c.Decode(data)
		script(&c, seed)
		if s := c.String("", 50); len(s) > 50 {
			t.Errorf("a string of %d bytes passed a limit of 50", len(s))
		}
		if v := c.Bits(5, 0); v > 31 {
			t.Errorf("five bits gave %d", v)
		}
	})
}
