package rollback

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boxfall/boxfall/netsync/simnet"
)

func TestNoEffectIsLostOrRepeatedWhenTheModeChanges(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, _ []Input[control]) { shots.Emit(w, ID(w.Tick), 0) }
	rules.Start = nil
	game := define(rules)
	for seed := range uint64(*seeds) {
		r, random := newRoom(t, game, ServerConfig{Seed: seed}), seeded(seed)
		r.server.SetFrameInterval(1 + int(seed%3))
		p := r.join(Smooth, simnet.Mobile.Conditions())
		p.path.SetDatagrams(seed%2 == 1)
		heard := map[ID][]Outcome{}
		p.onFrame = func(f *yardFrame) {
			for h := range shots.In(f) {
				heard[h.About] = append(heard[h.About], h.Outcome)
			}
		}
		r.run(1)
		for range 20 {
			p.Tuning.Mode = Mode(random.IntN(5))
			r.run([]float64{0.02, 0.1, 0.2, 0.4, 1.2}[random.IntN(5)])
		}
		end := ID(r.server.Tick())
		r.run(2.5)
		for id := ID(60); id < end; id++ {
			if got := heard[id]; !slices.Equal(got, []Outcome{Confirmed}) && !slices.Equal(got, []Outcome{Pending, Confirmed}) {
				t.Errorf("seed %d: the effect of tick %d came as %v", seed, id, got)
				break
			}
		}
	}
}

func TestAClientThatAlwaysDivergesSettlesOnTheStateFeed(t *testing.T) {
	for _, mode := range []Mode{Predict, Lockstep} {
		r := newRoom(t, yardGame, ServerConfig{})
		r.server.OnTick = func(w *yardWorld) { w.State.Rounds++ } // as if the server's rules differed
		p := r.join(mode, distant)
		r.run(8)
		before := p.Stats().Desyncs
		if r.run(6); p.Stats().Desyncs != before || p.Stats().Exact || !strings.Contains(p.frame.Status, "keeps diverging") || p.Stats().Desync.Field != "Rounds" {
			t.Errorf("%v: after %d desyncs it has %+v, and says %q", mode, before, p.Stats(), p.frame.Status)
		}
	}
}

func TestACommandThatRanBeforeTheSnapshotIsNotPredictedAgain(t *testing.T) {
	rules := yardRules()
	rules.Step = func(w *yardWorld, _ []Input[control]) {
		for range drops.In(w) {
			w.State.Rounds++
		}
	}
	r := newRoom(t, define(rules), ServerConfig{})
	p := r.join(Smooth, distant)
	r.run(2)
	_, _ = drops.Send(p, crate{})
	r.run(0.3)
	p.Tuning.Mode = Lockstep
	r.run(0.6)
	p.Tuning.Mode = Predict
	if r.run(0.1); p.frame.State.Rounds != 1 || p.mode != Predict {
		t.Errorf("in %v it ran %d times", p.mode, p.frame.State.Rounds)
	}
}

func TestAClientRecoversFromAnyOrderOfDenialsDesyncsAndStalls(t *testing.T) {
	for seed := range uint64(*seeds / 5) {
		r, random := newRoom(t, yardGame, ServerConfig{Seed: seed}), seeded(seed)
		r.server.OnTick = nil
		p := r.join(Predict, simnet.Mobile.Conditions())
		p.path.SetDatagrams(seed%2 == 1)
		r.run(1)
		for range 30 {
			switch random.IntN(8) {
			case 0, 1, 2:
				p.Tuning.Mode = Mode(random.IntN(7) % 5)
			case 3:
				r.server.World().State.Rounds++
				p.inputs.desyncs = nil // so that it never gives up
			case 4:
				p.paused = true
				r.run(3 * random.Float64())
				p.paused = false
			case 5:
				r.server.SetMaxKbps(p.Net().Player(), 1)
				r.run(0.05)
				r.server.SetMaxKbps(p.Net().Player(), 0)
			case 6:
				_, _ = restarts.Send(r.server, restart{strings.Repeat("x", random.IntN(40<<10))})
			}
			p.inputs.deniedUntil = time.Time{}
			r.run([]float64{0.02, 0.1, 0.4}[random.IntN(3)])
		}
		r.run(1)
		p.Tuning.Mode, p.inputs.deniedUntil = Lockstep, time.Time{}
		r.run(5)
		if s := p.Stats(); p.err != nil || !s.Exact || s.Newest < r.server.Tick()-30 || p.frame.State.Rounds != r.server.World().State.Rounds {
			t.Errorf("seed %d: %v, %q, %+v", seed, p.err, p.frame.Status, s)
		}
	}
}
