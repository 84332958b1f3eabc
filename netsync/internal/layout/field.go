package layout

import (
	"encoding"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"strings"
	"unsafe"
)

// A Field is one leaf of a declared struct. Its value travels either as a word,
// which is an int64, or as a blob, which is an immutable string of bytes.
type Field struct {
	tag
	Name    string // the path from the struct, such as "Pos.X" or "Colour[2]"
	typ     reflect.Type
	kind    reflect.Kind
	size    uintptr
	offset  uintptr
	Slot    int     // index among a row's words, or its blobs
	element *Layout // of a slice
	IsBlob  bool
	Moves   bool // it goes through the motion coder
	refers  bool // copies of the struct share memory through it
	custom  bool // the type marshals itself
	lerps   bool // it is a number under a lerp tag, or a slice with one in it
}

// maxQuanta bounds a quantised word, well inside what a float64 holds exactly.
const maxQuanta = 1 << 48

func (f *Field) Kind() reflect.Kind { return f.kind }
func (f *Field) Lerps() bool        { return f.lerps && !f.Init }
func (f *Field) IsAngle() bool      { return f.turn > 0 }
func (f *Field) IsFloat() bool      { return f.kind == reflect.Float32 || f.kind == reflect.Float64 }

// Describe returns all that two ends must agree on about the field.
func (f *Field) Describe() string {
	text := f.kind.String()
	switch {
	case f.custom:
		text = "marshalled"
	case f.element != nil:
		text = "[]{" + strings.Join(f.element.Describe(), "; ") + "}"
	case f.IsAngle():
		text += fmt.Sprintf(" angle=%.0f", f.turn)
	case f.Step > 0:
		text += fmt.Sprintf(" step=%g", f.Step)
	}
	if f.lerp {
		text += " lerp"
	}
	if f.Init {
		text += " init"
	}
	if f.To != AllRoles {
		text += " to=" + f.To.String()
	}
	return f.Name + " " + text
}

// word reads the field from the struct at base. An angle is counted on from
// near instead of wrapping, so that spinning is as predictable as sliding.
func (f *Field) word(base Ref, near int64) (int64, error) {
	if f.Step == 0 {
		return ReadWord(unsafe.Add(base.p, f.offset), f.kind, f.size), nil
	}
	v := f.get(base)
	quanta := math.RoundToEven(v / f.Step)
	if away := float64(near) - quanta; f.IsAngle() && math.Abs(away) > f.turn/2 {
		quanta += f.turn * math.RoundToEven(away/f.turn)
	}
	if !(math.Abs(quanta) <= maxQuanta) {
		return 0, fmt.Errorf("field %s: %v cannot be quantised", f.Name, v)
	}
	return int64(quanta), nil
}

// ReadWord returns the bits of the number or bool at p, with a signed integer's sign.
func ReadWord(p unsafe.Pointer, kind reflect.Kind, size uintptr) int64 {
	var v uint64
	switch size {
	case 1:
		v = uint64(*(*uint8)(p))
	case 2:
		v = uint64(*(*uint16)(p))
	case 4:
		v = uint64(*(*uint32)(p))
	default:
		return *(*int64)(p)
	}
	if spare := 64 - 8*size; kind >= reflect.Int && kind <= reflect.Int64 {
		return int64(v<<spare) >> spare
	}
	return int64(v)
}

// WriteWord is the inverse of ReadWord.
func WriteWord(p unsafe.Pointer, kind reflect.Kind, size uintptr, word int64) {
	switch {
	case kind == reflect.Bool:
		*(*bool)(p) = word != 0
	case size == 1:
		*(*uint8)(p) = uint8(word)
	case size == 2:
		*(*uint16)(p) = uint16(word)
	case size == 4:
		*(*uint32)(p) = uint32(word)
	default:
		*(*int64)(p) = word
	}
}

// Number returns the value that a numeric field's word stands for.
func (f *Field) Number(word int64) float64 {
	switch {
	case f.IsAngle():
		turn := int64(f.turn)
		return float64(((word+turn/2)%turn+turn)%turn-turn/2) * f.Step
	case f.Step > 0:
		return float64(word) * f.Step
	case f.kind == reflect.Float64:
		return math.Float64frombits(uint64(word))
	case f.kind == reflect.Float32:
		return float64(math.Float32frombits(uint32(word)))
	}
	return float64(word)
}

// SetWord writes the field of the struct at base.
func (f *Field) SetWord(base Ref, word int64) {
	if f.Step > 0 {
		f.SetNumber(base, f.Number(word))
	} else {
		WriteWord(unsafe.Add(base.p, f.offset), f.kind, f.size, word)
	}
}

// SetNumber writes a numeric field, rounding for an integer.
func (f *Field) SetNumber(base Ref, v float64) {
	switch p := unsafe.Add(base.p, f.offset); f.kind {
	case reflect.Float64:
		*(*float64)(p) = v
	case reflect.Float32:
		*(*float32)(p) = float32(v)
	default:
		f.SetWord(base, int64(math.Round(v)))
	}
}

// appendBlob appends the field's bytes. A zero value may append nothing.
func (f *Field) appendBlob(b []byte, base Ref) (_ []byte, err error) {
	p := unsafe.Add(base.p, f.offset)
	switch {
	case f.custom:
		// The leading byte tells an empty encoding from a hidden field.
		b, err = Marshal(append(b, 1), reflect.NewAt(f.typ, p))
	case f.kind == reflect.String:
		b = append(b, *(*string)(p)...)
	case f.element == nil:
		b = append(b, *(*[]byte)(p)...)
	default:
		slice := reflect.NewAt(f.typ, p).Elem()
		for i := 0; i < slice.Len() && err == nil; i++ {
			b, err = f.element.AppendValue(b, nth(slice, i))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("field %s: %w", f.Name, err)
	}
	return b, nil
}

// setBlob writes the field of the struct at base, sharing no memory with its
// old value, which the application may still hold.
func (f *Field) setBlob(base Ref, blob string) (err error) {
	value := reflect.NewAt(f.typ, unsafe.Add(base.p, f.offset))
	value.Elem().SetZero()
	switch {
	case blob == "":
	case f.custom:
		err = Unmarshal(value, []byte(blob[1:]))
	case f.kind == reflect.String:
		value.Elem().SetString(blob)
	case f.element == nil:
		*(*[]byte)(value.UnsafePointer()) = []byte(blob)
	default:
		err = f.element.readSlice(value.Elem(), []byte(blob))
	}
	if err != nil {
		return fmt.Errorf("field %s: %w", f.Name, err)
	}
	return nil
}

func marshalsItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) &&
		(p.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) || p.Implements(reflect.TypeFor[encoding.BinaryAppender]()))
}

// borrowsMarshalling reports whether a struct's marshalling methods may be those
// of just one of its fields, promoted by embedding.
func borrowsMarshalling(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	for declared := range t.Fields() {
		if declared.Anonymous && marshalsItself(declared.Type) {
			return true
		}
	}
	return false
}

// Marshal appends the bytes of a value that marshals itself.
func Marshal(b []byte, pointer reflect.Value) ([]byte, error) {
	if appender, ok := reflect.TypeAssert[encoding.BinaryAppender](pointer); ok {
		return appender.AppendBinary(b)
	}
	marshaler, _ := reflect.TypeAssert[encoding.BinaryMarshaler](pointer)
	data, err := marshaler.MarshalBinary()
	return append(b, data...), err
}

// Unmarshal runs an application's decoder on bytes from the network. Such
// decoders often index without looking, so a panic becomes an error.
func Unmarshal(pointer reflect.Value, data []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			what := "panicked on"
			if e, ok := cause.(error); ok && strings.Contains(e.Error(), "out of range") {
				what = "read past the end of"
			}
			err = fmt.Errorf("UnmarshalBinary %s its %d bytes: %v", what, len(data), cause)
		}
	}()
	unmarshaler, _ := reflect.TypeAssert[encoding.BinaryUnmarshaler](pointer)
	return unmarshaler.UnmarshalBinary(data[:len(data):len(data)])
}

func varintSize(v int64) int { return (bits.Len64(uint64(v<<1)^uint64(v>>63)|1) + 6) / 7 }
