package tests

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestAdmission(t *testing.T) {
	onEachLink(t, func(r *room) {
		var got transcript
		r.configure(netsync.ServerConfig{
			Admit: func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
				if string(hello) != "sesame" {
					return netsync.Admission{}, errors.New("wrong password")
				}
				return netsync.Admission{Reply: []byte("welcome")}, nil
			},
			Joined: func(p netsync.PlayerID, _ netsync.Link) { got.add("joined %d", p) },
		})
		stranger := r.dial(r.schema, netsync.ClientConfig{Hello: []byte("please")})
		friend := r.joinWith(netsync.ClientConfig{Hello: []byte("sesame")})
		r.settle()
		got.want(r, "joined 1")
		equal(r, "reply", string(friend.Reply()), "welcome")
		refusedWith(r, stranger.err, "wrong password")
		equal(r, "connections", r.server.Stats().Connections, 1)
		equal(r, "players who left", len(r.left), 0)
	})
}

func refusedWith(r *room, err error, reason string) {
	r.Helper()
	if refusal, ok := errors.AsType[*netsync.Refusal](err); !ok || refusal.Reason != reason {
		r.Errorf("got %v, want a refusal: %s", err, reason)
	}
}

func TestAnotherProtocolVersionIsToldSo(t *testing.T) {
	onEachLink(t, func(r *room) {
		for hello, says := range map[string][]string{
			"\x01netsync\x63":          {"version 99", "version 3", "update the server"},
			"\x0fnetsync\x81\x00\x01T": {"version 1", "version 3", "update the client"},
		} {
			a := r.dial(r.schema, netsync.ClientConfig{})
			r.ok(a.link.Send([]byte(hello), true)) // ahead of its own hello
			r.settle()
			r.fails(a.err, says...)
			equal(r, "ErrVersion", errors.Is(a.err, netsync.ErrVersion), true)
		}
	})
}

func TestAPasswordIsProvedAndNeverSent(t *testing.T) {
	onEachLink(t, func(r *room) {
		var required string
		r.configure(netsync.ServerConfig{Admit: func(netsync.Link, []byte) (netsync.Admission, error) {
			return netsync.Admission{Password: required, Token: "ann"}, nil
		}})
		try := func(password string) (p *player, sent []string) {
			p = r.dial(r.schema, netsync.ClientConfig{Password: password})
			p.link.sent = func(packet []byte, _ bool) { sent = append(sent, string(packet)) }
			r.settle()
			equal(r, "the password was sent", strings.Contains(strings.Join(sent, ""), "sesame"), false)
			return p, sent
		}
		_, sent := try("sesame")
		equal(r, "a proof that nobody asked for", sent[1][0] == 6, false)

		required = "sesame"
		ann, sent := try("sesame")
		for password, reason := range map[string]string{"": "this server needs a password", "Sesame": "wrong password"} {
			p, _ := try(password)
			refusedWith(r, p.err, reason)
			equal(r, "ErrPassword", errors.Is(p.err, netsync.ErrPassword), true)
		}
		replay := r.dial(r.schema, netsync.ClientConfig{})
		r.ok(errors.Join(replay.link.Send([]byte(sent[0]), true), replay.link.Send([]byte(sent[1]), true)))
		r.settle()
		refusedWith(r, replay.err, "wrong password")
		r.ok(ann.err) // nobody took her seat on the way to being refused
		equal(r, "joined", ann.Joined(), true)
	})
}

func TestLeftTellsLeavingFromBeingLost(t *testing.T) {
	onEachLink(t, func(r *room) {
		leaves, lost := r.join(), r.join()
		leaves.Close()
		lost.path.Cut()
		r.until("both have gone", func() bool { return len(r.left) == 2 })
		r.ok(r.left[leaves.Player()])
		equal(r, "timed out", errors.Is(r.left[lost.Player()], netsync.ErrTimeout), true)
	})
}

func TestRoomTooLargeForAPacketIsRefusedWithTheCause(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	notes := netsync.Register[note](r.schema, "note")
	for i := range netsync.MaxServerPacket/(2*len(bulky)) + 10 {
		spawn(r, notes, r.server, note{Text: bulky[i%2:] + bulky})
	}
	a := r.dial(r.schema, netsync.ClientConfig{})
	r.until("the client is told", func() bool { return a.err != nil })
	r.fails(a.err, "too large", "16777216")
}

func TestKickAndCloseSayWhy(t *testing.T) {
	onEachLink(t, func(r *room) {
		a, b := r.join(), r.join()
		r.server.Kick(a.Player(), "be nice")
		r.settle()
		refusedWith(r, a.err, "be nice")
		r.ok(b.err)
		r.server.Close("bedtime")
		late := r.dial(r.schema, netsync.ClientConfig{})
		r.settle()
		refusedWith(r, b.err, "bedtime")
		r.fails(late.err)
		equal(r, "the error is final", b.Update(r.network.Now()), b.err)
	})
}

func TestDeadLinksAreNoticed(t *testing.T) {
	onEachLink(t, func(r *room) {
		cut, reset, idle := r.join(), r.join(), r.join()
		mute := r.kind.open(r.network, r.conditions) // connects and never says hello
		r.server.Accept(mute.Server())
		cause := errors.New("connection reset")
		cut.path.Cut()
		reset.path.Fail(cause)
		r.run(100 * ms)
		if !errors.Is(reset.err, cause) || !errors.Is(r.left[reset.Player()], cause) {
			r.Errorf("the client got %v and the server %v", reset.err, r.left[reset.Player()])
		}
		r.run(7 * time.Second)
		r.ok(cut.err)
		r.run(2 * time.Second)
		r.fails(cut.err)
		r.fails(r.left[cut.Player()])
		equal(r, "connections", r.server.Stats().Connections, 1)
		r.run(time.Minute)
		r.ok(idle.err)
	})
}

func TestResumeAsTheSamePlayer(t *testing.T) {
	for _, away := range []time.Duration{0, 10 * time.Second} { // before and after the server notices
		onEachLink(t, func(r *room) {
			r.configure(netsync.ServerConfig{Admit: func(_ netsync.Link, hello []byte) (netsync.Admission, error) {
				return netsync.Admission{Resume: netsync.PlayerID(len(hello))}, nil
			}})
			notes := netsync.Register[note](r.schema, "note", netsync.ClientsSpawn)
			a, b := r.join(), r.join()
			before := spawn(r, notes, a.Client, note{N: 1}).ID()
			r.settle()
			r.ok(notes.Get(r.server, before).Destroy())
			a.path.Cut()
			r.run(away)

			again := r.joinWith(netsync.ClientConfig{Hello: []byte{1}})
			equal(r, "player", again.Player(), 1)
			after := spawn(r, notes, again.Client, note{N: 2}).ID()
			equal(r, "an id was reused", after == before, false)
			equal(r, "state", seen(r, notes, b.Client, after).State().N, 2)
			r.run(10 * time.Second)
			r.ok(again.err)
			equal(r, "players", len(b.Players()), 2)
		})
	}
}

func TestRubbishEndsOnlyItsOwnConnection(t *testing.T) {
	onEachLink(t, func(r *room) {
		a, b, c := r.join(), r.join(), r.join()
		rubbish := []byte("GET / HTTP/1.1\r\n\r\n")
		stranger := r.dial(r.schema, netsync.ClientConfig{})
		r.ok(stranger.path.Client().Send(rubbish, true))
		r.ok(a.link.Send(rubbish, true))
		r.ok(b.link.Send(make([]byte, netsync.MaxClientPacket+1), true))
		r.settle()
		r.fails(a.err)
		r.fails(b.err)
		r.ok(c.err)

		c.link.injected = [][]byte{rubbish}
		r.step()
		r.fails(c.err)
	})
}

func TestFloodIsRefusedAndDisturbsNobody(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxMessageRate: 1000})
		r.conditions = simnet.Conditions{}
		notes := netsync.Register[note](r.schema, "note")
		say := netsync.RegisterEvent[note](notes, "say")
		heard := 0
		say.Handle(r.server, func(*netsync.Object[note], netsync.PlayerID, note) { heard++ })
		flooder, b := r.join(), r.join()
		o := spawn(r, notes, r.server, note{})
		on := seen(r, notes, flooder.Client, o.ID())
		r.simulate = func() { r.ok(o.Set(note{N: int(r.server.Tick())})) }
		r.during(3*time.Second, func() {
			for range 200 {
				_ = say.Send(on, netsync.ToServer, note{}) // fails once it is thrown out
			}
			equal(r, "the other player's tick", b.Tick(), r.server.Tick())
		})
		r.fails(flooder.err, "1000")
		if heard > 5000 {
			r.Errorf("the server handled %d events", heard)
		}
	})
}

func heapInUse() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// A hidden browser tab: the client is not updated for five minutes.
func TestClientThatStopsReading(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{Timeout: 10 * time.Minute})
		r.conditions = simnet.Conditions{}
		bodies := netsync.Register[body](r.schema, "body", netsync.Transferable, netsync.ReleaseOnLeave)
		hidden, b := r.joinWith(netsync.ClientConfig{Timeout: 10 * time.Minute}), r.join()
		held := spawnWith(r, bodies, r.server, body{}, netsync.Origin{Owner: hidden.Player()})
		r.simulate = func() {
			r.ok(held.Set(body{X: float64(r.server.Tick())}))
			if o := bodies.Get(r.server, spawn(r, bodies, r.server, body{}).ID()-20); o != nil && o != held {
				r.ok(o.Destroy())
			}
		}
		r.settle()
		hidden.paused = true
		r.run(10 * time.Second)
		equal(r, "owner", held.Owner(), netsync.Nobody)

		heap, sent := heapInUse(), hidden.path.Down().Bytes
		r.during(5*time.Minute, func() {
			if b.Tick() != r.server.Tick() {
				r.Fatalf("the other player is at tick %d", b.Tick())
			}
		})
		if grown, more := heapInUse()-heap, hidden.path.Down().Bytes-sent; grown > 1<<20 || more > 500<<10 {
			r.Errorf("the heap grew by %d bytes, and %d more were sent", grown, more)
		}

		hidden.paused = false
		r.settle()
		r.ok(hidden.err)
		equal(r, "tick", hidden.Tick(), r.server.Tick())
		equal(r, "objects", count(bodies, hidden.Client), count(bodies, r.server))
		near(r, bodies.Get(hidden.Client, held.ID()).State(), held.State())
	})
}

// Equal blobs code to almost nothing, so the size of a frame does not bound them.
func TestClientRefusesMoreStateThanItWillHold(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	heaps := netsync.Register[struct{ Text string }](r.schema, "heap")
	a := r.join()
	text := strings.Repeat("x", 16000)
	for range 4300 {
		spawn(r, heaps, r.server, struct{ Text string }{text})
	}
	r.until("the client gives up", func() bool { return a.err != nil })
	r.fails(a.err, "heap", "too large")
}
