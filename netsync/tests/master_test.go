package tests

import (
	"errors"
	"testing"

	"github.com/boxfall/boxfall/netsync"
)

func TestLongestPresentPlayerIsMaster(t *testing.T) {
	onEachLink(t, func(r *room) {
		equal(r, "master of an empty room", r.server.Master(), netsync.Nobody)
		a, b, c := r.join(), r.join(), r.join()
		everyoneSees := func(players ...netsync.PlayerID) {
			r.Helper()
			r.settle()
			for _, n := range r.nodes() {
				equal(r, "master", n.Master(), players[0])
				same(r, "players", n.Players(), players)
			}
		}
		everyoneSees(1, 2, 3)
		a.Close()
		r.join()
		everyoneSees(2, 3, 4)
		c.Close()
		b.Close()
		everyoneSees(4)
	})
}

func TestPeerIsNotMaster(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.joinWith(netsync.ClientConfig{Hello: []byte("peer")})
		a := r.join()
		r.settle()
		for _, n := range r.nodes() {
			equal(r, "master", n.Master(), a.Player())
		}
	})
}

func TestLeavingPlayersObjects(t *testing.T) {
	onEachLink(t, func(r *room) {
		destroyed := netsync.Register[note](r.schema, "destroyed")
		released := netsync.Register[note](r.schema, "released", netsync.ReleaseOnLeave)
		passed := netsync.Register[note](r.schema, "passed", netsync.MasterOnLeave)
		master, heir, leaver := r.join(), r.join(), r.join()
		for _, p := range []*netsync.Prefab[note]{destroyed, released, passed} {
			spawnWith(r, p, r.server, note{}, netsync.Origin{Owner: leaver.Player()})
		}
		for _, c := range []struct {
			leaves *player
			owner  netsync.PlayerID
		}{{leaver, master.Player()}, {master, heir.Player()}, {heir, netsync.Nobody}} {
			c.leaves.Close()
			r.settle()
			for _, n := range r.nodes() {
				equal(r, "objects that are destroyed on leaving", count(destroyed, n), 0)
				equal(r, "owner of the released", seen(r, released, n, 2).Owner(), netsync.Nobody)
				equal(r, "owner of the passed", seen(r, passed, n, 3).Owner(), c.owner)
			}
		}
	})
}

func TestObjectOutlivesItsCreator(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn, netsync.Transferable)
		a, b := r.join(), r.join()
		o := seen(r, notes, b.Client, spawnWith(r, notes, a.Client, note{}, netsync.Origin{Owner: a.Player()}).ID())
		r.ok(o.Request())
		r.settle()
		a.Close()
		r.settle()
		equal(r, "alive", o.Alive(), true)
		equal(r, "owner", o.Owner(), b.Player())
	})
}

func TestOrphansOutlastAMasterWhoIsKickedOnArrival(t *testing.T) {
	onEachLink(t, func(r *room) {
		var calls transcript
		r.configure(netsync.ServerConfig{Joined: func(p netsync.PlayerID, _ netsync.Link) { calls.add("joined %d", p) }})
		notes := netsync.Register[note](r.schema, "note", netsync.MasterOnLeave)
		first := netsync.Origin{Owner: r.join().Player()}
		spawnWith(r, notes, r.server, note{}, first)
		last := spawnWith(r, notes, r.server, note{}, first)
		r.server.Kick(first.Owner, "out")
		notes.Handle(r.server, netsync.Hooks[note]{OwnerChanged: func(o *netsync.Object[note], _ netsync.PlayerID) {
			if o.Owner() == 2 {
				calls.add("owner 2")
				r.server.Kick(2, "out")
			}
		}})
		r.dial(r.schema, netsync.ClientConfig{})
		r.settle()
		calls.want(r, "joined 1", "joined 2", "owner 2")
		third := r.join().Player()
		equal(r, "owner", last.Owner(), third)
	})
}

func TestAMasterWhoWasLostIsTheMasterAgain(t *testing.T) {
	onEachLink(t, func(r *room) {
		ann := netsync.ClientConfig{Token: "ann"}
		a, b := r.joinWith(ann), r.join()
		a.path.Fail(errors.New("reset"))
		r.settle()
		equal(r, "master meanwhile", b.Master(), b.Player())
		a = r.joinWith(ann)
		r.settle()
		equal(r, "master after a lost link", b.Master(), a.Player())
		a.Close()
		r.settle()
		r.joinWith(ann)
		r.settle()
		equal(r, "master after a goodbye", b.Master(), b.Player())
	})
}
