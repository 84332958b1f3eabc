package tests

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// These tests are of lines that are slow, capped or lossy, and not dead.

// jostle makes a swarm's motion hard to predict, as collisions do.
func (s *swarm) jostle() {
	chance := rand.New(rand.NewPCG(roomSeed, 0))
	speeds := make([]body, len(s.objects))
	s.simulate = func() {
		for i, o := range s.objects {
			v, b := &speeds[i], o.State()
			v.X, v.Y = v.X*0.99+chance.NormFloat64()/20, v.Y*0.99+chance.NormFloat64()/20
			s.ok(o.Set(body{X: b.X + v.X, Y: b.Y + v.Y}))
		}
	}
}

func (r *room) staleness(p *player) time.Duration { return ticksTime(r.server.Tick() - p.Tick()) }

func TestALargeWorldComesDownASlowLine(t *testing.T) {
	onEachLink(t, func(r *room) {
		notes := netsync.Register[note](r.schema, "note")
		for i := range 40 {
			spawn(r, notes, r.server, note{Text: bulky[i:]})
		}
		r.conditions = simnet.Conditions{RTT: 40 * ms, Kbps: 256}
		a := r.dial(r.schema, netsync.ClientConfig{})
		r.run(5 * time.Second)
		if arrived, total := a.Progress(); arrived < total*2/5 || arrived > total*3/5 || total < 300_000 {
			r.Errorf("half way, the progress is %d of %d", arrived, total)
		}
		r.until("it has joined", a.Joined)
		equal(r, "objects", count(notes, a.Client), 40)
		r.settle()
		r.ok(a.err)
		_, total := a.Progress()
		equal(r, "bytes awaited", total, 0)
	})
}

func TestAnOwnerOnAThinUplinkSendsFewerFreshWrites(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions = simnet.Conditions{RTT: 40 * ms}
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
		a := r.join()
		var o *netsync.Object[note]
		for range 20 {
			o = spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()})
		}
		r.settle()
		var oldest time.Duration
		write := func() {
			for mine := range notes.All(a.Client) {
				r.ok(mine.Set(note{N: int(r.server.Tick())}))
			}
			oldest = max(oldest, ticksTime(r.server.Tick()-netsync.Tick(o.State().N)))
		}
		_, offered := r.kbps(a, time.Second, write)
		a.path.Set(simnet.Conditions{RTT: 40 * ms, Kbps: int(offered / 4)})
		r.during(8*time.Second, write)
		oldest = 0
		_, up := r.kbps(a, 20*time.Second, write)
		if r.Logf("%.0f of %.0f kbit/s, up to %v old", up, offered, oldest); oldest > time.Second || up < offered/8 {
			r.Fail()
		}
	})
}

func TestTheViewCatchesUpWhenTheLineShrinks(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions = simnet.Conditions{RTT: 40 * ms}
		newSwarm(r, 300).jostle()
		a := r.join()
		r.settle()
		full, _ := r.kbps(a, time.Second, func() {})
		a.path.Set(simnet.Conditions{RTT: 40 * ms, Kbps: int(full / 10)})
		var early, late time.Duration
		r.during(10*time.Second, func() { early = max(early, r.staleness(a)) })
		r.during(12*time.Second, func() { late = max(late, r.staleness(a)) })
		r.ok(a.err)
		if r.Logf("from %.0f kbit/s: up to %v behind, and %v after 10 s", full, early, late); early > 7*time.Second || late > 1250*ms {
			r.Fail()
		}
	})
}

// None of these may carry the other objects' state past the cap.
func TestOnlyWhatMustArriveMayExceedACap(t *testing.T) {
	const kbps = 32
	for _, what := range []string{"heartbeats", "events", "owners", "reliable state", "unseen reliable state"} {
		t.Run(what, func(t *testing.T) {
			onEachLink(t, func(r *room) {
				r.configure(netsync.ServerConfig{MaxKbps: kbps})
				r.conditions.Loss /= 5
				s := newSwarm(r, 600)
				s.jostle()
				notes := netsync.Register[note](r.schema, "note", netsync.Reliable)
				poke := netsync.RegisterEvent[note](s.bodies, "poke")
				near := spawn(r, notes, r.server, note{Text: bulky[:1000]})
				far := spawnWith(r, notes, r.server, note{}, netsync.Origin{Group: 7})
				a := r.join()
				r.run(3 * time.Second)
				sent, heard, frames := 0, 0, a.Stats().Frames
				poke.Handle(a.Client, func(*netsync.Object[body], netsync.PlayerID, note) { heard++ })
				s.bodies.Handle(a.Client, netsync.Hooks[body]{OwnerChanged: func(*netsync.Object[body], netsync.PlayerID) { heard++ }})
				notes.Handle(a.Client, netsync.Hooks[note]{Updated: func(*netsync.Object[note]) { heard++ }})
				down, _ := r.kbps(a, 5*time.Second, func() {
					if r.server.Tick()%6 != 0 {
						return
					}
					switch sent++; what {
					case "events":
						r.ok(poke.Send(s.objects[sent], netsync.ToAll, note{}))
					case "owners":
						r.ok(s.objects[sent].Give(a.Player()))
					case "reliable state":
						r.ok(near.Set(note{N: sent, Text: bulky[:1000]}))
					case "unseen reliable state":
						r.ok(far.Set(note{N: int(r.server.Tick())}))
						sent--
					default:
						sent--
					}
				})
				frames = a.Stats().Frames - frames
				r.settle()
				if down > kbps*1.1 || heard != sent || frames < 5 {
					r.Errorf("%.0f kbit/s under a cap of %d, in %d frames; %d of %d changes were heard", down, kbps, frames, heard, sent)
				}
			})
		})
	}
}

// delayOn returns the mean delay of a view, and its kbit/s, while events are sent.
func delayOn(t *testing.T, kind linkKind, c simnet.Conditions, eventsASecond int) (delay time.Duration, kbps float64) {
	r := newRoom(t, kind, roomSeed)
	r.conditions = c
	s := newSwarm(r, 100)
	s.jostle()
	poke := netsync.RegisterEvent[note](s.bodies, "poke")
	a := r.join()
	r.run(3 * time.Second)
	const seconds = 12
	kbps, _ = r.kbps(a, seconds*time.Second, func() {
		if int(r.server.Tick())%tickRate*eventsASecond%tickRate < eventsASecond {
			r.ok(poke.Send(s.objects[0], netsync.ToAll, note{}))
		}
		delay += a.Stats().Delay / (seconds * tickRate)
	})
	return delay, kbps
}

func TestEventsDoNotStallDatagrams(t *testing.T) {
	lossy := simnet.Conditions{RTT: 100 * ms, Loss: 0.05}
	quiet, _ := delayOn(t, datagram, lossy, 0)
	busy, _ := delayOn(t, datagram, lossy, 10)
	if t.Logf("the view's delay is %v, and %v with events", quiet, busy); busy > quiet+5*ms || busy > 25*ms {
		t.Fail()
	}
}

func TestDatagramsCostUnderTwiceAStream(t *testing.T) {
	for _, c := range []simnet.Conditions{{RTT: 100 * ms}, simnet.Mobile.Conditions()} {
		_, onStream := delayOn(t, stream, c, 0)
		_, onDatagrams := delayOn(t, datagram, c, 0)
		if t.Logf("%+v: %.0f kbit/s against %.0f", c, onDatagrams, onStream); onDatagrams > 2*onStream {
			t.Fail()
		}
	}
}

func TestAnOutageIsNotTakenForASlowLine(t *testing.T) {
	onEachLink(t, func(r *room) {
		healthy := simnet.Conditions{RTT: 40 * ms}
		r.conditions = healthy
		s := newSwarm(r, 20)
		a := r.join()
		a.frame = func() { near(r, s.bodies.Get(a.Client, 1).State(), wander(0, ticksTime(a.Tick()))) }
		for i := range 10 {
			r.run(3*time.Second + time.Duration(i)*70*ms)
			equal(r, "fresh", r.staleness(a) < 50*ms, true)
			a.path.Set(simnet.Conditions{RTT: 40 * ms, Loss: 1})
			r.run(time.Duration(1+i%3) * 700 * ms)
			a.path.Set(healthy)
		}
	})
}

func TestAnOwnerWritesOnWhileALargeFrameComesDown(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions = simnet.Conditions{RTT: 40 * ms, Kbps: 256}
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
		a := r.join()
		o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()})
		mine := seen(r, notes, a.Client, o.ID())
		write := func() { r.ok(mine.Set(note{N: int(r.server.Tick())})) }
		r.during(2*time.Second, write)
		for i := range 40 {
			spawn(r, notes, r.server, note{Text: bulky[i:]})
		}
		r.during(20*time.Second, func() {
			if write(); ticksTime(r.server.Tick()-netsync.Tick(o.State().N)) > 500*ms {
				r.Fatal("the owner's state is half a second old, on an idle uplink")
			}
		})
		equal(r, "objects", count(notes, a.Client), 41)
	})
}
