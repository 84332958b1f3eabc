package tests

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

func ticksTime(n netsync.Tick) time.Duration { return time.Duration(n) * time.Second / tickRate }

func TestTicksDoNotDrift(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	ticks := 0
	r.simulate = func() { ticks++ }
	start := r.network.Now()
	r.server.Update(start)
	for i := 0; r.network.Now().Sub(start) < time.Hour; i++ {
		r.network.Advance(time.Duration(1+i%23) * ms)
		if next := r.server.Update(r.network.Now()).Sub(r.network.Now()); next <= 0 || next > tick*9/8 {
			t.Fatalf("the next tick is due in %v", next)
		}
	}
	if want := int(r.network.Now().Sub(start).Seconds() * tickRate); ticks < want || ticks > want+1 {
		t.Errorf("%d ticks, want %d", ticks, want)
	}
}

func TestOverloadedServerDoesNotSpiral(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.settle()
	before := r.server.Tick()
	r.network.Advance(5 * time.Second)
	r.settle()
	if ran, dropped := r.server.Tick()-before, r.server.Stats().DroppedTicks; ran > tickRate+35 || dropped < 550 {
		t.Errorf("ran %d ticks in the second after a pause, and dropped %d", ran, dropped)
	}
}

func clockError(r *room, p *player) time.Duration { return (p.Clock() - r.server.Clock()).Abs() }

// glide keeps a body moving at 120 px a second, so that X is the tick it was at.
func glide(r *room) (*netsync.Prefab[body], *netsync.Object[body]) {
	bodies := netsync.Register[body](r.schema, "body")
	o := spawn(r, bodies, r.server, body{})
	r.simulate = func() { r.ok(o.Set(body{X: float64(r.server.Tick())})) }
	return bodies, o
}

func TestClockTracksTheServerBySlewing(t *testing.T) {
	for _, fast := range []float64{0, 0.01, -0.01} {
		for _, busy := range []bool{false, true} {
			onEachLink(t, func(r *room) {
				if busy {
					glide(r)
				}
				r.run(3 * time.Second)
				a := r.join()
				a.fast = fast
				r.run(3 * time.Second)
				last := a.Clock()
				r.during(time.Minute, func() {
					if step := a.Clock() - last; step < tick*3/4 || step > tick*5/4 || clockError(r, a) > 35*ms {
						r.Fatalf("%v fast: the clock moved by %v and is %v out", fast, step, clockError(r, a))
					}
					last = a.Clock()
				})
			})
		}
	}
}

func TestLargeClockErrorIsSnapped(t *testing.T) {
	for _, jump := range []time.Duration{3 * time.Second, -3 * time.Second} {
		onEachLink(t, func(r *room) {
			bodies, o := glide(r)
			a := r.join()
			r.settle()
			a.offset += jump
			r.settle()
			r.ok(a.err)
			if lag := o.State().X - bodies.Get(a.Client, o.ID()).View().X; clockError(r, a) > 35*ms || lag < 0 || lag > 20 {
				r.Errorf("after a jump of %v the clock is %v out and the view %v ticks behind", jump, clockError(r, a), lag)
			}
		})
	}
}

func TestClientRecoversFromOneUpdateASecond(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies, o := glide(r)
		a := r.join()
		for range 10 {
			a.paused = true
			r.settle()
			a.paused = false
			r.step()
		}
		r.settle()
		r.ok(a.err)
		if lag := o.State().X - bodies.Get(a.Client, o.ID()).View().X; clockError(r, a) > 35*ms || lag < 0 || lag > 30 {
			r.Errorf("the clock is %v out and the view %v ticks behind", clockError(r, a), lag)
		}
	})
}

func TestRoundTripIsMeasured(t *testing.T) {
	onEachLink(t, func(r *room) {
		a := r.join()
		for _, rtt := range []time.Duration{200 * ms, 20 * ms} {
			a.path.Set(simnet.Conditions{RTT: rtt})
			r.run(8 * time.Second)
			if got := a.Stats().RTT; (got - rtt).Abs() > 2*tick {
				r.Errorf("measured %v, want %v", got, rtt)
			}
		}
	})
}

// Ticks and packet numbers are 64 bits wide, and too many to run through. This
// passes 8 and 16 bits, where a narrowed one would show.
func TestCountersDoNotWrap(t *testing.T) {
	onEachLink(t, func(r *room) {
		r.configure(netsync.ServerConfig{TickRate: 400})
		notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
		say := netsync.RegisterEvent[note](notes, "say")
		a := r.join()
		theirs := spawn(r, notes, r.server, note{})
		mine := seen(r, notes, a.Client, spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: a.Player()}).ID())
		heard := 0
		say.Handle(r.server, func(_ *netsync.Object[note], _ netsync.PlayerID, e note) {
			heard++
			equal(r, "event", e.N, heard)
		})
		r.simulate = func() { r.ok(theirs.Set(note{N: int(r.server.Tick())})) }
		r.settle()
		a.frame = func() { equal(r, "state", notes.Get(a.Client, theirs.ID()).State().N, int(a.Tick())) }
		const writes = math.MaxUint16 + 1000
		for n := 1; n <= writes && !r.Failed(); n++ {
			r.ok(mine.Set(note{N: n}))
			r.ok(say.Send(mine, netsync.ToServer, note{N: n}))
			r.step()
		}
		r.settle()
		equal(r, "events", heard, writes)
		equal(r, "last write", notes.Get(r.server, mine.ID()).State().N, writes)
	})
}

// The frames that end a long stall are themselves old. They say nothing of the server's clock.
func TestClockIsNotPutBackByAStall(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	glide(r)
	a := r.join()
	r.run(3 * time.Second)
	a.path.Set(simnet.Conditions{RTT: 1400 * ms})
	r.run(300 * ms)
	a.path.Set(simnet.Conditions{RTT: 40 * ms})
	r.during(3*time.Second, func() {
		if clockError(r, a) > 100*ms {
			r.Fatalf("the clock is %v out", clockError(r, a))
		}
	})
}

func TestRequestDoesNotMoveTheView(t *testing.T) {
	onEachLink(t, func(r *room) {
		bodies := netsync.Register[body](r.schema, "body", netsync.OwnerWrites, netsync.Transferable)
		o := spawn(r, bodies, r.server, body{})
		r.simulate = func() { r.ok(o.Set(body{X: float64(r.server.Tick())})) }
		a := r.join()
		r.settle()
		mine := bodies.Get(a.Client, o.ID())
		before := mine.View()
		r.ok(mine.Request())
		equal(r, "view", mine.View(), before)
	})
}

func TestRareFramesAreDrawnSmoothly(t *testing.T) {
	for _, c := range []struct{ tickRate, frameInterval int }{{1, 1}, {2, 1}, {3, 1}, {7, 1}, {8, 4}, {120, 60}, {333, 1}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			r := newRoom(t, stream, roomSeed)
			r.conditions = calm
			r.configure(netsync.ServerConfig{TickRate: c.tickRate})
			r.server.SetFrameInterval(c.frameInterval)
			dots := netsync.Register[dot](r.schema, "dot")
			o := spawn(r, dots, r.server, dot{})
			r.simulate = func() { r.ok(o.Set(dot{100 * r.server.Clock().Seconds()})) }
			a := r.join()
			r.run(8 * time.Second)
			shown := dots.Get(a.Client, o.ID())
			last, uneven := shown.View().X, 0
			r.during(10*time.Second, func() {
				x := shown.View().X
				if speed := (x - last) / tick.Seconds(); speed < 50 || speed > 150 {
					uneven++
				}
				last = x
			})
			if uneven > 12 {
				r.Errorf("%d of 1,200 frames are uneven", uneven)
			}
		})
	}
}

func TestTheDelayCanBeHeld(t *testing.T) {
	onEachLink(t, func(r *room) {
		glide(r)
		a := r.join()
		for _, delay := range []time.Duration{450 * ms, ms, 200 * ms} {
			a.SetDelay(delay)
			r.run(4 * time.Second)
			if got := a.Stats().Delay; (got-delay).Abs() > 15*ms && !a.Stats().Stalled {
				r.Errorf("the delay is %v, and is held at %v", got, delay)
			}
		}
		a.SetDelay(0)
		r.run(3 * time.Second)
		equal(r, "the delay follows the link again", a.Stats().Delay < 150*ms, true)
	})
}
