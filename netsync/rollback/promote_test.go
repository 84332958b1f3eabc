package rollback

import (
	"math"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
	"github.com/boxfall/boxfall/physics"
)

// playAlone plays five seconds of a game with no physics, and shows each frame to watch.
func playAlone[S any, I comparable](t *testing.T, game *Game[S, struct{}, I], state S, input I, watch func(*Client[S, struct{}, I], *Frame[S, struct{}])) Stats {
	server, err := game.NewServer(state, ServerConfig{})
	if err != nil {
		t.Fatal(err)
	}
	network, client := simnet.New(1), game.NewClient(ClientConfig{})
	path := network.Stream(distant)
	server.Accept(path.Server())
	client.Connect(path.Client(), "")
	for range 300 {
		network.Advance(time.Second/60 + 1)
		server.Update(network.Now())
		f, err := client.Update(network.Now(), input)
		if err != nil {
			t.Fatal(err)
		}
		watch(client, f)
	}
	return client.Stats()
}

// -0 equals 0, so a guess of one for the other passes for right. Arithmetic can tell them apart.
func TestAnInputOfNegativeZeroIsNoDesync(t *testing.T) {
	type stick struct{ X, Y float64 }
	game := Define(Rules[float64, struct{}, stick]{Step: func(w *World[float64, struct{}], inputs []Input[stick]) {
		for _, in := range inputs {
			w.State += physics.Atan2(in.Value.Y, in.Value.X) + math.Copysign(1, in.Value.X)
		}
	}})
	s := playAlone(t, game, 0, stick{X: math.Copysign(0, -1)}, func(*Client[float64, struct{}, stick], *Frame[float64, struct{}]) {})
	if s.Desyncs > 0 || !s.Exact {
		t.Errorf("%v; %+v", s.Desync, s)
	}
}

func TestAGuessOfNegativeZeroIsNoDesync(t *testing.T) {
	rules := yardRules()
	rules.Guess = func([]control, int) control { return control{Target: physics.Vec{X: math.Round(-0.2)}} }
	rules.Step = func(w *yardWorld, inputs []Input[control]) {
		for _, in := range inputs {
			w.State.Rounds += int(math.Copysign(1, in.Value.Target.X))
		}
	}
	r := newRoom(t, define(rules), ServerConfig{})
	p := r.join(Predict, distant)
	r.join(Smooth, distant)
	if r.run(4); p.Stats().Desyncs > 0 || !p.Stats().Exact {
		t.Errorf("%v; %+v", p.Stats().Desync, p.Stats())
	}
}

func TestAResetDoesNotMakeACoarsePredictionPassForExact(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, _ []Input[control]) {
		if w.Tick%2 == 0 || w.Tick < 240 || w.Tick > 360 {
			return
		}
		for b := range w.Bodies() {
			w.State.Rounds += int(1000 * b.Pose().Y)
		}
		_ = w.Reset()
		_, _ = w.Add(netsync.Nobody, box(30, 30, 100, 100), part{})
	}
	r := newRoom(t, define(rules), ServerConfig{})
	p := r.join(Predict, simnet.Conditions{RTT: 600 * time.Millisecond})
	p.budget.unit = 30e-6 // a slow machine
	r.run(4.2)
	p.paused = true // so that the next prediction must be made in one frame
	r.run(0.3)
	p.paused = false
	if r.run(1.0 / 60); p.shown.stride != 2 {
		t.Fatalf("the stride is %d, which does not put off the ticks that reset", p.shown.stride)
	}
	if r.run(2); p.Stats().Desyncs > 0 || !p.Stats().Exact {
		t.Errorf("%v; %+v", p.Stats().Desync, p.Stats())
	}
}

func TestRightGuessesAreSimulatedOnlyOnceAfterASlowFrame(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Predict, simnet.LAN.Conditions())
	r.run(2)
	p.paused = true
	r.run(0.2)
	p.paused = false
	r.run(1)
	before := p.Stats()
	r.run(3)
	if steps, ticks := p.Stats().Steps-before.Steps, int64(p.Stats().Head-before.Head); steps > ticks+ticks/10 {
		t.Errorf("%d ticks took %d steps", ticks, steps)
	}
}

// The exact timeline is put at a tick by a snapshot and by a promotion, and has not run the one before.
func TestLockstepBeginsWithNoStaleLerpFields(t *testing.T) {
	game := Define(Rules[line, struct{}, pace]{Step: func(w *World[line, struct{}], _ []Input[pace]) { w.State.X[0]++ }})
	for _, from := range []netsync.Tick{0, 200} {
		playAlone(t, game, line{X: [2]float64{1000}}, pace{}, func(c *Client[line, struct{}, pace], f *Frame[line, struct{}]) {
			if f.Tick >= from {
				c.Tuning.Mode = Lockstep
			}
			if behind := 1000 + f.Moment - f.State.X[0]; f.Joined && math.Abs(behind) > 2 {
				t.Errorf("in lockstep from tick %d, the state of moment %g is %g ticks old", from, f.Moment, behind)
			}
		})
	}
}
