package tests

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestViewIsSmoothAndItsDelayAdaptsToJitter(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies, o := glide(r)
		a := r.join()
		copied := seen(r, bodies, a.Client, o.ID())
		for _, c := range []simnet.Conditions{{}, {RTT: 200 * ms, Jitter: 20 * ms}, {RTT: 200 * ms, Jitter: 80 * ms}, {RTT: 30 * ms, Jitter: 8 * ms}} {
			a.path.Set(c)
			r.run(10 * time.Second)
			last := copied.View().X
			r.during(5*time.Second, func() {
				x := copied.View().X
				added := r.server.Clock() - a.ViewClock() - c.RTT/2
				if math.Abs(x-last-1) > 0.25 || math.Abs(x-a.ViewClock().Seconds()*tickRate) > pixelStep || added > c.Jitter+25*ms {
					r.Fatalf("%+v: moved from %v to %v at %v, with %v of added delay", c, last, x, a.ViewClock(), added)
				}
				last = x
			})
		}
	})
}

func TestViewAtLooksBack(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies, o := glide(r)
		a := r.join()
		r.run(2 * time.Second)
		then := a.Tick() - 30
		near(r, bodies.Get(a.Client, o.ID()).ViewAt(ticksTime(then)+tick/2), body{X: float64(then) + 0.5})
	})
}

func TestProxiesFollowAnOwnerSmoothly(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions.Loss = 0
		bodies := netsync.Register[body](r.schema, "body", netsync.OwnerWrites, netsync.ClientsSpawn)
		a, b := r.join(), r.join()
		mine := spawnWith(r, bodies, a.Client, body{}, netsync.Origin{Owner: a.Player()})
		theirs := seen(r, bodies, b.Client, mine.ID())
		steps, last, jerks := 0, 0.0, 0
		r.during(10*time.Second, func() {
			if steps++; steps%2 == 0 { // the owner draws at 60 Hz
				r.ok(mine.Set(body{X: float64(steps)}))
			}
			x := theirs.View().X
			if steps > 4*tickRate && math.Abs(x-last-1) > 0.3 {
				jerks++
			}
			last = x
		})
		if jerks > 7 {
			r.Errorf("%d of 720 frames jerked", jerks)
		}
	})
}

func TestSlowSendRateIsStillInterpolated(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions.Loss = 0
		bodies, o := glide(r)
		o.SetRate(10)
		copied := seen(r, bodies, r.join().Client, o.ID())
		r.run(4 * time.Second)
		last := copied.View().X
		r.during(3*time.Second, func() {
			x := copied.View().X
			if math.Abs(x-last-1) > 0.5 {
				r.Fatalf("moved from %v to %v in a tick", last, x)
			}
			last = x
		})
	})
}

func TestExtrapolationIsBounded(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies, o := glide(r)
		a := r.joinWith(netsync.ClientConfig{MaxExtrapolation: 100 * ms})
		r.settle()
		a.path.Cut()
		copied, furthest := bodies.Get(a.Client, o.ID()), 0.0
		r.during(3*time.Second, func() { furthest = max(furthest, copied.View().X-copied.State().X) })
		if furthest < 6 || furthest > 12.1 {
			r.Errorf("ran %v ticks past the last frame, want 12", furthest)
		}
		equal(r, "stalled", a.Stats().Stalled, true)
	})
}

func TestRestIsNeitherAStallNorASlowStart(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.conditions.Loss = 0
		bodies, o := glide(r)
		a := r.join()
		r.run(3 * time.Second)
		copied, move := bodies.Get(a.Client, o.ID()), r.simulate
		r.simulate = nil
		rest := o.State().X
		r.during(2*time.Second+100*ms, func() {
			if x := copied.View().X; x > rest+pixelStep || a.Stats().Stalled {
				r.Fatalf("drawn at %v, resting at %v; stalled: %t", x, rest, a.Stats().Stalled)
			}
		})
		equal(r, "resting", a.Stats().Resting, true)

		woke := r.server.Clock()
		r.simulate = move
		r.during(time.Second, func() {
			if x := copied.View().X; a.ViewClock() < woke && x != rest {
				r.Fatalf("drawn at %v before it left %v", x, rest)
			}
		})
	})
}

func TestTeleportIsNeverInterpolated(t *testing.T) {
	eachWriter(t, nil, func(r *room, _ *netsync.Prefab[body], writer, reader *netsync.Object[body], on *player) {
		writer.SetRate(20)
		for i := range 20 {
			to := float64(1000 * (1 - i%2))
			r.ok(writer.Teleport(body{X: to}))
			r.during(700*ms, func() {
				r.ok(writer.Set(body{X: to, Y: writer.State().Y + 1}))
				for _, x := range []float64{reader.View().X, reader.ViewAt(on.ViewClock() - tick/2).X} {
					if x != 0 && x != 1000 {
						r.Fatalf("drawn at %v, on the way", x)
					}
				}
			})
			equal(r, "place", reader.View().X, to)
		}
	})
}

func TestAngleTurnsTheShortWay(t *testing.T) {
	for _, spin := range []float64{0.05, -0.05} {
		for _, rate := range []float64{tickRate, 10} { // with gaps between the snapshots
			onEachLink(t, func(r *room) {
				bodies := netsync.Register[body](r.schema, "body")
				o := spawn(r, bodies, r.server, body{})
				o.SetRate(rate)
				r.simulate = func() { r.ok(o.Set(body{Angle: math.Remainder(spin*float64(r.server.Tick()), 2*math.Pi)})) }
				a := r.join()
				copied := seen(r, bodies, a.Client, o.ID())
				r.run(2 * time.Second)
				last, total := copied.View().Angle, 0.0
				r.during(10*time.Second, func() {
					step := turn(last, copied.View().Angle)
					if math.Abs(step) > 0.7 {
						r.Fatalf("turned by %v in a tick", step)
					}
					last, total = copied.View().Angle, total+step
				})
				if want := spin * 10 * tickRate; math.Abs(total-want) > 2 {
					r.Errorf("turned by %v in all, want %v", total, want)
				}
			})
		}
	}
}
