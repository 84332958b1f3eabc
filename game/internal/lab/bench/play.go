package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/cpu"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/netsync/lab/experiment"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A playRow is what unscripted players drew in one mode over one link. Package
// feel defines the figures. One that could not be measured is null.
type playRow struct {
	Net       string      `json:"net" col:"network"`
	Transport string      `json:"transport" col:"transport"`
	Players   int         `json:"players" col:"players"`
	Mode      player.Mode `json:"mode" col:"mode"`

	OverlapPct     float64  `json:"overlap_pct" col:"overlap,%.2f%%"`
	HeldThroughPct float64  `json:"held_through_pct" col:"held through,%.2f%%"`
	JoltPct        float64  `json:"jolt_pct" col:"jolts,%.2f%%"`
	FrozenPct      float64  `json:"frozen_pct" col:"frozen,%.2f%%"`
	P99ErrorPx     float64  `json:"p99_error_px" col:"p99 error px,%.2f"`
	GrabResponseMs *float64 `json:"grab_response_ms" col:"response ms,%.0f"` // the median
	DelayMs        float64  `json:"delay_ms" col:"delay ms,%.0f"`
	DownKbps       float64  `json:"down_kbit_per_s" col:"kbit/s,%.0f"`
	MeanCPUMs      float64  `json:"mean_cpu_ms" col:"cpu ms a frame,%.2f"` // for one player's frame, without drawing
	P99CPUMs       float64  `json:"p99_cpu_ms" col:"its p99,%.2f"`
}

// gameLength is the most play that one seed gives.
const gameLength = 40 * time.Second

// A network is conditions with a name.
type network struct {
	name string
	simnet.Conditions
}

var distant = network{"distant", feel.Distant}

func preset(p simnet.Preset) network { return network{p.String(), p.Conditions()} }

func play(ctx context.Context, o Options) (Result, error) {
	var games []feel.Game
	var result rows[playRow]
	add := func(net network, datagram bool, players int, modes ...player.Mode) {
		for _, mode := range modes {
			games = append(games, feel.Game{Mode: mode, Net: net.Conditions, Datagram: datagram, Players: players})
			result = append(result, playRow{Net: net.name, Transport: experiment.Client{Datagram: datagram}.Transport(), Players: players, Mode: mode})
		}
	}
	add(distant, false, 1, player.Smooth, player.Predict)
	add(preset(simnet.Perfect), false, 2, player.Smooth, player.Predict)
	add(preset(simnet.WiFi), false, 2, player.Smooth, player.Predict)
	add(distant, false, 2, player.Modes()...)
	for _, datagram := range []bool{false, true} {
		add(preset(simnet.Mobile), datagram, 2, player.Smooth, player.Predict)
	}
	add(preset(simnet.Awful), false, 2, player.Smooth)
	add(preset(simnet.Awful), true, 2, player.Smooth, player.Predict)

	return result, inParallel(len(result), func(i int) error {
		var tally feel.Tally
		game := games[i]
		game.Seed = o.Seed
		for left := cmp.Or(o.Duration, gameLength); left > 0; left, game.Seed = left-gameLength, game.Seed+1 {
			if err := game.Play(ctx, min(left, gameLength), &tally); err != nil {
				return fmt.Errorf("%s in %v, seed %d: %w", result[i].Net, game.Mode, game.Seed, err)
			}
		}
		result[i].fill(&tally)
		return nil
	})
}

// inParallel shares the cores between cases that each run on their own virtual time.
func inParallel(cases int, run func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range cases {
		group.Go(func() error { return run(i) })
	}
	return group.Wait()
}

func (row *playRow) fill(t *feel.Tally) {
	row.OverlapPct, row.HeldThroughPct = round(t.Overlap.Percent()), round(t.HeldThrough.Percent())
	row.JoltPct, row.FrozenPct = round(t.Jolts.Percent()), round(t.Frozen.Percent())
	row.P99ErrorPx, row.DelayMs = round(t.Errors.Quantile(0.99)), milliseconds(t.Errors.Delay())
	row.MeanCPUMs, row.P99CPUMs = round(t.Updates.Laps.Mean()), round(t.Updates.Laps.Quantile(0.99))
	for _, kbps := range t.Down {
		row.DownKbps = round(row.DownKbps + kbps/float64(len(t.Down)))
	}
	if len(t.Responses) > 0 {
		row.GrabResponseMs = new(round(cpu.Laps(t.Responses).Quantile(0.5)))
	}
}
