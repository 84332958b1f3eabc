package tests

import (
	"errors"
	"strings"
	"testing"

	"github.com/boxfall/boxfall/netsync"
)

func TestServerSpawnReachesEveryone(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a, b := r.join(), r.join()
		id := spawnWith(r, notes, r.server, note{7, "hello"}, netsync.Origin{Owner: a.Player(), Name: "greeting"}).ID()
		for _, p := range []*player{a, b} {
			o := seen(r, notes, p.Client, id)
			equal(r, "state", o.State(), note{7, "hello"})
			equal(r, "owner", o.Owner(), a.Player())
			equal(r, "creator", o.Creator(), netsync.Nobody)
			equal(r, "by name", notes.Named(p.Client, "greeting"), o)
		}
	})
}

func TestClientSpawnExistsAtOnceAndIsConfirmed(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a, b := r.join(), r.join()
		mine := spawnWith(r, notes, a.Client, note{N: 1}, netsync.Origin{Owner: a.Player()})
		equal(r, "pending", mine.Pending(), true)
		r.during(r.conditions.RTT*20, func() { equal(r, "the same object throughout", notes.Get(a.Client, mine.ID()), mine) })
		equal(r, "pending", mine.Pending(), false)
		theirs := seen(r, notes, b.Client, mine.ID())
		equal(r, "state", theirs.State(), note{N: 1})
		equal(r, "creator", theirs.Creator(), a.Player())
		equal(r, "owner", theirs.Owner(), a.Player())
	})
}

func TestClientsSpawnOnlyWhatThePrefabAllows(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		_, err := notes.Spawn(a.Client, note{})
		r.fails(err, "note")
		r.settle()
		equal(r, "objects", count(notes, r.server)+count(notes, a.Client), 0)
	})
}

func TestServerChecksASpawn(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a := r.join()
		notes.Handle(r.server, netsync.Hooks[note]{CheckSpawn: func(from netsync.PlayerID, n *note, _ netsync.Origin) error {
			equal(r, "spawner", from, a.Player())
			if n.N < 0 {
				return errors.New("no debts")
			}
			n.N = min(n.N, 10)
			return nil
		}})
		var got transcript
		notes.Handle(a.Client, netsync.Hooks[note]{
			Refused:   func(_ *netsync.Object[note], why *netsync.Refusal) { got.add("refused: %s", why.Reason) },
			Destroyed: func(_ *netsync.Object[note], c netsync.Cause) { got.add("gone: %t", c == netsync.SpawnRefused) },
		})
		bad, amended := spawn(r, notes, a.Client, note{N: -1}), spawn(r, notes, a.Client, note{N: 99})
		r.settle()
		got.want(r, "refused: no debts", "gone: true")
		equal(r, "the refused object is alive", bad.Alive(), false)
		equal(r, "the amended state", amended.State().N, 10)
		equal(r, "objects on the server", count(notes, r.server), 1)
	})
}

func TestReservedIDs(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a, b := r.join(), r.join()
		for _, n := range []netsync.Node{r.server, a.Client} {
			id := n.Reserve()
			later := spawn(r, notes, n, note{N: 2})
			r.settle()
			equal(r, "id", spawnWith(r, notes, n, note{N: 1}, netsync.Origin{ID: id}).ID(), id)
			equal(r, "the reserved object", seen(r, notes, b.Client, id).State().N, 1)
			equal(r, "the other object", seen(r, notes, b.Client, later.ID()).State().N, 2)

			_, err := notes.SpawnWith(n, note{}, netsync.Origin{ID: id})
			r.fails(err)
			r.ok(notes.Get(r.server, id).Destroy())
			r.settle()
			_, err = notes.SpawnWith(n, note{}, netsync.Origin{ID: id})
			r.fails(err)
		}
		_, err := notes.SpawnWith(a.Client, note{}, netsync.Origin{ID: b.Reserve()})
		r.fails(err)
	})
}

func TestNamesAreUniqueAndAtMost256Characters(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		longest := strings.Repeat("箱", 256)
		o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Name: longest})
		equal(r, "name", seen(r, notes, a.Client, o.ID()).Name(), longest)

		_, err := notes.SpawnWith(r.server, note{}, netsync.Origin{Name: longest})
		r.fails(err, "name")
		_, err = notes.SpawnWith(r.server, note{}, netsync.Origin{Name: strings.Repeat("x", 257)})
		r.fails(err, "256")

		// The name passes to a new object within one tick.
		r.ok(o.Destroy())
		heir := spawnWith(r, notes, r.server, note{}, netsync.Origin{Name: longest})
		copied := seen(r, notes, a.Client, heir.ID())
		equal(r, "by name", notes.Named(a.Client, longest), copied)
	})
}

func TestTwoClientsRaceForOneName(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		for _, p := range []*player{r.join(), r.join()} {
			spawnWith(r, notes, p.Client, note{}, netsync.Origin{Name: "flag"})
		}
		r.settle()
		for _, n := range r.nodes() {
			equal(r, "objects", count(notes, n), 1)
			if o := notes.Named(n, "flag"); o == nil || o.ID() != notes.Named(r.server, "flag").ID() {
				r.Errorf("player %d does not know the winner by name", n.Player())
			}
		}
	})
}

func TestNameThatIsFreeAgainByTheTimeASpawnArrives(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a := r.join()
		a.paused = true
		mine := spawnWith(r, notes, a.Client, note{}, netsync.Origin{Name: "flag"})
		rival := spawnWith(r, notes, r.server, note{}, netsync.Origin{Name: "flag"})
		r.run(500 * ms)
		r.ok(rival.Destroy())
		a.paused = false
		r.settle()
		equal(r, "found by name", notes.Named(a.Client, "flag") == mine, true)
	})
}

func TestObjectLimits(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxObjects: 5, MaxObjectsPerPlayer: 3})
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		for _, want := range []int{3, 5} {
			p := r.join()
			for range 4 {
				spawn(r, notes, p.Client, note{})
			}
			r.settle()
			equal(r, "objects on the server", count(notes, r.server), want)
			equal(r, "objects on the client", count(notes, p.Client), want)
		}
		r.server.DestroyAll()
		r.settle()
		again := spawn(r, notes, r.players[0].Client, note{})
		seen(r, notes, r.server, again.ID())
	})
}

// A client that simulates from its own spawn must start from what the others have.
func TestConfirmedSpawnHasTheRoundedState(t *testing.T) {
	type point struct {
		X float64 `net:"step=0.5"`
	}
	onEachLink(t, func(r *room) {
		points := netsync.Register[point](r.schema, "point", netsync.ClientsSpawn)
		o := spawnWith(r, points, r.join().Client, point{X: 1.1}, netsync.Origin{})
		r.settle()
		equal(r, "state", o.State().X, 1.0)
	})
}

func TestFlushSendsWithoutAnUpdate(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a := r.join()
		spawnWith(r, notes, a.Client, note{N: 1}, netsync.Origin{})
		before := a.Stats().BytesSent
		a.Flush()
		equal(r, "something went", a.Stats().BytesSent > before, true)
	})
}
