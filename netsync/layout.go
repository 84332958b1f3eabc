package netsync

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A layout is the field table of a declared type. It is made once, by
// reflection, and drives the codec, interpolation and the schema check.
type layout struct {
	fields  []*field // in the order declared
	lerped  []*field
	moving  int  // the first words of a row go through the motion coder
	words   int  // in a row, the header's included
	blobs   int  // likewise
	limited bool // some field is hidden from some role
}

func newLayout(t reflect.Type, inherited tag, enclosing []reflect.Type) (*layout, error) {
	if slices.Contains(enclosing, t) {
		return nil, fmt.Errorf("type %v contains itself", t)
	}
	l := &layout{}
	if err := l.add(t, "", 0, inherited, append(enclosing, t)); err != nil {
		return nil, err
	}
	for _, f := range l.fields {
		if f.moves() {
			f.slot = l.moving
			l.moving++
		}
	}
	l.words, l.blobs = l.moving+headerWords, headerBlobs
	for _, f := range l.fields {
		switch {
		case f.isBlob:
			f.slot = l.blobs
			l.blobs++
		case !f.moves():
			f.slot = l.words
			l.words++
		}
		if f.lerp && !f.init {
			l.lerped = append(l.lerped, f)
		}
		l.limited = l.limited || f.to != allRoles
	}
	return l, nil
}

// add flattens a value of type t into fields.
func (l *layout) add(t reflect.Type, name string, offset uintptr, options tag, enclosing []reflect.Type) error {
	f := &field{tag: options, name: cmp.Or(name, "value"), typ: t, kind: t.Kind(), size: t.Size(), offset: offset, custom: marshalsItself(t)}
	f.isBlob = f.custom || f.kind == reflect.String || f.kind == reflect.Slice
	switch {
	case f.custom && borrowsMarshalling(t):
		return fmt.Errorf("field %s: %v embeds a type with MarshalBinary, which would leave out its other fields; name that field", f.name, t)
	case f.custom:
		f.kind = reflect.Invalid
	case f.kind == reflect.Struct:
		return l.addStruct(t, name, offset, options, enclosing)
	case f.kind == reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), fmt.Sprintf("%s[%d]", name, i), offset+uintptr(i)*t.Elem().Size(), options, enclosing); err != nil {
				return err
			}
		}
		return nil
	case f.kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		element, err := newLayout(t.Elem(), tag{step: f.step, turn: f.turn, to: allRoles}, enclosing)
		if err == nil && (element.limited || len(element.fields) == 0) {
			err = errors.New("a slice's elements need an exported field, and cannot use to=")
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.name, err)
		}
		f.element = element
	case f.kind > reflect.Float64 && !f.isBlob:
		return fmt.Errorf("field %s: a %v cannot be synced; tag it `net:\"-\"` or give it MarshalBinary and UnmarshalBinary", f.name, t)
	}
	if !f.isFloat() {
		f.step, f.turn = 0, 0
	}
	f.lerp = f.lerp && !f.isBlob && f.kind != reflect.Bool
	l.fields = append(l.fields, f)
	return nil
}

func (l *layout) addStruct(t reflect.Type, name string, offset uintptr, inherited tag, enclosing []reflect.Type) error {
	if name != "" {
		name += "."
	}
	for member := range t.Fields() {
		text, tagged := member.Tag.Lookup("net")
		visible := member.IsExported() || member.Anonymous && member.Type.Kind() == reflect.Struct
		if text == "-" || !visible && !tagged {
			continue
		}
		options, err := inherited.parse(text)
		if err == nil && !visible {
			err = errors.New("only exported fields are synced")
		}
		if err != nil {
			return fmt.Errorf("field %s%s: %w", name, member.Name, err)
		}
		if err := l.add(member.Type, name+member.Name, offset+member.Offset, options, enclosing); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) describe() []string {
	lines := make([]string, len(l.fields))
	for i, f := range l.fields {
		lines[i] = f.describe()
	}
	return lines
}

// appendValue appends the value at base field by field: a varint for a word,
// and a length and bytes for a blob. Events and slices' elements travel so.
func (l *layout) appendValue(b []byte, base unsafe.Pointer) ([]byte, error) {
	for _, f := range l.fields {
		if !f.isBlob {
			word, err := f.word(base, 0)
			if err != nil {
				return nil, err
			}
			b = wire.AppendInt(b, word)
			continue
		}
		start := len(b)
		var err error
		if b, err = f.appendBlob(b, base); err != nil {
			return nil, err
		}
		var length [10]byte
		b = slices.Insert(b, start, wire.AppendUint(length[:0], len(b)-start)...)
	}
	return b, nil
}

// readValue is the inverse of appendValue.
func (l *layout) readValue(r *wire.Reader, base unsafe.Pointer) error {
	for _, f := range l.fields {
		if !f.isBlob {
			f.setWord(base, r.Int())
		} else if err := f.setBlob(base, string(r.Bytes())); err != nil {
			return err
		}
	}
	return r.Err()
}

// readSlice appends elements to slice until the data ends.
func (l *layout) readSlice(slice reflect.Value, data []byte) error {
	for r := wire.NewReader(data); r.Len() > 0; {
		slice.Grow(1)
		slice.SetLen(slice.Len() + 1)
		if err := l.readValue(&r, slice.Index(slice.Len()-1).Addr().UnsafePointer()); err != nil {
			return err
		}
	}
	return nil
}
