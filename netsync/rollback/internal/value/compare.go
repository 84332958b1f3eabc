package value

import (
	"bytes"
	"fmt"
	"math"
	"unsafe"
)

// A Difference is the first field in which two values differ.
type Difference struct {
	Field string // such as ".Seats[2].Reload"
	A, B  string
}

// Compare returns the first difference, or nil. Floats are compared by their bits.
func (t *Type[T]) Compare(a, b *T) *Difference {
	return t.root.compare(unsafe.Pointer(a), unsafe.Pointer(b))
}

// SamePart reports whether two values agree in one of their parts.
func (t *Type[T]) SamePart(part int, a, b *T) bool {
	n := t.parts[part]
	return n.same(unsafe.Add(unsafe.Pointer(a), n.offset), unsafe.Add(unsafe.Pointer(b), n.offset))
}

func (n *node) same(a, b unsafe.Pointer) bool {
	switch n.kind {
	case number:
		return n.word(a) == n.word(b)
	case text:
		return *(*string)(a) == *(*string)(b)
	case constant:
		return *(*unsafe.Pointer)(a) == *(*unsafe.Pointer)(b) || bytes.Equal(n.marshal(a), n.marshal(b))
	case record:
		for _, f := range n.fields {
			if !f.same(unsafe.Add(a, f.offset), unsafe.Add(b, f.offset)) {
				return false
			}
		}
		return true
	}
	a, count := n.elements(a)
	b, other := n.elements(b)
	for i := 0; i < count && count == other; i++ {
		if !n.element.same(n.nth(a, i), n.nth(b, i)) {
			return false
		}
	}
	return count == other
}

func (n *node) compare(a, b unsafe.Pointer) *Difference {
	if n.same(a, b) {
		return nil
	}
	for _, f := range n.fields {
		if d := f.compare(unsafe.Add(a, f.offset), unsafe.Add(b, f.offset)); d != nil {
			d.Field = f.name + d.Field
			return d
		}
	}
	if n.element == nil {
		return &Difference{A: fmt.Sprintf("%.60v", fmt.Sprint(n.at(a))), B: fmt.Sprintf("%.60v", fmt.Sprint(n.at(b)))}
	}
	a, count := n.elements(a)
	b, other := n.elements(b)
	for i := range min(count, other) {
		if d := n.element.compare(n.nth(a, i), n.nth(b, i)); d != nil {
			d.Field = fmt.Sprintf("[%d]%s", i, d.Field)
			return d
		}
	}
	return &Difference{A: fmt.Sprintf("%d long", count), B: fmt.Sprintf("%d long", other)}
}

// Lerps reports whether any float is tagged lerp.
func (t *Type[T]) Lerps() bool { return t.root.lerps }

// Shift moves each lerp field of v by a part of the way from one value to another.
// It leaves alone a slice whose length differs among the three.
func (t *Type[T]) Shift(v, from, to *T, part float64) {
	if part != 0 {
		t.root.shift(unsafe.Pointer(v), unsafe.Pointer(from), unsafe.Pointer(to), part)
	}
}

func (n *node) shift(v, from, to unsafe.Pointer, part float64) {
	switch {
	case !n.lerps:
	case n.kind == number:
		way := n.at(to).Float() - n.at(from).Float()
		if n.angle {
			way = math.Remainder(way, 2*math.Pi)
		}
		n.at(v).SetFloat(n.at(v).Float() + way*part)
	case n.kind == record:
		for _, f := range n.fields {
			f.shift(unsafe.Add(v, f.offset), unsafe.Add(from, f.offset), unsafe.Add(to, f.offset), part)
		}
	default:
		v, count := n.elements(v)
		from, before := n.elements(from)
		to, after := n.elements(to)
		for i := 0; i < count && count == before && count == after; i++ {
			n.element.shift(n.nth(v, i), n.nth(from, i), n.nth(to, i), part)
		}
	}
}
