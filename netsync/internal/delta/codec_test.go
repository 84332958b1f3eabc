package delta_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync/internal/delta"
	"github.com/boxfall/boxfall/netsync/internal/layout"
)

// Objects move, change, and enter and leave the scope at random, and each section
// is coded against any earlier one.
func TestDecodingGivesTheEncodersSection(t *testing.T) {
	l, err := layout.New(reflect.TypeFor[struct {
		X    float64 `net:"step=1,lerp"`
		Text string
	}]())
	if err != nil {
		t.Fatal(err)
	}
	const seed = 1
	chance := rand.New(rand.NewPCG(seed, 0))
	objects, visibility := make([]delta.Object, 30), make([]delta.Visibility, 30)
	for i := range objects {
		objects[i] = delta.Object{ID: uint64(1 + i*i), Row: l.NewRows(1)}
	}
	server, client := delta.NewCodec(l), delta.NewCodec(l)
	sent, received := []*delta.Section{nil}, []*delta.Section{nil}
	for tick := int64(1); tick < 300; tick++ {
		var visible []uint64
		for i, o := range objects {
			o.Row.Words[0] += chance.Int64N(9) - 3
			if chance.IntN(10) == 0 {
				o.Row.Blobs[1] = "abc"[chance.IntN(4):]
				visibility[i] = delta.Visibility{Roles: layout.Roles(chance.IntN(3)), Detail: delta.Detail(i % 2 * chance.IntN(11))}
			}
			if visibility[i].Roles != 0 {
				visible = append(visible, o.ID)
			}
		}
		base := max(len(sent)-1-chance.IntN(12), 0)
		data, want := server.Encode(nil, sent[base], objects, visibility, tick)
		got, err := client.Decode(data, received[base], tick)
		if err != nil || !got.Equal(want) || !slices.Equal(got.IDs, visible) {
			t.Fatalf("seed %d, tick %d: the sections differ: %v", seed, tick, err)
		}
		for i, o := range objects {
			if at := slices.Index(got.IDs, o.ID); at >= 0 && visibility[i].Detail == 0 && !got.Row(at).Equal(o.Row) {
				t.Fatalf("seed %d, tick %d: object %d is %v, want %v", seed, tick, o.ID, got.Row(at), o.Row)
			}
		}
		sent, received = append(sent, want), append(received, got)
	}
}
