package tests

import (
	"encoding/binary"
	"log/slog"
	"testing"
	"time"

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
	ropes    *netsync.Prefab[rope]
	cars     *netsync.Prefab[car]
	steer    *netsync.Input[stick]
	puff     *netsync.Event[rope, note]
	ask      *netsync.Call[body, note, note]
}

type rope struct {
	Knots []body `net:"lerp"`
	Shade []byte `net:"lerp"`
	Taut  bool
}

func newFuzzGame(s *netsync.Schema) fuzzGame {
	open := []netsync.Rule{netsync.ClientsSpawn, netsync.OwnerWrites, netsync.OwnerDestroys, netsync.Transferable}
	g := fuzzGame{
		bodies:   netsync.Register[body](s, "body", append(open, netsync.ReleaseOnLeave)...),
		things:   netsync.Register[everything](s, "thing", open...),
		dossiers: netsync.Register[dossier](s, "dossier", append(open, netsync.Reliable, netsync.MasterOnLeave)...),
	}
	g.say = netsync.RegisterEvent[everything](g.bodies, "say")
	g.ropes = netsync.Register[rope](s, "rope", append(open, netsync.OnView, netsync.Rewindable)...)
	g.cars = netsync.Register[car](s, "car")
	g.steer = netsync.RegisterInput[stick](s, "steer")
	g.puff = netsync.RegisterEvent[note](g.ropes, "puff", netsync.Unreliable, netsync.OnView)
	g.ask = netsync.RegisterCall[note, note](g.bodies, "ask")
	return g
}

// handle has a node listen to every event and answer the call.
func (g fuzzGame) handle(n netsync.Node) {
	g.say.Handle(n, func(*netsync.Object[body], netsync.PlayerID, everything) {})
	g.puff.Handle(n, func(o *netsync.Object[rope], _ netsync.PlayerID, q note) { o.StateAt(time.Duration(q.N)) })
	g.ask.Handle(n, func(_ *netsync.Object[body], _ netsync.PlayerID, q note) (note, error) { return q, nil })
	if c, ok := n.(*netsync.Client); ok {
		netsync.Predict(c, g.cars, g.steer, drive)
	}
}

// openFuzzRoom returns a room in which player 1 holds object 1.
func openFuzzRoom(tb testing.TB, schema *netsync.Schema, g fuzzGame, ordered bool) *room {
	kind := datagram
	if ordered {
		kind = stream
	}
	r := newRoom(tb, kind, roomSeed)
	r.schema, r.conditions = schema, simnet.Conditions{}
	r.configure(netsync.ServerConfig{Relay: true, Joined: func(p netsync.PlayerID, _ netsync.Link) {
		_, _ = g.cars.SpawnWith(r.server, car{}, netsync.Origin{Owner: p})
		g.bodies.ScopeRegions(r.server, p, func(at netsync.Region) netsync.Interest {
			if p != 1 && at.X%4 == 3 {
				return netsync.Hidden
			}
			return netsync.Far
		})
	}})
	g.bodies.Partition(r.server, func(o *netsync.Object[body]) netsync.Region { return netsync.Region{X: int32(o.State().X / 8)} })
	held := spawnWith(r, g.bodies, r.server, body{}, netsync.Origin{Owner: r.join().Player()})
	moving := spawnWith(r, g.bodies, r.server, body{}, netsync.Origin{Name: "moving"})
	spawn(r, g.things, r.server, sample())
	spawn(r, g.dossiers, r.server, secrets)
	g.handle(r.server)
	g.handle(r.players[0].Client)
	r.simulate = func() {
		now := r.server.Tick()
		_ = moving.Set(wander(int(held.ID()), r.server.Clock())) // until a player takes it
		// Some frames are partial, for as long as there is a second player.
		r.server.SetFrameInterval(min(int(now/3%3), len(r.server.Players())))
		for o := range g.cars.All(r.server) {
			in, _ := g.steer.At(r.server, o.Owner(), now)
			_ = o.Set(drive(o.State(), in))
		}
	}
	return r
}

// step plays a tick, in which player 1 does as the other did a little earlier.
func (g fuzzGame) step(r *room, step int) {
	r.step()
	g.play(r.players[0].Client, step-3)
}

// play has a client do one of everything, a little each tick.
func (g fuzzGame) play(c *netsync.Client, step int) {
	mine := netsync.Origin{Owner: c.Player()}
	_ = g.steer.Set(c, stick{X: float64(step), Fire: step%3 == 0, Exact: float32(step), Gear: int8(step)})
	switch step {
	case 2:
		_, _ = g.ropes.SpawnWith(c, rope{}, mine)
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
		case 5:
			_ = g.ask.Send(o, netsync.ToServer, note{N: 1}, 4*tick, func(note, error) {})
			_ = g.ask.Send(o, netsync.ToOwner, note{N: 2}, 4*tick, func(note, error) {})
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
	for o := range g.ropes.InView(c) {
		_ = o.Set(rope{[]body{wander(step, 0), {}}[:1+step&1], []byte{byte(step)}, !o.View().Taut})
		_ = g.puff.Send(o, netsync.ToAll, note{N: step})
		if step == 9 {
			_ = o.Destroy()
		}
	}
	for o := range g.cars.All(c) {
		_ = o.View()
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
		for _, variant := range []string{"lossy", "capped", "in pieces"} {
			r := openFuzzRoom(f, schema, g, ordered)
			p := r.dial(schema, netsync.ClientConfig{})
			g.handle(p.Client)
			var s script
			if fromClient {
				s.add(nil) // the server runs first in a tick, and its ticks must be those acknowledged
				p.link.sent = func(packet []byte, _ bool) { s.add(packet) }
			} else {
				p.link.received = s.add
			}
			for step := range 21 {
				g.step(r, step)
				s.add(nil)
				g.play(p.Client, step)
				switch {
				case step == 3 && variant == "lossy" && !ordered:
					p.path.Set(simnet.Conditions{Loss: 0.3})
				case step == 3 && variant == "capped":
					r.server.SetMaxKbps(p.Player(), 10)
				case step == 12 && ordered && !fromClient:
					s.add([]byte{0xa1, 0, 3, 63, 1, 2}) // an input was late, which a server says only after 250 ms
				case step == 16 && variant == "in pieces":
					o := spawnWith(r, g.bodies, p.Client, body{}, netsync.Origin{Owner: p.Player()})
					r.ok(g.say.Send(o, netsync.ToAll, everything{Text: bulky + bulky[:200]}))
				case step == 19:
					r.ok(p.err)
					r.server.Kick(p.Player(), "the end")
				}
				if step%5 == 0 && step > 0 {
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
		script(packets).run(func(packet []byte) { _ = path.Client().Send(packet, true) }, func(step int) { g.step(r, step) })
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
		alive, inView := 0, 0
		g.bodies.Handle(client, netsync.Hooks[body]{
			Created:   func(*netsync.Object[body]) { alive++ },
			Destroyed: func(*netsync.Object[body], netsync.Cause) { alive-- },
		})
		g.ropes.Handle(client, netsync.Hooks[rope]{
			Appeared:    func(*netsync.Object[rope]) { inView++ },
			Disappeared: func(*netsync.Object[rope]) { inView-- },
		})
		g.handle(client)
		script(packets).run(func(packet []byte) { _ = path.Server().Send(packet, true) }, func(step int) {
			network.Advance(tick)
			_ = client.Update(network.Now())
			g.play(client, step)
		})
		client.Close()
		if alive != 0 || inView != 0 {
			t.Errorf("%d more objects were created than destroyed, and %d more appeared than disappeared", alive, inView)
		}
	})
}
