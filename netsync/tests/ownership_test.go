package tests

import (
	"errors"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A table is a room with one free object that anybody may ask for.
type table struct {
	*room
	notes  *netsync.Prefab[note]
	object *netsync.Object[note] // the server's
	a, b   *seat
	got    transcript
}

// A seat is a player at the table, and the player's copy of the object.
type seat struct {
	*player
	object  *netsync.Object[note]
	veto    error // what its Allow rule answers
	owners  []netsync.PlayerID
	refusal *netsync.Refusal
}

func newTable(r *room, rules ...netsync.Rule) *table {
	t := &table{room: r, notes: netsync.Register[note](r.schema, "note", append(rules, netsync.Transferable)...)}
	t.object = spawn(r, t.notes, r.server, note{})
	t.a, t.b = t.sit(), t.sit()
	return t
}

func (t *table) sit() *seat {
	s := &seat{player: t.join()}
	s.object = seen(t.room, t.notes, s.Client, t.object.ID())
	t.notes.Handle(s.Client, netsync.Hooks[note]{
		Allow: func(_ *netsync.Object[note], to netsync.PlayerID) error {
			t.got.add("player %d asked about %d", s.Player(), to)
			return s.veto
		},
		OwnerChanged: func(o *netsync.Object[note], _ netsync.PlayerID) { s.owners = append(s.owners, o.Owner()) },
		Refused:      func(_ *netsync.Object[note], why *netsync.Refusal) { s.refusal = why },
	})
	return s
}

// give makes a player the owner and forgets what was seen on the way.
func (t *table) give(s *seat) {
	t.ok(t.object.Give(s.Player()))
	t.settle()
	t.got, t.a.owners, t.b.owners = nil, nil, nil
}

func (t *table) everyoneAgrees(owner netsync.PlayerID) {
	t.Helper()
	t.settle()
	for _, n := range t.nodes() {
		o := t.notes.Get(n, t.object.ID())
		if o.Owner() != owner || o.Pending() {
			t.Errorf("player %d sees owner %d (pending: %t), want %d", n.Player(), o.Owner(), o.Pending(), owner)
		}
	}
}

func (t *table) heard(s *seat, owners ...netsync.PlayerID) {
	t.Helper()
	var got, want transcript
	got.add("player %d heard of owners %v", s.Player(), s.owners)
	want.add("player %d heard of owners %v", s.Player(), owners)
	got.want(t.room, want...)
}

func (t *table) refused(s *seat, by netsync.PlayerID, reason string) {
	t.Helper()
	if s.refusal == nil {
		t.Fatalf("player %d heard of no refusal", s.Player())
	}
	equal(t.room, "refused by", s.refusal.By, by)
	t.fails(s.refusal, reason)
}

func TestRequesterIsOwnerAtOnce(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		r.ok(t.a.object.Request())
		equal(r, "pending", t.a.object.Pending(), true)
		equal(r, "role", t.a.object.Role()&netsync.Owner, netsync.Owner)
		r.during(time.Second, func() { equal(r, "owner", t.a.object.Owner(), t.a.Player()) })
		t.everyoneAgrees(t.a.Player())
		r.ok(t.a.object.Release())
		t.everyoneAgrees(netsync.Nobody)
		t.heard(t.a, t.a.Player(), netsync.Nobody)
		t.heard(t.b, t.a.Player(), netsync.Nobody)
	})
}

func TestRequesterThenServerThenOwnerAreAsked(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		t.give(t.a)
		var serverVeto error
		t.notes.Handle(r.server, netsync.Hooks[note]{Allow: func(_ *netsync.Object[note], to netsync.PlayerID) error {
			t.got.add("server asked about %d", to)
			return serverVeto
		}})
		a, b := t.a.Player(), t.b.Player()

		t.b.veto = errors.New("my hands are full")
		r.fails(t.b.object.Request(), "my hands are full")
		t.everyoneAgrees(a)
		t.got.want(r, "player 2 asked about 2")

		t.b.veto, serverVeto = nil, errors.New("too far away")
		r.ok(t.b.object.Request())
		t.everyoneAgrees(a)
		t.got.want(r, "player 2 asked about 2", "server asked about 2")
		t.refused(t.b, netsync.Nobody, "too far away")

		serverVeto, t.a.veto = nil, errors.New("mine")
		r.ok(t.b.object.Request())
		t.everyoneAgrees(a)
		t.got.want(r, "player 2 asked about 2", "server asked about 2", "player 1 asked about 2")
		t.refused(t.b, a, "mine")

		t.a.veto = nil
		r.ok(t.b.object.Request())
		t.everyoneAgrees(b)
		t.heard(t.a, b)
		t.heard(t.b, b, a, b, a, b)
	})
}

func TestRaceHasExactlyOneWinner(t *testing.T) {
	for _, held := range []bool{false, true} {
		onEachLink(t, func(r *room) {
			t := newTable(r)
			if held {
				t.give(t.a)
			}
			rivals := []*seat{t.b, t.sit(), t.sit()}
			for _, s := range rivals {
				r.ok(s.object.Request())
				s.veto = errors.New("mine")
			}
			r.settle()
			t.everyoneAgrees(t.object.Owner())
			winners := 0
			for _, s := range rivals {
				if s.refusal == nil {
					winners++
					equal(r, "owner", t.object.Owner(), s.Player())
				}
			}
			equal(r, "winners", winners, 1)
		})
	}
}

func TestEveryoneHearsOfEachChangeEvenWithinATick(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		owners := []netsync.PlayerID{t.a.Player(), t.b.Player(), netsync.Nobody}
		for _, owner := range owners {
			r.ok(t.object.Give(owner))
		}
		t.everyoneAgrees(netsync.Nobody)
		t.heard(t.a, owners...)
		t.heard(t.b, owners...)
	})
}

func TestSilentOwnerLosesARequestedObjectAfterThreeSeconds(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		t.give(t.a)
		t.a.veto, t.a.paused = errors.New("mine"), true
		r.ok(t.b.object.Request())
		took := r.until("the object changes hands", func() bool { return t.object.Owner() == t.b.Player() })
		if took < 2500*ms || took > 3300*ms {
			r.Errorf("took %v", took)
		}
		t.a.paused = false // its late refusal changes nothing
		t.everyoneAgrees(t.b.Player())
	})
}

func TestCutHolderDropsTheObject(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r, netsync.ReleaseOnLeave, netsync.OwnerWrites)
		t.give(t.a)
		r.ok(t.a.object.Set(note{N: 4}))
		r.run(10 * time.Second)
		equal(r, "an idle owner keeps it", t.object.Owner(), t.a.Player())
		t.a.path.Cut()
		if took := r.until("it is free", func() bool { return t.object.Owner() == netsync.Nobody }); took > 3100*ms {
			r.Errorf("took %v", took)
		}
		equal(r, "it stays as it was", t.object.State().N, 4)
		r.ok(t.b.object.Request())
		r.settle()
		equal(r, "owner", t.object.Owner(), t.b.Player())
	})
}

func TestReleaseBeforeTheVerdict(t *testing.T) {
	for _, held := range []bool{false, true} {
		onEachLink(t, func(r *room) {
			t := newTable(r)
			if held {
				t.give(t.a)
			}
			r.ok(t.b.object.Request())
			r.ok(t.b.object.Release())
			r.settle()
			if t.object.Owner() == t.b.Player() {
				r.Error("the player owns what it let go")
			}
			t.everyoneAgrees(t.object.Owner())

			r.ok(t.b.object.Request())
			r.ok(t.b.object.Release())
			r.ok(t.b.object.Request())
			r.during(time.Second, func() { equal(r, "owner", t.b.object.Owner(), t.b.Player()) })
			t.everyoneAgrees(t.b.Player())
		})
	}
}

func TestRequestEndsWithItsObject(t *testing.T) {
	for _, delay := range []time.Duration{0, 300 * ms} { // on its way, or waiting for the owner
		onEachLink(t, func(r *room) {
			t := newTable(r)
			t.give(t.a)
			t.a.paused = true
			r.ok(t.b.object.Request())
			r.run(delay)
			r.ok(t.object.Destroy())
			t.a.paused = false
			r.run(4 * time.Second)
			r.ok(errors.Join(t.a.err, t.b.err))
			equal(r, "alive or pending", t.b.object.Alive() || t.b.object.Pending() || t.a.object.Alive(), false)
			equal(r, "objects", r.server.Stats().Objects, 0)
		})
	}
}

func TestRequestOutlivesTheOwnerButNotTheRequester(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r, netsync.ReleaseOnLeave)
		t.give(t.a)
		t.a.paused = true
		c := t.sit()
		r.ok(c.object.Request())
		r.run(300 * ms)
		c.Close()
		r.run(300 * ms)
		r.ok(t.b.object.Request())
		r.run(300 * ms)
		t.a.paused = false
		t.a.Close()
		t.everyoneAgrees(t.b.Player())
	})
}

func TestOnlyPlayersOwnAndOnlyTransferablesMove(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		r.fails(t.object.Request())
		r.fails(t.object.Give(99), "99")
		r.fails(t.a.object.Give(t.a.Player()))
		t.give(t.a)
		r.fails(t.b.object.Release())
		t.everyoneAgrees(t.a.Player())

		bodies := netsync.Register[body](r.schema, "body")
		r.fails(seen(r, bodies, t.a.Client, spawn(r, bodies, r.server, body{}).ID()).Request(), "body")
		_, err := bodies.SpawnWith(r.server, body{}, netsync.Origin{Owner: 99})
		r.fails(err, "99")
	})
}

func TestWriteWhileOwnershipIsOnItsWay(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r, netsync.OwnerWrites)
		t.give(t.a)
		r.ok(t.a.object.Set(note{N: 1}))
		r.settle()

		t.a.veto = errors.New("mine")
		r.ok(t.b.object.Request())
		r.ok(t.b.object.Set(note{N: 2}))
		equal(r, "the requester's state", t.b.object.State().N, 2)
		r.during(time.Second, func() { equal(r, "the server's state", t.object.State().N, 1) })
		equal(r, "state after the refusal", t.b.object.State().N, 1)

		t.a.veto = nil
		r.ok(t.b.object.Request())
		r.ok(t.b.object.Set(note{N: 3}))
		r.settle()
		for _, o := range []*netsync.Object[note]{t.object, t.a.object, t.b.object} {
			equal(r, "state after the grant", o.State().N, 3)
		}
	})
}

func TestLastWriteBeforeReleaseArrives(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r, netsync.OwnerWrites)
		for n := range 20 {
			r.ok(t.a.object.Request())
			r.run(time.Duration(n) * 10 * ms) // sometimes before the grant
			r.ok(t.a.object.Set(note{N: n + 1}))
			r.ok(t.a.object.Release())
			r.settle()
			for _, o := range []*netsync.Object[note]{t.object, t.a.object, t.b.object} {
				equal(r, "state", o.State().N, n+1)
			}
		}
	})
}

func TestEventSentOnAGrantArrivesWithIt(t *testing.T) {
	onEachLink(t, func(r *room) {
		t := newTable(r)
		velocity := netsync.RegisterEvent[note](t.notes, "velocity")
		t.notes.Handle(r.server, netsync.Hooks[note]{OwnerChanged: func(o *netsync.Object[note], _ netsync.PlayerID) {
			r.ok(velocity.Send(o, netsync.ToOwner, note{}))
		}})
		var got transcript
		velocity.Handle(t.a.Client, func(o *netsync.Object[note], _ netsync.PlayerID, _ note) { got.add("pending: %t", o.Pending()) })
		r.settle()
		r.ok(t.a.object.Request())
		r.until("the grant", func() bool { return !t.a.object.Pending() })
		got.want(r, "pending: false")
	})
}
