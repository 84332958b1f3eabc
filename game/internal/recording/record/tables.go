package record

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"

	"github.com/boxfall/boxfall/game/internal/rules"
)

// csvNumber is empty for a figure that is not known.
func csvNumber(v *float64) string {
	if v == nil || math.IsNaN(*v) {
		return ""
	}
	return strconv.FormatFloat(round(*v, errorDigits), 'f', -1, 64)
}

// writeDivergence writes a row for each tick, with each trial's mean and largest error.
func (r *recording) writeDivergence() error {
	rows := [][]string{{"tick", "time_s"}}
	for i := range r.ticks() {
		tick := rules.Ticks(r.Start) + i
		rows = append(rows, []string{fmt.Sprint(int64(tick)), csvNumber(new(seconds(tick)))})
	}
	for i, t := range r.trials {
		name := t.source.String()
		if i >= len(r.Modes) {
			name = "versus_" + name
		}
		rows[0] = append(rows[0], name+"_mean_px", name+"_max_px")
		for j, e := range t.errors {
			rows[1+j] = append(rows[1+j], csvNumber(&e.mean), csvNumber(&e.largest))
		}
	}
	return csv.NewWriter(r.out.Writer(divergenceFile)).WriteAll(rows)
}

// writeTable writes a row for each mode of each comparison.
func (r *recording) writeTable(file string, comparisons []Comparison) error {
	rows := [][]string{{
		"network", "link", "rtt_ms", "jitter_ms", "loss", "mode", "median_error_px", "p99_error_px", "max_error_px",
		"delay_ms", "grab_response_ms", "frozen_frames_pct", "kbit_per_s",
	}}
	for _, c := range comparisons {
		for _, mode := range r.Modes {
			if m, ok := c.Modes[mode]; ok {
				n, e, f := c.Network, m.ErrorPx, csvNumber
				rows = append(rows, []string{
					n.Name, n.Link, f(&n.RTTMs), f(&n.JitterMs), f(&n.Loss), mode.String(), f(&e.Median), f(&e.P99), f(&e.Max),
					f(&m.DelayMs), f(m.GrabResponseMs), f(&m.FrozenFramesPct), f(m.KbitPerS),
				})
			}
		}
	}
	return csv.NewWriter(r.out.Writer(file)).WriteAll(rows)
}
