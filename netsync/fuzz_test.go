package netsync_test

import (
	"encoding/binary"
	"log/slog"
	"testing"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// The fuzz targets feed a node a script of packets, through the public API and
// from the first byte of the handshake. The seeds are recordings of a real game,
// so that mutations start deep in the protocol.

// A fuzzGame has a prefab for each way in which state is coded.
type fuzzGame struct {
	bodies   *netsync.Prefab[body]
	things   *netsync.Prefab[everything]
	dossiers *netsync.Prefab[dossier]
	say      *netsync.Event[body, everything]
}

func newFuzzGame(s *netsync.Schema) fuzzGame {
	open := []netsync.Rule{netsync.ClientsSpawn, netsync.OwnerWrites, netsync.OwnerDestroys, netsync.Transferable}
	g := fuzzGame{
		bodies:   netsync.Register[body](s, "body", append(open, netsync.ReleaseOnLeave)...),
		things:   netsync.Register[everything](s, "thing", open...),
		dossiers: netsync.Register[dossier](s, "dossier", append(open, netsync.Reliable, netsync.MasterOnLeave)...),
	}
	g.say = netsync.RegisterEvent[everything](g.bodies, "say")
	return g
}

// openFuzzRoom returns a room in which player 1 holds object 1.
func openFuzzRoom(tb testing.TB, schema *netsync.Schema, g fuzzGame, ordered bool) *room {
	kind := datagram
	if ordered {
		kind = stream
	}
	r := newRoom(tb, kind, roomSeed)
	r.schema, r.conditions = schema, simnet.Conditions{}
	r.configure(netsync.ServerConfig{Relay: true})
	held := spawnWith(r, g.bodies, r.server, body{}, netsync.Origin{Owner: r.join().Player()})
	moving := spawnWith(r, g.bodies, r.server, body{}, netsync.Origin{Name: "moving"})
	spawn(r, g.things, r.server, sample())
	spawn(r, g.dossiers, r.server, secrets)
	r.simulate = func() { _ = moving.Set(wander(int(held.ID()), r.server.Clock())) } // until a player takes it
	return r
}

// play has a client do one of everything, a little each tick.
func (g fuzzGame) play(c *netsync.Client, step int) {
	mine := netsync.Origin{Owner: c.Player()}
	switch step {
	case 2:
		_, _ = g.bodies.SpawnWith(c, body{X: 1}, mine)
		_, _ = g.things.SpawnWith(c, sample(), netsync.Origin{Owner: c.Player(), Name: "thing", Group: 1})
	case 8:
		_, _ = g.dossiers.SpawnWith(c, secrets, mine)
	}
	for o := range g.bodies.All(c) {
		_ = o.Set(wander(step, 0))
		_ = o.View()
		switch step {
		case 4:
			_ = o.Request()
		case 6:
			_ = g.say.Send(o, netsync.ToAll, everything{Text: "hi"})
		case 9:
			_ = o.Teleport(body{})
			_ = o.Release()
		}
	}
	for o := range g.things.All(c) {
		_ = o.Set(everything{Big: int64(step / 4), Path: o.View().Path})
		if step == 10 {
			_ = o.Destroy()
		}
	}
	for o := range g.dossiers.All(c) {
		_ = o.Set(dossier{Owners: o.View().Public})
	}
}

// A script is packets, each after its length. An empty one lets a tick pass.
type script []byte

func (s *script) add(packet []byte) {
	*s = append(binary.BigEndian.AppendUint16(*s, uint16(len(packet))), packet...)
}

func (s script) run(packet func([]byte), tick func(step int)) {
	for step := 0; len(s) >= 2 && step < 100; {
		size := min(int(binary.BigEndian.Uint16(s)), len(s)-2)
		if size == 0 {
			tick(step)
			step++
		} else {
			packet(s[2 : 2+size])
		}
		s = s[2+size:]
	}
	tick(0)
}

// addRecordings seeds a target with one direction of games of several lengths.
func addRecordings(f *testing.F, schema *netsync.Schema, g fuzzGame, fromClient bool) {
	for _, ordered := range []bool{true, false} {
		for _, capped := range []bool{false, true} {
			r := openFuzzRoom(f, schema, g, ordered)
			p := r.dial(schema, netsync.ClientConfig{})
			var s script
			if fromClient {
				p.link.sent = func(packet []byte, _ bool) { s.add(packet) }
			} else {
				p.link.received = s.add
			}
			for step := range 16 {
				r.step()
				s.add(nil)
				g.play(p.Client, step)
				switch {
				case step == 3 && capped:
					r.server.SetMaxKbps(p.Player(), 10)
				case step == 7:
					g.play(r.players[0].Client, 4)
				case step == 14:
					r.ok(p.err)
					r.server.Kick(p.Player(), "the end")
				}
				if step%5 == 0 {
					f.Add(ordered, []byte(append(script(nil), s...)))
				}
			}
		}
	}
}

// Whatever one client sends, the server does not panic, and another player
// stays connected and in step with it.
func FuzzServer(f *testing.F) {
	schema := new(netsync.Schema)
	g := newFuzzGame(schema)
	addRecordings(f, schema, g, true)
	f.Fuzz(func(t *testing.T, ordered bool, packets []byte) {
		r := openFuzzRoom(t, schema, g, ordered)
		path := r.kind.open(r.network, r.conditions)
		r.server.Accept(path.Server())
		script(packets).run(func(packet []byte) { _ = path.Client().Send(packet, true) }, func(int) { r.step() })
		r.ok(path.Client().Close())
		r.run(5 * tick)

		bystander := r.players[0]
		r.ok(bystander.err)
		equal(r, "players", len(r.server.Players()), 1)
		for o := range g.bodies.All(r.server) {
			if o.Group() == 0 {
				near(r, seen(r, g.bodies, bystander.Client, o.ID()).State(), o.State())
			}
		}
	})
}

// Whatever a server sends, the client does not panic, and it destroys every
// object that it created exactly once.
func FuzzClient(f *testing.F) {
	schema := new(netsync.Schema)
	g := newFuzzGame(schema)
	addRecordings(f, schema, g, false)
	f.Fuzz(func(t *testing.T, ordered bool, packets []byte) {
		network := simnet.New(roomSeed)
		path := network.Datagram(simnet.Conditions{})
		if ordered {
			path = network.Stream(simnet.Conditions{})
		}
		client := netsync.NewClient(schema, path.Client(), netsync.ClientConfig{Logger: slog.New(slog.DiscardHandler)})
		alive := 0
		g.bodies.Handle(client, netsync.Hooks[body]{
			Created:   func(*netsync.Object[body]) { alive++ },
			Destroyed: func(*netsync.Object[body], netsync.Cause) { alive-- },
		})
		g.say.Handle(client, func(*netsync.Object[body], netsync.PlayerID, everything) {})
		script(packets).run(func(packet []byte) { _ = path.Server().Send(packet, true) }, func(step int) {
			network.Advance(tick)
			_ = client.Update(network.Now())
			g.play(client, step)
		})
		client.Close()
		if alive != 0 {
			t.Errorf("%d more objects were created than destroyed", alive)
		}
	})
}
