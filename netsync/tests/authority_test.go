package tests

import (
	"errors"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

func TestOnlyTheAuthorityWrites(t *testing.T) {
	onEachLink(t, func(r *room) {
		servers := netsync.Register[note](r.schema, "server's")
		owners := netsync.Register[note](r.schema, "owner's", netsync.OwnerWrites)
		a, b := r.join(), r.join()
		steered := spawnWith(r, servers, r.server, note{}, netsync.Origin{Owner: a.Player()})
		written := spawnWith(r, owners, r.server, note{}, netsync.Origin{Owner: a.Player()})
		r.settle()

		r.ok(steered.Set(note{N: 1}))
		r.fails(servers.Get(a.Client, steered.ID()).Set(note{N: 2}), "server's")
		r.ok(owners.Get(a.Client, written.ID()).Set(note{N: 1}))
		r.fails(owners.Get(b.Client, written.ID()).Set(note{N: 2}), "owner's")
		r.fails(written.Set(note{N: 2}), "owner's")
		r.settle()
		for _, n := range r.nodes() {
			equal(r, "server authority", servers.Get(n, steered.ID()).State().N, 1)
			equal(r, "owner authority", owners.Get(n, written.ID()).State().N, 1)
		}

		r.ok(written.Give(netsync.Nobody))
		r.ok(written.Set(note{N: 3}))
		r.settle()
		equal(r, "the former owner's copy", owners.Get(a.Client, written.ID()).State().N, 3)
	})
}

func TestFormerOwnersWriteIsRejectedAndLogged(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "diary", netsync.OwnerWrites, netsync.Reliable)
		a, b := r.join(), r.join()
		o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()})
		stale := seen(r, notes, a.Client, o.ID())
		r.ok(o.Give(b.Player()))
		r.ok(stale.Set(note{N: 1})) // the news has not reached it
		r.settle()
		for _, n := range r.nodes() {
			equal(r, "state", notes.Get(n, o.ID()).State().N, 0)
		}
		r.says(r.log.String(), "player=1", "diary")
	})
}

// The sender is known by its connection, so an owner's very bytes are of no use to another.
func TestCopiedWriteIsRejectedAndLogged(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "diary", netsync.OwnerWrites, netsync.Reliable)
	owner, copier := r.join(), r.join()
	o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: owner.Player()})
	r.run(5 * time.Second)
	owner.path.Cut()
	owner.link.sent = func(packet []byte, reliable bool) { r.ok(copier.link.Send(packet, reliable)) }
	r.ok(notes.Get(owner.Client, o.ID()).Set(note{N: 1}))
	owner.Flush()
	owner.link.sent = nil
	r.settle()
	equal(r, "state", o.State().N, 0)
	r.says(r.log.String(), "WARN", "player=2", "diary")
}

func TestServerChecksAWriteBeforeRelayingIt(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
		notes.Handle(r.server, netsync.Hooks[note]{CheckWrite: func(_ *netsync.Object[note], n *note) error {
			if n.N < 0 {
				return errors.New("no debts")
			}
			n.N = min(n.N, 10)
			return nil
		}})
		a, b := r.join(), r.join()
		var got transcript
		notes.Handle(a.Client, netsync.Hooks[note]{Refused: func(_ *netsync.Object[note], why *netsync.Refusal) { got.add("%s", why.Reason) }})
		id := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()}).ID()
		mine, theirs := seen(r, notes, a.Client, id), seen(r, notes, b.Client, id)

		r.ok(mine.Set(note{N: 1e6}))
		r.settle()
		equal(r, "amended", theirs.State().N, 10)
		r.ok(mine.Set(note{N: -1}))
		r.during(time.Second, func() { equal(r, "refused", theirs.State().N, 10) })
		got.want(r, "no debts")
		if sent, err := mine.Sent(); sent || err == nil {
			r.Errorf("Sent returned %t, %v after a refusal", sent, err)
		}
	})
}

// eachWriter runs a test with the server as the writer and then with an owner.
// The reader is another player's copy.
func eachWriter[T any](t *testing.T, rules []netsync.Rule, test func(r *room, p *netsync.Prefab[T], writer, reader *netsync.Object[T], on *player)) {
	t.Helper()
	for _, who := range []string{"server", "owner"} {
		t.Run(who, func(t *testing.T) {
			onEachLink(t, func(r *room) {
				p := netsync.Register[T](r.schema, "thing", append(rules, netsync.OwnerWrites, netsync.ClientsSpawn)...)
				var n netsync.Node = r.server
				if who == "owner" {
					n = r.join().Client
				}
				on := r.join()
				var zero T
				writer := spawnWith(r, p, n, zero, netsync.Origin{Owner: n.Player()})
				r.settle()
				test(r, p, writer, seen(r, p, on.Client, writer.ID()), on)
			})
		})
	}
}

func TestSendRate(t *testing.T) {
	eachWriter(t, nil, func(r *room, notes *netsync.Prefab[note], writer, reader *netsync.Object[note], on *player) {
		updates := 0
		notes.Handle(on.Client, netsync.Hooks[note]{Updated: func(*netsync.Object[note]) { updates++ }})
		for _, c := range []struct {
			rate        float64
			least, most int
		}{{10, 36, 42}, {0, 0, 0}, {1e6, 150, 4*tickRate + 1}, {2, 7, 10}} {
			updates = 0
			writer.SetRate(c.rate)
			r.during(4*time.Second, func() {
				for range 3 {
					r.ok(writer.Set(note{N: writer.State().N + 1}))
				}
			})
			r.settle()
			if updates < c.least || updates > c.most {
				r.Errorf("rate %v: %d updates in 4 s, want %d to %d", c.rate, updates, c.least, c.most)
			}
			equal(r, "the last state arrived", reader.State() == writer.State(), c.rate > 0)
		}
	})
}

func TestSenderLearnsWhetherStateWent(t *testing.T) {
	eachWriter(t, nil, func(r *room, _ *netsync.Prefab[note], writer, reader *netsync.Object[note], _ *player) {
		went := func(want bool) {
			r.Helper()
			sent, err := writer.Sent()
			r.ok(err)
			equal(r, "sent", sent, want)
		}
		writer.SetRate(0)
		r.ok(writer.Set(note{N: 1}))
		went(false)
		r.settle()
		went(false)
		writer.SetRate(tickRate)
		r.settle()
		went(true)
		equal(r, "state", reader.State().N, 1)
	})
}

func TestReliableStateSkipsNothing(t *testing.T) {
	eachWriter(t, []netsync.Rule{netsync.Reliable}, func(r *room, notes *netsync.Prefab[note], writer, _ *netsync.Object[note], on *player) {
		var got, want transcript
		notes.Handle(on.Client, netsync.Hooks[note]{Updated: func(o *netsync.Object[note]) { got.add("%d", o.State().N) }})
		for n := 1; n <= 200; n++ {
			r.ok(writer.Set(note{N: n}))
			want.add("%d", n)
			r.step()
		}
		r.settle()
		got.want(r, want...)
	})
}

func TestLatestWinsStateNeverGoesBack(t *testing.T) {
	eachWriter(t, nil, func(r *room, _ *netsync.Prefab[note], writer, reader *netsync.Object[note], _ *player) {
		newest := 0
		r.during(10*time.Second, func() {
			r.ok(writer.Set(note{N: writer.State().N + 1}))
			if n := reader.State().N; n < newest {
				r.Fatalf("went back from %d to %d", newest, n)
			}
			newest = reader.State().N
		})
		equal(r, "it kept up", newest > 1100, true)
	})
}

func TestSentSaysWhyAWaitingStateNeverWill(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn, netsync.OwnerWrites)
		a := r.join()
		waiting := func() *netsync.Object[note] {
			o := spawnWith(r, notes, a.Client, note{}, netsync.Origin{Owner: a.Player()})
			o.SetRate(0)
			r.ok(o.Set(note{N: 1}))
			return o
		}
		destroyed, cutOff := waiting(), waiting()
		r.ok(seen(r, notes, r.server, destroyed.ID()).Destroy())
		r.settle()
		_, err := destroyed.Sent()
		r.fails(err, "gone")
		r.server.Kick(a.Player(), "bedtime")
		r.settle()
		_, err = cutOff.Sent()
		r.fails(err, "bedtime")
	})
}
