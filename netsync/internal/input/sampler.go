package input

import "math"

// A Sampler turns inputs that are read at the times of frames into inputs at
// ticks, so that a steady movement is steady whatever the frame rate. An input
// counts as being for one tick after it was read. Each tick up to the first at or
// after that reading then lies between two inputs, and none is extrapolated.
type Sampler struct {
	kinds []Kind
	last  []int64
	at    float64 // when that was read, in ticks

	// What has happened since the last tick.
	presses uint64
	jumped  bool
}

// NewSampler returns a sampler that has had no input.
func NewSampler(kinds []Kind) Sampler {
	return Sampler{kinds: kinds, last: make([]int64, len(kinds)), jumped: true}
}

// Tick returns the last tick that has an input.
func (s *Sampler) Tick() int64 { return int64(math.Ceil(s.at)) }

// Take takes an input that was read at a time no earlier than the last. If Tick
// has moved on, it changes words into the input for that tick, and reports whether
// there has been a jump, which is not to be interpolated.
func (s *Sampler) Take(words []int64, at float64, jump bool) (jumped, ok bool) {
	const steps = 1 << 10
	before, since := s.Tick(), s.at
	s.at, s.jumped, s.presses = at, s.jumped || jump, s.presses|presses(s.kinds, s.last, words)
	ok = s.Tick() > before
	for i, word := range words {
		if ok && !s.jumped {
			words[i] = s.kinds[i].between(s.last[i], word, int64((float64(s.Tick()-1)-since)/(at-since)*steps), steps)
		}
		s.last[i] = word
	}
	if ok {
		Press(words, s.presses)
		jumped, s.jumped, s.presses = s.jumped, false, 0
	}
	return jumped, ok
}
