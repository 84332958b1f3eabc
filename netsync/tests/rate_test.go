package tests

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A dot's X is 100 times the clock's seconds, so where it is drawn says when that was.
type dot struct {
	X float64 `net:"step=0.01,lerp"`
}

var calm = simnet.Conditions{RTT: 40 * ms}

func dotAt(clock time.Duration) dot { return dot{100 * clock.Seconds()} }

// evenly checks that over some seconds x moves at about a dot's speed in each step.
func (r *room) evenly(x func() float64, play func(time.Duration, func())) {
	r.Helper()
	play(3*time.Second, func() {})
	if uneven, steps := countUneven(x, play, 5*time.Second); uneven*100 > steps {
		r.Errorf("%d of %d steps were uneven", uneven, steps)
	}
}

func countUneven(x func() float64, play func(time.Duration, func()), span time.Duration) (uneven, steps int) {
	last := x()
	play(span, func() {
		now := x()
		if speed := (now - last) / (100 * tick.Seconds()); speed < 0.5 || speed > 1.5 {
			uneven++
		}
		last, steps = now, steps+1
	})
	return uneven, steps
}

func TestASlowOwnerIsDrawnSmoothly(t *testing.T) {
	for _, rate := range []int{50, 120} {
		for _, fps := range []int{60, 30, 20, 15, 10, 5} {
			t.Run(fmt.Sprint(rate, " Hz ", fps, " fps"), func(t *testing.T) {
				r := newRoom(t, stream, roomSeed)
				r.configure(netsync.ServerConfig{TickRate: rate})
				r.conditions = calm
				dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites)
				owner, other := r.join(), r.join()
				id := spawnWith(r, dots, r.server, dot{}, netsync.Origin{Owner: owner.Player()}).ID()
				mine, theirs := seen(r, dots, owner.Client, id), seen(r, dots, other.Client, id)
				steps := 0
				r.evenly(func() float64 { return theirs.View().X }, func(d time.Duration, each func()) {
					r.during(d, func() {
						if !owner.paused {
							for range 60 / fps { // as Ebitengine catches up
								r.ok(owner.Update(r.network.Now()))
							}
							r.ok(mine.Set(dotAt(time.Duration(steps) * tick)))
							owner.Flush()
						}
						steps++
						owner.paused = steps%(tickRate/fps) != 0
						each()
					})
				})
			})
		}
	}
}

// Rate control probes for more, and about once a minute has to drain a queue. When that
// happens turns on small things, so each rate is tried with its neighbours, for long.
func TestAnOwnerOnAThinUplinkIsDrawnSmoothly(t *testing.T) {
	watch := func(kbps int) (uneven, steps int) {
		r := newRoom(t, stream, roomSeed)
		r.conditions = calm
		dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites)
		owner, other := r.join(), r.join()
		var id netsync.ID
		for range 20 {
			id = spawnWith(r, dots, r.server, dot{}, netsync.Origin{Owner: owner.Player()}).ID()
		}
		theirs := seen(r, dots, other.Client, id)
		owner.path.Set(simnet.Conditions{RTT: calm.RTT, Kbps: kbps})
		play := func(d time.Duration, each func()) {
			r.during(d, func() {
				for mine := range dots.All(owner.Client) {
					r.ok(mine.Set(dotAt(owner.Clock())))
				}
				each()
			})
		}
		play(15*time.Second, func() {})
		return countUneven(func() float64 { return theirs.View().X }, play, time.Minute)
	}
	for _, kbps := range []int{32, 64, 128} {
		var uneven, steps int
		for near := kbps - 4; near <= kbps+4; near += 2 {
			u, s := watch(near)
			uneven, steps = uneven+u, steps+s
		}
		if t.Logf("around %d kbit/s, %d of %d steps were uneven", kbps, uneven, steps); uneven*100 > steps {
			t.Error("that is over 1%")
		}
	}
}

func TestAnOwnersStallIsSoonForgotten(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites)
	owner, other := r.join(), r.join()
	id := spawnWith(r, dots, r.server, dot{}, netsync.Origin{Owner: owner.Player()}).ID()
	mine, theirs := seen(r, dots, owner.Client, id), seen(r, dots, other.Client, id)
	write := func() { r.ok(mine.Set(dotAt(owner.Clock()))) }
	r.during(2*time.Second, write)
	usual := other.ViewClock() - theirs.ViewClock()
	owner.path.Set(simnet.Conditions{RTT: 2 * time.Second})
	r.during(3*time.Second, write)
	owner.path.Set(calm)
	r.during(6*time.Second, write)
	if behind := other.ViewClock() - theirs.ViewClock(); behind > usual+200*ms {
		r.Errorf("it is drawn %v behind the rest, and was %v", behind, usual)
	}
}

func TestAnySendRateIsMetSmoothlyAndSaysWhatItShows(t *testing.T) {
	for _, c := range [][2]int{{120, 10}, {120, 50}, {60, 50}, {50, 20}, {30, 20}, {120, 7}} {
		for _, ownerWrites := range []bool{false, true} {
			t.Run(fmt.Sprint(c[1], " of ", c[0], " by the owner: ", ownerWrites), func(t *testing.T) {
				r := newRoom(t, stream, roomSeed)
				r.configure(netsync.ServerConfig{TickRate: c[0]})
				r.conditions = calm
				dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites, netsync.Rewindable)
				owner, other := r.join(), r.join()
				o := spawn(r, dots, r.server, dot{})
				writer, theirs := o, seen(r, dots, other.Client, o.ID())
				r.simulate = func() { r.ok(o.Set(dotAt(r.server.Clock()))) }
				play := r.during
				if ownerWrites {
					r.simulate = nil
					r.ok(o.Give(owner.Player()))
					r.settle()
					writer = dots.Get(owner.Client, o.ID())
					play = func(d time.Duration, each func()) {
						r.during(d, func() { r.ok(writer.Set(dotAt(owner.Clock()))); each() })
					}
				}
				writer.SetRate(float64(c[1]))
				r.evenly(func() float64 { return theirs.View().X }, play)

				updates := 0
				dots.Handle(other.Client, netsync.Hooks[dot]{Updated: func(*netsync.Object[dot]) { updates++ }})
				play(10*time.Second, func() {
					drawn := theirs.View().X
					was, known := o.StateAt(theirs.ViewClock())
					if want := dotAt(theirs.ViewClock()).X; !known || math.Abs(drawn-want) > 1 || math.Abs(drawn-was.X) > 0.02 {
						r.Fatalf("it is drawn at %v, its clock says %v, and the server %v, %t", drawn, want, was.X, known)
					}
				})
				if updates < c[1]*97/10 || updates > c[1]*10+1 {
					r.Errorf("%d updates in 10 seconds", updates)
				}
			})
		}
	}
}

func TestASlowWriterIsDrawnSmoothlyWhenFramesAreSkipped(t *testing.T) {
	for _, ownerWrites := range []bool{false, true} {
		r := newRoom(t, stream, roomSeed)
		r.conditions = calm
		r.server.SetFrameInterval(7)
		dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites)
		var writer netsync.Node = r.server
		if ownerWrites {
			writer = r.join().Client
		}
		id := spawnWith(r, dots, r.server, dot{}, netsync.Origin{Owner: writer.Player()}).ID()
		mine, theirs := seen(r, dots, writer, id), seen(r, dots, r.join().Client, id)
		mine.SetRate(30)
		r.evenly(func() float64 { return theirs.View().X }, func(d time.Duration, each func()) {
			r.during(d, func() { r.ok(mine.Set(dotAt(writer.Clock()))); each() })
		})
	}
}

func TestLerpWorksInSlices(t *testing.T) {
	type (
		link struct {
			X    float64
			Name string
		}
		rope struct {
			Outer  []link      `net:"step=0.01,lerp"`
			Inner  []dot       // with its own tag
			Nested [][]float32 `net:"lerp"`
			Turns  []float64   `net:"angle=4096,lerp"`
			Bytes  []byte      `net:"lerp"`
		}
	)
	r := newRoom(t, stream, roomSeed)
	r.configure(netsync.ServerConfig{TickRate: 20})
	r.conditions = calm
	ropes := netsync.Register[rope](r.schema, "rope")
	at := func(clock time.Duration) rope {
		x := dotAt(clock).X
		return rope{
			Outer: []link{{x, "first"}, {-x, "last"}}[:1+int(x/50)%2], Inner: []dot{{x}}, Nested: [][]float32{nil, {float32(x)}},
			Turns: []float64{x / 10}, Bytes: []byte{byte(min(x, 255))},
		}
	}
	o := spawn(r, ropes, r.server, at(0))
	r.simulate = func() { r.ok(o.Set(at(r.server.Clock()))) }
	theirs := seen(r, ropes, r.join().Client, o.ID())
	r.settle()
	r.during(5*time.Second, func() {
		got, want := theirs.View(), at(theirs.ViewClock())
		if max(
			math.Abs(got.Outer[0].X-want.Outer[0].X), math.Abs(got.Inner[0].X-want.Inner[0].X), math.Abs(float64(got.Nested[1][0]-want.Nested[1][0])),
			math.Abs(math.Remainder(got.Turns[0]-want.Turns[0], 2*math.Pi)), math.Abs(float64(got.Bytes[0])-float64(want.Bytes[0]))/100,
		) > 0.011 || got.Outer[0].Name != "first" {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestATagThatCannotApplyIsAcceptedWithAWarning(t *testing.T) {
	type odd struct {
		Name   string    `net:"lerp"`
		Flags  []bool    `net:"lerp"`
		Tags   tags      `net:"lerp"`
		Count  int       `net:"step=2"`
		Fixed  float64   `net:"lerp,init"`
		Pieces []satchel // with init inside

		Mixed note  `net:"lerp"`
		Start dot   `net:"init"`
		Path  []dot `net:"step=1"`
	}
	r := newRoom(t, stream, roomSeed)
	spawn(r, netsync.Register[odd](r.schema, "odd"), r.server, odd{})
	r.says(r.log.String(), "WARN", `prefab \"odd\"`, "Name: lerp", "Flags: lerp", "Tags: lerp", "Count: step", "Fixed: lerp", "Pieces: init")
	equal(r, "warnings", strings.Count(r.log.String(), "\n"), 6)

	notes := netsync.Register[note](r.schema, "note")
	r.ok(netsync.RegisterEvent[dot](notes, "poke").Send(spawn(r, notes, r.server, note{}), netsync.ToAll, dot{}))
	r.says(r.log.String(), `event \"note.poke\"`, "X: lerp and init apply to state")
}

func TestACapThatLiftsBetweenTwoWritesDoesNotStopTheView(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	dots := netsync.Register[dot](r.schema, "dot", netsync.OwnerWrites)
	newSwarm(r, 60)
	owner, other := r.join(), r.join()
	id := spawnWith(r, dots, r.server, dot{}, netsync.Origin{Owner: owner.Player()}).ID()
	mine, theirs := seen(r, dots, owner.Client, id), seen(r, dots, other.Client, id)
	mine.SetRate(10)
	write := func() { r.ok(mine.Set(dotAt(owner.Clock()))) }
	for round := range 12 { // each at another point between the writes
		r.server.SetMaxKbps(other.Player(), 16)
		r.until("the dot is rounded", func() bool { write(); steps, _ := theirs.Coarseness(); return steps > 1 })
		r.during(time.Duration(round)*tick, write)
		r.server.SetMaxKbps(other.Player(), 0)
		r.during(time.Second, func() {
			write()
			if drawn, want := theirs.View().X, dotAt(theirs.ViewClock()).X; math.Abs(drawn-want) > 1 {
				r.Fatalf("in round %d it is drawn at %v, and its clock says %v", round, drawn, want)
			}
		})
	}
}

func TestAnOwnersHigherRateAppliesAtOnce(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	notes := netsync.Register[note](r.schema, "note", netsync.OwnerWrites)
	owner := r.join()
	o := spawnWith(r, notes, r.server, note{}, netsync.Origin{Owner: owner.Player()})
	mine := seen(r, notes, owner.Client, o.ID())
	for i, rate := range []float64{0.1, 60} {
		mine.SetRate(rate)
		r.ok(mine.Set(note{N: i + 1}))
		if took := r.until("the server has it", func() bool { return o.State().N == i+1 }); took > 100*ms {
			t.Errorf("at a rate of %v, the write took %v", rate, took)
		}
	}
}

func TestAnObjectSaysWhatItShowsAfterALowRateIsRaised(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	dots := netsync.Register[dot](r.schema, "dot")
	o := spawn(r, dots, r.server, dot{})
	theirs := seen(r, dots, r.join().Client, o.ID())
	r.simulate = func() { r.ok(o.Set(dotAt(r.server.Clock()))) }
	o.SetRate(0.2)
	r.run(20 * time.Second)
	o.SetRate(tickRate)
	r.settle()
	r.during(5*time.Second, func() {
		if drawn, want := theirs.View().X, dotAt(theirs.ViewClock()).X; math.Abs(drawn-want) > 1 {
			r.Fatalf("it is drawn at %v, and its clock says %v", drawn, want)
		}
	})
	equal(r, "its clock", theirs.ViewClock(), r.players[0].ViewClock())
}

// An owner's writes come at times of its own, which are not the object's turns.
func TestAnOwnersSteadyMotionCostsLittleAndEndsExact(t *testing.T) {
	const objects, rate, seconds = 32, 6, 5
	r := newRoom(t, stream, roomSeed)
	r.conditions = calm
	bodies := netsync.Register[body](r.schema, "body", netsync.OwnerWrites)
	owner, other := r.join(), r.join()
	var mine []*netsync.Object[body]
	for range objects {
		mine = append(mine, seen(r, bodies, owner.Client, spawnWith(r, bodies, r.server, body{}, netsync.Origin{Owner: owner.Player()}).ID()))
		mine[len(mine)-1].SetRate(rate)
	}
	steps := 0.0
	move := func() {
		steps++
		for _, o := range mine {
			r.ok(o.Set(body{X: 3 * steps, Y: -2 * steps}))
		}
	}
	r.during(2*time.Second, move)
	before := other.Stats()
	r.during(seconds*time.Second, move)
	after := other.Stats()
	size := float64(after.BytesReceived-before.BytesReceived-3*(after.Frames-before.Frames)) / (objects * rate * seconds)
	if t.Logf("a write takes %.1f bytes", size); size > 6 {
		t.Error("that is over 6")
	}

	r.run(3 * time.Second)
	for _, o := range mine {
		equal(r, "the last state", seen(r, bodies, other.Client, o.ID()).State(), o.State())
	}
	equal(r, "resting", other.Stats().Resting, true)
}
