package tests

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// cut ends a player's link with no goodbye, and waits for the server to notice.
func (r *room) cut(p *player) {
	r.Helper()
	p.paused = true
	r.ok(p.link.Close())
	r.until("the server has missed the player", func() bool { return !slices.Contains(r.server.Players(), p.Player()) })
}

func TestATokenBringsAPlayerBackToTheirObjects(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{Grace: 5 * time.Second})
		avatars := netsync.Register[note](r.schema, "avatar", netsync.OwnerWrites, netsync.KeepOnLeave)
		flags := netsync.Register[note](r.schema, "flag", netsync.KeepOnLeave, netsync.ReleaseOnLeave)
		cursors := netsync.Register[note](r.schema, "cursor")
		config := netsync.ClientConfig{Token: "secret"}
		first, other := r.joinWith(config), r.joinWith(netsync.ClientConfig{Token: "another"})
		id := first.Player()
		var ids []netsync.ID
		for _, prefab := range []*netsync.Prefab[note]{avatars, flags, cursors} {
			o, err := prefab.SpawnWith(r.server, note{}, netsync.Origin{Owner: id})
			r.ok(err)
			ids = append(ids, o.ID())
		}
		r.settle()
		r.ok(avatars.Get(first, ids[0]).Set(note{N: 1}))
		r.settle()

		r.cut(first)
		r.run(3 * time.Second)
		if a := avatars.Get(other, ids[0]); a == nil || a.Owner() != id || flags.Get(other, ids[1]).Owner() != id || cursors.Get(other, ids[2]) != nil {
			r.Fatal("during the grace, exactly the kept objects must stay their owner's")
		}
		back := r.joinWith(config)
		if back.Player() != id || !r.server.Resumed(id) || r.server.Resumed(other.Player()) || avatars.Get(back, ids[0]).State().N != 1 {
			r.Fatalf("player %d came back as %d", id, back.Player())
		}
		r.ok(avatars.Get(back, ids[0]).Set(note{N: 2}))
		r.run(6 * time.Second) // past the end of the first grace
		if a := avatars.Get(other, ids[0]); a == nil || a.State().N != 2 {
			r.Fatal("the returned player's write did not arrive")
		}

		r.cut(back)
		r.run(6 * time.Second)
		if avatars.Get(other, ids[0]) != nil || flags.Get(other, ids[1]).Owner() != netsync.Nobody {
			r.Error("after the grace, the other rules must apply")
		}
		if late := r.joinWith(config); late.Player() == id || r.server.Resumed(late.Player()) {
			r.Error("the token outlived the grace")
		}
	})
}

func TestAPlayerWhoSaysGoodbyeIsNotWaitedFor(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	avatars := netsync.Register[note](r.schema, "avatar", netsync.KeepOnLeave)
	p := r.joinWith(netsync.ClientConfig{Token: "secret"})
	avatar, err := avatars.SpawnWith(r.server, note{}, netsync.Origin{Owner: p.Player()})
	r.ok(err)
	p.Close()
	if r.settle(); avatar.Alive() {
		t.Error("the avatar was kept")
	}
}

func TestAFullRoomTakesOnlyItsOwnPlayersBack(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.configure(netsync.ServerConfig{MaxPlayers: 1})
	first := r.joinWith(netsync.ClientConfig{Token: "secret"})
	stranger := r.dial(r.schema, netsync.ClientConfig{Token: "guess"})
	if r.settle(); stranger.err == nil || !strings.Contains(stranger.err.Error(), "the limit is 1 players") {
		t.Errorf("a stranger got %v", stranger.err)
	}
	back := r.joinWith(netsync.ClientConfig{Token: "secret"})
	if r.settle(); back.Player() != first.Player() || first.err == nil {
		t.Errorf("player %d came back as %d, and the old connection has %v", first.Player(), back.Player(), first.err)
	}
}

func TestASpectatorSeesWhatAProxySeesAndCanDoNothing(t *testing.T) {
	type crate struct {
		Public  int `net:"to=proxy+owner"`
		Private int `net:"to=owner+creator+peer"`
	}
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{Relay: true, Admit: func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
			return netsync.Admission{Spectator: len(hello) > 0}, nil
		}})
		crates := netsync.Register[crate](r.schema, "crate", netsync.ClientsSpawn, netsync.Transferable)
		shouts := netsync.RegisterEvent[note](crates, "shout")
		spectator := r.joinWith(netsync.ClientConfig{Hello: []byte("watch"), Token: "secret"})
		owner := r.joinWith(netsync.ClientConfig{Token: "secret"})
		original, err := crates.SpawnWith(r.server, crate{1, 2}, netsync.Origin{Owner: owner.Player()})
		r.ok(err)
		heard := 0
		shouts.Handle(spectator, func(*netsync.Object[crate], netsync.PlayerID, note) { heard++ })
		r.settle()
		r.ok(shouts.Send(original, netsync.ToOthers, note{}))
		r.settle()

		seen := crates.Get(spectator, original.ID())
		if seen.State() != (crate{Public: 1}) || seen.Role() != netsync.Proxy || heard != 1 || !spectator.Spectating() || owner.Spectating() {
			r.Errorf("it sees %+v as %v, and heard %d events", seen.State(), seen.Role(), heard)
		}
		if players := r.server.Players(); len(players) != 1 || spectator.Master() != owner.Player() {
			r.Errorf("the players are %v", players)
		}
		attempts := func() []error {
			_, err := crates.Spawn(spectator, crate{})
			return []error{err, seen.Request(), shouts.Send(seen, netsync.ToServer, note{})}
		}
		for i, err := range append(attempts(), original.Give(spectator.Player())) {
			if !errors.Is(err, netsync.ErrNotAllowed) {
				r.Errorf("attempt %d: %v", i, err)
			}
		}

		// A client that takes itself for a player is refused by the server.
		spectator.Players()[0] = spectator.Player()
		r.ok(errors.Join(attempts()...))
		if r.settle(); strings.Count(r.log.String(), "a spectator only watches") != 2 || original.Owner() != owner.Player() || r.server.Stats().Objects != 1 {
			r.Errorf("the crate is player %d's, among %d objects", original.Owner(), r.server.Stats().Objects)
		}
	})
}

func TestALobbysTermsAndTheRoomsBothHold(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	var order []string
	note := func(what string) func(*netsync.Server, netsync.PlayerID) {
		return func(*netsync.Server, netsync.PlayerID) { order = append(order, what) }
	}
	r.configure(netsync.ServerConfig{Admit: func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
		if string(hello) == "banned" {
			return netsync.Admission{}, errors.New("not here")
		}
		return netsync.Admission{Reply: []byte("hi"), Joined: note("room")}, nil
	}})
	r.join()
	viaLobby := func(hello string) *player {
		path := r.network.Stream(r.conditions)
		p := &player{Client: netsync.NewClient(r.schema, path.Client(), netsync.ClientConfig{Hello: []byte(hello)})}
		r.players = append(r.players, p)
		r.settle()
		g, err := netsync.ReadGreeting(path.Server())
		r.ok(err)
		r.server.Join(g, netsync.Admission{Master: true, Joined: note(string(g.Hello))})
		r.settle()
		return p
	}
	if p := viaLobby("banned"); p.err == nil || !strings.Contains(p.err.Error(), "not here") {
		t.Errorf("the room's own Admit was passed over: %v", p.err)
	}
	if p := viaLobby("Zoë"); p.Master() != p.Player() || string(p.Reply()) != "hi" || !slices.Equal(order, []string{"room", "Zoë", "room"}) {
		t.Errorf("master %d, reply %q, calls %q", p.Master(), p.Reply(), order)
	}
}

func TestAnAttemptThatWasGivenUpReplacesNobody(t *testing.T) {
	onEachLink(t, func(r *room) {
		ann := netsync.ClientConfig{Token: "ann"}
		late := r.kind.open(r.network, r.conditions)
		first := netsync.NewClient(r.schema, late.Client(), ann)
		r.ok(first.Update(r.network.Now()))
		first.Close()
		a := r.joinWith(ann)
		r.server.Accept(late.Server())
		r.settle()
		r.ok(a.err)
		equal(r, "connections", r.server.Stats().Connections, 1)
	})
}
