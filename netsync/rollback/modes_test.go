package rollback

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
	"github.com/boxfall/boxfall/physics"
)

func TestEachModeDrawsTheServersRoom(t *testing.T) {
	for mode, within := range map[Mode]float64{Predict: 1e-9, Lockstep: 1e-9, Smooth: 0.1, Snap: 0.1} {
		t.Run(mode.String(), func(t *testing.T) {
			r := newRoom(t, yardGame, ServerConfig{})
			p, m := r.join(mode, distant), new(meter)
			r.run(3)
			p.onFrame = m.watch
			r.play(5, seeded(1), p)
			if worst := m.worst(r); worst > within || p.err != nil {
				t.Errorf("a body was %g px from the server's; error %v", worst, p.err)
			}
			s := p.Stats()
			if s.Exact != (mode <= Lockstep) || s.Delay < 0 != (mode == Predict) || s.Desyncs != 0 || p.frame.Status != "" {
				t.Errorf("stats %+v, status %q", s, p.frame.Status)
			}
			if f := p.frame; len(f.Joints) != 1 || f.Joints[0].Data.Hue != 7 || len(f.State.Seats) != 1 || len(f.Scenery) != 1 || !f.Whole {
				t.Errorf("the frame has joints %v, state %v and %d pieces of scenery", f.Joints, f.State, len(f.Scenery))
			}
		})
	}
}

func TestRightGuessesAreSimulatedOnlyOnce(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p, rival := r.join(Predict, distant), r.join(Smooth, distant)
	r.run(1)
	r.play(2, seeded(1), rival)
	r.run(2)
	var last netsync.Tick
	p.OnConfirmed = func(f *yardFrame) {
		if b, want := f.Bodies[len(f.Bodies)-1], r.truth[f.Tick].Bodies; last != 0 && f.Tick != last+1 || b.Pose != want[len(want)-1].Pose {
			t.Errorf("tick %d came after %d, or is not the server's", f.Tick, last)
		}
		last = f.Tick
	}
	before := p.Stats()
	r.play(5, seeded(2), p)
	after := p.Stats()
	if steps, ticks := after.Steps-before.Steps, int64(after.Head-before.Head); steps > ticks+ticks/10 || last < after.Newest-6 {
		t.Errorf("%d ticks took %d steps, and tick %d of %d was confirmed", ticks, steps, last, after.Newest)
	}
}

func TestOffIsExactOnAPerfectNetworkAndDriftsOnAnother(t *testing.T) {
	drift := func(conditions simnet.Conditions) float64 {
		r := newRoom(t, yardGame, ServerConfig{})
		p, m := r.join(Off, conditions), new(meter)
		r.run(1)
		_, _ = restarts.Send(r.server, restart{})
		r.run(1)
		p.onFrame = m.watch
		for i := range 20 {
			_, _ = drops.Send(p, crate{At: physics.Vec{X: 290 + float64(i), Y: 200}})
			r.run(0.2)
		}
		return m.worst(r)
	}
	if perfect, mobile := drift(simnet.Conditions{}), drift(simnet.Mobile.Conditions()); perfect != 0 || mobile < 5 {
		t.Errorf("it drifted by %g px on a perfect network, and by %g on a mobile one", perfect, mobile)
	}
}

func TestACommandShowsInTheNextFrameAndKeepsItsID(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Predict, distant)
	r.run(3)
	p.path.Set(simnet.Conditions{RTT: 500 * time.Millisecond}) // so that it is late
	id, err := drops.Send(p, crate{At: physics.Vec{X: 800, Y: 100}})
	if err != nil {
		t.Fatal(err)
	}
	p.onFrame = func(f *yardFrame) {
		if f.Body(id) == nil {
			t.Fatalf("the crate is missing at %g", f.Moment)
		}
	}
	r.run(2)
	if r.server.World().Body(id) == nil {
		t.Error("the server has no such crate")
	}
}

func TestARefusedCommandIsTakenBack(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	drops.Check(r.server, func(netsync.PlayerID, *crate) error { return errors.New("not today") })
	p := r.join(Predict, distant)
	refused := map[ID]string{}
	p.Refused = func(id ID, why string) { refused[id] = why }
	r.run(3)
	id, _ := drops.Send(p, crate{At: physics.Vec{X: 800, Y: 100}})
	if r.run(0.05); p.frame.Body(id) == nil {
		t.Error("it was not predicted")
	}
	if r.run(1); p.frame.Body(id) != nil || refused[id] != "not today" {
		t.Errorf("it is still there, or the reason is wrong: %v", refused)
	}
	if _, err := restarts.Send(p, restart{}); !errors.Is(err, netsync.ErrNotAllowed) {
		t.Errorf("a player sent the server's command: %v", err)
	}
}

func TestInputDelayRunsFromPredictionToLockstep(t *testing.T) {
	rollbacks := func(delay time.Duration) (int64, time.Duration) {
		r := newRoom(t, yardGame, ServerConfig{})
		p, rival := r.join(Predict, distant), r.join(Predict, distant)
		p.Tuning.InputDelay = delay
		r.run(3)
		before := p.Stats().Rollbacks
		r.play(5, seeded(2), rival)
		return p.Stats().Rollbacks - before, p.Stats().Delay
	}
	none, ahead := rollbacks(0)
	_, between := rollbacks(100 * time.Millisecond)
	full, behind := rollbacks(time.Second)
	if gap := between - ahead; none < 5 || full > 0 || behind < 100*time.Millisecond || gap < 90*time.Millisecond || gap > 110*time.Millisecond {
		t.Errorf("%d and %d rollbacks; delays %v, %v and %v", none, full, ahead, between, behind)
	}
}

func TestARollbackNamesItsCause(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p, rival := r.join(Predict, distant), r.join(Smooth, distant)
	r.run(3)
	var heard []*Rollback[part, control]
	p.OnRollback = func(r *Rollback[part, control]) { heard = append(heard, r) }
	r.run(1)
	rival.input.Drive = 1
	r.run(1)
	if len(heard) == 0 {
		t.Fatal("no rollback")
	}
	got, cart := heard[0], p.frame.State.Seats[1].Cart
	if got.Cause != WrongGuess || got.Player != rival.frame.Me || got.Field != "Drive" || got.Actual.Drive != 1 || got.To-got.From < 12 {
		t.Errorf("got %+v", got)
	}
	if moved := findShown(got.After, cart).Pose.X - findShown(got.Before, cart).Pose.X; moved < 1 || len(got.Replay) < 2 || got.Guess == nil {
		t.Errorf("it moved the rival's cart by %g, in %d steps", moved, len(got.Replay))
	}
}

func TestEasingHidesACorrection(t *testing.T) {
	jump := func(tuning Tuning) (largest float64) {
		r := newRoom(t, yardGame, ServerConfig{})
		p, rival := r.join(Predict, distant), r.join(Smooth, distant)
		p.Tuning = tuning
		r.run(3)
		last := p.frame.Body(4).Pose
		p.onFrame = func(f *yardFrame) {
			largest, last = max(largest, minus(f.Body(4).Pose, last).Pos().Len()), f.Body(4).Pose
		}
		rival.input = control{Holding: 4, Target: physics.Vec{X: 3300, Y: 385}}
		r.run(1)
		return largest
	}
	if eased, raw, never := jump(Tuning{}), jump(Tuning{NoEasing: true}), jump(Tuning{NoReconcile: true}); raw < 90 || eased > raw/2 || never > raw/2 {
		t.Errorf("the largest move in a frame was %g px eased, %g not, and %g with no rollback", eased, raw, never)
	}
}

func TestAnEffectIsDeliveredOnceAndThenSettled(t *testing.T) {
	for _, mode := range Modes() {
		r := newRoom(t, yardGame, ServerConfig{})
		p, rival := r.join(mode, distant), r.join(Predict, distant)
		r.run(3)
		outcomes, fresh := map[int]Outcome{}, 0
		p.onFrame = func(f *yardFrame) {
			before := fresh
			defer func() {
				for _, age := range shots.Recent(f) {
					if age == 0 {
						before++
					}
				}
				if before != fresh {
					t.Errorf("%v: the new effects are not the recent ones of age 0", mode)
				}
			}()
			for e := range shots.In(f) {
				if before, known := outcomes[e.Serial]; known == e.New || known && before != Pending {
					t.Errorf("%v: %+v came after %v", mode, e, before)
				}
				if outcomes[e.Serial] = e.Outcome; e.New {
					fresh++
				}
			}
		}
		r.play(10, seeded(3), p, rival)
		p.input, rival.input = control{}, control{}
		r.run(2)
		happened, count := 0, map[Outcome]int{}
		for _, f := range r.truth {
			happened += len(f.news)
		}
		for _, outcome := range outcomes {
			count[outcome]++
		}
		if happened < 10 || count[Confirmed] != happened || count[Pending] != 0 || fresh != happened+count[Cancelled] || count[Cancelled] > 0 != (mode == Predict) {
			t.Errorf("%v: %d shots were fired and %d delivered, with the outcomes %v", mode, happened, fresh, count)
		}
	}
}

func TestAnotherBuildIsCorrectedFromTheServersState(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	h := r.server.header.State()
	h.Fingerprint++
	_ = r.server.header.Set(h)
	p, waiting, m := r.join(Predict, distant), r.join(Lockstep, distant), new(meter)
	r.run(3)
	p.onFrame = m.watch
	r.play(8, seeded(4), p)
	errors := m.errors(r)
	if p99 := errors[len(errors)*99/100]; p99 > 8 || p.Stats().Delay > 0 || p.Stats().Exact {
		t.Errorf("the p99 error is %g px; %+v", p99, p.Stats())
	}
	if !strings.Contains(p.frame.Status, "round differently") || !strings.Contains(waiting.frame.Status, "round differently") || !waiting.frame.Joined {
		t.Errorf("they say %q and %q", p.frame.Status, waiting.frame.Status)
	}
}

func TestALiveDesyncIsNamedAndMended(t *testing.T) {
	for _, mode := range []Mode{Lockstep, Predict} {
		t.Run(mode.String(), func(t *testing.T) { desync(t, mode) })
	}
}

func desync(t *testing.T, mode Mode) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(mode, distant)
	r.run(3)
	for i := 1; i <= maxDesyncs; i++ {
		r.server.World().State.Seats[0].Odo++ // as if the server's rules differed
		r.run(3)
		s := p.Stats()
		if s.Desyncs != i || s.Desync.Field != "Seats[0].Odo" || p.frame.State.Seats[0].Odo != float64(i) || s.Exact != (i < maxDesyncs) {
			t.Fatalf("after desync %d: %+v, %v", i, s, s.Desync)
		}
		if !strings.Contains(p.frame.Status, "Seats[0].Odo") {
			t.Errorf("it says %q", p.frame.Status)
		}
	}
}

func TestAnOwnedBodyNeverJumpsForItsOwner(t *testing.T) {
	for _, mode := range Modes() {
		r := newRoom(t, yardGame, ServerConfig{})
		p := r.join(mode, distant)
		r.run(3)
		id, _ := drops.Send(p, crate{At: physics.Vec{X: 1000, Y: 480}, Owned: true})
		r.run(1.5)
		p.input = control{Holding: id, Target: physics.Vec{X: 1000, Y: 300}}
		if r.run(0.1); !p.frame.Body(id).Predicted || p.frame.Body(id).Pose.Y > 450 {
			t.Errorf("%v: it did not answer at once: %+v", mode, p.frame.Body(id))
		}
		// The server alone thinks that the player has let go.
		r.server.Vet = func(_ netsync.PlayerID, in *control) { in.Holding = 0 }
		r.run(1)
		if ours, theirs := p.frame.Body(id).Pose.Y, r.server.World().Body(id).Pose().Y; ours > 310 || theirs > 330 {
			t.Errorf("%v: it is at %g for its owner and %g on the server", mode, ours, theirs)
		}
	}
}

func TestAViewLimitsWhatIsSent(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Smooth, distant)
	p.View = physics.Rect{Max: physics.Vec{X: 800, Y: 600}}
	if r.run(2); p.frame.Body(1) == nil || p.frame.Body(4) != nil || p.frame.Whole {
		t.Errorf("near %v, far %v, whole %v", p.frame.Body(1), p.frame.Body(4), p.frame.Whole)
	}
	p.View = physics.Rect{}
	if r.run(2); p.frame.Body(4) == nil || !p.frame.Whole {
		t.Errorf("far %v, whole %v", p.frame.Body(4), p.frame.Whole)
	}
}

func TestALargeStateArrivesAndOneTooLargeIsRefused(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	notes := strings.Repeat("0123456789", 30000)
	early := r.join(Lockstep, distant)
	r.run(2)
	if _, err := restarts.Send(r.server, restart{notes}); err != nil {
		t.Fatal(err)
	}
	r.run(1)
	late, viewer := r.join(Predict, distant), r.join(Smooth, distant)
	r.run(8)
	for _, p := range r.players {
		if p.frame.State.Notes != notes || p.Stats().Exact != (p != viewer) {
			t.Errorf("%v has %d bytes; %+v", p.Tuning.Mode, len(p.frame.State.Notes), p.Stats())
		}
	}
	if _, err := restarts.Send(r.server, restart{strings.Repeat("x", MaxServerCommand+1)}); !errors.Is(err, netsync.ErrTooLarge) {
		t.Errorf("a huge command gave %v", err)
	}
	r.server.World().State.Notes = strings.Repeat("x", MaxState)
	if r.run(1); early.err == nil || late.err == nil || !strings.Contains(late.err.Error(), "the limit is") {
		t.Errorf("a state over the limit gave %v", late.err)
	}
}

func TestAPausedServerOrClientCarriesOnInLockstep(t *testing.T) {
	r := newRoom(t, yardGame, ServerConfig{})
	p := r.join(Lockstep, distant)
	r.play(3, seeded(5), p)
	for range 180 {
		r.network.Advance(time.Second / 60)
		if _, err := p.Update(r.network.Now(), control{}); err != nil {
			t.Fatal(err)
		}
	}
	for _, pause := range []float64{0, 1, 5} {
		p.paused = true
		r.run(pause)
		p.paused = false
		r.play(4, seeded(6), p)
		if s := p.Stats(); !s.Exact || s.Stalled || s.Delay > 250*time.Millisecond || p.frame.Status != "" || p.err != nil {
			t.Errorf("after a pause of %g s: %+v, %q, %v", pause, s, p.frame.Status, p.err)
		}
	}
}
