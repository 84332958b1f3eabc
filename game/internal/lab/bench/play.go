package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A playRow is what unscripted players drew in one mode over one link. Package
// feel defines the figures. One that could not be measured is null.
type playRow struct {
	Mode      player.Mode `json:"mode"`
	Net       string      `json:"net"`
	Transport string      `json:"transport"`
	Players   int         `json:"players"`

	OverlapPct     float64  `json:"overlap_pct"`
	HeldThroughPct float64  `json:"held_through_pct"`
	JoltPct        float64  `json:"jolt_pct"`
	FrozenPct      float64  `json:"frozen_pct"`
	P99ErrorPx     float64  `json:"p99_error_px"`
	GrabResponseMs *float64 `json:"grab_response_ms"` // the median
	DelayMs        float64  `json:"delay_ms"`
	DownKbps       float64  `json:"down_kbit_per_s"`
	MeanCPUMs      float64  `json:"mean_cpu_ms"` // for one player's frame, without drawing
	P99CPUMs       float64  `json:"p99_cpu_ms"`
}

type playResult []playRow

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
	type row struct {
		feel.Game
		net string
	}
	var games []row
	add := func(net network, datagram bool, players int, modes ...player.Mode) {
		for _, mode := range modes {
			games = append(games, row{feel.Game{Mode: mode, Net: net.Conditions, Datagram: datagram, Players: players}, net.name})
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

	rows := make(playResult, len(games))
	return rows, inParallel(len(rows), func(i int) error {
		var tally feel.Tally
		game := games[i].Game
		game.Seed = o.Seed
		for left := cmp.Or(o.Duration, gameLength); left > 0; left, game.Seed = left-gameLength, game.Seed+1 {
			if err := game.Play(ctx, min(left, gameLength), &tally); err != nil {
				return fmt.Errorf("%s: %w", games[i].net, err)
			}
		}
		rows[i] = newPlayRow(game, games[i].net, &tally)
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

func newPlayRow(g feel.Game, net string, t *feel.Tally) playRow {
	row := playRow{
		Mode: g.Mode, Net: net, Transport: "ws", Players: g.Players,
		OverlapPct: round(t.Overlap.Percent()), HeldThroughPct: round(t.HeldThrough.Percent()),
		JoltPct: round(t.Jolts.Percent()), FrozenPct: round(t.Frozen.Percent()),
		P99ErrorPx: round(t.Errors.Quantile(0.99)), DelayMs: milliseconds(t.Delay()),
	}
	for _, kbps := range t.Down {
		row.DownKbps = round(row.DownKbps + kbps/float64(len(t.Down)))
	}
	mean, p99 := t.Updates.Milliseconds()
	row.MeanCPUMs, row.P99CPUMs = round(mean), round(p99)
	if g.Datagram {
		row.Transport = "udp"
	}
	if n := len(t.Responses); n > 0 {
		row.GrabResponseMs = new(milliseconds(slices.Sorted(slices.Values(t.Responses))[n/2]))
	}
	return row
}

func milliseconds(d time.Duration) float64 { return round(d.Seconds() * 1000) }

// orUnknown formats a whole number that may not have been measured.
func orUnknown(v *float64) string {
	if v == nil {
		return "-"
	}
	return fmt.Sprintf("%.0f", *v)
}

func (rows playResult) Table() string {
	table := "network\ttransport\tplayers\tmode\toverlap\theld through\tjolts\tfrozen\tp99 error px\tresponse ms\tdelay ms\tkbit/s\tcpu ms a frame\tits p99\n"
	for _, r := range rows {
		table += fmt.Sprintf("%s\t%s\t%d\t%v\t%.2f%%\t%.2f%%\t%.2f%%\t%.2f%%\t%.2f\t%s\t%.0f\t%.0f\t%.2f\t%.2f\n", r.Net, r.Transport, r.Players, r.Mode,
			r.OverlapPct, r.HeldThroughPct, r.JoltPct, r.FrozenPct, r.P99ErrorPx, orUnknown(r.GrabResponseMs), r.DelayMs, r.DownKbps, r.MeanCPUMs, r.P99CPUMs)
	}
	return table
}
