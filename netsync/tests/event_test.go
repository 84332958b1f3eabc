package tests

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
)

// A hall is a room of three players and an object that the second one owns.
// The first is the master, and the third does the talking.
type hall struct {
	*room
	notes  *netsync.Prefab[note]
	say    *netsync.Event[note, note]
	object *netsync.Object[note]
	got    transcript
}

func newHall(r *room, relay bool, rules ...netsync.Rule) *hall {
	r.configure(netsync.ServerConfig{Relay: relay})
	h := &hall{room: r, notes: netsync.Register[note](r.schema, "note")}
	h.say = netsync.RegisterEvent[note](h.notes, "say", rules...)
	for range 3 {
		r.join()
	}
	h.object = spawnWith(r, h.notes, r.server, note{}, netsync.Origin{Owner: 2})
	for _, n := range r.nodes() {
		h.say.Handle(n, func(_ *netsync.Object[note], from netsync.PlayerID, _ note) { h.got.add("%d>%d", from, n.Player()) })
	}
	r.settle()
	return h
}

// send checks who hears an event, as "sender>receiver". The server is 0.
func (h *hall) send(from int, to netsync.Target, want ...string) {
	h.Helper()
	err := h.say.Send(h.notes.Get(h.nodes()[from], h.object.ID()), to, note{})
	if len(want) > 0 {
		h.ok(err)
	}
	h.settle()
	slices.Sort(h.got)
	h.got.want(h.room, want...)
}

func TestEventTargets(t *testing.T) {
	onEachLink(t, func(r *room) {
		h := newHall(r, true)
		h.send(3, netsync.ToServer, "3>0")
		h.send(3, netsync.ToMaster, "3>1")
		h.send(3, netsync.ToOwner, "3>2")
		h.send(3, netsync.ToPlayer(1), "3>1")
		h.send(3, netsync.ToPlayer(3), "3>3")
		h.send(3, netsync.ToPlayer(99))
		h.send(3, netsync.ToOthers, "3>0", "3>1", "3>2")
		h.send(3, netsync.ToAll, "3>0", "3>1", "3>2", "3>3")
		h.send(0, netsync.ToMaster, "0>1")
		h.send(0, netsync.ToOwner, "0>2")
		h.send(0, netsync.ToOthers, "0>1", "0>2", "0>3")
		h.send(0, netsync.ToAll, "0>0", "0>1", "0>2", "0>3")
	})
}

func TestAuthoritativeRoomBlocksEventsBetweenClients(t *testing.T) {
	onEachLink(t, func(r *room) {
		h := newHall(r, false)
		for _, to := range []netsync.Target{netsync.ToMaster, netsync.ToOwner, netsync.ToPlayer(1), netsync.ToOthers, netsync.ToAll} {
			h.send(3, to)
		}
		h.send(3, netsync.ToServer, "3>0")
		h.send(0, netsync.ToOthers, "0>1", "0>2", "0>3")
	})
}

func TestOwnerOnlyEvent(t *testing.T) {
	onEachLink(t, func(r *room) {
		h := newHall(r, true, netsync.OwnerOnly)
		h.send(3, netsync.ToServer)
		h.send(2, netsync.ToServer, "2>0")
		r.ok(h.object.Give(1))
		h.send(2, netsync.ToServer) // it still believes that it is the owner
		r.says(r.log.String(), "player=2", "say")
	})
}

func TestEventsArriveOnceInOrderAndAfterTheirObject(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{Relay: true})
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
		say := netsync.RegisterEvent[note](notes, "say")
		a, b := r.join(), r.join()
		var got, want transcript
		say.Handle(b.Client, func(on *netsync.Object[note], _ netsync.PlayerID, e note) { got.add("%d on %d", e.N, on.State().N) })
		for _, n := range []netsync.Node{r.server, a.Client} {
			for i := range 100 {
				o := spawn(r, notes, n, note{N: i})
				for j := range 2 {
					r.ok(say.Send(o, netsync.ToOthers, note{N: j}))
					want.add("%d on %d", j, i)
				}
				r.step()
			}
			r.settle()
		}
		got.want(r, want...)
	})
}

func TestLastWordsArriveBeforeTheDestruction(t *testing.T) {
	onEachLink(t, func(r *room) {
		h := newHall(r, true)
		r.ok(h.say.Send(h.object, netsync.ToOthers, note{}))
		r.ok(h.object.Destroy())
		r.settle()
		slices.Sort(h.got)
		h.got.want(r, "0>1", "0>2", "0>3")
	})
}

func TestEventOnAVanishedObjectIsHarmless(t *testing.T) {
	onEachLink(t, func(r *room) {
		h := newHall(r, true)
		r.ok(h.object.Destroy())
		h.send(3, netsync.ToAll)
		r.ok(r.players[2].err)
	})
}

func TestOversizedEventIsAnErrorToTheSender(t *testing.T) {
	h := newHall(newRoom(t, stream, roomSeed), true)
	h.fails(h.say.Send(h.object, netsync.ToAll, note{Text: strings.Repeat("x", 16<<10+1)}), "say", "16")
}

func TestMonitorSeesEveryStep(t *testing.T) {
	onEachLink(t, func(r *room) {
		var onServer, onClient transcript
		monitor := func(into *transcript) func(netsync.Record) {
			return func(rec netsync.Record) {
				into.add("%v %s from %d", rec.Kind, rec.Name, rec.From)
				if rec.Tick <= 0 || rec.Tick > r.server.Tick()+1 || rec.Object == 0 || rec.Kind == netsync.RecordEvent && rec.Size < 100 {
					r.Errorf("implausible record %+v", rec)
				}
			}
		}
		r.configure(netsync.ServerConfig{Relay: true, Monitor: monitor(&onServer)})
		notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn, netsync.Transferable, netsync.OwnerDestroys)
		say := netsync.RegisterEvent[note](notes, "say")
		a, b := r.join(), r.joinWith(netsync.ClientConfig{Monitor: monitor(&onClient)})
		notes.Handle(a.Client, netsync.Hooks[note]{Allow: func(_ *netsync.Object[note], to netsync.PlayerID) error {
			if to != a.Player() {
				return errors.New("mine")
			}
			return nil
		}})
		o := spawn(r, notes, a.Client, note{})
		for _, act := range []func() error{
			o.Request,
			func() error { return notes.Get(b.Client, o.ID()).Request() },
			func() error { return say.Send(o, netsync.ToAll, note{Text: strings.Repeat("x", 100)}) },
			o.Destroy,
		} {
			r.settle()
			r.ok(act())
		}
		r.settle()
		onServer.want(r,
			"spawn note from 1", "request note from 1", "owner note from 1", "request note from 2",
			"ask note from 2", "refuse note from 1", "event note.say from 1", "despawn note from 1")
		onClient.want(r,
			"spawn note from 1", "owner note from 1", "request note from 2",
			"refuse note from 1", "event note.say from 1", "despawn note from 0")
	})
}

func TestEventForAPlayerWaitsForItsHandshake(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		greet := netsync.RegisterEvent[note](notes, "greet")
		var board *netsync.Object[note]
		sent := 0
		send := func(p netsync.PlayerID) {
			sent++
			r.ok(greet.Send(board, netsync.ToPlayer(p), note{N: sent}))
		}
		r.configure(netsync.ServerConfig{Joined: func(p netsync.PlayerID, _ netsync.Link) { send(p) }})
		board = spawn(r, notes, r.server, note{})
		r.simulate = func() {
			if sent > 0 && sent < 60 {
				send(r.server.Master())
			}
		}
		heard := 0
		greet.Handle(r.dial(r.schema, netsync.ClientConfig{}).Client, func(_ *netsync.Object[note], _ netsync.PlayerID, e note) {
			if e.N == heard+1 {
				heard++
			}
		})
		r.run(2 * time.Second)
		equal(r, "heard in order", heard, 60)
	})
}

func TestUnreliableEventsGiveWayToState(t *testing.T) {
	// play returns how many events and states of a second's worth came, under a cap.
	play := func(r *room, kbps int) (events, states int) {
		r.conditions = calm
		dots := netsync.Register[dot](r.schema, "dot")
		spark := netsync.RegisterEvent[note](dots, "spark", netsync.Unreliable)
		o, p, last := spawn(r, dots, r.server, dot{}), r.join(), 0
		r.server.SetMaxKbps(p.Player(), kbps)
		dots.Handle(p.Client, netsync.Hooks[dot]{Updated: func(*netsync.Object[dot]) { states++ }})
		spark.Handle(p.Client, func(_ *netsync.Object[dot], _ netsync.PlayerID, n note) {
			if events++; n.N <= last {
				r.Fatalf("event %d came after %d", n.N, last)
			}
			last = n.N
		})
		r.simulate = func() {
			r.ok(o.Set(dotAt(r.server.Clock())))
			r.ok(spark.Send(o, netsync.ToAll, note{int(r.server.Tick()), bulky[:200]}))
		}
		r.run(2 * time.Second)
		events, states = 0, 0
		before := p.Stats().BytesReceived
		r.run(5 * time.Second)
		if took := (p.Stats().BytesReceived - before) * 8 / 5000; kbps > 0 && took > int64(kbps) {
			r.Errorf("%d kbit/s under a cap of %d", took, kbps)
		}
		return events / 5, states / 5
	}
	onEachLink(t, func(r *room) {
		if events, _ := play(r, 0); events < tickRate-1 {
			r.Errorf("%d events a second with room for all", events)
		}
	})
	onEachLink(t, func(r *room) {
		if events, states := play(r, 64); events < 5 || events > 40 || states < tickRate-1 {
			r.Errorf("%d events and %d states a second under a cap", events, states)
		}
	})
}
