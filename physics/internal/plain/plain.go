// Package plain turns numbers and lists into bytes and back. One function
// describes a format in both directions: given a writer it reads the variables
// that it names, and given a reader it sets them.
package plain

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// A Coder is a writer or a reader. After its first error it reads only zeros.
type Coder struct {
	data    []byte // written so far, or left to read
	reading bool
	err     error
}

// Writer returns a coder that collects Bytes.
func Writer() *Coder { return &Coder{} }

// Reader returns a coder that reads the data.
func Reader(data []byte) *Coder { return &Coder{data: data, reading: true} }

// Bytes returns what has been written.
func (c *Coder) Bytes() []byte { return c.data }

// Reading reports whether c is a reader that has met no error.
func (c *Coder) Reading() bool { return c.reading && c.err == nil }

// Failed reports whether there has been an error.
func (c *Coder) Failed() bool { return c.err != nil }

// Fail records an error, unless it is nil or not the first.
func (c *Coder) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Finish returns a reader's first error. Bytes left over are one.
func (c *Coder) Finish() error {
	if len(c.data) > 0 {
		c.Fail(errors.New("it has bytes left over"))
	}
	return c.err
}

// Uint codes an integer from 0 to limit, as a varint.
func Uint[N ~int | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](c *Coder, v *N, limit N) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*v))
		return
	}
	read, size := binary.Uvarint(c.data)
	switch {
	case size <= 0:
		c.Fail(errors.New("it is cut short"))
	case read > uint64(limit):
		c.Fail(errors.New("a number is out of range"))
	}
	if *v = 0; c.err == nil {
		*v, c.data = N(read), c.data[size:]
	}
}

// Floats codes finite numbers exactly. Their bytes are reversed, so that a round
// number makes a short varint.
func (c *Coder) Floats(vs ...*float64) {
	for _, v := range vs {
		reversed := bits.ReverseBytes64(math.Float64bits(*v))
		if Uint(c, &reversed, math.MaxUint64); !c.reading {
			continue
		}
		if *v = math.Float64frombits(bits.ReverseBytes64(reversed)); math.IsNaN(*v) || math.IsInf(*v, 0) {
			c.Fail(errors.New("a number is not finite"))
		}
	}
}

// Flags codes booleans as the bits of one integer.
func (c *Coder) Flags(flags ...*bool) {
	var set uint
	for i, flag := range flags {
		if *flag {
			set |= 1 << i
		}
	}
	Uint(c, &set, 1<<len(flags)-1)
	for i, flag := range flags {
		*flag = set>>i&1 == 1
	}
}

// List codes a length and then each item, which must take at least a byte. A
// reader appends to the list, and so allocates in proportion to what it reads.
func List[T any](c *Coder, list *[]T, item func(*T)) {
	n := len(*list)
	Uint(c, &n, math.MaxInt)
	for i := 0; i < n && c.err == nil; i++ {
		if c.reading {
			*list = append(*list, *new(T))
		}
		item(&(*list)[i])
	}
}

// A Table numbers things in the order of Add, from 1, so that they can be referred to.
type Table[T comparable] struct {
	items   []T
	numbers map[T]int
}

// Add gives an item the next number.
func (t *Table[T]) Add(item T) {
	if t.numbers == nil {
		t.numbers = map[T]int{}
	}
	t.items = append(t.items, item)
	t.numbers[item] = len(t.items)
}

// Has reports whether the item has been added.
func (t *Table[T]) Has(item T) bool { return t.numbers[item] > 0 }

// RefOrZero codes an item that has been added, or the zero T.
func (t *Table[T]) RefOrZero(c *Coder, item *T) {
	n := t.numbers[*item]
	if Uint(c, &n, len(t.items)); n > 0 {
		*item = t.items[n-1]
	}
}

// Ref codes items that have been added.
func (t *Table[T]) Ref(c *Coder, items ...*T) {
	for _, item := range items {
		if t.RefOrZero(c, item); *item == *new(T) {
			c.Fail(errors.New("a reference is empty"))
		}
	}
}
