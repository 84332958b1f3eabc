package value

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// A value is encoded as words: one for a number, and for a string, a slice or a
// constant its length and then its contents. A word keeps its place while the
// value keeps its shape, so netsync can send just the words that change.

// Parts returns the number of parts: the fields of a struct, and otherwise 1.
func (t *Type[T]) Parts() int { return len(t.parts) }

// Append appends the words of a value.
func (t *Type[T]) Append(words []int64, v *T) []int64 { return t.root.append(words, unsafe.Pointer(v)) }

// AppendPart appends the words of one part.
func (t *Type[T]) AppendPart(words []int64, part int, v *T) []int64 {
	n := t.parts[part]
	return n.append(words, unsafe.Add(unsafe.Pointer(v), n.offset))
}

// Read is the inverse of Append, and returns the words that follow. They need not
// be trusted. It overwrites nothing that v refers to.
func (t *Type[T]) Read(words []int64, v *T) ([]int64, error) {
	return t.root.read(words, unsafe.Pointer(v))
}

// ReadPart is the inverse of AppendPart.
func (t *Type[T]) ReadPart(words []int64, part int, v *T) error {
	n := t.parts[part]
	_, err := n.read(words, unsafe.Add(unsafe.Pointer(v), n.offset))
	return err
}

func (n *node) word(p unsafe.Pointer) int64 { return layout.ReadWord(p, n.scalar, n.size) }

// marshal returns a constant's bytes after a 1, or none for a nil pointer.
func (n *node) marshal(p unsafe.Pointer) []byte {
	if n.at(p).IsNil() {
		return nil
	}
	data, err := layout.Marshal([]byte{1}, n.at(p))
	if err != nil {
		panic(fmt.Errorf("%v.MarshalBinary: %w", n.typ, err)) // a game's constant is part of its program
	}
	return data
}

func (n *node) unmarshal(p unsafe.Pointer, data []byte) error {
	if n.at(p).SetZero(); len(data) == 0 {
		return nil
	}
	n.at(p).Set(reflect.New(n.typ.Elem()))
	return layout.Unmarshal(n.at(p), data[1:])
}

func (n *node) append(words []int64, p unsafe.Pointer) []int64 {
	switch n.kind {
	case number:
		return append(words, n.word(p))
	case text:
		return appendBytes(words, *(*string)(p))
	case constant:
		return appendBytes(words, n.marshal(p))
	case record:
		for _, f := range n.fields {
			words = f.append(words, unsafe.Add(p, f.offset))
		}
		return words
	}
	first, count := n.elements(p)
	if n.kind == list {
		words = append(words, int64(count))
	}
	for i := range count {
		words = n.element.append(words, n.nth(first, i))
	}
	return words
}

func appendBytes[S string | []byte](words []int64, data S) []int64 {
	words = append(words, int64(len(data)))
	for i := 0; i < len(data); i += 8 {
		var word [8]byte
		copy(word[:], data[i:])
		words = append(words, int64(binary.LittleEndian.Uint64(word[:])))
	}
	return words
}

var errShort = errors.New("the value is cut short")

func (n *node) read(words []int64, p unsafe.Pointer) (_ []int64, err error) {
	if len(words) < n.minWords {
		return nil, errShort
	}
	switch n.kind {
	case number:
		layout.WriteWord(p, n.scalar, n.size, words[0])
		return words[1:], nil
	case record:
		for _, f := range n.fields {
			if words, err = f.read(words, unsafe.Add(p, f.offset)); err != nil {
				return nil, err
			}
		}
		return words, nil
	case text, constant:
		return n.readBytes(words, p)
	case list:
		count := words[0]
		if words = words[1:]; count < 0 || count > int64(len(words)/n.element.minWords) {
			return nil, errShort
		}
		if n.at(p).SetZero(); count > 0 {
			n.at(p).Set(reflect.MakeSlice(n.typ, int(count), int(count)))
		}
	}
	first, count := n.elements(p)
	for i := 0; i < count && err == nil; i++ {
		words, err = n.element.read(words, n.nth(first, i))
	}
	return words, err
}

func (n *node) readBytes(words []int64, p unsafe.Pointer) ([]int64, error) {
	length := words[0]
	if words = words[1:]; length < 0 || length > 8*int64(len(words)) {
		return nil, errShort
	}
	data := make([]byte, 0, length+7)
	for ; int64(len(data)) < length; words = words[1:] {
		data = binary.LittleEndian.AppendUint64(data, uint64(words[0]))
	}
	if n.kind == constant {
		return words, n.unmarshal(p, data[:length])
	}
	*(*string)(p) = string(data[:length])
	return words, nil
}
