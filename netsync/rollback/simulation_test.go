package rollback

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
	"github.com/boxfall/boxfall/physics"
)

var (
	seeds    = flag.Int("seeds", 20, "how many seeds TestSimulation plays")
	fromSeed = flag.Int("from", 1, "its first seed")
)

// Players in all modes come, go, come back, stall and change mode, on bad networks. Every
// tick that any of them is told is confirmed must be the server's: bit for bit if they
// computed it. Then the network heals, and all must be drawing the server's room.
func TestSimulation(t *testing.T) {
	exact := 0
	for seed := *fromSeed; seed < *fromSeed+*seeds; seed++ {
		s := simulation{room: newRoom(t, yardGame, ServerConfig{Seed: uint64(seed)}), random: seeded(uint64(seed))}
		if s.play(); s.failure != "" {
			t.Errorf("seed %d (-from %d -seeds 1): %s", seed, seed, s.failure)
		}
		exact += s.exact
	}
	if t.Logf("%d ticks were computed exactly", exact); exact < 20**seeds {
		t.Error("that is too few to show anything")
	}
}

type simulation struct {
	*room
	random  *rand.Rand
	sums    map[netsync.Tick]uint32
	exact   int
	failure string
}

func (s *simulation) fail(format string, args ...any) {
	if s.failure == "" {
		s.failure = fmt.Sprintf("tick %d: ", s.server.Tick()) + fmt.Sprintf(format, args...)
	}
}

func (s *simulation) conditions() simnet.Conditions {
	return []simnet.Preset{simnet.LAN, simnet.WiFi, simnet.Mobile, simnet.Awful}[s.random.IntN(4)].Conditions()
}

func (s *simulation) dial(i int) {
	path := s.network.Stream
	if s.random.IntN(2) == 0 {
		path = s.network.Datagram
	}
	s.connect(s.players[i], path(s.conditions()), fmt.Sprint("token ", i))
}

func (s *simulation) mode() Mode { return Mode(s.random.IntN(8) % 5) }

func (s *simulation) add() {
	p := s.newPlayer()
	p.Tuning.Mode = s.mode()
	var last netsync.Tick
	p.OnConfirmed = func(f *yardFrame) {
		if f.Tick <= last && p.frame.Joined {
			s.fail("tick %d was confirmed after %d", f.Tick, last)
		}
		last = f.Tick
		if f == &p.state.frame {
			s.compare(f, s.truth[f.Tick], quantum)
			return
		}
		s.exact++
		s.compare(f, s.truth[f.Tick], 0)
		// A tick that is taken over from a prediction has no world any more. The ticks after it show that it was right.
		if f == &p.truth.frame && s.game.checksum(new(summer), p.world) != s.sums[f.Tick] {
			s.fail("the checksum of tick %d differs", f.Tick)
		}
	}
	p.frame, s.players = new(yardFrame), append(s.players, p)
	s.dial(len(s.players) - 1)
}

func (s *simulation) compare(got, want *yardFrame, within float64) {
	if d := s.game.compareStates(&got.State, &want.State, want.Tick); d != nil {
		s.fail("%v", d)
	}
	if len(got.Bodies) != len(want.Bodies) || len(got.Joints) != len(want.Joints) || len(got.Grips) != len(want.Grips) {
		s.fail("tick %d has %d bodies, %d joints and %d grips, not %d, %d and %d", got.Tick,
			len(got.Bodies), len(got.Joints), len(got.Grips), len(want.Bodies), len(want.Joints), len(want.Grips))
		return
	}
	for i, b := range got.Bodies {
		steps := 1
		if b.object != nil {
			steps, _ = b.object.Coarseness()
		}
		if w := want.Bodies[i]; b.ID != w.ID || b.Data != w.Data || !b.Stale() && minus(b.Pose, w.Pose).Pos().Len() > within*float64(steps) {
			s.fail("on tick %d body %d is %+v at %v, not body %d, %+v at %v", got.Tick, b.ID, b.Data, b.Pose, w.ID, w.Data, w.Pose)
		}
	}
}

func (s *simulation) play() {
	keep := s.server.OnTick
	s.sums = map[netsync.Tick]uint32{}
	s.server.OnTick = func(w *yardWorld) {
		keep(w)
		s.sums[w.Tick] = s.game.checksum(new(summer), w)
	}
	s.server.SetFrameInterval(1 + s.random.IntN(4)/3)
	s.add()
	for range 40 {
		s.disturb(s.random.IntN(len(s.players)))
		s.run(0.1)
	}

	for i, p := range s.players {
		if p.paused, p.input = false, (control{}); p.err != nil || p.path == nil {
			s.dial(i)
		}
		p.path.Set(simnet.LAN.Conditions())
	}
	_, _ = restarts.Send(s.server, restart{}) // a room that soon comes to rest
	for waited := 0; s.unsettled() != ""; waited++ {
		if s.run(0.5); waited == 30 {
			s.fail("it has not settled: %s", s.unsettled())
			return
		}
	}
	for _, p := range s.players {
		if p.Stats().Desyncs > 0 {
			s.fail("%v", p.Stats().Desync)
		}
	}
}

// unsettled says who is not yet drawing the server's room in their own mode, or is empty.
func (s *simulation) unsettled() string {
	want, drawn := s.server.Frame(), new(meter)
	for i, p := range s.players {
		if p.err != nil { // a stall had timed it out
			cause := p.err.Error()
			s.dial(i)
			p.path.Set(simnet.LAN.Conditions())
			return cause
		}
		f, other := p.frame, simulation{room: s.room}
		if !f.Joined || p.mode != p.Tuning.Mode || p.Stats().Exact != (p.mode <= Lockstep) || f.Status != "" {
			return fmt.Sprintf("player %d wants %v and has %v: %q, %+v", i, p.Tuning.Mode, p.mode, f.Status, p.Stats())
		}
		if other.compare(f, want, math.Inf(1)); other.failure != "" {
			return fmt.Sprintf("player %d, in %v: %s", i, p.mode, other.failure)
		}
		if p.mode != Off {
			drawn.watch(f)
		}
	}
	// A wheel may roll on, so poses are compared at their own moments, once the server has been there.
	if s.run(0.5); len(drawn.drawn) > 0 && drawn.worst(s.room) > 0.1 {
		return fmt.Sprintf("a body is %g px from the server's", drawn.worst(s.room))
	}
	return ""
}

func (s *simulation) disturb(i int) {
	p, random := s.players[i], s.random
	p.input = control{Drive: int8(random.IntN(3) - 1), Fire: random.IntN(2) == 0}
	if bodies := p.frame.Bodies; len(bodies) > 0 && random.IntN(3) == 0 {
		p.input.Holding, p.input.Target = bodies[random.IntN(len(bodies))].ID, physics.Vec{X: 600 * random.Float64(), Y: 300}
	}
	switch random.IntN(24) {
	case 0, 1, 2:
		if len(s.players) < 4 {
			s.add()
		}
	case 3, 4:
		p.Tuning.Mode = s.mode()
	case 5:
		p.Tuning.InputDelay = time.Duration(random.IntN(300)) * time.Millisecond
	case 6:
		p.paused = !p.paused
	case 7:
		if p.path != nil {
			p.path.Set(simnet.Conditions{Loss: 1})
			s.run(0.1 + 0.5*random.Float64())
			p.path.Set(s.conditions())
		}
	case 8:
		p.Close()
		p.path = nil
	case 9:
		if p.path != nil {
			p.path.Cut()
		}
		s.dial(i)
	case 10:
		_, _ = restarts.Send(s.server, restart{fmt.Sprint(random.Uint64())})
	case 11, 12, 13, 14:
		_, _ = drops.Send(p, crate{physics.Vec{X: 600 * random.Float64(), Y: 200}, random.IntN(3) == 0})
	}
}
