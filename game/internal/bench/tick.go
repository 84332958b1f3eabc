package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/world"
	"github.com/boxfall/boxfall/netsync"
	"github.com/boxfall/boxfall/netsync/simnet"
)

const (
	tickBoxes   = 1000
	tickClients = 64
)

// A tickResult is the cost of a full room's tick. Times are medians, which a
// busy machine disturbs less than means. Replication is all of the tick but
// Chipmunk's step: receiving, spawning, capturing, encoding and queueing.
type tickResult struct {
	Boxes          int          `json:"boxes"`
	Clients        int          `json:"clients"`
	StepMs         float64      `json:"step_ms"`
	ReplicationMs  float64      `json:"replication_ms"`
	ReplicationPct float64      `json:"replication_pct_of_step"`
	TickMs         float64      `json:"tick_ms"`
	TickP99Ms      float64      `json:"tick_p99_ms"`
	MaxTickRate    float64      `json:"max_ticks_per_s"` // from the mean, so collections count
	Scaling        []scalingRow `json:"scaling"`
}

func tick(ctx context.Context, o Options) (Result, error) {
	ticks := int(max(rules.Ticks(cmp.Or(o.Duration, 5*time.Second)), 1))
	result, err := measureTick(ctx, tickBoxes, tickClients, ticks)
	if err != nil {
		return nil, err
	}
	for _, objects := range []int{200, 500, 1000, 2000} {
		row, err := measureScaling(ctx, objects, min(ticks, 2*rules.TickRate))
		if err != nil {
			return nil, err
		}
		result.Scaling = append(result.Scaling, row)
	}
	return result, nil
}

func measureTick(ctx context.Context, boxes, clients, ticks int) (tickResult, error) {
	var step time.Duration
	settings := rain(boxes)
	w, err := world.New(world.Config{Settings: settings, Step: func(sim *rules.Sim) { step = timed(sim.Step) }})
	if err != nil {
		return tickResult{}, err
	}
	network := simnet.New(1)
	watchers := make([]*netsync.Client, clients)
	for i := range watchers {
		path := network.Stream(simnet.Conditions{})
		w.Accept(path.Server())
		// The first decodes, to show that the bytes being timed are right.
		watchers[i] = netsync.NewClient(rules.Schema, path.Client(), netsync.ClientConfig{Drain: i > 0})
	}

	var steps, others, wholes timings
	var next time.Time
	for i := -int(rules.Ticks(settings.Lifetime)); i < ticks; i++ { // until 0, the room fills
		if !next.IsZero() {
			network.Advance(next.Sub(network.Now()))
		}
		whole := timed(func() { next = w.Update(network.Now()) })
		if i >= 0 {
			steps, others, wholes = append(steps, step), append(others, whole-step), append(wholes, whole)
		}
		for _, c := range watchers {
			if err := cmp.Or(ctx.Err(), c.Update(network.Now())); err != nil {
				return tickResult{}, err
			}
		}
	}

	var exact, decoded rules.Snapshot
	w.Snapshot(&exact)
	decoded.Capture(watchers[0], rules.Newest)
	if !slices.EqualFunc(exact.Bodies, decoded.Bodies, func(a, b rules.Body) bool {
		return a.ID == b.ID && a.Pose.Pos().Sub(b.Pose.Pos()).Len() <= rules.Quantum
	}) {
		return tickResult{}, fmt.Errorf("on tick %d a client differs from the server", exact.Tick)
	}
	if skipped := w.Stats().SkippedFrames; skipped > 0 {
		return tickResult{}, fmt.Errorf("the server skipped %d frames, so it did less than the full work", skipped)
	}
	return tickResult{
		Boxes:          len(exact.Bodies),
		Clients:        w.Stats().Players,
		StepMs:         round(steps.ms(0.5)),
		ReplicationMs:  round(others.ms(0.5)),
		ReplicationPct: round(100 * others.ms(0.5) / steps.ms(0.5)),
		TickMs:         round(wholes.ms(0.5)),
		TickP99Ms:      round(wholes.ms(0.99)),
		MaxTickRate:    round(float64(ticks) / wholes.total().Seconds()),
	}, nil
}

func (r tickResult) Table() string {
	table := "boxes\tclients\tstep ms\treplication ms\tof the step\ttick ms\tp99 ms\tticks/s possible\n" +
		fmt.Sprintf("%d\t%d\t%.2f\t%.2f\t%.1f%%\t%.2f\t%.2f\t%.0f\n\n",
			r.Boxes, r.Clients, r.StepMs, r.ReplicationMs, r.ReplicationPct, r.TickMs, r.TickP99Ms, r.MaxTickRate) +
		"netsync objects\tencode ns/object\tdecode ns/object\tbytes of memory/object\tallocations/tick\n"
	for _, s := range r.Scaling {
		table += fmt.Sprintf("%d\t%.0f\t%.0f\t%.0f\t%.2f\n", s.Objects, s.EncodeNs, s.DecodeNs, s.Memory, s.Allocations)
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
