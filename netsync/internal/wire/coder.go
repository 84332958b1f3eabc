package wire

import "math/bits"

const (
	// Certain is a probability of 1.
	Certain = 1 << oddsBits

	oddsBits = 15
	minWidth = 1 << 24
)

// A Coder is a range coder that runs in either direction. Each method takes the
// value to encode and returns the value coded; when decoding, the argument is
// ignored. So one function describes a format, and the two ends cannot differ.
type Coder struct {
	decoding bool
	data     []byte // the output so far, or the input left
	low      uint64 // encoding: the bottom of the range; decoding: the input's place in it
	width    uint32
	padding  int // zero bytes read past the end of the input
	start    int // where the output begins in data
	err      error
}

// Encode starts encoding onto the end of b.
func (c *Coder) Encode(b []byte) { *c = Coder{data: b, start: len(b), width: 1<<32 - 1} }

// Decode starts decoding b.
func (c *Coder) Decode(b []byte) {
	*c = Coder{decoding: true, data: b, width: 1<<32 - 1}
	for range 4 {
		c.low = c.low<<8 | c.nextByte()
	}
}

// Err returns the first error in decoding.
func (c *Coder) Err() error { return c.err }

// Fail records err, unless there is an earlier error.
func (c *Coder) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Finish ends the encoding and returns the bytes. The decoder pads its input
// with zeros, so at most one more byte is needed to land inside the range.
func (c *Coder) Finish() []byte {
	c.low += minWidth - 1
	c.carry()
	return append(c.data, byte(c.low>>24))
}

func (c *Coder) nextByte() uint64 {
	if len(c.data) == 0 {
		if c.padding++; c.padding > 3 {
			c.Fail(ErrShort)
		}
		return 0
	}
	b := c.data[0]
	c.data = c.data[1:]
	return uint64(b)
}

func (c *Coder) carry() {
	if c.low < 1<<32 {
		return
	}
	c.low -= 1 << 32
	for i := len(c.data) - 1; i >= c.start; i-- {
		if c.data[i]++; c.data[i] != 0 {
			return
		}
	}
}

// narrow shrinks the range to the part that stands for the coded value.
func (c *Coder) narrow(from, width uint32) {
	if c.decoding {
		c.low -= uint64(from)
		for ; width < minWidth; width <<= 8 {
			c.low = (c.low<<8 | c.nextByte()) & (1<<32 - 1)
		}
	} else {
		c.low += uint64(from)
		c.carry()
		for ; width < minWidth; width <<= 8 {
			c.data = append(c.data, byte(c.low>>24))
			c.low = c.low << 8 & (1<<32 - 1)
		}
	}
	c.width = width
}

// Odds is the chance that a flag is set, in 32768ths. It learns from each flag.
type Odds uint16

// Starting points for Odds.
const (
	Rare Odds = Certain / 64
	Even Odds = Certain / 2
)

// Flag codes one bool, and moves the odds towards it.
func (c *Coder) Flag(odds *Odds, set bool) bool {
	split := (c.width >> oddsBits) * uint32(*odds)
	if c.decoding {
		set = c.low < uint64(split)
	}
	if set {
		c.narrow(0, split)
		*odds += (Certain - *odds) >> 4
	} else {
		c.narrow(split, c.width-split)
		*odds -= *odds >> 4
	}
	return set
}

// Bits codes the low n bits of v, each as likely set as not.
func (c *Coder) Bits(n int, v uint64) uint64 {
	var coded uint64
	for n > 0 {
		take := min(n, 8)
		n -= take
		unit, mask := c.width>>take, uint32(1)<<take-1
		part := uint32(v>>n) & mask
		if c.decoding {
			part = min(uint32(c.low)/unit, mask)
		}
		c.narrow(part*unit, unit)
		coded = coded<<take | uint64(part)
	}
	return coded
}

// Uint codes any number, small ones cheaply: its length in bits by an Elias
// gamma code, then its bits below the top one. Zero takes one bit.
func (c *Coder) Uint(v uint64) uint64 {
	length := uint64(bits.Len64(v)) + 1
	scale := 0
	for scale < 6 && c.Bits(1, min(length>>(scale+1), 1)) == 1 {
		scale++
	}
	length = (1<<scale | c.Bits(scale, length)) - 1
	if length > 64 {
		c.Fail(errNumber)
		return 0
	}
	if length == 0 {
		return 0
	}
	return 1<<(length-1) | c.Bits(int(length-1), v)
}

// Int codes any signed number, those near zero cheaply.
func (c *Coder) Int(v int64) int64 { return unzigzag(c.Uint(zigzag(v))) }

// String codes a string of at most limit bytes.
func (c *Coder) String(s string, limit int) string {
	n := c.Uint(uint64(len(s)))
	if !c.decoding {
		for i := range len(s) {
			c.Bits(8, uint64(s[i]))
		}
		return s
	}
	if n > uint64(min(limit, len(c.data)+4)) {
		c.Fail(ErrShort)
		return ""
	}
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(c.Bits(8, 0))
	}
	return string(b)
}

// symbol codes one of the symbols whose cumulative odds are in table, as
// little-endian pairs of bytes from 0 up to Certain.
func (c *Coder) symbol(table string, s int) int {
	unit := c.width >> oddsBits
	edge := func(s int) uint32 { return (uint32(table[2*s]) | uint32(table[2*s+1])<<8) * unit }
	if c.decoding {
		for s = 0; s < Symbols-1 && uint64(edge(s+1)) <= c.low; {
			s++
		}
	}
	from := edge(s)
	c.narrow(from, edge(s+1)-from)
	return s
}
