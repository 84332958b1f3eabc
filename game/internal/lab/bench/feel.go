package bench

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A feelRow is the worst of every play for one mode and network. Package feel
// defines the figures.
type feelRow struct {
	Mode     player.Mode `json:"mode"`
	Net      string      `json:"net"`
	RTTMs    float64     `json:"rtt_ms"`
	JitterMs float64     `json:"jitter_ms"`
	LossPct  float64     `json:"loss_pct"`

	GrabResponseMs  float64 `json:"grab_response_ms"`
	ExtraTrailPx    float64 `json:"extra_trail_px"`
	MaxSinkPx       float64 `json:"max_sink_px"`
	MaxOverlapPx    float64 `json:"max_overlap_px"`
	MaxCorrectionPx float64 `json:"max_correction_px"`
	RejoinMs        float64 `json:"rejoin_ms"`
	MaxSlowingPct   float64 `json:"max_slowing_pct"`
	FrozenFramesPct float64 `json:"frozen_frames_pct"`
	GlideMs         float64 `json:"glide_ms"`
}

type feelResult []feelRow

// feelSeeds is how many times each play is run, unless a duration is given.
const feelSeeds = 3

func measureFeel(ctx context.Context, options Options) (Result, error) {
	networks := []network{distant}
	for _, p := range simnet.Presets() {
		networks = append(networks, preset(p))
	}
	seeds := uint64(feelSeeds)
	if options.Duration > 0 {
		seeds = uint64(max(options.Duration/feel.Length(), 1))
	}

	modes := player.Modes()
	rows := make(feelResult, len(networks)*len(modes))
	return rows, inParallel(len(rows), func(i int) error {
		net, mode := networks[i/len(modes)], modes[i%len(modes)]
		r, err := feel.Measure(ctx, feel.Game{Mode: mode, Net: net.Conditions, Seed: options.Seed}, seeds)
		rows[i] = newFeelRow(mode, net.name, net.Conditions, r)
		return err
	})
}

func newFeelRow(mode player.Mode, name string, net simnet.Conditions, r feel.Result) feelRow {
	round := func(v float64) float64 { return math.Round(v*100) / 100 } // to keep the JSON readable
	ms := func(d time.Duration) float64 { return round(d.Seconds() * 1000) }
	return feelRow{
		Mode: mode, Net: name, RTTMs: ms(net.RTT), JitterMs: ms(net.Jitter), LossPct: round(net.Loss * 100),
		GrabResponseMs: ms(r.Response), ExtraTrailPx: round(r.ExtraTrail),
		MaxSinkPx: round(r.Sink), MaxOverlapPx: round(r.Overlap), MaxCorrectionPx: round(r.Correction),
		RejoinMs: ms(r.Rejoin), MaxSlowingPct: round(r.Slowing * 100),
		FrozenFramesPct: round(r.Frozen.Percent()), GlideMs: ms(r.Glide),
	}
}

func (rows feelResult) Table() string {
	var b strings.Builder
	b.WriteString("network\trtt ms\tmode\tresponse ms\ttrail px\tsink px\toverlap px\tcorrection px\trejoin ms\tslowing\tfrozen\tglide ms\n")
	for _, r := range rows {
		fmt.Fprintf(&b, "%s\t%.0f\t%v\t%.0f\t+%.1f\t%.1f\t%.1f\t%.1f\t%.0f\t%.0f%%\t%.1f%%\t%.0f\n",
			r.Net, r.RTTMs, r.Mode, r.GrabResponseMs, r.ExtraTrailPx, r.MaxSinkPx, r.MaxOverlapPx,
			r.MaxCorrectionPx, r.RejoinMs, r.MaxSlowingPct, r.FrozenFramesPct, r.GlideMs)
	}
	return b.String()
}
