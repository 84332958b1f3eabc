package delta_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// FuzzParts decodes two deltas in turn. Whatever they are, a section that comes of
// them has each id once, in order.
func FuzzParts(f *testing.F) {
	l, err := layout.New(reflect.TypeFor[struct {
		X float64 `net:"step=1,lerp"`
	}]())
	if err != nil {
		f.Fatal(err)
	}
	encode := func(id uint64) ([]byte, *delta.Section) {
		return delta.NewCodec(l).Encode(nil, nil, []delta.Object{{ID: id, Row: l.NewRows(1)}}, []delta.Visibility{{Roles: layout.AllRoles}}, 1)
	}
	one, section := encode(1)
	two, _ := encode(2)
	parted := delta.NewCodec(l).Join([]delta.Part{{Slot: 1, Section: section}})
	both := delta.AppendPart(delta.AppendPart(nil, nil, 1, two), nil, 2, one)
	f.Add(both, delta.AppendPart(nil, parted, 1, nil))
	f.Add(both, delta.AppendPart(nil, parted, 3, one)) // an id in two parts
	f.Add(one, both)
	f.Fuzz(func(t *testing.T, first, second []byte) {
		codec := delta.NewCodec(l)
		var s *delta.Section
		for tick, data := range [][]byte{first, second} {
			if s, err = codec.Decode(data, s, int64(tick+1)); err != nil {
				return
			}
			if !slices.IsSorted(s.IDs) || len(slices.Compact(slices.Clone(s.IDs))) != len(s.IDs) {
				t.Fatalf("the ids are %v", s.IDs)
			}
		}
	})
}
