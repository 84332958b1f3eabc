package layout

import (
	"math"
	"reflect"
	"time"
	"unsafe"
)

// This file works on structs as values: copying, blending and comparing them.

// refers reports whether copies of a value of type t share memory that can change.
func refers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	case reflect.Array:
		return refers(t.Elem())
	case reflect.Struct:
		for declared := range t.Fields() {
			if t != reflect.TypeFor[time.Time]() && refers(declared.Type) {
				return true
			}
		}
	}
	return false
}

// Detach gives the struct at base its own copy of all that its synced fields
// refer to. A type that marshals itself is copied by doing so, and stays as it is
// if it cannot read what it writes.
func (l *Layout) Detach(base Ref) {
	for _, f := range l.referring {
		value := f.value(base)
		if value.IsZero() {
			continue
		}
		if f.custom {
			clone := reflect.New(f.typ)
			if data, err := Marshal(nil, value.Addr()); err == nil && Unmarshal(clone, data) == nil {
				value.Set(clone.Elem())
			}
			continue
		}
		clone := reflect.MakeSlice(f.typ, value.Len(), value.Len())
		reflect.Copy(clone, value)
		value.Set(clone)
		if f.element != nil && len(f.element.referring) > 0 {
			for i := range clone.Len() {
				f.element.Detach(nth(clone, i))
			}
		}
	}
}

// Refers reports whether Detach has anything to do.
func (l *Layout) Refers() bool { return len(l.referring) > 0 }

func (f *Field) value(base Ref) reflect.Value {
	return reflect.NewAt(f.typ, unsafe.Add(base.p, f.offset)).Elem()
}

func nth(slice reflect.Value, i int) Ref { return Ref{slice.Index(i).Addr().UnsafePointer()} }

// Shift moves each lerp field at base by a part of the way from one struct to
// another. In a slice, that is for the elements that all three have.
func (l *Layout) Shift(base, from, to Ref, part float64) {
	if part == 0 {
		return
	}
	for _, f := range l.Fields {
		if f.Lerps() {
			f.shift(base, from, to, part)
		}
	}
}

func (f *Field) shift(base, from, to Ref, part float64) {
	if !f.IsBlob {
		way := f.get(to) - f.get(from)
		if f.IsAngle() {
			f.SetNumber(base, WrapAngle(f.get(base)+WrapAngle(way)*part))
		} else if way != 0 {
			f.SetNumber(base, f.get(base)+way*part)
		}
		return
	}
	here, a, b := f.value(base), f.value(from), f.value(to)
	for i := range min(here.Len(), a.Len(), b.Len()) {
		if f.element != nil {
			f.element.Shift(nth(here, i), nth(a, i), nth(b, i), part)
		} else { // bytes
			way := float64(b.Index(i).Uint()) - float64(a.Index(i).Uint())
			here.Index(i).SetUint(uint64(max(math.Round(float64(here.Index(i).Uint())+way*part), 0)))
		}
	}
}

// WrapAngle returns the same angle from -π up to π.
func WrapAngle(a float64) float64 { return a - 2*math.Pi*math.Floor(a/(2*math.Pi)+0.5) }

// get reads a numeric field, unrounded.
func (f *Field) get(base Ref) float64 {
	switch p := unsafe.Add(base.p, f.offset); f.kind {
	case reflect.Float64:
		return *(*float64)(p)
	case reflect.Float32:
		return float64(*(*float32)(p))
	default:
		return float64(ReadWord(p, f.kind, f.size))
	}
}

// SetBetween writes a slice that is a part of the way between two of its blobs. It
// has the first one's length, and the first one's fields but for the lerp ones.
func (f *Field) SetBetween(base Ref, from, to string, part float64) {
	if part >= 1 {
		from = to
	}
	_ = f.setBlob(base, from) // whoever took the blob in has reported any error
	if from != to {
		other := *f
		other.offset = 0
		goal, start := Ref{reflect.New(f.typ).UnsafePointer()}, Ref{unsafe.Add(base.p, f.offset)}
		_ = other.setBlob(goal, to)
		other.shift(start, start, goal, part)
	}
}

// Near reports whether the struct at base would be sent as a row, give or take a
// step in each quantised field. It overwrites spare.
func (l *Layout) Near(base Ref, r, spare Row, scratch *[]byte) bool {
	if l.Capture(spare, r, base, scratch) != nil {
		return false
	}
	for _, f := range l.Fields {
		if !f.Differs(spare, r) {
			continue
		}
		if f.Step == 0 || max(spare.Words[f.Slot]-r.Words[f.Slot], r.Words[f.Slot]-spare.Words[f.Slot]) > 1 {
			return false
		}
	}
	return true
}
