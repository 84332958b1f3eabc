package tests

import (
	"slices"
	"testing"

	"github.com/boxfall/boxfall/netsync"
)

// follow writes down every step in the life of the notes on a node.
func follow(notes *netsync.Prefab[note], n netsync.Node) *transcript {
	got := new(transcript)
	step := func(name string) func(*netsync.Object[note]) {
		return func(o *netsync.Object[note]) { got.add("%s %d", name, o.ID()) }
	}
	notes.Handle(n, netsync.Hooks[note]{
		Created: step("created"), Started: step("started"),
		Loaded:    func(o *netsync.Object[note]) { got.add("loaded %d with %d", o.ID(), o.State().N) },
		Updated:   func(o *netsync.Object[note]) { got.add("updated %d to %d", o.ID(), o.State().N) },
		Destroyed: func(o *netsync.Object[note], c netsync.Cause) { got.add("%s %d", causes[c], o.ID()) },
	})
	return got
}

var causes = map[netsync.Cause]string{
	netsync.Deleted: "deleted", netsync.OutOfScope: "out of scope",
	netsync.SpawnRefused: "refused", netsync.Disconnected: "disconnected",
}

func TestOrderOfCallbacks(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		got := follow(notes, a.Client)
		first := spawn(r, notes, r.server, note{N: 10})
		spawn(r, notes, r.server, note{N: 20})
		r.settle()
		got.want(r, "created 1", "loaded 1 with 10", "created 2", "loaded 2 with 20", "started 1", "started 2")
		r.ok(first.Set(note{N: 11}))
		r.settle()
		r.ok(first.Destroy())
		r.settle()
		a.Close()
		got.want(r, "updated 1 to 11", "deleted 1", "disconnected 2")
	})
}

func TestSpawnerGetsEachCallbackOnce(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		a := r.join()
		onClient, onServer := follow(notes, a.Client), follow(notes, r.server)
		id := spawn(r, notes, a.Client, note{N: 5}).ID()
		r.ok(seen(r, notes, r.server, id).Destroy())
		r.settle()
		var want transcript
		for _, line := range []string{"created %d", "loaded %d with 5", "started %d", "deleted %d"} {
			want.add(line, id)
		}
		onClient.want(r, want...)
		onServer.want(r, want...)
	})
}

func TestStartedSeesObjectsOfOtherPrefabs(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes, bodies := netsync.Register[note](r.schema, "note"), netsync.Register[body](r.schema, "body")
		a := r.join()
		others := -1
		notes.Handle(a.Client, netsync.Hooks[note]{Started: func(*netsync.Object[note]) { others = count(bodies, a.Client) }})
		spawn(r, notes, r.server, note{})
		spawn(r, bodies, r.server, body{})
		r.settle()
		equal(r, "bodies when the note started", others, 1)
	})
}

func TestSpawnAndDestroyBetweenFramesLeavesNoGhost(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn, netsync.OwnerDestroys)
		a, b := r.join(), r.join()
		got := follow(notes, b.Client)
		r.ok(spawn(r, notes, r.server, note{}).Destroy())
		r.settle()
		got.want(r)
		r.ok(spawnWith(r, notes, a.Client, note{}, netsync.Origin{Owner: a.Player()}).Destroy())
		r.settle()
		r.ok(a.err)
		for _, n := range r.nodes() {
			equal(r, "objects", count(notes, n), 0)
		}
	})
}

func TestStaleDeltaDoesNotReviveAnObject(t *testing.T) {
	r := newRoom(t, datagram, roomSeed)
	bodies := netsync.Register[body](r.schema, "body")
	a := r.join()
	var old [][]byte
	a.link.received = func(packet []byte) { old = append(old, slices.Clone(packet)) }
	o := spawn(r, bodies, r.server, body{})
	r.during(200*ms, func() { r.ok(o.Set(body{X: o.State().X + 1})) })
	a.link.received = nil
	r.ok(o.Destroy())
	r.until("the object is gone", func() bool { return count(bodies, a.Client) == 0 })
	for _, packet := range old {
		a.link.injected = append(a.link.injected, packet)
		r.step()
		r.ok(a.err)
		equal(r, "objects", count(bodies, a.Client), 0)
	}
}

func TestDestroyOneOrAPlayersOrAll(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerDestroys)
		a, b := r.join(), r.join()
		for _, owner := range []netsync.PlayerID{a.Player(), a.Player(), a.Player(), b.Player(), netsync.Nobody} {
			spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: owner})
		}
		remain := func(want int) {
			r.Helper()
			r.settle()
			for _, n := range r.nodes() {
				equal(r, "objects", count(notes, n), want)
			}
		}
		r.fails(seen(r, notes, b.Client, 1).Destroy())
		remain(5)
		r.ok(seen(r, notes, a.Client, 1).Destroy())
		remain(4)
		r.server.DestroyOwnedBy(a.Player())
		remain(2)
		r.server.DestroyAll()
		remain(0)
	})
}

func TestOwnerDestroysOnlyWhatThePrefabAllows(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		a := r.join()
		o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()})
		r.fails(seen(r, notes, a.Client, o.ID()).Destroy(), "note")
		r.settle()
		equal(r, "alive", o.Alive(), true)
	})
}

func TestDestroyedObjectRefusesEverything(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.Transferable, netsync.OwnerWrites, netsync.OwnerDestroys)
		ping := netsync.RegisterEvent[note](notes, "ping")
		a := r.join()
		o := spawnWith(r, notes, r.server, note{N: 1}, netsync.Origin{Owner: a.Player()})
		copied := seen(r, notes, a.Client, o.ID())
		r.ok(o.Destroy())
		next := spawn(r, notes, r.server, note{N: 2})
		r.settle()
		for _, dead := range []*netsync.Object[note]{o, copied} {
			equal(r, "alive", dead.Alive(), false)
			equal(r, "last state", dead.State().N, 1)
			r.fails(dead.Set(note{N: 9}))
			r.fails(dead.Request())
			r.fails(dead.Give(a.Player()))
			r.fails(ping.Send(dead, netsync.ToAll, note{}))
		}
		equal(r, "the next object", next.State().N, 2)
	})
}

func TestAllSurvivesChangesInTheLoop(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "note")
	for n := range 6 {
		spawn(r, notes, r.server, note{N: n})
	}
	var got transcript
	for o := range notes.All(r.server) {
		if n := o.State().N; n < 6 {
			got.add("%d", n)
			r.ok(notes.Get(r.server, o.ID()+1).Destroy())
			r.ok(o.Destroy())
			spawn(r, notes, r.server, note{N: 100})
		}
	}
	got.want(r, "0", "2", "4")
}
