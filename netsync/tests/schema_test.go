package tests

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

func TestPrefabRegisteredAfterJoining(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes, bodies := netsync.Register[note](r.schema, "note"), netsync.Register[body](r.schema, "body")
		bump := netsync.RegisterEvent[note](bodies, "bump")
		o := spawn(r, notes, r.server, note{N: 1, Text: bulky})
		first := spawn(r, bodies, r.server, body{X: 3})

		// The client has its own schema, in another order, with a prefab that the server lacks.
		own := new(netsync.Schema)
		netsync.Register[note](own, "extra")
		ownBodies := netsync.Register[body](own, "body")
		ownBump := netsync.RegisterEvent[note](ownBodies, "bump")
		a := r.dial(own, netsync.ClientConfig{})
		var got transcript
		ownBump.Handle(a.Client, func(_ *netsync.Object[body], _ netsync.PlayerID, e note) { got.add("%s", e.Text) })
		near(r, seen(r, ownBodies, a.Client, first.ID()).State(), body{X: 3})
		r.ok(bump.Send(first, netsync.ToAll, note{Text: "bump"}))
		r.settle()
		got.want(r, "bump")
		equal(r, "withheld objects were sent", a.wasSentBulk(), false)

		r.ok(o.Set(note{N: 2}))
		ownNotes := netsync.Register[note](own, "note")
		equal(r, "state", seen(r, ownNotes, a.Client, o.ID()).State(), note{N: 2})
	})
}

func TestServerRegistersAPrefabAfterTheClient(t *testing.T) {
	onEachLink(t, func(r *room) {
		own := new(netsync.Schema)
		ownNotes := netsync.Register[note](own, "note")
		a := r.dial(own, netsync.ClientConfig{})
		r.settle()
		o := spawn(r, netsync.Register[note](r.schema, "note"), r.server, note{N: 1})
		equal(r, "state", seen(r, ownNotes, a.Client, o.ID()).State().N, 1)
	})
}

func TestFieldMismatchNamesThePrefabAndTheField(t *testing.T) {
	type crate struct {
		X    float64 `net:"step=0.5"`
		Loot string
	}
	for _, c := range []struct {
		field    string
		register func(*netsync.Schema)
	}{
		{"X", registers[struct {
			X    float64 `net:"step=0.25"`
			Loot string
		}]},
		{"Loot", registers[struct {
			X    float64 `net:"step=0.5"`
			Loot int
		}]},
		{"Loot", registers[struct {
			X float64 `net:"step=0.5"`
		}]},
		{"Weight", registers[struct {
			X      float64 `net:"step=0.5"`
			Loot   string
			Weight int
		}]},
	} {
		onEachLink(t, func(r *room) {
			registers[crate](r.schema)
			early, late := new(netsync.Schema), new(netsync.Schema)
			c.register(early)
			a, b := r.dial(early, netsync.ClientConfig{}), r.dial(late, netsync.ClientConfig{})
			r.settle()
			c.register(late)
			r.settle()
			r.fails(a.err, "crate", c.field)
			r.fails(b.err, "crate", c.field)
		})
	}
}

func registers[T any](s *netsync.Schema) { netsync.Register[T](s, "crate") }

type recursive struct{ Children []recursive }

func TestBadDeclarationPanicsWithItsCause(t *testing.T) {
	for says, register := range map[string]func(*netsync.Schema){
		"crate":    func(s *netsync.Schema) { registers[note](s); registers[body](s) },
		"Lookup":   registers[struct{ Lookup map[int]int }],
		"Next":     registers[struct{ Next *note }],
		"Children": registers[recursive],
		"embeds": registers[struct {
			time.Time
			Score int
		}],
		"stride": registers[struct {
			X float64 `net:"stride=1"`
		}],
		"step": registers[struct {
			X float64 `net:"step=0"`
		}],
		"boss": registers[struct {
			X int `net:"to=boss"`
		}],
	} {
		t.Run(says, func(t *testing.T) {
			r := newRoom(t, stream, roomSeed)
			defer func() {
				var got transcript
				got.add("%v", recover())
				r.says(got[0], "crate", says)
			}()
			register(r.schema)
		})
	}
}
