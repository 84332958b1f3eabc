package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/cpu"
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
	tickPhases
	Boxes            int     `json:"boxes" col:"boxes"`
	Clients          int     `json:"clients" col:"clients"`
	CaptureEncodePct float64 `json:"capture_and_encode_pct_of_step" col:"capture and encode / step,%.1f%%"`
	OverStepPct      float64 `json:"tick_over_step_pct" col:"all but the step / step,%.1f%%"`
	MaxTickRate      float64 `json:"max_ticks_per_s" col:"ticks/s possible,%.0f"` // from the mean, so that pauses count

	// Disturbed means that steps of equal work took very unequal times. Other
	// programs interrupt the longest phase most, which flatters the percentage.
	Disturbed bool `json:"disturbed"`

	Scaling []scalingRow `json:"scaling"`
}

type tickPhases struct {
	ReceiveMs float64 `json:"receive_ms" col:"receive ms,%.2f"`
	StepMs    float64 `json:"step_ms" col:"step ms,%.2f"`
	CaptureMs float64 `json:"capture_ms" col:"capture ms,%.2f"`
	RulesMs   float64 `json:"rules_ms" col:"rules ms,%.2f"`
	EncodeMs  float64 `json:"encode_ms" col:"encode ms,%.2f"`
	TickMs    float64 `json:"tick_ms" col:"whole tick ms,%.2f"`
	TickP99Ms float64 `json:"tick_p99_ms" col:"p99 ms,%.2f"`
}

// receiving is the phase that an update begins with: reading what the players sent.
const receiving = rollback.Sending + 1

// A stopwatch times each phase of each tick.
type stopwatch struct {
	laps        [receiving + 1]cpu.Laps
	ticks, rest cpu.Laps // rest is all of a tick but its step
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

func (s *stopwatch) ms(p rollback.Phase) float64 { return s.laps[p].Quantile(0.5) }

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

	next := network.Now()
	for i := -int(rules.Ticks(settings.Lifetime)); i < ticks; i++ { // until 0, the room fills
		network.Advance(next.Sub(network.Now()))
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
	truth, decoded := sightings{}, sightings{}
	truth.add(&exact)
	decoded.add(&watchers[0].Frame().Snapshot)
	if same, _, _ := decoded.compare(truth, rounding); same == 0 || same < len(watchers[0].Frame().Bodies) {
		return tickResult{}, fmt.Errorf("on tick %d a client differs from the server", exact.Tick)
	}
	if skipped := w.Stats().SkippedFrames; skipped > 0 {
		return tickResult{}, fmt.Errorf("the server skipped %d frames, so it did less than the full work", skipped)
	}
	step := watch.ms(rollback.Physics)
	return tickResult{
		tickPhases: tickPhases{
			ReceiveMs: round(watch.ms(receiving)),
			StepMs:    round(step),
			CaptureMs: round(watch.ms(rollback.Publishing)),
			RulesMs:   round(watch.ms(rollback.Stepping)),
			EncodeMs:  round(watch.ms(rollback.Sending)),
			TickMs:    round(watch.ticks.Quantile(0.5)),
			TickP99Ms: round(watch.ticks.Quantile(0.99)),
		},
		Boxes:            len(exact.Bodies),
		Clients:          w.Stats().Players,
		OverStepPct:      round(100 * watch.rest.Quantile(0.5) / step),
		CaptureEncodePct: round(100 * (watch.ms(rollback.Publishing) + watch.ms(rollback.Sending)) / step),
		MaxTickRate:      round(1000 / watch.ticks.Mean()),
		Disturbed:        step > 1.5*watch.laps[rollback.Physics].Quantile(0.02),
	}, nil
}

func (r tickResult) Table() string {
	text := table(r.tickPhases) + table(r) + table(r.Scaling...)
	if r.Disturbed {
		text += "The machine was busy, so these times and their ratio mean little. Run it again when it is idle."
	}
	return text
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return max(time.Since(start), 1) // some clocks are coarse, and results are divided by
}
