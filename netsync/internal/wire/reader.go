// Package wire turns numbers into bytes and back: plain varints for messages,
// and a range coder with a model of motion for state. It knows nothing of
// objects, and no input can make it panic.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrShort is the error of a read past the end of the data.
var ErrShort = errors.New("read past the end of the data")

var errNumber = errors.New("a number is malformed or out of range")

// AppendUint appends v as a varint.
func AppendUint[N ~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](b []byte, v N) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

// AppendInt appends v as a zigzag varint.
func AppendInt(b []byte, v int64) []byte { return binary.AppendVarint(b, v) }

// AppendBool appends 1 for true and 0 for false.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendBytes appends the length of v, then v.
func AppendBytes[S ~string | ~[]byte](b []byte, v S) []byte {
	return append(AppendUint(b, len(v)), v...)
}

// A Reader reads what the Append functions wrote. After the first error every
// read returns zero, so a caller reads a whole message and checks Err once.
type Reader struct {
	data []byte
	err  error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Len returns the number of bytes left.
func (r *Reader) Len() int { return len(r.data) }

// Fail records err, unless there is an earlier error, and ends the reading.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.data = nil
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.data) == 0 {
		r.Fail(ErrShort)
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.data)
	switch {
	case n == 0:
		r.Fail(ErrShort)
	case n < 0:
		r.Fail(errNumber)
	default:
		r.data = r.data[n:]
	}
	return v
}

// UpTo reads a varint that may not exceed limit.
func (r *Reader) UpTo(limit uint64) uint64 {
	v := r.Uint()
	if v > limit {
		r.Fail(errNumber)
		return 0
	}
	return v
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 { return unzigzag(r.Uint()) }

// Bytes reads a length and returns that many bytes, without copying them.
func (r *Reader) Bytes() []byte { return r.Take(r.Uint()) }

// Take returns the next n bytes, without copying them.
func (r *Reader) Take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.Fail(ErrShort)
		return nil
	}
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Rest returns all the bytes left.
func (r *Reader) Rest() []byte {
	b := r.data
	r.data = nil
	return b
}

func zigzag(v int64) uint64   { return uint64(v<<1) ^ uint64(v>>63) }
func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
