package value

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

type level struct{ name string }

func (l *level) MarshalBinary() ([]byte, error) { return []byte(l.name), nil }

func (l *level) UnmarshalBinary(data []byte) error {
	if l.name = string(data); l.name == "bad" {
		return errors.New("bad level")
	}
	return nil
}

type state struct {
	On    bool
	small int8
	Teams [2]struct {
		Name  string
		Seats []seat
	}
	Level *level
}

type seat struct {
	X     float64 `net:"lerp"`
	Aim   float32 `net:"angle=64,lerp"`
	Score uint16
	Bag   []int32
}

func random(r *rand.Rand) (s state) {
	s.On, s.small = r.IntN(2) == 0, int8(r.Int())
	for i := range s.Teams {
		s.Teams[i].Name = "0123456789abcdefg"[:r.IntN(18)]
		for range r.IntN(3) {
			s.Teams[i].Seats = append(s.Teams[i].Seats, seat{r.NormFloat64(), r.Float32(), uint16(r.Int()), []int32{-r.Int32()}})
		}
	}
	if r.IntN(2) == 0 {
		s.Level = &level{s.Teams[0].Name}
	}
	return s
}

var states, _ = Of[state]()

func TestAValueSurvivesItsWordsAndAClone(t *testing.T) {
	for seed := range uint64(300) {
		want := random(rand.New(rand.NewPCG(seed, 0)))
		var read, parts state
		rest, err := states.Read(states.Append(nil, &want), &read)
		for i := range states.Parts() {
			err = errors.Join(err, states.ReadPart(states.AppendPart(nil, i, &want), i, &parts))
		}
		clone := states.Clone(&want)
		if err != nil || len(rest) > 0 || !reflect.DeepEqual([]state{read, parts, clone}, []state{want, want, want}) || states.Compare(&read, &want) != nil {
			t.Fatalf("seed %d: %v\n%+v\n%+v", seed, err, read, want)
		}
		if seats := clone.Teams[1].Seats; len(seats) > 0 {
			seats[0].Bag[0]++
			if d := states.Compare(&clone, &want); d == nil || d.Field != ".Teams[1].Seats[0].Bag[0]" || states.SamePart(2, &clone, &want) {
				t.Fatalf("seed %d: a change to the clone gave %+v", seed, d)
			}
		}
	}
}

func TestShiftMovesOnlyLerpFieldsAndTurnsTheShortWay(t *testing.T) {
	seats, _ := Of[[]seat]()
	from, to := []seat{{X: 10, Aim: 3, Score: 1}}, []seat{{X: 20, Aim: -3, Score: 9}}
	got := seats.Clone(&from)
	if seats.Shift(&got, &from, &to, 0.5); got[0].X != 15 || math.Abs(float64(got[0].Aim)-math.Pi) > 1e-6 || got[0].Score != 1 {
		t.Errorf("got %+v", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte{1, 2, 3, 0, 1, 0, 0, 0, 0, 0, 0, 4, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		words := make([]int64, len(data))
		for i, b := range data {
			words[i] = int64(int8(b))
		}
		var first, second state
		if _, err := states.Read(words, &first); err != nil {
			return
		}
		if _, err := states.Read(states.Append(nil, &first), &second); err != nil || states.Compare(&first, &second) != nil {
			t.Errorf("%v: %+v became %+v", err, first, second)
		}
	})
}
