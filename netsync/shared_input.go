package netsync

import (
	"reflect"
	"time"

	"github.com/boxfall/boxfall/netsync/internal/input"
)

const (
	// inputRefresh is how often an unchanged input is sent. It is under the
	// heartbeat, so that it takes a heartbeat's place.
	inputRefresh = 200 * time.Millisecond
	// inputPatience is how long an unchanged input holds before it is Missing.
	inputPatience = 3 * inputRefresh
)

// An Input is what a player is doing, an I, on each of the server's ticks. A
// client stamps it for a tick that the server has yet to run, so jitter does not
// reach the game, and the client knows beforehand what the server will use.
// Nobody else is sent it.
type Input[I any] struct {
	declaration *declaration
}

// RegisterInput adds an input to a schema. I holds up to 61 bools and numbers,
// tagged as a prefab's state is; the first four are the cheapest to change. It
// panics if I or a tag is wrong.
func RegisterInput[I any](s *Schema, name string) *Input[I] {
	d := s.declare(&declaration{kind: inputKind, name: name}, reflect.TypeFor[I](), nil)
	declareType[I](d)
	return &Input[I]{d}
}

// Timing says whether a tick has the input that was meant for it.
type Timing uint8

// The timings.
const (
	OnTime  Timing = iota
	Late           // one for an earlier tick has only now come, and takes effect
	Missing        // it has not come, and the one before stands in for it
	Absent         // the player has sent none at all, and the input is zero
)

// String returns the timing in words.
func (t Timing) String() string {
	return [...]string{"on time", "late", "missing", "absent", "unknown"}[min(t, Absent+1)]
}

// At returns a player's input on a tick. The server asks for its own Tick, in
// Simulate. A client may ask for its own player, and gets exactly what the server
// does if the input is on time. Both remember a second back from their Tick.
//
// An exact float from a client may be NaN, and any number may be out of range.
func (in *Input[I]) At(n Node, p PlayerID, tick Tick) (value I, timing Timing) {
	t := n.core().table(in.declaration)
	s := t.inputs[p]
	if s == nil || s.track.Len() == 0 {
		return value, Absent
	}
	if !s.track.At(int64(tick), int64(t.node.ticks(inputPatience)), s.words) {
		timing = Missing
	}
	if tick == s.lateAt && tick > 0 {
		timing = Late
		input.Press(s.words, s.presses)
	}
	t.copyState(t.draft, t.zero)
	for i, f := range t.Fields {
		f.SetWord(t.draft.state, s.words[i])
	}
	return *draft[I](t), timing
}

// An inputStream is one player's samples of one input, on either side.
type inputStream struct {
	track input.Track
	chain input.Coder // of the samples that go reliably
	words []int64

	sampler input.Sampler // client only

	// On the server, when a late change last came, and the buttons that it pressed.
	lateAt  Tick
	presses uint64
}

func (t *table) inputOf(p PlayerID) *inputStream {
	if t.inputs[p] == nil {
		if t.inputs == nil {
			t.inputs = map[PlayerID]*inputStream{}
		}
		kinds := t.inputKinds
		t.inputs[p] = &inputStream{
			track: input.NewTrack(kinds), chain: input.NewCoder(kinds),
			sampler: input.NewSampler(kinds), words: make([]int64, len(kinds)),
		}
	}
	return t.inputs[p]
}

// add keeps a sample, and those of the last second.
func (s *inputStream) add(sample input.Sample, n *node) {
	s.track.Add(sample, int64(n.tick)-int64(n.tickRate))
}
