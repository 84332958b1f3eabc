package layout

import (
	"bytes"
	"unsafe"
)

// Most writes to an object change a few fields, such as its pose. Comparing the rest of
// its memory is much quicker than converting each field to find that out.

// A run is neighbouring fields that tend to change together.
type run struct {
	from, to uintptr // its bytes in the struct
	fields   []*Field
}

func (l *Layout) addToRun(f *Field) {
	if n := len(l.runs); n == 0 || !l.runs[n-1].admits(f) {
		l.runs = append(l.runs, run{from: f.offset})
	}
	r := &l.runs[len(l.runs)-1]
	r.to, r.fields = f.offset+f.size, append(r.fields, f)
}

func (r *run) admits(f *Field) bool {
	first := r.fields[0]
	return f.Lerps() == first.Lerps() && f.Init == first.Init && f.refers == first.refers
}

func (r *run) of(base Ref) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base.p, r.from)), r.to-r.from)
}

// AppendChanged appends the fields in which two structs may differ.
func (l *Layout) AppendChanged(fields []*Field, a, b Ref) []*Field {
	for i := range l.runs {
		if r := &l.runs[i]; r.fields[0].refers || !bytes.Equal(r.of(a), r.of(b)) {
			fields = append(fields, r.fields...)
		}
	}
	return fields
}

// Prefetch reads a byte from each cache line of a struct, and returns their sum.
func (l *Layout) Prefetch(base Ref) (sum int64) {
	for at := uintptr(0); at < min(l.size, 256); at += 64 {
		sum += int64(*(*byte)(unsafe.Add(base.p, at)))
	}
	return sum
}
