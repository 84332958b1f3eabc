package tests

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A tags is a map that marshals itself.
type tags map[string]int

func (t tags) MarshalBinary() ([]byte, error)     { return json.Marshal(map[string]int(t)) }
func (t *tags) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, (*map[string]int)(t)) }

// A satchel has every kind of field that refers to memory.
type satchel struct {
	Slots   []int
	Bytes   []byte
	Pockets [1]struct{ Rows [][]float64 }
	Tags    tags
	Kit     []int `net:"init"`
	Turn    int
}

func newSatchel() satchel {
	s := satchel{Slots: []int{5}, Bytes: []byte{5}, Tags: tags{"a": 5}, Kit: []int{5}}
	s.Pockets[0].Rows = [][]float64{{5}}
	return s
}

func (s satchel) scribble() {
	s.Slots[0], s.Bytes[0], s.Pockets[0].Rows[0][0], s.Tags["a"], s.Kit[0] = 9, 9, 9, 9, 9
}

func (s satchel) intact() bool {
	s.Turn = 0
	return fmt.Sprint(s) == fmt.Sprint(newSatchel())
}

func TestNoMemoryOfTheGamesIsTheObjects(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	satchels := netsync.Register[satchel](r.schema, "satchel", netsync.OwnerWrites, netsync.ClientsSpawn, netsync.OnView, netsync.Rewindable)
	var kept []satchel
	hooks := netsync.Hooks[satchel]{
		CheckSpawn:  func(_ netsync.PlayerID, s *satchel, _ netsync.Origin) error { kept = append(kept, *s); return nil },
		UpdatedFrom: func(_ *netsync.Object[satchel], previous satchel) { previous.scribble() },
		CheckWrite: func(_ *netsync.Object[satchel], s *satchel) error {
			if kept = append(kept, *s); s.Turn == 2 {
				s.scribble()
				return fmt.Errorf("no")
			}
			return nil
		},
	}
	owner, other := r.join(), r.join()
	check := func(after string) {
		r.Helper()
		r.settle()
		for _, s := range kept {
			s.scribble()
		}
		for _, n := range r.nodes() {
			equal(r, "objects", count(satchels, n), 3)
			for o := range satchels.All(n) {
				past, _ := o.StateAt(n.Clock() - 100*ms)
				for _, s := range []satchel{o.State(), o.View(), o.ViewAt(n.Clock()), past} {
					s.scribble()
				}
				if !o.State().intact() || !o.View().intact() {
					r.Fatalf("after %s, player %d has %v", after, n.Player(), o.State())
				}
			}
		}
	}
	for _, n := range r.nodes() {
		satchels.Handle(n, hooks)
	}
	template := newSatchel()
	a := spawn(r, satchels, r.server, template)
	spawn(r, satchels, r.server, template)
	mine := spawnWith(r, satchels, owner.Client, template, netsync.Origin{Owner: owner.Player()})
	template.scribble()
	check("spawning")

	for turn := 1; turn <= 2; turn++ {
		s := newSatchel()
		s.Turn = turn
		r.ok(a.Set(s))
		r.ok(mine.Set(s))
		s.scribble()
		check(fmt.Sprint("write ", turn))
	}

	theirs := satchels.Get(other.Client, a.ID())
	s := theirs.State()
	s.scribble()
	r.fails(theirs.Set(s), "not its authority")
	check("a refused Set")
}

func TestAWritersStateIsExactlyWhatItSet(t *testing.T) {
	type diary struct {
		At    time.Time
		Exact []float64 `net:"step=1"`
		Empty []int
	}
	r := newRoom(t, stream, roomSeed)
	want := diary{time.Now(), []float64{0.25}, []int{}}
	got := spawn(r, netsync.Register[diary](r.schema, "diary"), r.server, want).State()
	if got.At != want.At || got.Exact[0] != 0.25 || got.Empty == nil {
		r.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAWriteBeforeTheGrantSparesWhatTheRequesterCouldNotSee(t *testing.T) {
	type gun struct {
		Ammo int `net:"to=owner"`
		Aim  int
	}
	for _, releases := range []bool{false, true} {
		onEachLink(t, func(r *room) {
			guns := netsync.Register[gun](r.schema, "gun", netsync.OwnerWrites, netsync.Transferable)
			o := spawn(r, guns, r.server, gun{Ammo: 30})
			mine := seen(r, guns, r.join().Client, o.ID())
			r.ok(mine.Request())
			r.ok(mine.Set(gun{Ammo: mine.State().Ammo - 1, Aim: 7}))
			if releases {
				r.ok(mine.Release())
			}
			r.settle()
			equal(r, "the server's gun", o.State(), gun{Ammo: 30, Aim: 7})
		})
	}
}

func TestUpdatedFromHasTheStateBefore(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
		owner, other := r.join(), r.join()
		heard := map[netsync.PlayerID]*transcript{}
		for _, n := range r.nodes() {
			log := new(transcript)
			heard[n.Player()] = log
			notes.Handle(n, netsync.Hooks[note]{
				Updated:     func(*netsync.Object[note]) { log.add("updated") },
				UpdatedFrom: func(o *netsync.Object[note], previous note) { log.add("%v to %v", previous, o.State()) },
			})
		}
		id := spawnWith(r, notes, r.server, note{1, "a"}, netsync.Origin{Owner: owner.Player()}).ID()
		for _, next := range []note{{2, "a"}, {2, "b"}} {
			r.settle()
			r.ok(notes.Get(owner.Client, id).Set(next))
		}
		r.settle()
		heard[owner.Player()].want(r)
		for _, p := range []netsync.PlayerID{netsync.Nobody, other.Player()} {
			heard[p].want(r, "updated", "{1 a} to {2 a}", "updated", "{2 a} to {2 b}")
		}
	})
}
