package tests

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

type stick struct {
	X, Y  float64 `net:"step=0.0625,lerp"`
	Fire  bool
	Aim   float64 `net:"angle=256,lerp"`
	Exact float32 `net:"lerp"`
	Gear  int8
}

// circling is a pointer that never rests.
func circling(t float64) stick {
	return stick{X: 640 + 400*math.Cos(2*t), Y: 360 + 300*math.Sin(3*t), Gear: int8(t)}
}

// frames plays for a while, with the player updating at a frame rate of its own.
func (r *room) frames(p *player, fps float64, d time.Duration, frame func(seconds float64)) {
	for start, drawn, ticks := r.server.Clock(), 0.0, 0.0; r.server.Clock()-start < d; ticks++ {
		p.paused = drawn > ticks*fps/tickRate
		if r.step(); !p.paused {
			drawn++
			r.ok(p.err)
			frame(r.server.Clock().Seconds())
			p.Flush()
		}
	}
	p.paused = false
}

// A steering is a player's inputs as the server took them, by tick.
type steering struct {
	*netsync.Input[stick]
	*player
	taken   map[netsync.Tick]stick
	timings map[netsync.Timing]int
}

func steer(r *room, conditions simnet.Conditions) *steering {
	r.conditions = conditions
	s := &steering{Input: netsync.RegisterInput[stick](r.schema, "stick"), taken: map[netsync.Tick]stick{}, timings: map[netsync.Timing]int{}}
	s.player = r.join()
	r.simulate = func() {
		var timing netsync.Timing
		s.taken[r.server.Tick()], timing = s.At(r.server, s.Player(), r.server.Tick())
		s.timings[timing]++
	}
	return s
}

func (s *steering) circle(r *room, fps float64, d time.Duration) {
	r.frames(s.player, fps, d, func(t float64) { r.ok(s.Set(s.Client, circling(t))) })
}

func TestTheServerTakesTheInputThatTheClientStamped(t *testing.T) {
	for _, fps := range []float64{120, 60, 30, 10} {
		t.Run(fmt.Sprint(fps, " fps"), func(t *testing.T) {
			onEachLink(t, func(r *room) {
				s := steer(r, simnet.Conditions{RTT: 200 * ms, Jitter: 20 * ms})
				s.circle(r, fps, 3*time.Second)
				clear(s.timings)
				stamped, next := map[netsync.Tick]stick{}, s.InputTick()+1
				first := next
				r.frames(s.player, fps, 10*time.Second, func(t float64) {
					in := circling(t)
					in.Aim, in.Exact = 5*t, float32(t)
					r.ok(s.Set(s.Client, in))
					for ; next <= s.InputTick(); next++ {
						stamped[next], _ = s.At(s.Client, s.Player(), next)
					}
				})
				equal(r, "ticks without their input", s.timings[netsync.Late]+s.timings[netsync.Missing], 0)
				for tick, want := range stamped {
					if got, ok := s.taken[tick]; ok && got != want {
						r.Fatalf("tick %d: the server took %+v, and the client stamped %+v", tick, got, want)
					}
					// Exact is the time, so it shows how evenly frames are spread over ticks.
					if last, ok := stamped[tick-1]; ok && tick > first+tickRate/4 && math.Abs(float64(want.Exact-last.Exact)*tickRate-1) > 0.25 {
						r.Fatalf("tick %d: the input went from %+v to %+v", tick, last, want)
					}
				}
				// The lead is the way there, the jitter and a frame, and little more.
				if lead, most := s.InputClock()-r.server.Clock(), 170*ms+time.Duration(2*float64(time.Second)/fps); lead > most {
					r.Errorf("the input clock leads by %v, want at most %v", lead, most)
				}
			})
		})
	}
}

func TestInputsAreRepeatedOnALossyLink(t *testing.T) {
	r := newRoom(t, datagram, roomSeed)
	s := steer(r, simnet.Conditions{RTT: 200 * ms, Jitter: 20 * ms, Loss: 0.1, Duplicate: 0.05})
	s.circle(r, 60, 5*time.Second)
	clear(s.timings)
	s.circle(r, 60, 20*time.Second)
	if bad := s.timings[netsync.Late] + s.timings[netsync.Missing]; bad*100 > s.timings[netsync.OnTime] {
		r.Errorf("with a tenth of packets lost: %v", s.timings)
	}
}

// A slowUplink holds back every tenth packet, and all behind it, on the way up only.
type slowUplink struct {
	netsync.Link
	network *simnet.Network
	queue   [][]byte
	count   int
	until   time.Time
}

func (l *slowUplink) Receive() ([]byte, error) {
	for packet, _ := l.Link.Receive(); packet != nil; packet, _ = l.Link.Receive() {
		if l.count++; l.count%10 == 0 {
			l.until = l.network.Now().Add(60 * ms)
		}
		l.queue = append(l.queue, append([]byte(nil), packet...))
	}
	if len(l.queue) == 0 || l.network.Now().Before(l.until) {
		return nil, nil
	}
	packet := l.queue[0]
	l.queue = l.queue[1:]
	return packet, nil
}

func TestTheClockMovesAheadOfJitterThatOnlyTheServerSees(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	s := steer(r, simnet.Conditions{})
	path := r.network.Stream(simnet.Conditions{RTT: 40 * ms})
	r.server.Accept(&slowUplink{Link: path.Server(), network: r.network})
	s.player = &player{Client: netsync.NewClient(r.schema, path.Client(), netsync.ClientConfig{})}
	r.players = append(r.players, s.player)
	r.until("it has joined", s.Joined)
	s.circle(r, 60, 3*time.Second)
	if s.timings[netsync.Late] == 0 || s.timings[netsync.Missing] == 0 || s.Stats().LateInputs == 0 {
		r.Errorf("at first the server saw %v, and the client heard of %d", s.timings, s.Stats().LateInputs)
	}
	clear(s.timings)
	s.circle(r, 60, 10*time.Second)
	if s.timings[netsync.Late]*100 > s.timings[netsync.OnTime] {
		r.Errorf("later the server saw %v", s.timings)
	}
}

func TestAPressIsNeverLost(t *testing.T) {
	presses := func(s *steering) (n int) {
		for tick, in := range s.taken {
			if in.Fire && !s.taken[tick-1].Fire {
				n++
			}
		}
		return n
	}
	t.Run("between two ticks", func(t *testing.T) {
		r := newRoom(t, stream, roomSeed)
		s := steer(r, simnet.Conditions{RTT: 40 * ms})
		r.ok(s.Set(s.Client, stick{}))
		r.ok(s.Set(s.Client, stick{Fire: true}))
		r.frames(s.player, 60, time.Second, func(float64) { r.ok(s.Set(s.Client, stick{})) })
		equal(r, "presses", presses(s), 1)
	})
	t.Run("in a stall", func(t *testing.T) {
		r := newRoom(t, stream, roomSeed)
		s := steer(r, simnet.Conditions{RTT: 40 * ms})
		s.circle(r, 60, time.Second)
		s.path.Set(simnet.Conditions{RTT: 600 * ms})
		r.step()
		r.ok(s.Set(s.Client, stick{Fire: true}))
		s.Flush()
		s.path.Set(simnet.Conditions{RTT: 40 * ms})
		s.circle(r, 60, time.Second)
		equal(r, "presses", presses(s), 1)
		equal(r, "it was late", s.timings[netsync.Late] > 0, true)
	})
}

func TestATeleportedInputIsNeverOnTheWay(t *testing.T) {
	onEachLink(t, func(r *room) {
		s := steer(r, simnet.Conditions{RTT: 40 * ms})
		var x float64
		r.frames(s.player, 25, time.Second, func(float64) {
			x += 100
			r.ok(s.Teleport(s.Client, stick{X: x}))
		})
		for tick, in := range s.taken {
			if math.Mod(in.X, 100) != 0 {
				r.Fatalf("tick %d has %v", tick, in.X)
			}
		}
		equal(r, "it has moved", s.taken[r.server.Tick()].X > 2000, true)
	})
}

func TestAnInputAtRestHoldsUntilTheClientFallsSilent(t *testing.T) {
	onEachLink(t, func(r *room) {
		s := steer(r, simnet.Conditions{RTT: 40 * ms})
		r.step()
		equal(r, "ticks before the first input", s.timings[netsync.Absent], 1)
		hold := func(float64) { r.ok(s.Set(s.Client, stick{Gear: 3})) }
		r.frames(s.player, 60, time.Second, hold)
		clear(s.timings)
		sent := 0
		s.link.sent = func([]byte, bool) { sent++ }
		r.frames(s.player, 60, 4*time.Second, hold)
		if len(s.timings) != 1 || s.timings[netsync.OnTime] == 0 || sent > 40 {
			r.Errorf("the server saw %v, from %d packets", s.timings, sent)
		}
		s.paused = true
		r.settle()
		got, timing := s.At(r.server, s.Player(), r.server.Tick())
		equal(r, "input", got, stick{Gear: 3})
		equal(r, "timing", timing, netsync.Missing)
	})
}

func TestAMovingPointerFitsTenKilobitsAndIsNotEchoed(t *testing.T) {
	const framing = 6 // of a client's short WebSocket message
	r := newRoom(t, stream, roomSeed)
	s := steer(r, simnet.Conditions{RTT: 40 * ms, Jitter: 5 * ms})
	s.circle(r, 60, 5*time.Minute) // until ticks and packet numbers take three bytes
	var up int
	s.link.sent = func(packet []byte, _ bool) { up += len(packet) + framing }
	down := s.Stats().BytesReceived
	s.circle(r, 60, 10*time.Second)
	down = s.Stats().BytesReceived - down
	r.Logf("%.1f kbit/s up, %.2f down", float64(up)*8/10/1000, float64(down)*8/10/1000)
	if up*8/10 > 10_000 || down*8/10 > 500 {
		r.Fail()
	}
}

func TestTheInputClockSurvivesPauses(t *testing.T) {
	onEachLink(t, func(r *room) {
		s := steer(r, simnet.Conditions{RTT: 40 * ms})
		s.circle(r, 60, time.Second)
		recovers := func(from string) {
			last := s.InputClock()
			r.frames(s.player, 60, 3*time.Second, func(t float64) {
				if s.InputClock() < last {
					r.Fatalf("after %s the clock went back", from)
				}
				last = s.InputClock()
				r.ok(s.Set(s.Client, circling(t)))
			})
			if lead := s.InputClock() - r.server.Clock(); lead < 20*ms || lead > 200*ms {
				r.Errorf("after %s it leads by %v", from, lead)
			}
		}
		s.paused = true
		r.run(5 * time.Second)
		recovers("the client paused")
		for range 5 * tickRate {
			r.network.Advance(tick)
			r.ok(s.Update(r.network.Now()))
		}
		recovers("the server paused")
	})
}

func TestTheServerKnowsEachRoundTrip(t *testing.T) {
	onEachLink(t, func(r *room) {
		p := steer(r, simnet.Conditions{RTT: 150 * ms})
		r.settle()
		if got := r.server.RTT(p.Player()); got < 150*ms || got > 150*ms+3*tick {
			r.Errorf("got %v", got)
		}
		equal(r, "of a stranger", r.server.RTT(99), 0)
	})
}

func TestAnInputHoldsOnlyBoolsAndNumbers(t *testing.T) {
	r := newRoom(t, stream, roomSeed)
	defer func() { r.says(fmt.Sprint(recover()), `input "note"`, "field Text") }()
	netsync.RegisterInput[note](r.schema, "note")
}

type car struct {
	X     float64 `net:"step=0.01,lerp"`
	Speed float64 `net:"step=0.01"`
}

func drive(c car, in stick) car {
	c.Speed += (100*float64(in.Gear) - c.Speed) / 8
	c.X += c.Speed / tickRate
	return c
}

func TestAPredictedObjectAnswersAtOnceAndGlidesToCorrections(t *testing.T) {
	onEachLink(t, func(r *room) {
		cars := netsync.Register[car](r.schema, "car")
		s := steer(r, simnet.Conditions{RTT: 200 * ms, Jitter: 10 * ms})
		o := spawnWith(r, cars, r.server, car{}, netsync.Origin{Owner: s.Player()})
		was := map[netsync.Tick]car{}
		r.simulate = func() {
			in, _ := s.At(r.server, s.Player(), r.server.Tick())
			r.ok(o.Set(drive(o.State(), in)))
			was[r.server.Tick()] = o.State()
		}
		netsync.Predict(s.Client, cars, s.Input, drive)
		mine := seen(r, cars, s.Client, o.ID())
		drawn, leap := map[time.Duration]float64{}, 0.0
		play := func(d time.Duration, gear int8) {
			last := mine.View().X
			r.frames(s.player, 60, d, func(float64) {
				r.ok(s.Set(s.Client, stick{Gear: gear}))
				x := mine.View().X
				drawn[s.InputClock()], leap, last = x, max(leap, math.Abs(x-last)), x
			})
		}
		play(2*time.Second, 0)
		play(20*ms, 1)
		if mine.View().X <= 0 || mine.State().X != 0 || o.State().X != 0 {
			r.Errorf("it is drawn at %+v, and the server has %+v", mine.View(), o.State())
		}
		play(time.Second, 1)
		play(time.Second, -1)
		play(time.Second, 1)
		equal(r, "corrections", s.Stats().Corrections, 0)
		for clock, x := range drawn {
			tick, part := math.Modf(clock.Seconds() * tickRate)
			from, to := was[netsync.Tick(tick)], was[netsync.Tick(tick)+1]
			if want := from.X + (to.X-from.X)*part; netsync.Tick(tick) < r.server.Tick() && math.Abs(x-want) > 0.02 {
				r.Fatalf("at %v it was drawn at %v, and the server had %v", clock, x, want)
			}
		}

		r.ok(o.Set(car{X: o.State().X + 50})) // a shove that the client cannot foresee
		play(2*time.Second, 0)
		if s.Stats().Corrections == 0 || leap > 15 || math.Abs(mine.View().X-o.State().X) > 0.02 {
			r.Errorf("%d corrections, a leap of %v, and it is drawn at %v for %v", s.Stats().Corrections, leap, mine.View().X, o.State().X)
		}
		r.ok(o.Teleport(car{X: 1000}))
		play(time.Second, 0)
		equal(r, "a teleport is a leap", leap > 800, true)
	})
}

func TestCorrectionsAreCountedWithNothingDrawn(t *testing.T) {
	onEachLink(t, func(r *room) {
		cars := netsync.Register[car](r.schema, "car")
		s := steer(r, simnet.Conditions{RTT: 100 * ms})
		o := spawnWith(r, cars, r.server, car{}, netsync.Origin{Owner: s.Player()})
		r.simulate = func() {
			in, _ := s.At(r.server, s.Player(), r.server.Tick())
			r.ok(o.Set(drive(o.State(), in)))
		}
		netsync.Predict(s.Client, cars, s.Input, drive)
		play := func(gear int8) {
			r.frames(s.player, 60, time.Second, func(float64) { r.ok(s.Set(s.Client, stick{Gear: gear})) })
		}
		play(0)
		play(1)
		equal(r, "corrections", s.Stats().Corrections, 0)
		r.ok(o.Set(car{X: o.State().X + 50}))
		play(1)
		equal(r, "corrections after a shove", s.Stats().Corrections, 1)
	})
}
