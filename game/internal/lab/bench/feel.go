package bench

import (
	"context"

	"github.com/boxfall/boxfall/game/internal/client/player"
	"github.com/boxfall/boxfall/game/internal/lab/feel"
	"github.com/boxfall/boxfall/netsync/simnet"
)

// A feelRow is the worst of every play for one mode and network. Package feel
// defines the figures.
type feelRow struct {
	Net      string      `json:"net" col:"network"`
	RTTMs    float64     `json:"rtt_ms" col:"rtt ms,%.0f"`
	JitterMs float64     `json:"jitter_ms"`
	LossPct  float64     `json:"loss_pct"`
	Mode     player.Mode `json:"mode" col:"mode"`

	GrabResponseMs  float64 `json:"grab_response_ms" col:"response ms,%.0f"`
	ExtraTrailPx    float64 `json:"extra_trail_px" col:"trail px,%+.1f"`
	MaxSinkPx       float64 `json:"max_sink_px" col:"sink px,%.1f"`
	MaxOverlapPx    float64 `json:"max_overlap_px" col:"overlap px,%.1f"`
	MaxCorrectionPx float64 `json:"max_correction_px" col:"correction px,%.1f"`
	RejoinMs        float64 `json:"rejoin_ms" col:"rejoin ms,%.0f"`
	MaxSlowingPct   float64 `json:"max_slowing_pct" col:"slowing,%.0f%%"`
	FrozenFramesPct float64 `json:"frozen_frames_pct" col:"frozen,%.1f%%"`
	GlideMs         float64 `json:"glide_ms" col:"glide ms,%.0f"`
}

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
	result := make(rows[feelRow], len(networks)*len(modes))
	return result, inParallel(len(result), func(i int) error {
		net, mode := networks[i/len(modes)], modes[i%len(modes)]
		r, err := feel.Measure(ctx, feel.Game{Mode: mode, Net: net.Conditions, Seed: options.Seed}, seeds)
		result[i] = newFeelRow(mode, net.name, net.Conditions, r)
		return err
	})
}

func newFeelRow(mode player.Mode, name string, net simnet.Conditions, r feel.Result) feelRow {
	return feelRow{
		Mode: mode, Net: name, RTTMs: milliseconds(net.RTT), JitterMs: milliseconds(net.Jitter), LossPct: round(net.Loss * 100),
		GrabResponseMs: milliseconds(r.Response), ExtraTrailPx: round(r.ExtraTrail),
		MaxSinkPx: round(r.Sink), MaxOverlapPx: round(r.Overlap), MaxCorrectionPx: round(r.Correction),
		RejoinMs: milliseconds(r.Rejoin), MaxSlowingPct: round(r.Slowing * 100),
		FrozenFramesPct: round(r.Frozen.Percent()), GlideMs: milliseconds(r.Glide),
	}
}
