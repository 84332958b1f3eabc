// Package value copies, compares, blends and encodes a game's state, exactly.
//
// Package layout describes what the network carries, so it rounds numbers and
// leaves out unexported fields. A rollback may lose nothing, so here every field
// counts, bit for bit, and a type with one that cannot be copied is refused.
package value

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A Type is the plan of a T.
type Type[T any] struct {
	root  *node
	parts []*node
}

type kind uint8

const (
	number   kind = iota // or a bool
	text                 // a string
	record               // a struct
	array                //
	list                 // a slice
	constant             // a pointer to something that never changes
)

// A node is a value at an offset in its parent.
type node struct {
	kind     kind
	typ      reflect.Type
	name     string
	offset   uintptr
	size     uintptr
	scalar   reflect.Kind // of a number
	fields   []*node      // of a record
	element  *node        // of an array or a list
	minWords int

	hasList bool // a copy needs more than an assignment
	lerps   bool // it is, or holds, a float tagged lerp
	angle   bool
}

type marshaller interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// Of returns the plan of a type, or an error that names the field at fault.
func Of[T any]() (*Type[T], error) {
	root, err := plan(reflect.TypeFor[T](), "", "", nil)
	if err != nil {
		return nil, err
	}
	if root.kind == record {
		return &Type[T]{root, root.fields}, nil
	}
	return &Type[T]{root, []*node{root}}, nil
}

func plan(t reflect.Type, path, tags string, enclosing []reflect.Type) (*node, error) {
	refuse := func(why string) (*node, error) {
		if path == "" {
			return nil, fmt.Errorf("%v %s", t, why)
		}
		return nil, fmt.Errorf("field %s: %v %s", strings.TrimPrefix(path, "."), t, why)
	}
	if slices.Contains(enclosing, t) {
		return refuse("contains itself")
	}
	enclosing = append(enclosing, t)
	n := &node{typ: t, size: t.Size(), minWords: 1}
	switch k := t.Kind(); {
	case k <= reflect.Float64:
		n.scalar = k
		n.lerps = k >= reflect.Float32 && strings.Contains(tags, "lerp")
		n.angle = strings.Contains(tags, "angle=")
	case k == reflect.String:
		n.kind = text
	case k == reflect.Pointer && t.Implements(reflect.TypeFor[marshaller]()):
		n.kind = constant
	case k == reflect.Struct:
		n.kind, n.minWords = record, 0
		for declared := range t.Fields() {
			f, err := plan(declared.Type, path+"."+declared.Name, tags+declared.Tag.Get("net"), enclosing)
			if err != nil {
				return nil, err
			}
			f.name, f.offset = "."+declared.Name, declared.Offset
			n.fields = append(n.fields, f)
			n.minWords += f.minWords
			n.hasList = n.hasList || f.hasList
			n.lerps = n.lerps || f.lerps
		}
	case k == reflect.Array || k == reflect.Slice:
		e, err := plan(t.Elem(), path+"[]", tags, enclosing)
		if err != nil {
			return nil, err
		}
		n.element, n.lerps = e, e.lerps
		if k == reflect.Array {
			n.kind, n.hasList, n.minWords = array, e.hasList, t.Len()*e.minWords
		} else if n.kind, n.hasList = list, true; e.minWords == 0 {
			return refuse("holds nothing; use a count")
		}
	case k == reflect.Map:
		return refuse("has no order, so two machines would walk it differently; use a slice")
	case k == reflect.Pointer:
		return refuse("would be shared between ticks; keep the value itself, or an index or an ID")
	default:
		return refuse("cannot be copied or compared")
	}
	return n, nil
}

// elements returns where the elements of an array or a list start, and their number.
func (n *node) elements(p unsafe.Pointer) (unsafe.Pointer, int) {
	if n.kind == array {
		return p, n.typ.Len()
	}
	header := *(*[]byte)(p) // every slice has the same header
	return unsafe.Pointer(unsafe.SliceData(header)), len(header)
}

func (n *node) nth(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*n.element.size)
}

func (n *node) at(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.typ, p).Elem() }

// Clone returns a copy that shares nothing with v that can change.
func (t *Type[T]) Clone(v *T) T {
	if !t.root.hasList {
		return *v
	}
	clone := *v
	t.root.detach(unsafe.Pointer(&clone))
	return clone
}

func (n *node) detach(p unsafe.Pointer) {
	for _, f := range n.fields {
		if f.hasList {
			f.detach(unsafe.Add(p, f.offset))
		}
	}
	if n.kind == list {
		old := n.at(p)
		if old.Cap() == 0 {
			return
		}
		clone := reflect.MakeSlice(n.typ, old.Len(), old.Len())
		reflect.Copy(clone, old)
		old.Set(clone)
	}
	if n.element != nil && n.element.hasList {
		first, count := n.elements(p)
		for i := range count {
			n.element.detach(n.nth(first, i))
		}
	}
}

// Signature describes the type's shape, for two programs to compare.
func (t *Type[T]) Signature() string { return t.root.signature() }

func (n *node) signature() string {
	switch n.kind {
	case record:
		var fields []string
		for _, f := range n.fields {
			fields = append(fields, f.name[1:]+" "+f.signature())
		}
		return "{" + strings.Join(fields, "; ") + "}"
	case array:
		return fmt.Sprintf("[%d]%s", n.typ.Len(), n.element.signature())
	case list:
		return "[]" + n.element.signature()
	}
	return n.typ.Kind().String()
}
