// Package input is the machinery behind netsync.Input, on rows of words: the
// track of samples that a client and the server both keep, their coding on the
// wire, and the clock that says which tick to stamp.
package input

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A Kind is how one word of an input behaves between two samples.
type Kind uint8

// The kinds.
const (
	Held        Kind = iota // it changes at once
	Button                  // likewise, and a press is never skipped
	Lerp                    // an integer, or a count of quanta
	LerpFloat32             // the bits of an exact float
	LerpFloat64
)

// maxWords is how many words an input may have: a bit for each fits in a sample's head.
const maxWords = 64 - spanBits

// KindsOf returns the kind of each of a type's fields, or why it cannot be an input.
func KindsOf(l *layout.Layout) (kinds []Kind, _ error) {
	for _, f := range l.Fields {
		if f.IsBlob || f.Init || f.To != layout.AllRoles {
			return nil, fmt.Errorf("field %s: an input holds only bools and numbers, with no init or to=; send an event instead", f.Name)
		}
		kinds = append(kinds, kindOf(f))
	}
	if len(kinds) > maxWords {
		return nil, fmt.Errorf("it has %d fields, and the limit is %d", len(kinds), maxWords)
	}
	return kinds, nil
}

func kindOf(f *layout.Field) Kind {
	switch {
	case f.Kind() == reflect.Bool:
		return Button
	case !f.Lerps():
		return Held
	case f.Step > 0 || !f.IsFloat():
		return Lerp
	case f.Kind() == reflect.Float32:
		return LerpFloat32
	}
	return LerpFloat64
}

// A Sample is an input for the ticks after From, up to and including To.
type Sample struct {
	From, To int64
	Words    []int64
}

// A Track is one player's recent samples, in order of tick. Both ends derive a
// tick's input from the same samples by the same arithmetic, so they agree on it.
type Track struct {
	kinds []Kind
	spans []span
	words []int64 // a row for each span
}

type span struct {
	from, to int64
	same     bool // as the sample before: the input is at rest
}

// NewTrack returns an empty track.
func NewTrack(kinds []Kind) Track { return Track{kinds: kinds} }

// Len returns the number of samples.
func (t *Track) Len() int { return len(t.spans) }

// Sample returns the ith oldest. Its words are valid until the track changes.
func (t *Track) Sample(i int) Sample {
	return Sample{t.spans[i].from, t.spans[i].to, t.words[i*len(t.kinds):][:len(t.kinds)]}
}

// End returns the last tick that a sample covers, or 0.
func (t *Track) End() int64 {
	if len(t.spans) == 0 {
		return 0
	}
	return t.spans[len(t.spans)-1].to
}

// Differs reports whether words would be a change from the last sample.
func (t *Track) Differs(words []int64) bool {
	return len(t.spans) == 0 || !slices.Equal(words, t.Sample(len(t.spans)-1).Words)
}

// Rested reports whether each of the last n samples repeats the one before it.
func (t *Track) Rested(n int) bool {
	return len(t.spans) >= n && !slices.ContainsFunc(t.spans[len(t.spans)-n:], func(s span) bool { return !s.same })
}

// Presses returns a bit for each button that is down in words and up in the last sample.
func (t *Track) Presses(words []int64) uint64 {
	if len(t.spans) == 0 {
		return presses(t.kinds, nil, words)
	}
	return presses(t.kinds, t.Sample(len(t.spans)-1).Words, words)
}

func presses(kinds []Kind, before, after []int64) (bits uint64) {
	for i, kind := range kinds {
		if kind == Button && after[i] != 0 && (before == nil || before[i] == 0) {
			bits |= 1 << i
		}
	}
	return bits
}

// Press puts down the buttons that Presses returned.
func Press(words []int64, presses uint64) {
	for i := range words {
		if presses&(1<<i) != 0 {
			words[i] = 1
		}
	}
}

// Add appends a sample, which must end after the last one, and may forget what
// no tick from oldest on depends on.
func (t *Track) Add(s Sample, oldest int64) {
	if half := len(t.spans) / 2; half > 0 && t.spans[half].to < oldest {
		t.spans, t.words = slices.Delete(t.spans, 0, half), slices.Delete(t.words, 0, half*len(t.kinds))
	}
	t.spans = append(t.spans, span{max(s.From, t.End()), s.To, !t.Differs(s.Words)})
	t.words = append(t.words, s.Words...)
}

// At writes a tick's input into words. Where no sample covers the tick, that is
// the sample before it, or zero. It reports whether the input is known: covered,
// or at rest for no more than patience ticks.
func (t *Track) At(tick, patience int64, words []int64) (known bool) {
	next := len(t.spans)
	for next > 0 && t.spans[next-1].to >= tick { // the tick is nearly always among the last few
		next--
	}
	switch {
	case next < len(t.spans) && t.spans[next].from < tick:
		s := t.Sample(next)
		copy(words, s.Words)
		if next > 0 && tick < s.To {
			for i, from := range t.Sample(next - 1).Words {
				words[i] = t.kinds[i].between(from, words[i], tick-s.From, s.To-s.From)
			}
		}
		return true
	case next == 0:
		clear(words)
		return false
	}
	copy(words, t.Sample(next-1).Words)
	return t.spans[next-1].same && tick-t.spans[next-1].to <= patience
}

// between returns the word that is step steps of the way from a to b. The
// conversions round each product, so that no CPU fuses it with the sum.
func (k Kind) between(a, b, step, steps int64) int64 {
	switch k {
	case Lerp:
		return a + (b-a)*step/steps
	case LerpFloat32:
		from, to := math.Float32frombits(uint32(a)), math.Float32frombits(uint32(b))
		return int64(math.Float32bits(from + float32((to-from)*(float32(step)/float32(steps)))))
	case LerpFloat64:
		from, to := math.Float64frombits(uint64(a)), math.Float64frombits(uint64(b))
		return int64(math.Float64bits(from + float64((to-from)*(float64(step)/float64(steps)))))
	}
	return b
}
