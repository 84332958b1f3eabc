package input

import (
	"errors"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A sample on the wire:
//
//	head       uvarint: a bit for each word with a residual, then spanBits of span
//	gap, span  uvarints, if the head's span is 0: the ticks skipped, and those covered
//	residuals  a zigzag varint for each bit: the word less its prediction
//
// A Lerp word is predicted to move as it last did, and any other to stay as it is.
const (
	spanBits = 3
	maxTick  = 1 << 50
	// MaxSpan is the most ticks that one sample covers.
	MaxSpan = 1000
)

var errSample = errors.New("an input's ticks or fields are out of range")

// A Coder writes, or reads, a run of samples, each against the ones before it.
type Coder struct {
	kinds       []Kind
	end         int64
	last, slope []int64
}

// NewCoder returns a coder at the start of a run.
func NewCoder(kinds []Kind) Coder {
	return Coder{kinds: kinds, last: make([]int64, len(kinds)), slope: make([]int64, len(kinds))}
}

// Append appends a sample, which may not begin before the last one's end.
func (c *Coder) Append(b []byte, s Sample) []byte {
	var head uint64
	for i, word := range s.Words {
		if word != c.last[i]+c.slope[i] {
			head |= 1 << (spanBits + i)
		}
	}
	if gap, span := s.From-c.end, s.To-s.From; gap == 0 && span < 1<<spanBits {
		b = wire.AppendUint(b, head|uint64(span))
	} else {
		b = wire.AppendUint(wire.AppendUint(wire.AppendUint(b, head), gap), span)
	}
	for i, word := range s.Words {
		if residual := word - c.last[i] - c.slope[i]; residual != 0 {
			b = wire.AppendInt(b, residual)
		}
		c.note(i, word)
	}
	c.end = s.To
	return b
}

// Read reads a sample, or fails the reader. Its words are valid until the next call.
func (c *Coder) Read(r *wire.Reader) Sample {
	head := r.Uint()
	from, span := c.end, int64(head&(1<<spanBits-1))
	if span == 0 {
		from += int64(r.UpTo(maxTick))
		span = int64(r.UpTo(MaxSpan))
	}
	if span == 0 || from > maxTick || head>>spanBits>>len(c.kinds) != 0 {
		r.Fail(errSample)
	}
	for i := range c.kinds {
		word := c.last[i] + c.slope[i]
		if head&(1<<(spanBits+i)) != 0 {
			word += r.Int()
		}
		c.note(i, word)
	}
	c.end = from + span
	return Sample{from, c.end, c.last}
}

func (c *Coder) note(i int, word int64) {
	if c.kinds[i] == Lerp && c.end != 0 {
		c.slope[i] = word - c.last[i]
	}
	c.last[i] = word
}
