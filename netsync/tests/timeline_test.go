package tests

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

type shot struct {
	X      float64 `net:"step=0.0625,lerp"`
	Colour string
}

func TestWhatHappensIsShownWhenTheViewGetsThere(t *testing.T) {
	const speed = 10 // a tick
	for _, rate := range []float64{tickRate, 20} {
		onEachLink(t, func(r *room) {
			r.conditions = simnet.Conditions{RTT: 100 * ms, Jitter: 80 * ms}
			shots := netsync.Register[shot](r.schema, "shot", netsync.OnView)
			bang := netsync.RegisterEvent[note](shots, "bang", netsync.OnView)
			p := r.join()
			busy := spawn(r, netsync.Register[dot](r.schema, "dot"), r.server, dot{})
			r.simulate = func() { r.ok(busy.Set(dotAt(r.server.Clock()))) }
			r.run(3 * time.Second)

			// Each thing is to be seen within a frame, and a send interval, of where it happened.
			var log transcript
			near := func(what string, o *netsync.Object[shot], x float64) {
				if log.add("%s", what); math.Abs(o.View().X-x) > speed*(1+tickRate/rate) {
					r.Errorf("at rate %v, %s at %v, and not at %v", rate, what, o.View().X, x)
				}
			}
			shots.Handle(p.Client, netsync.Hooks[shot]{
				Created: func(*netsync.Object[shot]) {
					log.add("created, with %d in view", len(slices.Collect(shots.InView(p.Client))))
				},
				Appeared:    func(o *netsync.Object[shot]) { near("appeared", o, 0) },
				Destroyed:   func(*netsync.Object[shot], netsync.Cause) { log.add("destroyed") },
				Disappeared: func(o *netsync.Object[shot]) { near("disappeared", o, 6200) },
			})
			bang.Handle(p.Client, func(o *netsync.Object[shot], _ netsync.PlayerID, _ note) { near("bang", o, 600) })

			var o *netsync.Object[shot]
			age := 0
			r.simulate = func() {
				r.ok(busy.Set(dotAt(r.server.Clock())))
				switch state := (shot{X: float64(age * speed)}); {
				case age == 0:
					o = spawn(r, shots, r.server, state)
					o.SetRate(rate)
				case age < 30:
					r.ok(o.Set(state))
				case age < 90:
					r.ok(o.Set(shot{state.X, "red"}))
				case age == 90:
					r.ok(o.Teleport(shot{state.X + 5000, "red"}))
				case age < 120:
					r.ok(o.Set(shot{state.X + 5000, "red"}))
				case age == 120:
					r.ok(o.Destroy())
				}
				if age == 60 {
					r.ok(bang.Send(o, netsync.ToAll, note{}))
				}
				age++
			}
			var last shot
			r.during(2*time.Second, func() {
				for o := range shots.InView(p.Client) {
					now := o.View()
					if now.Colour != last.Colour {
						near("red", o, 300)
					}
					if now.X > last.X+3*speed {
						near("jumped", o, 5900)
						equal(r, "it had got near the place", last.X > 900-speed*(2+tickRate/rate) && last.X <= 900, true)
					}
					last = now
				}
			})
			log.want(r, "created, with 0 in view", "appeared", "red", "bang", "jumped", "destroyed", "disappeared")
		})
	}
}

func TestTheViewHasWhatWasThereOrIsOwnAtOnceAndLosesNothingAtTheEnd(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = simnet.Conditions{RTT: 100 * ms}
	shots := netsync.Register[shot](r.schema, "shot", netsync.OnView, netsync.ClientsSpawn)
	bang := netsync.RegisterEvent[note](shots, "bang", netsync.OnView)
	var log transcript
	hooks := netsync.Hooks[shot]{
		Appeared:    func(o *netsync.Object[shot]) { log.add("+%s", o.State().Colour) },
		Disappeared: func(o *netsync.Object[shot]) { log.add("-%s", o.State().Colour) },
	}
	old := spawn(r, shots, r.server, shot{Colour: "old"})
	p := r.dial(r.schema, netsync.ClientConfig{})
	shots.Handle(p.Client, hooks)
	bang.Handle(p.Client, func(*netsync.Object[shot], netsync.PlayerID, note) { log.add("bang") })
	r.until("it has joined", p.Joined)
	spawn(r, shots, p.Client, shot{Colour: "own"})
	log.want(r, "+old", "+own")

	r.settle()
	r.ok(bang.Send(old, netsync.ToAll, note{}))
	r.ok(old.Destroy())
	seen(r, shots, p.Client, spawn(r, shots, r.server, shot{Colour: "new"}).ID())
	log.want(r)
	p.Close()
	log.want(r, "+new", "bang", "-old", "-new", "-own")
	equal(r, "objects in view", len(slices.Collect(shots.InView(p.Client))), 0)
}

func TestTheServerRemembersASecond(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	shots := netsync.Register[shot](r.schema, "shot", netsync.Rewindable)
	r.run(time.Second)
	born := r.server.Clock()
	o := spawn(r, shots, r.server, shot{})
	r.simulate = func() {
		r.ok(o.Set(shot{float64(r.server.Tick()), []string{"even", "odd"}[r.server.Tick()%2]}))
	}
	at := func(clock time.Duration, want shot, known bool) {
		r.Helper()
		if got, ok := o.StateAt(clock); ok != known || math.Abs(got.X-want.X) > 1e-3 || got.Colour != want.Colour {
			r.Errorf("at %v: got %v, %t, want %v, %t", clock, got, ok, want, known)
		}
	}
	r.until("tick 150", func() bool { return r.server.Tick() == 150 })
	at(born-tick, shot{121, "odd"}, false)
	r.until("tick 480", func() bool { return r.server.Tick() == 480 })
	at(3500*ms+tick/2, shot{420.5, "even"}, true)
	at(3500*ms+tick, shot{421, "odd"}, true)
	at(time.Second, shot{360, "even"}, false)
	at(math.MaxInt64, shot{480, "even"}, false)
	at(math.MinInt64, shot{360, "even"}, false)

	_, known := spawn(r, netsync.Register[dot](r.schema, "dot"), r.server, dot{}).StateAt(r.server.Clock())
	equal(r, "known without the rule", known, false)
}
