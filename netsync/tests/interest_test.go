package tests

import (
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

func TestGroups(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		got := follow(notes, a.Client)
		spawn(r, notes, r.server, note{})
		red := spawnWith(r, notes, r.server, note{N: 1}, netsync.Origin{Group: 7})
		r.settle()
		got.want(r, "created 1", "loaded 1 with 0", "started 1")

		r.ok(red.Set(note{N: 2}))
		r.server.SetGroups(a.Player(), 7, 8)
		r.settle()
		got.want(r, "created 2", "loaded 2 with 2", "started 2")
		equal(r, "group", notes.Get(a.Client, red.ID()).Group(), 7)

		r.server.SetGroups(a.Player(), 8)
		r.settle()
		got.want(r, "out of scope 2")
	})
}

// within scopes a player to the notes whose N is below a limit.
func within(limit int) func(*netsync.Object[note]) netsync.Interest {
	return func(o *netsync.Object[note]) netsync.Interest {
		if o.State().N < limit {
			return netsync.Near
		}
		return netsync.Hidden
	}
}

func TestScopeByRule(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		say := netsync.RegisterEvent[note](notes, "say")
		a, b := r.join(), r.join()
		got := follow(notes, a.Client)
		notes.Scope(r.server, a.Player(), within(100))

		o := spawn(r, notes, r.server, note{N: 500, Text: bulky})
		r.ok(say.Send(o, netsync.ToAll, note{Text: bulky}))
		r.settle()
		got.want(r)
		equal(r, "sent to the player with the rule", a.wasSentBulk(), false)
		equal(r, "sent to the other", b.wasSentBulk(), true)
		equal(r, "objects for the player with no rule", count(notes, b.Client), 1)

		for _, n := range []int{5, 200, 6} {
			r.ok(o.Set(note{N: n}))
			r.settle()
		}
		r.ok(o.Destroy())
		r.settle()
		got.want(r,
			"created 1", "loaded 1 with 5", "started 1", "out of scope 1",
			"created 1", "loaded 1 with 6", "started 1", "deleted 1")

		spawn(r, notes, r.server, note{N: 500})
		notes.Scope(r.server, a.Player(), nil)
		r.settle()
		equal(r, "objects once the rule is lifted", count(notes, a.Client), 1)
	})
}

func TestScopeThatFlickersEndsRight(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		notes.Scope(r.server, a.Player(), within(3))
		o := spawn(r, notes, r.server, note{})
		r.during(5*time.Second, func() {
			r.ok(o.Set(note{N: (o.State().N + 1) % 5}))
			if copied := notes.Get(a.Client, o.ID()); copied != nil && copied.State().N >= 3 {
				r.Fatalf("saw %d, which is out of scope", copied.State().N)
			}
		})
		r.ok(o.Set(note{N: 1}))
		r.settle()
		equal(r, "state", seen(r, notes, a.Client, o.ID()).State().N, 1)
	})
}

func TestSpawnOutsideOnesOwnScopeDoesNotLinger(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a := r.join()
		notes.Scope(r.server, a.Player(), within(100))
		mine := spawn(r, notes, a.Client, note{N: 500})
		r.settle()
		equal(r, "pending", mine.Pending(), false)
		r.ok(notes.Get(r.server, mine.ID()).Destroy())
		r.settle()
		equal(r, "alive", mine.Alive(), false)
	})
}
