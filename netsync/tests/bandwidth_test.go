package tests

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A swarm is many bodies, each on a wandering path of its own.
type swarm struct {
	*room
	bodies  *netsync.Prefab[body]
	objects []*netsync.Object[body]
}

func wander(i int, at time.Duration) body {
	phase, t := float64(i), at.Seconds()
	return body{X: 20*phase + 80*math.Sin(t*2+phase), Y: 300 * math.Cos(t*(1+phase/500)+phase), Angle: 3 * math.Sin(t+phase)}
}

func newSwarm(r *room, size int) *swarm {
	s := &swarm{room: r, bodies: netsync.Register[body](r.schema, "body")}
	for i := range size {
		s.objects = append(s.objects, spawn(r, s.bodies, r.server, wander(i, 0)))
	}
	r.simulate = func() {
		for i, o := range s.objects {
			r.ok(o.Set(wander(i, r.server.Clock())))
		}
	}
	return s
}

// kbps plays for a while and returns a player's traffic each way.
func (r *room) kbps(p *player, d time.Duration, each func()) (down, up float64) {
	downBefore, upBefore := p.path.Down().Bytes, p.path.Up().Bytes
	r.during(d, each)
	perByte := 8 / d.Seconds() / 1000
	return float64(p.path.Down().Bytes-downBefore) * perByte, float64(p.path.Up().Bytes-upBefore) * perByte
}

// viewError returns how far a body is drawn from where it was at the moment shown.
func (s *swarm) viewError(p *player, i int) float64 {
	got, want := s.bodies.Get(p.Client, s.objects[i].ID()).View(), wander(i, p.ViewClock())
	return math.Hypot(got.X-want.X, got.Y-want.Y)
}

func (s *swarm) restsExactly(p *player) {
	s.Helper()
	s.simulate = nil
	s.run(4 * time.Second)
	for _, o := range s.objects {
		near(s.room, s.bodies.Get(p.Client, o.ID()).View(), o.State())
	}
}

func TestWorldAtRestCostsUnderTwoKilobits(t *testing.T) {
	onEachLink(t, func(r *room) {
		s := newSwarm(r, 500)
		hands := netsync.Register[body](r.schema, "hand", netsync.OwnerWrites, netsync.ClientsSpawn)
		a := r.join()
		hand := spawnWith(r, hands, a.Client, body{}, netsync.Origin{Owner: a.Player()})
		r.settle()
		s.restsExactly(a)
		down, up := r.kbps(a, 10*time.Second, func() {
			// Writing the same values again is not a change.
			r.ok(hand.Set(hand.State()))
			r.ok(s.objects[0].Set(s.objects[0].State()))
		})
		if down > 2 || up > 2 {
			r.Errorf("%.2f kbit/s down and %.2f up", down, up)
		}
	})
}

func TestBandwidthCap(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions.Loss = 0
		s := newSwarm(r, 300)
		capped, free := r.join(), r.join()
		r.settle()
		full, _ := r.kbps(free, time.Second, func() {})
		limit := full * 0.6
		r.server.SetMaxKbps(capped.Player(), int(limit))
		const held = 299
		r.ok(s.objects[held].Give(capped.Player()))
		s.bodies.Scope(r.server, capped.Player(), func(o *netsync.Object[body]) netsync.Interest {
			if o.ID() <= 100 {
				return netsync.Near
			}
			return netsync.Far
		})
		r.run(3 * time.Second)

		sums, ticks := make([]float64, 300), 0.0
		down, _ := r.kbps(capped, 4*time.Second, func() {
			ticks++
			for i := range sums {
				sums[i] += s.viewError(capped, i)
			}
			near(r, s.bodies.Get(free.Client, 150).State(), wander(149, ticksTime(free.Tick())))
		})
		mean := func(sums []float64) (total float64) {
			for _, sum := range sums {
				total += sum / ticks / float64(len(sums))
			}
			return total
		}
		ofHeld, ofNear, ofFar := mean(sums[held:]), mean(sums[:100]), mean(sums[100:held])
		r.Logf("%.0f of %.0f kbit/s; mean error held %.2f, near %.2f, far %.2f px", down, limit, ofHeld, ofNear, ofFar)
		equal(r, "within the cap", down <= limit*1.02, true)
		equal(r, "held first, then near, then far", ofHeld <= ofNear*1.1 && ofNear < ofFar, true)
		s.restsExactly(capped)
	})
}

func TestNothingStarvesUnderASevereCap(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{MaxKbps: 24})
		s := newSwarm(r, 300)
		a := r.join()
		r.run(5 * time.Second)
		updates := map[netsync.ID]int{}
		s.bodies.Handle(a.Client, netsync.Hooks[body]{Updated: func(o *netsync.Object[body]) { updates[o.ID()]++ }})
		if down, _ := r.kbps(a, 5*time.Second, func() {}); down > 24*1.1 {
			r.Errorf("sent %.1f kbit/s", down)
		}
		for _, o := range s.objects {
			if updates[o.ID()] < 4 {
				r.Fatalf("object %d had %d updates in 5 s", o.ID(), updates[o.ID()])
			}
		}
		s.restsExactly(a)
	})
}

func TestLongOrLossyLinkIsNotTakenForASlowOne(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions = simnet.Conditions{}
		s := newSwarm(r, 20)
		a := r.join()
		r.settle()
		a.frame = func() { near(r, s.bodies.Get(a.Client, 1).State(), wander(0, ticksTime(a.Tick()))) }
		for _, c := range []simnet.Conditions{simnet.Awful.Conditions(), {RTT: 400 * ms}, simnet.Mobile.Conditions()} {
			a.path.Set(c)
			r.run(30 * time.Second)
		}
	})
}

func TestSlowLinkLowersItsOwnRate(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions.Loss, r.conditions.Duplicate = 0, 0
		s := newSwarm(r, 150)
		a := r.join()
		r.settle()
		full, _ := r.kbps(a, time.Second, func() {})
		slow := r.conditions
		slow.Kbps = int(full / 3)
		a.path.Set(slow)
		r.run(12 * time.Second)
		var stalest time.Duration
		down, _ := r.kbps(a, 8*time.Second, func() { stalest = max(stalest, ticksTime(r.server.Tick()-a.Tick())) })
		r.ok(a.err)
		if stalest > 750*ms || down > float64(slow.Kbps)*1.2 || down < float64(slow.Kbps)/3 {
			r.Errorf("sent %.0f kbit/s down a line of %d, with frames up to %v old", down, slow.Kbps, stalest)
		}

		a.path.Set(r.conditions)
		r.run(20 * time.Second)
		if again, _ := r.kbps(a, time.Second, func() {}); again < full*0.8 {
			r.Errorf("%.0f kbit/s once the line has recovered, %.0f before", again, full)
		}
		s.restsExactly(a)
	})
}

func TestDrainingClientKeepsItsFrames(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions = simnet.Conditions{}
		s := newSwarm(r, 10)
		a := r.joinWith(netsync.ClientConfig{Drain: true})
		r.settle()
		before := a.Stats().Frames
		r.run(10 * time.Second)
		equal(r, "frames", a.Stats().Frames-before, 10*tickRate)
		equal(r, "objects decoded", count(s.bodies, a.Client), 0)
	})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, variety := range []string{"shared", "scoped", "capped"} {
		t.Run(variety, func(t *testing.T) {
			onEachLink(t, func(r *room) {
				r.conditions = simnet.Conditions{RTT: 40 * ms}
				s := newSwarm(r, 100)
				hands := netsync.Register[body](r.schema, "hand", netsync.OwnerWrites, netsync.ClientsSpawn)
				a, b := r.join(), r.join()
				hand := spawnWith(r, hands, a.Client, body{}, netsync.Origin{Owner: a.Player()})
				switch variety {
				case "scoped":
					s.bodies.Scope(r.server, b.Player(), func(o *netsync.Object[body]) netsync.Interest {
						return []netsync.Interest{netsync.Hidden, netsync.Far, netsync.Near}[o.ID()%3]
					})
				case "capped":
					r.server.SetMaxKbps(b.Player(), 50)
				}
				var drawn body
				halfSecond := func() {
					for range tickRate / 2 {
						r.ok(hand.Set(wander(0, a.Clock())))
						r.step()
						for o := range s.bodies.All(b.Client) {
							drawn = o.View()
						}
					}
				}
				for range 14 {
					halfSecond()
				}
				equal(r, "allocations in 60 ticks", testing.AllocsPerRun(10, halfSecond), 0)
				equal(r, "something was drawn", drawn != body{}, true)
			})
		})
	}
}

func TestClientsTakeTurnsAtALongerFrameInterval(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions.Loss, r.conditions.Jitter = 0, 0
	bodies := netsync.Register[body](r.schema, "body")
	o, err := bodies.Spawn(r.server, body{})
	r.ok(err)
	r.simulate = func() { r.ok(o.Set(body{X: float64(r.server.Tick())})) }
	a, b := r.join(), r.join()
	r.server.SetFrameInterval(2)
	r.settle()
	frames := r.server.Stats().Frames
	r.during(time.Second, func() {
		if frames++; r.server.Stats().Frames != frames {
			r.Fatal("a tick did not send exactly one of the two a frame")
		}
		for _, p := range []*player{a, b} {
			seen := bodies.Get(p, o.ID())
			if moment := p.ViewClock().Seconds() * tickRate; seen.State().X != float64(p.Tick()) || math.Abs(seen.View().X-moment) > 0.1 {
				r.Fatalf("on tick %d a client has %v, and shows %v at %.2f", p.Tick(), seen.State().X, seen.View().X, moment)
			}
		}
	})
}
