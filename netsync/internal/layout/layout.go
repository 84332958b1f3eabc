// Package layout maps a game's structs to rows of numbers and strings, and back.
// Reflection finds each field's offset once; reading and writing at those offsets
// is netsync's only use of unsafe.
package layout

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/boxfall/boxfall/netsync/internal/wire"
)

// A Ref points to a value of the type that a Layout was made from.
type Ref struct{ p unsafe.Pointer }

func RefTo[T any](value *T) Ref { return Ref{unsafe.Pointer(value)} }

// A Layout is the field table of a declared type.
type Layout struct {
	Fields       []*Field // in the order declared
	Lerped       []*Field // numbers
	LerpedSlices []*Field
	Ignored      []string // a line for each tag that has nothing to apply to
	Moving       int      // the first words of a row go through the motion coder
	Words        int      // in a row, the header's included
	Blobs        int      // likewise
	Limited      bool     // some field is hidden from some role

	referring []*Field // those that a copy of the struct shares memory through
	runs      []run
	size      uintptr
}

// New returns the layout of a type, or an error that names the field at fault.
func New(t reflect.Type) (*Layout, error) { return newLayout(t, tag{To: AllRoles}, nil) }

func newLayout(t reflect.Type, inherited tag, enclosing []reflect.Type) (*Layout, error) {
	if slices.Contains(enclosing, t) {
		return nil, fmt.Errorf("type %v contains itself", t)
	}
	l := &Layout{size: t.Size()}
	if err := l.add(t, "", 0, inherited, append(enclosing, t)); err != nil {
		return nil, err
	}
	for _, f := range l.Fields {
		if f.lerp && f.Step > 0 && f.IsFloat() && !f.Init {
			f.Slot, f.Moves = l.Moving, true
			l.Moving++
		}
	}
	l.Words, l.Blobs = l.Moving+HeaderWords, headerBlobs
	for _, f := range l.Fields {
		switch {
		case f.IsBlob:
			f.Slot = l.Blobs
			l.Blobs++
		case !f.Moves:
			f.Slot = l.Words
			l.Words++
		}
		if f.Lerps() && f.IsBlob {
			l.LerpedSlices = append(l.LerpedSlices, f)
		} else if f.Lerps() {
			l.Lerped = append(l.Lerped, f)
		}
		if f.refers = refers(f.typ); f.refers {
			l.referring = append(l.referring, f)
		}
		l.Limited = l.Limited || f.To != AllRoles
		l.addToRun(f)
	}
	return l, nil
}

// add flattens a value of type t into fields.
func (l *Layout) add(t reflect.Type, name string, offset uintptr, options tag, enclosing []reflect.Type) error {
	f := &Field{tag: options, Name: cmp.Or(name, "value"), typ: t, kind: t.Kind(), size: t.Size(), offset: offset, custom: marshalsItself(t)}
	f.IsBlob = f.custom || f.kind == reflect.String || f.kind == reflect.Slice
	switch {
	case f.custom && borrowsMarshalling(t):
		return fmt.Errorf("field %s: %v embeds a type with MarshalBinary, which would leave out its other fields; name that field", f.Name, t)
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
		element, err := newLayout(t.Elem(), tag{Step: f.Step, turn: f.turn, inLerp: f.lerp || f.inLerp, To: AllRoles}, enclosing)
		if err == nil && (element.Limited || len(element.Fields) == 0) {
			err = errors.New("a slice's elements need an exported field, and cannot use to=")
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		f.element = element
		for _, line := range element.Ignored {
			l.Ignored = append(l.Ignored, f.Name+"[]."+line)
		}
		if slices.ContainsFunc(element.Fields, func(f *Field) bool { return f.Init }) {
			l.Ignored = append(l.Ignored, f.Name+": init applies to a whole slice, not to a field of its elements")
		}
	case f.kind > reflect.Float64 && !f.IsBlob:
		return fmt.Errorf("field %s: a %v cannot be synced; tag it `net:\"-\"` or give it MarshalBinary and UnmarshalBinary", f.Name, t)
	}
	if !f.IsFloat() {
		f.Step, f.turn = 0, 0
	}
	if f.element != nil {
		f.lerps = slices.ContainsFunc(f.element.Fields, (*Field).Lerps)
	} else {
		f.lerps = (f.lerp || f.inLerp) && !f.custom && f.kind != reflect.Bool && f.kind != reflect.String
	}
	f.lerp = f.lerp && f.lerps && !f.IsBlob
	l.Fields = append(l.Fields, f)
	return nil
}

func (l *Layout) addStruct(t reflect.Type, name string, offset uintptr, inherited tag, enclosing []reflect.Type) error {
	if name != "" {
		name += "."
	}
	for declared := range t.Fields() {
		text, tagged := declared.Tag.Lookup("net")
		visible := declared.IsExported() || declared.Anonymous && declared.Type.Kind() == reflect.Struct
		if text == "-" || !visible && !tagged {
			continue
		}
		options, err := inherited.parse(text)
		if err == nil && !visible {
			err = errors.New("only exported fields are synced")
		}
		if err != nil {
			return fmt.Errorf("field %s%s: %w", name, declared.Name, err)
		}
		first := len(l.Fields)
		if err := l.add(declared.Type, name+declared.Name, offset+declared.Offset, options, enclosing); err != nil {
			return err
		}
		l.noteIgnored(name+declared.Name, text, l.Fields[first:])
	}
	return nil
}

// noteIgnored notes the options of a tag that apply to none of the fields under it.
func (l *Layout) noteIgnored(name, text string, under []*Field) {
	own, _ := tag{}.parse(text)
	switch {
	case own.lerp && own.Init:
		l.Ignored = append(l.Ignored, name+": lerp does nothing with init, since the field never changes")
	case own.lerp && !slices.ContainsFunc(under, func(f *Field) bool { return f.lerps }):
		l.Ignored = append(l.Ignored, name+": lerp applies only to numbers, and there is none in it")
	}
	if own.Step > 0 && !slices.ContainsFunc(under, (*Field).rounds) {
		l.Ignored = append(l.Ignored, name+": step and angle apply only to floats, and there is none in it")
	}
}

// TagsOfState returns a line for each field whose tag means nothing in a value
// that is sent only once.
func (l *Layout) TagsOfState() (lines []string) {
	for _, f := range l.Fields {
		if f.lerps || f.Init {
			lines = append(lines, f.Name+": lerp and init apply to state, and an event happens once")
		}
	}
	return lines
}

func (f *Field) rounds() bool {
	return f.Step > 0 || f.element != nil && slices.ContainsFunc(f.element.Fields, (*Field).rounds)
}

func (l *Layout) Describe() []string {
	lines := make([]string, len(l.Fields))
	for i, f := range l.Fields {
		lines[i] = f.Describe()
	}
	return lines
}

// UnsignZeros turns each -0 in the struct at base into 0. Then two that are equal have the same bits.
func (l *Layout) UnsignZeros(base Ref) {
	for _, f := range l.Fields {
		if f.IsFloat() && f.get(base) == 0 {
			f.SetNumber(base, 0)
		}
	}
}

// AppendValue appends the value at base field by field: a varint for a word,
// and a length and bytes for a blob. Events and slices' elements travel so.
func (l *Layout) AppendValue(b []byte, base Ref) ([]byte, error) {
	for _, f := range l.Fields {
		if !f.IsBlob {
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

// ReadValue is the inverse of AppendValue.
func (l *Layout) ReadValue(r *wire.Reader, base Ref) error {
	for _, f := range l.Fields {
		if !f.IsBlob {
			f.SetWord(base, r.Int())
		} else if err := f.setBlob(base, string(r.Bytes())); err != nil {
			return err
		}
	}
	return r.Err()
}

// readSlice appends elements to slice until the data ends.
func (l *Layout) readSlice(slice reflect.Value, data []byte) error {
	for r := wire.NewReader(data); r.Len() > 0; {
		slice.Grow(1)
		slice.SetLen(slice.Len() + 1)
		if err := l.ReadValue(&r, nth(slice, slice.Len()-1)); err != nil {
			return err
		}
	}
	return nil
}
