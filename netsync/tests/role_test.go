package tests

import (
	"bytes"
	"testing"

	"github.com/boxfall/boxfall/netsync"
)

type dossier struct {
	Public   string
	Owners   string `net:"to=owner"`
	Creators string `net:"to=creator,init"`
	Proxies  string `net:"to=proxy"`
	Peers    string `net:"to=peer+owner"`
}

var secrets = dossier{"for everybody", "for the owner only", "for the creator only", "for proxies only", "for peers and the owner"}

// A witness is what one player learnt of a dossier.
type witness struct {
	role    netsync.Role
	state   dossier
	packets []byte
}

// circulate has a dossier seen by its creator, its owner, a proxy and a peer.
func circulate(t *testing.T, kind linkKind, d dossier) (witnesses [4]witness) {
	r := newRoom(t, kind, roomSeed)
	dossiers := netsync.Register[dossier](r.schema, "dossier", netsync.ClientsSpawn)
	creator, owner := r.join(), r.join()
	r.join()
	r.joinWith(netsync.ClientConfig{Hello: []byte("peer")})
	dossiers.Handle(r.server, netsync.Hooks[dossier]{Started: func(o *netsync.Object[dossier]) { r.ok(o.Give(owner.Player())) }})
	for i, p := range r.players {
		w := &witnesses[i]
		p.link.received = func(packet []byte) { w.packets = append(w.packets, packet...) }
		dossiers.Handle(p.Client, netsync.Hooks[dossier]{Created: func(o *netsync.Object[dossier]) { w.role = o.Role() }})
	}
	id := spawn(r, dossiers, creator.Client, d).ID()
	r.settle()
	for i, p := range r.players {
		witnesses[i].state = dossiers.Get(p.Client, id).State()
	}
	return witnesses
}

func TestEachRoleGetsItsFields(t *testing.T) {
	onEachLink(t, func(r *room) {
		for i, w := range circulate(t, r.kind, secrets) {
			equal(r, "role", w.role, []netsync.Role{netsync.Creator, netsync.Owner, netsync.Proxy, netsync.Peer}[i])
			equal(r, "state", w.state, []dossier{
				{Public: secrets.Public, Creators: secrets.Creators},
				{Public: secrets.Public, Owners: secrets.Owners, Peers: secrets.Peers},
				{Public: secrets.Public, Proxies: secrets.Proxies},
				{Public: secrets.Public, Peers: secrets.Peers},
			}[i])
		}
	})
}

// Packets are compressed, so searching them for a secret would prove nothing.
// Instead the game is played again with one field changed: whoever may not see
// that field must receive the very same bytes.
func TestOtherRolesNeverReceiveTheBytes(t *testing.T) {
	onEachLink(t, func(r *room) {
		before := circulate(t, r.kind, secrets)
		for to, change := range map[netsync.Role]func(*dossier){
			netsync.Owner:                func(d *dossier) { d.Owners = "x" },
			netsync.Creator:              func(d *dossier) { d.Creators = "x" },
			netsync.Proxy:                func(d *dossier) { d.Proxies = "x" },
			netsync.Peer | netsync.Owner: func(d *dossier) { d.Peers = "x" },
		} {
			changed := secrets
			change(&changed)
			for i, w := range circulate(t, r.kind, changed) {
				equal(r, "a field for "+to.String()+" shows in the packets of "+w.role.String(), !bytes.Equal(w.packets, before[i].packets), w.role&to != 0)
			}
		}
	})
}

func TestHiddenFieldsFollowTheOwner(t *testing.T) {
	onEachLink(t, func(r *room) {
		dossiers := netsync.Register[dossier](r.schema, "dossier")
		a, b := r.join(), r.join()
		o := spawnWith(r, dossiers, r.server, secrets, netsync.Origin{Owner: a.Player()})
		r.settle()
		r.ok(o.Give(b.Player()))
		r.settle()
		equal(r, "the new owner's copy", dossiers.Get(b.Client, o.ID()).State().Owners, secrets.Owners)
		equal(r, "the old owner's copy", dossiers.Get(a.Client, o.ID()).State().Owners, "")
		r.ok(o.Set(dossier{Owners: bulky}))
		r.settle()
		equal(r, "a newer secret went to the new owner", b.wasSentBulk(), true)
		equal(r, "and to the old", a.wasSentBulk(), false)
	})
}

func TestOwnerCannotWipeWhatItCannotSee(t *testing.T) {
	onEachLink(t, func(r *room) {
		dossiers := netsync.Register[dossier](r.schema, "dossier", netsync.OwnerWrites, netsync.Transferable)
		a := r.join()
		o := spawn(r, dossiers, r.server, secrets)
		mine := seen(r, dossiers, a.Client, o.ID())
		r.ok(mine.Request())
		state := mine.State()
		state.Public = "changed"
		r.ok(mine.Set(state))
		r.settle()
		equal(r, "the owner's field after the grant", mine.State().Owners, secrets.Owners)
		want := secrets
		want.Public = "changed"
		equal(r, "the server's state", o.State(), want)
	})
}
