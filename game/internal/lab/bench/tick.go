package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/world"
	"github.com/boxfall/boxfall/netsync/rollback"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	tickBoxes   = 1000
	tickClients = 64
)

// A tickResult is the cost of a full room's tick, by rollback.Phase. Times are
// medians, which a busy machine disturbs less than means.
type tickResult struct {
	Boxes     int     `json:"boxes"`
	Clients   int     `json:"clients"`
	ReceiveMs float64 `json:"receive_ms"`
	StepMs    float64 `json:"step_ms"`
	CaptureMs float64 `json:"capture_ms"`
	RulesMs   float64 `json:"rules_ms"`
	EncodeMs  float64 `json:"encode_ms"`
	TickMs    float64 `json:"tick_ms"`
	TickP99Ms float64 `json:"tick_p99_ms"`

	OverStepPct      float64 `json:"tick_over_step_pct"` // all of a tick but the step
	CaptureEncodePct float64 `json:"capture_and_encode_pct_of_step"`
	MaxTickRate      float64 `json:"max_ticks_per_s"` // from the mean, so that pauses count

	// Disturbed means that steps of equal work took very unequal times. Other
	// programs interrupt the longest phase most, which flatters the percentage.
	Disturbed bool `json:"disturbed"`

	Scaling []scalingRow `json:"scaling"`
}

// receiving is the phase that an update begins with: reading what the players sent.
const receiving = rollback.Sending + 1

// A stopwatch times each phase of each tick.
type stopwatch struct {
	laps        [receiving + 1]timings
	ticks, rest timings // rest is all of a tick but its step
	lap         [receiving + 1]time.Duration
	phase       rollback.Phase
	since       time.Time
}

func (s *stopwatch) begin(next rollback.Phase) {
	now := time.Now()
	s.lap[s.phase] += now.Sub(s.since)
	s.phase, s.since = next, now
}

func (s *stopwatch) tick(run func()) {
	s.phase, s.since = receiving, time.Now()
	whole := timed(run)
	s.begin(receiving)
	s.ticks, s.rest = append(s.ticks, whole), append(s.rest, whole-s.lap[rollback.Physics])
	for phase, took := range s.lap {
		s.laps[phase], s.lap[phase] = append(s.laps[phase], max(took, 1)), 0
	}
}

func (s *stopwatch) ms(p rollback.Phase) float64 { return s.laps[p].ms(0.5) }

func tick(ctx context.Context, o Options) (Result, error) {
	ticks := int(max(rules.Ticks(cmp.Or(o.Duration, 5*time.Second)), 1))
	result, err := measureTick(ctx, rain(tickBoxes, o.Seed), tickClients, ticks)
	if err != nil {
		return nil, err
	}
	for _, objects := range []int{200, 500, 1000, 2000} {
		row, err := measureScaling(ctx, o.Seed, objects, min(ticks, 2*rules.TickRate))
		if err != nil {
			return nil, err
		}
		result.Scaling = append(result.Scaling, row)
	}
	return result, nil
}

func measureTick(ctx context.Context, settings rules.Settings, clients, ticks int) (tickResult, error) {
	var watch stopwatch
	w, err := world.New(world.Config{Settings: settings})
	if err != nil {
		return tickResult{}, err
	}
	w.Server().OnPhase = watch.begin
	network := simnet.New(1)
	watchers, views := make([]*player.Player, clients), make([]rules.Rect, clients)
	random := rand.New(rand.NewPCG(settings.Seed, 0))
	for i := range watchers {
		path, config := network.Stream(simnet.Conditions{}), player.Config{Mode: player.Snap}
		if i > 0 { // the first decodes, to show that the bytes being timed are right
			config.Eyes = watchers[0].Frame()
		}
		w.Accept(path.Server())
		watchers[i], views[i] = player.New(path.Client(), config), randomView(random, settings.Room().Level().Arena)
	}

	var next time.Time
	for i := -int(rules.Ticks(settings.Lifetime)); i < ticks; i++ { // until 0, the room fills
		if !next.IsZero() {
			network.Advance(next.Sub(network.Now()))
		}
		if i == 0 {
			watch = stopwatch{}
		}
		watch.tick(func() { next = w.Update(network.Now()) })
		for j, c := range watchers {
			if err := cmp.Or(ctx.Err(), c.Update(network.Now(), player.Input{View: views[j]})); err != nil {
				return tickResult{}, err
			}
		}
	}

	var exact rules.Snapshot
	w.Snapshot(&exact)
	decoded := watchers[0].Frame()
	if len(decoded.Bodies) == 0 || slices.ContainsFunc(decoded.Bodies, func(got rules.Body) bool {
		want := exact.Body(got.ID)
		return want == nil || !samePose(got.Pose, want.Pose, rounding)
	}) {
		return tickResult{}, fmt.Errorf("on tick %d a client differs from the server", exact.Tick)
	}
	if skipped := w.Stats().SkippedFrames; skipped > 0 {
		return tickResult{}, fmt.Errorf("the server skipped %d frames, so it did less than the full work", skipped)
	}
	return tickResult{
		Boxes:     len(exact.Bodies),
		Clients:   w.Stats().Players,
		ReceiveMs: round(watch.ms(receiving)),
		StepMs:    round(watch.ms(rollback.Physics)),
		CaptureMs: round(watch.ms(rollback.Publishing)),
		RulesMs:   round(watch.ms(rollback.Stepping)),
		EncodeMs:  round(watch.ms(rollback.Sending)),
		TickMs:    round(watch.ticks.ms(0.5)),
		TickP99Ms: round(watch.ticks.ms(0.99)),

		OverStepPct:      round(100 * watch.rest.ms(0.5) / watch.ms(rollback.Physics)),
		CaptureEncodePct: round(100 * (watch.ms(rollback.Publishing) + watch.ms(rollback.Sending)) / watch.ms(rollback.Physics)),
		MaxTickRate:      round(float64(ticks) / watch.ticks.total().Seconds()),
		Disturbed:        watch.ms(rollback.Physics) > 1.5*watch.laps[rollback.Physics].ms(0.02),
	}, nil
}

func (r tickResult) Table() string {
	table := "receive ms\tstep ms\tcapture ms\trules ms\tencode ms\twhole tick ms\tp99 ms\n" +
		fmt.Sprintf("%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\n\n",
			r.ReceiveMs, r.StepMs, r.CaptureMs, r.RulesMs, r.EncodeMs, r.TickMs, r.TickP99Ms) +
		"boxes\tclients\tcapture and encode, of the step\tall but the step, of the step\tticks/s possible\n" +
		fmt.Sprintf("%d\t%d\t%.1f%%\t%.1f%%\t%.0f\n\n", r.Boxes, r.Clients, r.CaptureEncodePct, r.OverStepPct, r.MaxTickRate) +
		"netsync objects\tencode ns/object\tdecode ns/object\tbytes of memory/object\tallocations/tick\n"
	for _, s := range r.Scaling {
		table += fmt.Sprintf("%d\t%.0f\t%.0f\t%.0f\t%.2f\n", s.Objects, s.EncodeNs, s.DecodeNs, s.Memory, s.Allocations)
	}
	if r.Disturbed {
		table += "\nThe machine was busy, so these times and their ratio mean little. Run it again when it is idle.\n"
	}
	return table
}

// timings are how long something took, each time.
type timings []time.Duration

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return max(time.Since(start), 1) // some clocks are coarse, and results are divided by
}

// ms returns a quantile, in milliseconds.
func (t timings) ms(quantile float64) float64 {
	return slices.Sorted(slices.Values(t))[int(quantile*float64(len(t)-1))].Seconds() * 1000
}

func (t timings) total() (sum time.Duration) {
	for _, d := range t {
		sum += d
	}
	return sum
}
