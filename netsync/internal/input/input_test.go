package input

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

var kinds = []Kind{Lerp, Button, Held, LerpFloat64}

func TestACoderReadsWhatAnotherWrote(t *testing.T) {
	const seed = 1
	chance, writer, reader := rand.New(rand.NewPCG(seed, 0)), NewCoder(kinds), NewCoder(kinds)
	sample := Sample{Words: make([]int64, len(kinds))}
	for range 1000 {
		sample.From = sample.To + int64(chance.IntN(2)*chance.IntN(500))
		sample.To = sample.From + 1 + int64(chance.IntN(10))
		sample.Words[chance.IntN(len(kinds))] = []int64{0, 1, math.MinInt64, math.MaxInt64, chance.Int64()}[chance.IntN(5)]
		r := wire.NewReader(writer.Append(nil, sample))
		if got := reader.Read(&r); r.Err() != nil || r.Len() > 0 || got.From != sample.From || got.To != sample.To || !slices.Equal(got.Words, sample.Words) {
			t.Fatalf("seed %d: got %v, %v, want %v", seed, got, r.Err(), sample)
		}
	}
}

func FuzzTrack(f *testing.F) {
	f.Add([]byte{8, 5, 2, 3, 0x7a, 1, 2, 3, 4, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		const kept = 20
		coder, track, words := NewCoder(kinds), NewTrack(kinds), make([]int64, len(kinds))
		for r := wire.NewReader(data); r.Len() > 0; {
			if s := coder.Read(&r); r.Err() == nil {
				track.Add(s, s.To-kept)
				if !track.At(s.To, 0, words) || !slices.Equal(words, s.Words) || track.Len() > 2*kept+4 {
					t.Fatalf("after %v the input is %v, with %d samples kept", s, words, track.Len())
				}
				track.At(s.From+1, 0, words)
			}
		}
	})
}

// A game that draws ten frames a second, with six updates for each.
func TestTheClockAllowsForUpdatesThatComeInBursts(t *testing.T) {
	var c Clock
	now := 1.0
	for i := range 600 {
		elapsed := 0.0001
		if i%6 == 0 {
			elapsed = 0.1
		}
		now += elapsed
		c.Advance(elapsed, Path{Arrival: now})
	}
	if lead := c.Now() - now; lead < 0.095 || lead > 0.12 {
		t.Errorf("it leads by %v s, want a frame", lead)
	}
}
