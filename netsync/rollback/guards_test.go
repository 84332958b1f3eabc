package rollback

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
	"github.com/boxfall/boxfall/physics"
)

func TestAPlayerWhoseInputPanicsIsRemovedAndTheRoomPlaysOn(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, inputs []Input[control]) {
		for _, in := range inputs {
			w.State.Rounds += []int{0, 0, 0}[in.Value.Drive+1]
		}
		stepYard(w, inputs)
	}
	r := newRoom(t, define(rules), ServerConfig{})
	rogue, p := r.join(Smooth, distant), r.join(Lockstep, distant)
	r.run(2)
	rogue.input.Drive, p.input.Drive = 100, 1
	r.run(2)
	if !errors.Is(rogue.err, netsync.ErrKicked) || p.err != nil || p.Stats().Desyncs > 0 || len(p.frame.State.Seats) != 1 || p.frame.State.Seats[0].Odo < 60 {
		t.Errorf("the rogue got %v, and the other %v with %+v", rogue.err, p.err, p.frame.State)
	}
}

func TestBadCommandsAreRefusedWithTheCause(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Smooth, simnet.Conditions{})
	var reasons []string
	p.Refused = func(_ ID, why string) { reasons = append(reasons, why) }
	r.run(1)
	nan, _ := encode(&drops.messageKind, &crate{At: physics.Vec{X: math.NaN()}})
	good, _ := encode(&drops.messageKind, &crate{})
	next := func(ahead netsync.Tick, maker int) splitID { return p.ids.next(r.server.Tick()+ahead, maker).split() }
	for _, c := range []struct {
		want string
		sent func() sentCommand
	}{
		{"NaN", func() sentCommand { return sentCommand{next(1, 1), drops.id, nan} }},
		{"past the end", func() sentCommand { return sentCommand{next(1, 1), drops.id, ""} }},
		{"may not send", func() sentCommand { return sentCommand{next(1, 1), restarts.id, ""} }},
		{"1024 bytes", func() sentCommand { return sentCommand{next(1, 1), drops.id, strings.Repeat("x", 2000)} }},
		{"not this player's", func() sentCommand { return sentCommand{next(1, 2), drops.id, good} }},
		{"too far ahead", func() sentCommand { return sentCommand{next(1000, 1), drops.id, good} }},
	} {
		reasons = nil
		_ = r.game.net.commands.Send(p.header, netsync.ToServer, c.sent())
		if r.run(0.1); len(reasons) != 1 || !strings.Contains(reasons[0], c.want) {
			t.Errorf("got %q, want %q", reasons, c.want)
		}
	}
	p.ids = commandIDs{}
	drops.Check(r.server, func(netsync.PlayerID, *crate) error { return errors.New("no") })
	for range 2000 {
		_, _ = drops.Send(p, crate{})
	}
	if r.run(0.1); !slices.Contains(reasons, "too many commands at once") || len(r.server.World().bodies) != 6 {
		t.Errorf("a flood left %d bodies, and %d refusals", len(r.server.World().bodies), len(reasons))
	}
}

func TestASilentPlayerHoldsUpNobodyAndLetsGo(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	silent, p := r.join(Predict, distant), r.join(Lockstep, distant)
	silent.input.Drive = 1
	r.run(2)
	silent.paused = true
	p.onFrame = func(*yardFrame) {
		if p.Stats().Stalled {
			t.Fatal("the other player stalled")
		}
	}
	r.run(4.5)
	before := r.server.World().State.Seats[0].Odo
	if r.run(1); r.server.World().State.Seats[0].Odo != before || before < 180 {
		t.Errorf("it drove %g, and then %g", before, r.server.World().State.Seats[0].Odo)
	}
}

func TestAPlayerWhoComesBackLeavesAndJoinsAsThemselves(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, inputs []Input[control]) {
		for _, in := range inputs {
			if in.Joined || in.Left {
				w.State.Notes += map[bool]string{true: "+", false: "-"}[in.Joined] + string(rune('0'+in.Player))
			}
		}
	}
	r := newRoom(t, define(rules), ServerConfig{})
	p := r.newPlayer()
	r.players = append(r.players, p)
	for range 2 {
		r.connect(p, r.network.Stream(distant), "mine")
		r.run(2)
		p.path.Cut()
	}
	if got := p.frame.State.Notes; got != "+1-1+1" {
		t.Errorf("got %q", got)
	}
}

func TestACapHoldsOnEitherFeed(t *testing.T) {
	const kbps = 24
	r := newRoom(t, yardGame, ServerConfig{ServerConfig: netsync.ServerConfig{MaxKbps: kbps}})
	p := r.join(Lockstep, distant)
	measure := func(busy []*player) float64 {
		before, random := p.Net().Stats().BytesReceived, seeded(1)
		for range 8 * 60 {
			for _, other := range busy {
				other.input.Target = physics.Vec{X: 4000 * random.Float64(), Y: 600 * random.Float64()}
			}
			r.run(1.0 / 60)
		}
		return float64(p.Net().Stats().BytesReceived-before) / 1000
	}
	if got := measure(nil); got > kbps || !p.Stats().Exact {
		t.Errorf("alone it got %g kbit/s; %+v", got, p.Stats())
	}
	for range 8 {
		r.join(Smooth, distant).Blind = true
	}
	measure(r.players[1:])
	if got := measure(r.players[1:]); got > kbps || p.Stats().Exact || !strings.Contains(p.frame.Status, "bandwidth") {
		t.Errorf("in a crowd it got %g kbit/s, and says %q", got, p.frame.Status)
	}
}

func TestASlowMachineKeepsItsResponseAndCorrectsLessOften(t *testing.T) {
	play := func(step time.Duration) Stats {
		r := newRoom(t, yardGame, ServerConfig{})
		p, rival := r.join(Predict, distant), r.join(Smooth, distant)
		var clock time.Time
		p.budget = newBudget(func() time.Time { clock = clock.Add(step); return clock })
		p.config.Stopwatch = p.budget.stopwatch
		r.play(10, seeded(1), rival)
		before := p.Stats()
		p.onFrame = func(*yardFrame) {
			if p.Stats().Delay > -100*time.Millisecond {
				t.Fatalf("at %v a step it fell behind: %+v", step, p.Stats())
			}
		}
		r.play(10, seeded(2), rival)
		after := p.Stats()
		after.Steps, after.Rollbacks = after.Steps-before.Steps, after.Rollbacks-before.Rollbacks
		return after
	}
	fast, slow := play(20*time.Microsecond), play(10*time.Millisecond)
	if !fast.Exact || slow.Exact || slow.Rollbacks == 0 || slow.Steps > 2*600 {
		t.Errorf("fast %+v\nslow %+v", fast, slow)
	}
}

func TestAPanicIsNotBlamedOnAnothersCommand(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, _ []Input[control]) {
		for c := range drops.In(w) {
			if _, err := w.AddAs(c.ID, box(24, 24, c.Value.At.X, 0), part{}); err != nil {
				panic(err)
			}
		}
	}
	r := newRoom(t, define(rules), ServerConfig{})
	p, rogue := r.join(Smooth, simnet.Conditions{}), r.join(Smooth, simnet.Conditions{})
	r.run(2)
	_, _ = drops.Send(p, crate{})
	_, _ = drops.Send(rogue, crate{At: physics.Vec{X: 1e300}})
	if r.run(1); p.err != nil || rogue.err == nil {
		t.Errorf("the rogue got %v, and the other %v", rogue.err, p.err)
	}
}

func TestAnotherPlayersInputCannotPanicAClientThroughGuess(t *testing.T) {
	rules := yardRules()
	rules.Guess = func(history []control, _ int) control { return history[len(history)-1+int(history[0].Drive)] }
	r := newRoom(t, define(rules), ServerConfig{})
	rogue, p := r.join(Smooth, distant), r.join(Predict, distant)
	rogue.input.Drive = 100
	if r.run(2); p.err != nil || p.mode != Predict {
		t.Error(p.err, p.mode)
	}
}

func TestMovingManyOwnedBodiesLeavesRoomForCommands(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Predict, distant)
	p.Refused = func(_ ID, why string) { t.Fatal(why) }
	r.run(2)
	for i := range 100 {
		_, _ = drops.Send(p, crate{At: physics.Vec{X: 500 + 30*float64(i), Y: 20}, Owned: true})
		r.run(0.05)
	}
}

func TestABodyThatCannotBeSentDoesNotCloseTheRoom(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	rogue, p := r.join(Smooth, distant), r.join(Smooth, distant)
	r.run(2)
	id, _ := drops.Send(rogue, crate{At: physics.Vec{X: 1000, Y: 100}, Owned: true})
	r.run(0.5)
	// The last angle that can be sent, and a spin to take it further.
	if _, err := ownerPoses.Send(rogue, ownerPose{id.split(), 1000, 100, (1<<48 - 1) * angleQuantum, physics.Motion{Spin: 50}}); err != nil {
		t.Fatal(err)
	}
	if r.run(1); p.err != nil || !r.server.state.logged {
		t.Errorf("the other player got %v; logged: %v", p.err, r.server.state.logged)
	}
}

func TestDataThatChangesWhileABodyCannotBeSentArrivesLater(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p, b := r.join(Smooth, distant), r.server.World().Body(4)
	b.Data.Hue = 9
	for _, angle := range []float64{(1<<48 + 1000) * angleQuantum, 0} {
		if err := b.Place(physics.Pose{X: 3300, Y: 100, Angle: angle}, physics.Motion{}); err != nil {
			t.Fatal(err)
		}
		r.run(0.1)
	}
	if r.run(1); !r.server.state.logged || p.frame.Body(4).Data.Hue != 9 {
		t.Errorf("it has %+v; logged: %v", p.frame.Body(4).Data, r.server.state.logged)
	}
}

func FuzzFeed(f *testing.F) {
	r := newRoom(f, yardGame, ServerConfig{})
	p := r.join(Smooth, simnet.Conditions{})
	p.input = control{Fire: true, Holding: 1}
	r.run(0.5)
	w := turnWriter[control]{rows: newInputRows[control](yardGame.input)}
	start := w.start(1)
	w.write(&turn[control]{tick: 2, inputs: r.server.last, checksum: 1, commands: []command{{1, 1, drops.id, "abc"}}})
	f.Add(append(start, w.flush()...), yardGame.snapshot(r.server.World()))
	f.Fuzz(func(t *testing.T, batch, snapshot []byte) {
		d := turnReader[control]{rows: w.rows}
		_ = d.read(batch)
		world, err := yardGame.load(snapshot, 0)
		if err != nil {
			return
		}
		for _, turn := range d.queue[:min(len(d.queue), 5)] {
			_ = yardGame.advance(world, turn, true)
		}
		if _, err := yardGame.load(yardGame.snapshot(world), 0); err != nil && len(d.queue) == 0 {
			t.Errorf("a world that was loaded cannot be loaded again: %v", err)
		}
	})
}
